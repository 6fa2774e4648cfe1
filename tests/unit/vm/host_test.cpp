// The 6502 simulator, and the VM's view of the host's files.
#include <unistd.h>

#include <algorithm>
#include <catch2/catch.hpp>
#include <filesystem>

#include "simulator/simulator.hpp"
#include "support/host/latin9.hpp"
#include "vm/disk.hpp"

using namespace poly8;
namespace fs = std::filesystem;

namespace {

simulator::Cpu6502 after(const std::vector<uint8_t>& code, Cpu model = Cpu::Mos6502, bool hasDecimalMode = true) {
    simulator::Cpu6502 cpu(model, hasDecimalMode);
    cpu.pc = 0x1000;
    std::ranges::copy(code, cpu.memory.begin() + cpu.pc);
    while (cpu.memory[cpu.pc] != 0) REQUIRE(cpu.step());
    return cpu;
}

}  // namespace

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

TEST_CASE("the VM's characters are ISO 8859-15") {
    CHECK(latin9ToUtf8(0xa4) == "€");
    CHECK(utf8ToLatin9("é€") == "\xe9\xa4");
}

TEST_CASE("files stay inside the VM's folder") {
    const fs::path outside = fs::temp_directory_path() / ("poly8-disk-" + std::to_string(getpid()));
    fs::create_directories(outside / "root/inner");
    fs::create_directory_symlink(outside, outside / "root/up");
    fs::create_symlink(outside / "made", outside / "root/dangling");
    vm::Disk disk(outside / "root");
    for (const std::string name : {"../made", "inner/../../made", "up/made", "dangling", "missing/../up/made"})
        CHECK_FALSE(disk.open(0, name, vm::Disk::Mode::Write));
    CHECK_FALSE(fs::exists(outside / "made"));
    CHECK_FALSE(disk.changeFolder(".."));

    CHECK(disk.changeFolder("inner"));
    CHECK(disk.currentFolder() == "/inner");
    CHECK(disk.open(0, "/top", vm::Disk::Mode::Write));
    CHECK(fs::exists(outside / "root/top"));
    fs::remove_all(outside);
}
