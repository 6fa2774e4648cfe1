// What 68000 instructions do to the stack. A guard changes only the flags, so those are all of `reads` and `writes`.
#include <bit>

#include "backends/assembler/cpu/m68k_instruction.hpp"
#include "backends/stack/graph.hpp"

namespace poly8::stack {
namespace {

using assembler::Line;
using m68k::kStackPointer;
using m68k::Mnemonic;
using m68k::Mode;
using enum Mnemonic;

constexpr int32_t kLong = 4;

bool isStackPointer(const m68k::Operand& operand, Mode mode = Mode::AddressRegister) {
    return operand.mode == mode && operand.base == kStackPointer;
}

bool isConstantAddress(Mode mode) {
    return mode == Mode::Target || mode == Mode::AbsoluteWord || mode == Mode::AbsoluteLong ||
           mode == Mode::PcDisplacement;
}

// By the operands -(sp) and (sp)+.
int32_t pushedByOperands(const m68k::Instruction& instruction) {
    auto bytes = static_cast<int32_t>(instruction.size == m68k::Size::Long ? kLong : 2);  // a byte takes a word
    int32_t count = 0;
    for (const m68k::Operand& operand : {instruction.first, instruction.second}) {
        if (operand.mode == Mode::RegisterList) bytes *= std::popcount(static_cast<m68k::RegisterSet>(operand.value));
        if (isStackPointer(operand, Mode::PreDecrement)) ++count;
        if (isStackPointer(operand, Mode::PostIncrement)) --count;
    }
    return count * bytes;
}

// For an instruction whose second operand is the stack pointer.
void changeStackPointer(const m68k::Instruction& instruction, Step& step) {
    const m68k::Operand& source = instruction.first;
    const Mnemonic mnemonic = instruction.mnemonic;
    const bool isNumber = source.mode == Mode::Immediate;
    if (mnemonic == Cmpa) return;

    if (isNumber && (mnemonic == Subq || mnemonic == Suba)) {
        step.pushed = source.value;
    } else if ((isNumber && (mnemonic == Addq || mnemonic == Adda)) ||
               (mnemonic == Lea && isStackPointer(source, Mode::Displacement))) {
        step.pushed = -source.value;
    } else if (mnemonic == Lea || mnemonic == Movea || mnemonic == Exg) {
        step.action = Action::SetsStack;
        if (mnemonic == Lea ? isConstantAddress(source.mode) : isNumber) step.target = source.value;
    }
}

void aim(const m68k::Operand& operand, Action action, Step& step) {
    step.action = action;
    step.target = operand.value;
    if (action == Action::Calls) step.pushed = kLong;
    if (!isConstantAddress(operand.mode)) step.aim = operand.mode == Mode::PcIndexed ? Aim::Table : Aim::Pointer;
}

}  // namespace

std::vector<Step> decode68000(const assembler::Assembled& assembled, std::span<const Line* const> lines) {
    std::vector<Step> steps;
    steps.reserve(lines.size());
    int32_t linked = 0;  // the frame of the last `link`, which the next `unlk` gives back
    for (const Line* line : lines) {
        const auto& [first, second] = line->instruction.operands;
        const m68k::Instruction instruction = assembler::concrete(
            line->instruction, static_cast<int32_t>(assembled.value(first.expression, line->address)),
            static_cast<int32_t>(assembled.value(second.expression, line->address)));
        const Mnemonic mnemonic = instruction.mnemonic;

        const m68k::Effects effects = m68k::effects(instruction);
        const bool setsOnlyZero = mnemonic == Btst || mnemonic == Bset || mnemonic == Bclr || mnemonic == Bchg;
        Step& step = steps.emplace_back(Step{.line = line,
                                             .pushed = pushedByOperands(instruction),
                                             .reads = effects.readsFlags,
                                             .writes = effects.writesFlags && !effects.calls && !setsOnlyZero});
        if (mnemonic == Lea || mnemonic == Pea || instruction.first.mode == Mode::Immediate)
            step.named = first.expression.symbol;
        if (isStackPointer(instruction.second)) changeStackPointer(instruction, step);

        // clang-format off
        switch (mnemonic) {
            case Pea: step.pushed = kLong; break;
            case Link: step.pushed = linked = kLong - static_cast<int16_t>(instruction.second.value); break;
            case Unlk: step.pushed = -linked; break;
            case Bcc: aim(instruction.first, Action::Branches, step); break;
            case Dbcc: aim(instruction.second, Action::Branches, step); break;
            case Bra: case Jmp: aim(instruction.first, Action::Jumps, step); break;
            case Bsr: case Jsr: aim(instruction.first, Action::Calls, step); break;
            case Rts: case Rtr: step.action = Action::Returns; break;
            case Rte: step.action = Action::EndsInterrupt; break;
            case Illegal: step.action = Action::Stops; break;
            default: break;
        }
        // clang-format on
    }
    return steps;
}

}  // namespace poly8::stack
