// Clock cycles of the 68000's instructions with no wait states, after the tables of execution times in Motorola's
// "M68000 8-/16-/32-Bit Microprocessors User's Manual".
//
// Nearly every number here follows from one fact: the bus moves one word in 4 cycles, be it an opcode, an extension
// word or data. So the simplest instruction takes 4 cycles, and a long in memory costs 8. What is left over, in steps
// of 2, is work inside the CPU, whose ALU is 16 bits wide. As in the manual, an instruction's time is a base time plus
// the time of each effective address:
//
//     add.w 4(a0),d0      4 for the opcode, 4 for the displacement and 4 for the operand: 12
#include <bit>

#include "machine/isa/m68k_instruction.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

Cycles between(int least, int most) { return {static_cast<uint16_t>(least), static_cast<uint16_t>(most)}; }
Cycles exactly(int count) { return between(count, count); }

// The time to form an effective address and read an operand through it: 4 cycles for each extension word and each word
// of the operand, and 2 for a decrement or for adding an index.
int fetchTime(Mode mode, Size size) {
    const int operand = size == Size::Long ? 8 : 4;
    switch (mode) {
        case Mode::Indirect:
        case Mode::PostIncrement:
        case Mode::Immediate: return operand;
        case Mode::PreDecrement: return 2 + operand;
        case Mode::Displacement:
        case Mode::PcDisplacement:
        case Mode::AbsoluteWord: return 4 + operand;
        case Mode::Indexed:
        case Mode::PcIndexed: return 6 + operand;
        case Mode::AbsoluteLong: return 8 + operand;
        default: return 0;
    }
}

// The same for the destination of a move, whose decrement overlaps other work and so is free.
int storeTime(Mode mode, Size size) { return fetchTime(mode == Mode::PreDecrement ? Mode::Indirect : mode, size); }

// The base time of an instruction that changes memory in place: its opcode, and writing the result back.
int updateTime(Size size) { return size == Size::Long ? 12 : 8; }

// The whole time of lea. It reads no operand, so the 4 cycles that fetchTime counts for one pay for the opcode. An
// index costs it 2 more than it costs other instructions.
int leaTime(Mode mode) { return fetchTime(mode, Size::Word) + (hasIndexRegister(mode) ? 2 : 0); }

// The whole time of jmp. The CPU fetches two words ahead, and any jump spends 8 cycles on doing that at its target.
int jumpTime(Mode mode) {
    if (mode == Mode::Indirect) return 8;
    if (mode == Mode::AbsoluteLong) return 12;
    return hasIndexRegister(mode) ? 14 : 10;
}

// add, sub, and, or and eor, with their immediate forms.
Cycles arithmeticTime(Mode from, Mode to, Size size) {
    if (isStatusRegister(to)) return exactly(20);

    const int source = fetchTime(from, size);
    if (isMemory(to)) return exactly(updateTime(size) + source + fetchTime(to, size));
    if (size != Size::Long) return exactly(4 + source);

    // A long passes through the ALU in two halves. The manual's 6 is raised to 8 for a register or an immediate.
    return exactly((isMemory(from) ? 6 : 8) + source);
}

// 38 cycles, and 2 for each of the 16 steps that has to add or subtract. For mulu those are the source's ones. Muls
// uses Booth's method, so for it they are the places where a bit differs from the one below it.
Cycles multiplyTime(const Instruction& instruction, int fetch) {
    if (instruction.first.mode != Mode::Immediate) return between(38 + fetch, 38 + 2 * 16 + fetch);

    auto bits = static_cast<uint16_t>(instruction.first.value);
    if (instruction.mnemonic == Muls) bits = static_cast<uint16_t>(bits ^ bits << 1);
    return exactly(38 + fetch + 2 * std::popcount(bits));
}

// btst, bchg, bclr and bset.
Cycles bitTime(const Instruction& instruction) {
    const bool isConstant = instruction.first.mode == Mode::Immediate;
    const int number = isConstant ? 4 : 0;  // the extension word with the bit's number
    const bool onlyTests = instruction.mnemonic == Btst;
    if (instruction.second.mode != Mode::DataRegister)
        return exactly(number + (onlyTests ? 4 : 8) + fetchTime(instruction.second.mode, Size::Byte));

    const int inLowWord = number + (instruction.mnemonic == Bclr ? 8 : 6);
    if (onlyTests) return exactly(inLowWord);

    // Changing one of a register's bits 16 to 31 takes longer. The manual gives only that longer time.
    const int inHighWord = inLowWord + 2;
    if (!isConstant) return between(inLowWord, inHighWord);
    return exactly((instruction.first.value & 16) != 0 ? inHighWord : inLowWord);
}

// The 68000 has no barrel shifter, so each bit takes 2 cycles. A word in memory is always shifted by one bit.
Cycles shiftTime(const Instruction& instruction) {
    if (instruction.second.mode == Mode::None) return exactly(8 + fetchTime(instruction.first.mode, Size::Word));

    constexpr int kLargestCount = 63;  // a count in a register is taken modulo 64
    const int base = instruction.size == Size::Long ? 8 : 6;
    if (instruction.first.mode == Mode::Immediate) return exactly(base + 2 * instruction.first.value);
    return between(base, base + 2 * kLargestCount);
}

