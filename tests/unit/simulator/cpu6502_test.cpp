// Which opcodes the simulated CPUs run.
#include "simulator/cpu6502.hpp"

#include <catch2/catch.hpp>

namespace poly8 {

TEST_CASE("every opcode that a CPU lacks stops it") {
    const auto runnable = [](Cpu model) {
        int count = 0;
        for (int opcode = 0; opcode < 256; ++opcode) {
            simulator::Cpu6502 cpu(model);
            cpu.memory[0] = opcode;
            count += cpu.step() ? 1 : 0;
        }
        return count;
    };
    CHECK(runnable(Cpu::Mos6502) == 151);
    CHECK(runnable(Cpu::Wdc65C02) == 212 - 1 + 2);  // not stp, but the two below
}

TEST_CASE("the 65C02 skips the 65816's rep and sep, by which programs tell the two apart") {
    simulator::Cpu6502 cpu(Cpu::Wdc65C02);
    cpu.memory[0] = GENERATE(0xc2, 0xe2);
    cpu.memory[1] = 0xff;
    const uint8_t status = cpu.status();
    REQUIRE(cpu.step());
    CHECK(cpu.pc == 2);
    CHECK(cpu.cycles == 2);
    CHECK(cpu.status() == status);
}

}  // namespace poly8
