// The estimates behind Policy. They are made before registers are allocated, so each is a rough mean over the forms
// that an operation may take, and none is exact. The assembly beside a number shows what it stands for. They need only
// rank alternatives, and the limits that passes set in bytes are tuned against them, so a change here moves those too.
//
// `eightBit` means the 6502 and `interpreted` the VM. An access is a load or a store, and its address is symbol +
// offset + base + zext(index). The offset is its `immediate`, and a base or an index that it lacks is the constant 0.
// It is direct if it has neither. A Result is one result of the call before it.
#include "backends/opt/policy.hpp"

#include <algorithm>

#include "backends/analysis/program/effects.hpp"

namespace poly8::opt {
namespace {

constexpr int kFloatBytesOn6502 = 5;

// Per case: a comparison and a branch, or an entry of a jump table and a share of its dispatch.
constexpr int kBytesPerCase = 4;
// However many cases a switch has, only a few of those bytes run.
constexpr int kLongestSwitchTime = 16;

// Multiplication and division are loops or slow instructions: they take this many times what their size suggests.
// A constant factor becomes a few shifts and additions.
constexpr int kMultiplyOrDivideSlowness = 8;
constexpr int kConstantMultiplySlowness = 2;

// In bytes, on the 6502.
int widthOf(Type type) {
    if (type == Type::Void) return 0;
    if (type == Type::Float) return kFloatBytesOn6502;
    return static_cast<int>(bitsOf(type) / 8);
}

int widthOfOperands(const Function& function, const Instruction& instruction) {
    int width = 0;
    for (const ValueId operand : instruction.operands) width += widthOf(function[operand].type);
    return width;
}

int operandCount(const Instruction& instruction) { return static_cast<int>(instruction.operands.size()); }

int sizeOfAccessOn6502(const Function& function, const Instruction& access) {
    // A load can often be the operand of its user. A store is always an instruction of its own.
    const int width = widthOf(accessType(function, access));
    const int forStore = access.op == Op::Store ? width : 0;

    // lda variable
    if (isDirect(function, access)) return 2 * width + forStore;

    // tax / lda table,x
    const bool hasByteIndex = function[access.operands[kIndex]].type == Type::I8;
    if (hasByteIndex && function.isConstant(access.operands[kBase])) return 1 + 3 * width + forStore;

    // ldy #offset / lda (pointer),y. That mode has no room for a symbol or a wide index, which must be added first.
    constexpr int kAddressSumBytes = 7;
    const bool needsSum = access.symbol != SymbolId::None || !hasByteIndex;
    return 4 * width + forStore + (needsSum ? kAddressSumBytes : 0);
}

int sizeOfShiftOn6502(const Function& function, const Instruction& shift) {
    // A loop: ldx count / asl low / rol high / dex / bne
    const int width = widthOf(shift.type);
    if (!function.isConstant(shift.operands[1])) return 6 + 4 * width;

    // Whole bytes only change places. Each further bit is `asl a` for a byte, and `rol variable` on every byte of a
    // wider value, where a long shift is done as a short one in the other direction. That takes one shift more than the
    // 8 - bits that remain, hence the 9.
    const auto bits = static_cast<int>(function.constantOf(shift.operands[1]) % 8);
    if (width == 1) return 1 + bits;
    return width * (1 + 2 * std::min(bits, 9 - bits));
}

// The 6502 works a byte at a time, so nearly everything is counted per byte of its value.
int sizeOn6502(const Function& function, const Instruction& instruction) {
    const int width = widthOf(instruction.type);
    if (isAccess(instruction)) return sizeOfAccessOn6502(function, instruction);
    if (has(instruction.op, Compares)) return 3 * widthOf(function[instruction.operands[0]].type);  // cmp
    if (has(instruction.op, Calls)) return 3 + 3 * widthOfOperands(function, instruction);  // jsr, and the arguments
    if (has(instruction.op, MultipliesOrDivides)) return 10 * width;                        // to a helper and back
    if (has(instruction.op, Shifts)) return sizeOfShiftOn6502(function, instruction);

    switch (instruction.op) {
        // These only give bytes other names.
        case Op::ZExt:
        case Op::Trunc:
        case Op::High:
        case Op::Concat: return 0;

        // A copy, which register allocation often avoids.
        case Op::Param:
        case Op::Result:
        case Op::Phi: return width;

        case Op::Jump: return 1;  // most fall through
        case Op::Return: return 1 + widthOfOperands(function, instruction);
        case Op::Branch: return 2;
        case Op::Switch: return kBytesPerCase * operandCount(instruction);

        // The sign is tested, and $00 or $ff chosen.
        case Op::SExt: return 7;

        // inc low / bne / inc high, or else clc / lda / adc / sta
        case Op::Add: return function.isConstant(instruction.operands[1], 1) ? 3 * width - 1 : 5 * width;

        // One instruction for each byte, or a single one where there is no value.
        default: return 3 * std::max(width, 1);
    }
}

// On the 68000 and the VM an operation of any width is one instruction: a word, and often a second for an operand.
int sizeOnWordMachine(const Function& function, const Instruction& instruction) {
    if (isAccess(instruction)) return isDirect(function, instruction) ? 4 : 5;
    if (has(instruction.op, Calls)) return 4 + 2 * operandCount(instruction);  // bsr, and a move for each argument
    if (has(instruction.op, MultipliesOrDivides)) return 6;                    // with the extension of its operands

    switch (instruction.op) {
        // Already in a register.
        case Op::Param:
        case Op::Trunc: return 0;

        // A move or a branch that is needed about half the time.
        case Op::Result:
        case Op::Phi:
        case Op::Jump: return 1;

        case Op::Return:
        case Op::Branch: return 2;
        case Op::Switch: return kBytesPerCase * operandCount(instruction);
        default: return 3;
    }
}

Type narrowestCheapTypeOn(const Machine& machine) {
    if (machine.is6502()) return Type::I8;
    return machine.cpu == Cpu::Vm ? Type::I32 : Type::I16;
}

}  // namespace

Policy::Policy(const Module& module, Growth growth)
    : forSpeed(module.settings.optimization == Optimization::Speed),
      mayGrow(forSpeed && growth == Growth::Budgeted),
      eightBit(module.machine.is6502()),
      interpreted(module.machine.cpu == Cpu::Vm),
      narrowestCheapType(narrowestCheapTypeOn(module.machine)) {}

int Policy::sizeOf(const Function& function, const Instruction& instruction) const {
    return eightBit ? sizeOn6502(function, instruction) : sizeOnWordMachine(function, instruction);
}

int Policy::sizeOf(const Function& function, BlockId block) const {
    int size = 0;
    for (const ValueId id : function[block].code) size += sizeOf(function, function[id]);
    return size;
}

int Policy::sizeOf(const Function& function) const {
    int size = 0;
    for (const Block& block : function.blocks)
        for (const ValueId id : block.code) size += sizeOf(function, function[id]);
    return size;
}

// Unrolling asks this about elements of arrays, which seldom lie in zero page or in reach of the 68000's short
// addresses. So it counts a byte more for each instruction than sizeOf() does for a variable.
int Policy::sizeOfDirect(Type type, Op access) const {
    if (!eightBit) return 5;
    return widthOf(type) * (access == Op::Store ? 4 : 3);
}

int Policy::timeOf(const Function& function, const Instruction& instruction) const {
    const int size = sizeOf(function, instruction);
    if (has(instruction.op, Calls)) return size + callTime();
    if (instruction.op == Op::Switch) return std::min(size, kLongestSwitchTime);

    // The VM's host multiplies as quickly as it adds.
    if (!has(instruction.op, MultipliesOrDivides) || interpreted) return size;
    const bool hasConstantFactor = instruction.op == Op::Mul && function.isConstant(instruction.operands[1]);
    return size * (hasConstantFactor ? kConstantMultiplySlowness : kMultiplyOrDivideSlowness);
}

int Policy::timeOf(const Function& function, BlockId block) const {
    int time = 0;
    for (const ValueId id : function[block].code) time += timeOf(function, function[id]);
    return time;
}

// A byte of 6502 code takes about 1.5 cycles, so the 5 of `cpx #n / bne` are 3 units, and the 12 of `jsr / rts` are 8.
// A byte of 68000 code takes about 2.5, against 10 cycles for `dbra` and 34 for `bsr / rts`.
int Policy::loopTestTime() const { return eightBit ? 3 : 4; }

int Policy::callTime() const { return eightBit ? 8 : 14; }

size_t instructionCount(const Function& function) {
    size_t count = 0;
    for (const Block& block : function.blocks) count += block.code.size();
    return count;
}

}  // namespace poly8::opt
