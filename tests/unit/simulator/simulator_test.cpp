// The 6502 simulator around the CPU: its model of the KERNAL, and the trace of a fault.
#include "simulator/simulator.hpp"

#include <algorithm>
#include <catch2/catch.hpp>
#include <vector>

namespace poly8 {

TEST_CASE("the simulator prints through CHROUT and traces a call of what is no code") {
    simulator::Cpu6502 cpu(Cpu::Mos6502);
    const std::vector<uint8_t> code{0xa9, 0xc1, 0x20, 0xd2, 0xff, 0x20, 0x00, 0x30};  // lda #'A', jsr CHROUT, jsr $3000
    std::ranges::copy(code, cpu.memory.begin() + 0x1000);
    StringConsole console;
    const Outcome outcome = simulator::simulate(cpu, {.entry = 0x1000}, console);
    CHECK(console.output == "A");
    CHECK(outcome.status == kFaultStatus);
    CHECK(outcome.trace == std::vector<uint32_t>{0x1005});
}

}  // namespace poly8
