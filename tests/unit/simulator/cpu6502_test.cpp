// Which opcodes the simulated CPUs run, their cycles, and their decimal mode.
#include "simulator/cpu6502.hpp"

#include <algorithm>
#include <catch2/catch.hpp>
#include <vector>

namespace poly8 {
namespace {

// Runs the code until it comes to a zero byte.
simulator::Cpu6502 after(const std::vector<uint8_t>& code, Cpu model = Cpu::Mos6502, bool hasDecimalMode = true) {
    simulator::Cpu6502 cpu(model, hasDecimalMode);
    cpu.pc = 0x1000;
    std::ranges::copy(code, cpu.memory.begin() + cpu.pc);
    while (cpu.memory[cpu.pc] != 0) REQUIRE(cpu.step());
    return cpu;
}

}  // namespace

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

TEST_CASE("page crossings and taken branches cost cycles") {
    CHECK(after({0xa2, 0x01, 0xbd, 0xfe, 0x20}).cycles == 2 + 4);          // ldx #1, lda $20fe,x
    CHECK(after({0xa2, 0x02, 0xbd, 0xfe, 0x20}).cycles == 2 + 5);          // ldx #2, lda $20fe,x
    CHECK(after({0xa2, 0x01, 0x9d, 0x10, 0x20}).cycles == 2 + 5);          // ldx #1, sta $2010,x
    CHECK(after({0xa2, 0x03, 0xca, 0xd0, 0xfd}).cycles == 2 + 3 * 5 - 1);  // ldx #3, dex, bne
    CHECK(after({0xd0, 0xf0}).cycles == 4);                                // bne into the page before
}

TEST_CASE("decimal mode depends on the chip") {
    const std::vector<uint8_t> add{0xf8, 0xa9, 0x99, 0x69, 0x01};  // sed, lda #$99, adc #1
    CHECK((after(add).a == 0 && after(add).carry && !after(add).zero));
    CHECK(after(add, Cpu::Wdc65C02).zero);
    CHECK(after(add, Cpu::Mos6502, false).a == 0x9a);
    const simulator::Cpu6502 borrowed = after({0xf8, 0x38, 0xe9, 0x01});  // sed, sec, sbc #1
    CHECK((borrowed.a == 0x99 && !borrowed.carry));
}

}  // namespace poly8