// The opcode, the list, the address's extension words, and each register. A load also reads one word past its last
// register. storeTime counts one word of operand, which here stands for the list.
Cycles moveMultipleTime(const Instruction& instruction) {
    const bool stores = instruction.first.mode == Mode::RegisterList;
    const Operand& list = stores ? instruction.first : instruction.second;
    const Operand& memory = stores ? instruction.second : instruction.first;

    const int count = std::popcount(static_cast<uint16_t>(list.value));
    const int perRegister = instruction.size == Size::Long ? 8 : 4;
    return exactly((stores ? 4 : 8) + storeTime(memory.mode, Size::Word) + count * perRegister);
}

}  // namespace

Cycles cycles(const Instruction& instruction) {
    // A lone operand is `from`, even if it is written.
    const Mode from = instruction.first.mode;
    const Mode to = instruction.second.mode;
    const Size size = instruction.size;
    const bool isLong = size == Size::Long;
    const int first = fetchTime(from, size);
    const int second = fetchTime(to, size);

    switch (instruction.mnemonic) {
        case Move:
        case Movea:
            if (isStatusRegister(to)) return exactly(12 + first);
            if (from == Mode::Sr) return exactly(isMemory(to) ? 8 + second : 6);
            return exactly(4 + first + storeTime(to, size));
        case Movem: return moveMultipleTime(instruction);
        case Movep: return exactly(isLong ? 24 : 16);  // two words of instruction, and a bus cycle for each byte
        case Lea: return exactly(leaTime(from));
        case Pea: return exactly(8 + leaTime(from));  // and pushing a long
        case Exg: return exactly(6);
        case Link: return exactly(16);
        case Unlk: return exactly(12);

        case Add:
        case Addi:
        case And:
        case Andi:
        case Eor:
        case Eori:
        case Or:
        case Ori:
        case Sub:
        case Subi: return arithmeticTime(from, to, size);

        // An address register is always changed as a long, so a word is no faster.
        case Adda:
        case Suba: return exactly(first + (isLong && isMemory(from) ? 6 : 8));
        case Addq:
        case Subq:
            // The number is in the opcode word, so it takes no time to fetch.
            if (isMemory(to)) return exactly(updateTime(size) + second);
            return exactly(isLong || to == Mode::AddressRegister ? 8 : 4);

        // The only form of these in memory is -(An),-(An), and the times include both addresses.
        case Addx:
        case Subx:
            if (isMemory(to)) return exactly(isLong ? 30 : 18);
            return exactly(isLong ? 8 : 4);
        case Abcd:
        case Sbcd: return exactly(isMemory(to) ? 18 : 6);

        // A comparison writes nothing back.
        case Cmp:
        case Cmpi:
        case Cmpm: return exactly(first + second + (isLong && !isMemory(to) ? 6 : 4));
        case Cmpa: return exactly(6 + first);
        case Tst: return exactly(4 + first);

        // Even clr and Scc read their operand before they write it.
        case Clr:
        case Neg:
        case Negx:
        case Not:
            if (isMemory(from)) return exactly(updateTime(size) + first);
            return exactly(isLong ? 6 : 4);
        case Nbcd: return exactly(isMemory(from) ? 8 + first : 6);
        case Scc: return isMemory(from) ? exactly(8 + first) : between(4, 6);  // 6 if the condition holds
        case Tas: return exactly(isMemory(from) ? 10 + first : 4);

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

        // The time depends on the bits of the quotient. The manual gives the longest.
        case Divs: return between(120 + first, 158 + first);
        case Divu: return between(76 + first, 140 + first);

        // A branch that is taken costs 10. One that is not costs 8, or 12 if it has an extension word to skip.
        case Bcc: return size == Size::Byte ? between(8, 10) : between(10, 12);
        case Bra: return exactly(10);
        case Dbcc: return between(10, 14);  // 10 to loop, 12 if the condition holds, 14 if the count runs out
        case Jmp: return exactly(jumpTime(from));

        // A jump, and 8 cycles to push or pop the return address. Rte and rtr also pop the flags.
        case Bsr: return exactly(18);
        case Jsr: return exactly(8 + jumpTime(from));
        case Rts: return exactly(16);
        case Rte:
        case Rtr: return exactly(20);

        // Illegal and trap always take an exception. The times of chk and trapv are for when they take none.
        case Illegal:
        case Trap: return exactly(34);
        case Chk: return exactly(10 + first);
        case Trapv: return exactly(4);

        case Ext:
        case Moveq:
        case Nop:
        case Stop:
        case Swap: return exactly(4);
        case Reset: return exactly(132);  // it holds the reset line for 124 of them
    }
    return {};
}

}  // namespace poly8::m68k
