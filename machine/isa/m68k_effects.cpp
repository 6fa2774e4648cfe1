// What a 68000 instruction reads and writes, and whether the next one runs after it. The mnemonic says how each operand
// is accessed, and the operand's mode says which registers or memory that touches. To this are added the effects that
// no operand names: those on the flags and on the stack. The five flags count as one resource.
#include "machine/isa/m68k_instruction.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

constexpr Access kNothing{};
constexpr Access kRead{.reads = true};
constexpr Access kWritten{.writes = true};
constexpr Access kChanged{.reads = true, .writes = true};

RegisterSet setOf(uint8_t number) { return static_cast<RegisterSet>(1U << number); }

void addRegisters(Effects& effects, RegisterSet registers, Access access) {
    if (access.reads) effects.reads |= registers;
    if (access.writes) effects.writes |= registers;
}

void addOperand(Effects& effects, const Operand& operand, Access access) {
    const Mode mode = operand.mode;
    if (isRegisterDirect(mode)) {
        addRegisters(effects, setOf(operand.base), access);
    } else if (mode == Mode::RegisterList) {
        addRegisters(effects, static_cast<RegisterSet>(operand.value), access);
    } else if (isStatusRegister(mode)) {
        effects.readsFlags |= access.reads;
        effects.writesFlags |= access.writes;
    } else if (isMemory(mode)) {
        // The address is formed whatever is then done with it, even by lea, which accesses no memory.
        if (hasBaseRegister(mode)) effects.reads |= setOf(operand.base);
        if (hasIndexRegister(mode)) effects.reads |= setOf(operand.index);
        if (stepsBaseRegister(mode)) effects.writes |= setOf(operand.base);

        effects.readsMemory |= access.reads;
        effects.writesMemory |= access.writes;
    }
}

template <typename... Mnemonics>
bool isOneOf(Mnemonic mnemonic, Mnemonics... choices) {
    return ((mnemonic == choices) || ...);
}

// Nearly every instruction changes the flags, so this lists those that do not. A call counts as changing them.
bool setsFlags(const Instruction& instruction) {
    const Mode from = instruction.first.mode;
    const Mode to = instruction.second.mode;

    // Arithmetic on an address register keeps the flags, and so do the moves from sr, and to or from usp.
    if (isOneOf(instruction.mnemonic, Addq, Subq)) return to != Mode::AddressRegister;
    if (instruction.mnemonic == Move) return from != Mode::Sr && from != Mode::Usp && to != Mode::Usp;
    return !isOneOf(instruction.mnemonic, Adda, Suba, Bcc, Bra, Dbcc, Exg, Jmp, Lea, Link, Movea, Movem, Movep, Nop,
                    Pea, Reset, Rts, Scc, Trapv, Unlk);
}

bool testsFlags(const Instruction& instruction) {
    // The conditions of dbra, st and sf are constants.
    if (isOneOf(instruction.mnemonic, Dbcc, Scc))
        return instruction.condition != Condition::T && instruction.condition != Condition::F;

    const bool takesExtendFlag = isOneOf(instruction.mnemonic, Abcd, Addx, Nbcd, Negx, Roxl, Roxr, Sbcd, Subx);
    return takesExtendFlag || isOneOf(instruction.mnemonic, Bcc, Trapv);
}

}  // namespace

Access accessOfFirst(Mnemonic mnemonic, bool hasSecond) {
    if (isOneOf(mnemonic, Jmp, Jsr, Lea, Pea)) return kNothing;  // they use only its address
    if (isOneOf(mnemonic, Clr, Scc)) return kWritten;
    if (isOneOf(mnemonic, Dbcc, Exg, Link)) return kChanged;  // though they have a second operand
    return hasSecond || mnemonic == Tst ? kRead : kChanged;
}

Access accessOfSecond(Mnemonic mnemonic) {
    if (isOneOf(mnemonic, Lea, Move, Movea, Movem, Movep, Moveq)) return kWritten;
    return isOneOf(mnemonic, Btst, Chk, Cmp, Cmpa, Cmpi, Cmpm) ? kRead : kChanged;
}

Effects effects(const Instruction& instruction) {
    const Mnemonic mnemonic = instruction.mnemonic;
    const bool hasSecond = instruction.second.mode != Mode::None;

    Effects result;
    addOperand(result, instruction.first, accessOfFirst(mnemonic, hasSecond));
    addOperand(result, instruction.second, accessOfSecond(mnemonic));
    result.writesFlags |= setsFlags(instruction);
    result.readsFlags |= testsFlags(instruction);

    // An exception's handler can return to the program, as a subroutine does.
    result.calls = isOneOf(mnemonic, Bsr, Illegal, Jsr, Trap);
    result.fallsThrough = !isOneOf(mnemonic, Bra, Jmp, Rte, Rtr, Rts);

    // These use the stack without naming it.
    const bool pushes = result.calls || isOneOf(mnemonic, Link, Pea);
    const bool pops = isOneOf(mnemonic, Rte, Rtr, Rts, Unlk);
    if (pushes || pops) addRegisters(result, setOf(kStackPointer), kChanged);
    result.writesMemory |= pushes;
    result.readsMemory |= pops;
    return result;
}

}  // namespace poly8::m68k
