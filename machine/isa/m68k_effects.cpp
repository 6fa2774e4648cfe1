// What a 68000 instruction reads and writes, and whether the next one runs after it.
#include "machine/isa/m68k_instruction.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

constexpr Access kNothing{};
constexpr Access kRead{.reads = true};
constexpr Access kWritten{.writes = true};
constexpr Access kChanged{.reads = true, .writes = true};

RegisterSet bit(uint8_t number) { return static_cast<RegisterSet>(1U << number); }

void addOperand(Effects& effects, const Operand& operand, Access access) {
    if (operand.mode <= Mode::AddressRegister || operand.mode == Mode::RegisterList) {
        const RegisterSet registers =
            operand.mode == Mode::RegisterList ? static_cast<RegisterSet>(operand.value) : bit(operand.base);
        if (access.reads) effects.reads |= registers;
        if (access.writes) effects.writes |= registers;
    } else if (operand.mode == Mode::Ccr || operand.mode == Mode::Sr) {
        effects.readsFlags |= access.reads;
        effects.writesFlags |= access.writes;
    } else if (isMemory(operand.mode)) {
        if (operand.mode <= Mode::Indexed) effects.reads |= bit(operand.base);
        if (operand.mode == Mode::Indexed || operand.mode == Mode::PcIndexed) effects.reads |= bit(operand.index);
        if (operand.mode == Mode::PostIncrement || operand.mode == Mode::PreDecrement)
            effects.writes |= bit(operand.base);
        effects.readsMemory |= access.reads;
        effects.writesMemory |= access.writes;
    }
}

template <typename... Mnemonics>
bool isOneOf(Mnemonic mnemonic, Mnemonics... choices) {
    return ((mnemonic == choices) || ...);
}

bool setsFlags(const Instruction& instruction) {
    if (isOneOf(instruction.mnemonic, Addq, Subq)) return instruction.second.mode != Mode::AddressRegister;
    if (instruction.mnemonic == Move) return instruction.first.mode < Mode::Sr && instruction.second.mode != Mode::Usp;
    return !isOneOf(instruction.mnemonic, Adda, Suba, Bcc, Bra, Dbcc, Exg, Jmp, Lea, Link, Movea, Movem, Movep, Nop,
                    Pea, Reset, Rts, Scc, Trapv, Unlk);
}

}  // namespace

Access accessOfFirst(Mnemonic mnemonic, bool hasSecond) {
    if (isOneOf(mnemonic, Jmp, Jsr, Lea, Pea)) return kNothing;
    if (isOneOf(mnemonic, Clr, Scc)) return kWritten;
    if (isOneOf(mnemonic, Dbcc, Exg, Link)) return kChanged;
    return hasSecond || mnemonic == Tst ? kRead : kChanged;
}

Access accessOfSecond(Mnemonic mnemonic) {
    if (isOneOf(mnemonic, Lea, Move, Movea, Movem, Movep, Moveq)) return kWritten;
    return isOneOf(mnemonic, Btst, Chk, Cmp, Cmpa, Cmpi, Cmpm) ? kRead : kChanged;
}

Effects effects(const Instruction& instruction) {
    const Mnemonic mnemonic = instruction.mnemonic;
    Effects result;
    addOperand(result, instruction.first, accessOfFirst(mnemonic, instruction.second.mode != Mode::None));
    addOperand(result, instruction.second, accessOfSecond(mnemonic));
    result.writesFlags |= setsFlags(instruction);
    result.readsFlags |= isOneOf(mnemonic, Abcd, Addx, Bcc, Nbcd, Negx, Roxl, Roxr, Sbcd, Subx, Trapv) ||
                         (isOneOf(mnemonic, Dbcc, Scc) && instruction.condition > Condition::F);
    result.calls = isOneOf(mnemonic, Bsr, Illegal, Jsr, Trap);
    result.fallsThrough = !isOneOf(mnemonic, Bra, Jmp, Rte, Rtr, Rts);
    const bool pushes = result.calls || isOneOf(mnemonic, Link, Pea);
    const bool pops = isOneOf(mnemonic, Rte, Rtr, Rts, Unlk);
    if (pushes || pops) {
        result.reads |= bit(kStackPointer);
        result.writes |= bit(kStackPointer);
    }
    result.writesMemory |= pushes;
    result.readsMemory |= pops;
    return result;
}

}  // namespace poly8::m68k
