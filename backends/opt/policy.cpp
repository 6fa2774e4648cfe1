#include "backends/opt/policy.hpp"

#include <algorithm>

#include "backends/analysis/program/effects.hpp"

namespace poly8::opt {
namespace {

int widthOf(Type type) { return type == Type::Float ? 5 : type == Type::Void ? 0 : static_cast<int>(bitsOf(type) / 8); }

int widthOfOperands(const Function& function, const Instruction& instruction) {
    int width = 0;
    for (const ValueId operand : instruction.operands) width += widthOf(function[operand].type);
    return width;
}

bool isMultiplication(Op op) { return op >= Op::Mul && op <= Op::SRem; }

int bytewiseAccess(const Function& function, const Instruction& access) {
    const int width = widthOf(accessType(function, access));
    const int extra = access.op == Op::Store ? width : 0;
    if (isDirect(function, access)) return 2 * width + extra;
    const bool byteIndex = function[access.operands[kIndex]].type == Type::I8;
    if (byteIndex && function.isConstant(access.operands[kBase])) return 3 * width + 1 + extra;
    return 4 * width + extra + (access.symbol != SymbolId::None || !byteIndex ? 7 : 0);
}

int bytewiseSize(const Function& function, const Instruction& instruction) {
    const int width = widthOf(instruction.type);
    if (isAccess(instruction)) return bytewiseAccess(function, instruction);
    if (has(instruction.op, Compares)) return 3 * widthOf(function[instruction.operands[0]].type);
    if (has(instruction.op, Calls)) return 3 + 3 * widthOfOperands(function, instruction);
    if (isMultiplication(instruction.op)) return 10 * width;
    switch (instruction.op) {
        case Op::ZExt:
        case Op::Trunc:
        case Op::High:
        case Op::Concat: return 0;
        case Op::Param:
        case Op::Result:
        case Op::Phi: return width;
        case Op::Jump: return 1;
        case Op::Return: return 1 + widthOfOperands(function, instruction);
        case Op::Branch: return 2;
        case Op::Switch: return 4 * static_cast<int>(instruction.operands.size());
        case Op::SExt: return 7;
        case Op::Add: return function.isConstant(instruction.operands[1], 1) ? 3 * width - 1 : 5 * width;
        case Op::Shl:
        case Op::LShr:
        case Op::AShr: {
            if (!function.isConstant(instruction.operands[1])) return 6 + 4 * width;
            const auto count = static_cast<int>(function.constantOf(instruction.operands[1]) % 8);
            return width * (1 + (width == 1 ? count : 2 * std::min(count, 9 - count)));
        }
        default: return 3 * std::max(width, 1);
    }
}

int wordwiseSize(const Function& function, const Instruction& instruction) {
    if (isAccess(instruction)) return isDirect(function, instruction) ? 4 : 5;
    if (has(instruction.op, Calls)) return 4 + 2 * static_cast<int>(instruction.operands.size());
    switch (instruction.op) {
        case Op::Param:
        case Op::Trunc: return 0;
        case Op::Result:
        case Op::Phi:
        case Op::Jump: return 1;
        case Op::Return:
        case Op::Branch: return 2;
        case Op::Switch: return 4 * static_cast<int>(instruction.operands.size());
        default: return isMultiplication(instruction.op) ? 6 : 3;
    }
}

}  // namespace

Policy::Policy(const Module& module, Growth growth)
    : forSpeed(module.settings.optimization == Optimization::Speed),
      mayGrow(forSpeed && growth == Growth::Budgeted),
      eightBit(module.machine.is6502()),
      interpreted(module.machine.cpu == Cpu::Vm),
      narrowestCheapType(eightBit      ? Type::I8
                         : interpreted ? Type::I32
                                       : Type::I16) {}

int Policy::sizeOf(const Function& function, const Instruction& instruction) const {
    return eightBit ? bytewiseSize(function, instruction) : wordwiseSize(function, instruction);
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

int Policy::timeOf(const Function& function, const Instruction& instruction) const {
    const int size = sizeOf(function, instruction);
    if (has(instruction.op, Calls)) return size + callTime();
    if (instruction.op == Op::Switch) return std::min(size, 16);
    if (!isMultiplication(instruction.op) || interpreted) return size;
    return size * (instruction.op == Op::Mul && function.isConstant(instruction.operands[1]) ? 2 : 8);
}

int Policy::timeOf(const Function& function, BlockId block) const {
    int time = 0;
    for (const ValueId id : function[block].code) time += timeOf(function, function[id]);
    return time;
}

int Policy::sizeOfDirect(Type type, Op access) const {
    return eightBit ? widthOf(type) * (access == Op::Store ? 4 : 3) : 5;
}

int Policy::loopTestTime() const { return eightBit ? 3 : 4; }

int Policy::callTime() const { return eightBit ? 8 : 14; }

size_t instructionCount(const Function& function) {
    size_t count = 0;
    for (const Block& block : function.blocks) count += block.code.size();
    return count;
}

}  // namespace poly8::opt
