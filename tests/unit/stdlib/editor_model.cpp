#include "tests/unit/stdlib/editor_model.hpp"

namespace poly8::test::editor {
namespace {

constexpr uint16_t kStackPage = 0x0100;
constexpr uint16_t kJoystickGet = 0xff56;
constexpr uint16_t kPrimm = 0xff7d;
constexpr uint16_t kChrout = 0xffd2;
constexpr uint16_t kPetColumn = 0xc6;
constexpr uint16_t kPetInQuotes = 0xcd;
constexpr uint16_t kPetRow = 0xd8;
constexpr uint16_t kPetInsertions = 0xdc;
constexpr uint16_t kX16Lock = 0x0372;

enum Code : uint8_t { Lock = 8, Unlock = 9, Return = 13, Down = 17, Home = 19, Quote = 34, Clear = 147, Insert = 148 };

}  // namespace

void stepPet(simulator::Cpu6502& cpu) {
    if (cpu.pc != kChrout) return;
    uint8_t& column = cpu.memory[kPetColumn];
    uint8_t& row = cpu.memory[kPetRow];
    uint8_t& inQuotes = cpu.memory[kPetInQuotes];
    uint8_t& insertions = cpu.memory[kPetInsertions];

    const bool obeysKeys = inQuotes == 0 && insertions == 0;
    if (cpu.a == Return) {
        column = inQuotes = insertions = 0;
        ++row;
    } else if (cpu.a == Insert) {
        ++insertions;
    } else if (obeysKeys && (cpu.a == Home || cpu.a == Clear)) {
        column = row = 0;
    } else if (obeysKeys && cpu.a == Down) {
        ++row;
    } else {
        ++column;
        if (insertions != 0) --insertions;
        if (cpu.a == Quote) inQuotes ^= 1;
    }
}

void stepX16(simulator::Cpu6502& cpu) {
    const auto print = [&](uint8_t code) {
        if (code == Lock || code == Unlock) cpu.memory[kX16Lock] = code == Lock ? 0x80 : 0;
    };
    if (cpu.pc == kChrout) print(cpu.a);

    // A pressed button is a 0.
    if (cpu.pc == kJoystickGet) cpu.a = ~(1 << cpu.a), cpu.x = 0xff, cpu.y = 0;

    // The text follows the call, whose last byte's address is on the stack.
    if (cpu.pc == kPrimm)
        for (uint16_t at = cpu.word(kStackPage + cpu.s + 1) + 1; cpu.memory[at] != 0; ++at) print(cpu.memory[at]);
}

bool isLockedOnX16(const simulator::Cpu6502& cpu) { return cpu.memory[kX16Lock] != 0; }

}  // namespace poly8::test::editor
