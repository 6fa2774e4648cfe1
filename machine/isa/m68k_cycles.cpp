// Clock cycles of the 68000's instructions, with no wait states: a base time, plus the time to form each effective
// address and fetch through it.
#include <bit>

#include "machine/isa/m68k_instruction.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

Cycles between(int least, int most) { return {static_cast<uint16_t>(least), static_cast<uint16_t>(most)}; }
Cycles exactly(int count) { return between(count, count); }

int fetchTime(Mode mode, Size size) {
    static constexpr int kTimes[] = {0, 0, 4, 4, 6, 8, 10, 8, 12, 8, 10, 4};
    if (mode <= Mode::AddressRegister || mode > Mode::Immediate) return 0;
    return kTimes[static_cast<size_t>(mode)] + (size == Size::Long ? 4 : 0);
}

// A move's decrement overlaps its fetch.
int storeTime(Mode mode, Size size) { return fetchTime(mode == Mode::PreDecrement ? Mode::Indirect : mode, size); }

bool isIndexed(Mode mode) { return mode == Mode::Indexed || mode == Mode::PcIndexed; }

int leaTime(Mode mode) { return fetchTime(mode, Size::Word) + (isIndexed(mode) ? 2 : 0); }

int jumpTime(Mode mode) {
    return isIndexed(mode) ? 14 : mode == Mode::AbsoluteLong ? 12 : mode == Mode::Indirect ? 8 : 10;
}

Cycles multiplyTime(const Instruction& instruction, int fetch) {
    if (instruction.first.mode != Mode::Immediate) return between(38 + fetch, 70 + fetch);
    auto bits = static_cast<uint16_t>(instruction.first.value);
    if (instruction.mnemonic == Muls) bits = static_cast<uint16_t>(bits ^ bits << 1);
    return exactly(38 + fetch + 2 * std::popcount(bits));
}

Cycles bitTime(const Instruction& instruction) {
    const int number = instruction.first.mode == Mode::Immediate ? 4 : 0;
    const bool tests = instruction.mnemonic == Btst;
    if (instruction.second.mode != Mode::DataRegister)
        return exactly(number + (tests ? 4 : 8) + fetchTime(instruction.second.mode, Size::Byte));
    const int low = number + (instruction.mnemonic == Bclr ? 8 : 6);
    if (tests) return exactly(low);
    // Changing a bit of the upper word takes longer.
    return number == 0 ? between(low, low + 2) : exactly((instruction.first.value & 16) != 0 ? low + 2 : low);
}

Cycles shiftTime(const Instruction& instruction) {
    if (instruction.second.mode == Mode::None) return exactly(8 + fetchTime(instruction.first.mode, Size::Word));
    const int base = instruction.size == Size::Long ? 8 : 6;
    if (instruction.first.mode == Mode::Immediate) return exactly(base + 2 * instruction.first.value);
    return between(base, base + 2 * 63);
}

Cycles moveMultipleTime(const Instruction& instruction) {
    const bool stores = instruction.first.mode == Mode::RegisterList;
    const int count = std::popcount(static_cast<uint16_t>((stores ? instruction.first : instruction.second).value));
    return exactly((stores ? 4 : 8) + storeTime((stores ? instruction.second : instruction.first).mode, Size::Word) +
                   count * (instruction.size == Size::Long ? 8 : 4));
}

}  // namespace

Cycles cycles(const Instruction& instruction) {
    const Mode from = instruction.first.mode;
    const Mode to = instruction.second.mode;
    const bool isLong = instruction.size == Size::Long;
    const int first = fetchTime(from, instruction.size);
    const int second = fetchTime(to, instruction.size);
    const int update = isLong ? 12 : 8;  // to change memory in place
    switch (instruction.mnemonic) {
        case Move:
        case Movea:
            if (to == Mode::Ccr || to == Mode::Sr) return exactly(12 + first);
            if (from == Mode::Sr) return exactly(isMemory(to) ? 8 + second : 6);
            return exactly(4 + first + storeTime(to, instruction.size));
        case Add:
        case Addi:
        case And:
        case Andi:
        case Eor:
        case Eori:
        case Or:
        case Ori:
        case Sub:
        case Subi:
            if (to == Mode::Ccr || to == Mode::Sr) return exactly(20);
            if (isMemory(to)) return exactly(update + first + second);
            return exactly(first + (!isLong ? 4 : isMemory(from) ? 6 : 8));
        case Adda:
        case Suba: return exactly(first + (isLong && isMemory(from) ? 6 : 8));
        case Addq:
        case Subq: return exactly(isMemory(to) ? update + second : isLong || to == Mode::AddressRegister ? 8 : 4);
        case Addx:
        case Subx: return exactly(isMemory(to) ? (isLong ? 30 : 18) : (isLong ? 8 : 4));
        case Abcd:
        case Sbcd: return exactly(isMemory(to) ? 18 : 6);
        case Cmp:
        case Cmpi:
        case Cmpm: return exactly(first + second + (isLong && !isMemory(to) ? 6 : 4));
        case Cmpa: return exactly(6 + first);
        case Clr:
        case Neg:
        case Negx:
        case Not: return exactly(isMemory(from) ? update + first : isLong ? 6 : 4);
        case Nbcd: return exactly(isMemory(from) ? 8 + first : 6);
        case Scc: return isMemory(from) ? exactly(8 + first) : between(4, 6);
        case Tas: return exactly(isMemory(from) ? 10 + first : 4);
        case Tst: return exactly(4 + first);
        case Asl:
        case Asr:
        case Lsl:
        case Lsr:
        case Rol:
        case Ror:
        case Roxl:
        case Roxr: return shiftTime(instruction);
        case Bchg:
        case Bclr:
        case Bset:
        case Btst: return bitTime(instruction);
        case Muls:
        case Mulu: return multiplyTime(instruction, first);
        case Divs: return between(120 + first, 158 + first);
        case Divu: return between(76 + first, 140 + first);
        case Bcc: return instruction.size == Size::Byte ? between(8, 10) : between(10, 12);
        case Bra: return exactly(10);
        case Bsr: return exactly(18);
        case Dbcc: return between(10, 14);
        case Jmp: return exactly(jumpTime(from));
        case Jsr: return exactly(8 + jumpTime(from));
        case Lea: return exactly(leaTime(from));
        case Pea: return exactly(8 + leaTime(from));
        case Movem: return moveMultipleTime(instruction);
        case Movep: return exactly(isLong ? 24 : 16);
        case Chk: return exactly(10 + first);
        case Exg: return exactly(6);
        case Ext:
        case Moveq:
        case Nop:
        case Stop:
        case Swap:
        case Trapv: return exactly(4);
        case Link:
        case Rts: return exactly(16);
        case Unlk: return exactly(12);
        case Rte:
        case Rtr: return exactly(20);
        case Reset: return exactly(132);
        case Illegal:
        case Trap: return exactly(34);
    }
    return {};
}

}  // namespace poly8::m68k
