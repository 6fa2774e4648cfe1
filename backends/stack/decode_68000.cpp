// What 68000 instructions do to the stack and to the flow of control, for the analysis of the stack's depth. The stack
// pointer is an ordinary address register, so any instruction may move it through its operands.
//
// Each instruction also says whether it reads or overwrites the flags. A guard, which is a run-time test of the stack
// pointer, changes them, and is placed where they are dead.
#include <bit>

#include "backends/assembler/cpu/m68k_instruction.hpp"
#include "backends/stack/decode.hpp"

namespace poly8::stack {
namespace {

using assembler::Line;
using m68k::kStackPointer;
using m68k::Mnemonic;
using m68k::Mode;
using enum Mnemonic;

constexpr int32_t kWordBytes = 2;
constexpr int32_t kLongBytes = 4;  // also an address

bool isStackPointerIn(const m68k::Operand& operand, Mode mode) {
    return operand.mode == mode && operand.base == kStackPointer;
}

bool isConstantAddress(Mode mode) {
    return mode == Mode::Target || mode == Mode::AbsoluteWord || mode == Mode::AbsoluteLong ||
           mode == Mode::PcDisplacement;
}

//   move.b  d0,-(sp)         2, because the CPU keeps the stack pointer even
//   movem.l (sp)+,d2-d4    -12
int32_t pushedByOperands(const m68k::Instruction& instruction) {
    int32_t bytes = instruction.size == m68k::Size::Long ? kLongBytes : kWordBytes;
    int32_t pushes = 0;
    for (const m68k::Operand& operand : {instruction.first, instruction.second}) {
        if (operand.mode == Mode::RegisterList) bytes *= std::popcount(static_cast<m68k::RegisterSet>(operand.value));
        if (isStackPointerIn(operand, Mode::PreDecrement)) ++pushes;
        if (isStackPointerIn(operand, Mode::PostIncrement)) --pushes;
    }
    return pushes * bytes;
}

// For an instruction whose second operand is the stack pointer itself. Those not shown count for nothing: a comparison,
// or an adjustment by an amount in a register, which cannot be measured. `exg sp,a0`, with the stack pointer first, is
// not seen at all.
void decodeChangeOfStackPointer(const m68k::Instruction& instruction, Node& node) {
    const m68k::Operand& source = instruction.first;
    const Mnemonic mnemonic = instruction.mnemonic;
    const bool isImmediate = source.mode == Mode::Immediate;

    // subq.l #8,sp
    if (isImmediate && (mnemonic == Subq || mnemonic == Suba)) {
        node.pushed = source.value;
        return;
    }

    // addq.l #8,sp   or   lea 12(sp),sp
    const bool addsImmediate = isImmediate && (mnemonic == Addq || mnemonic == Adda);
    const bool addsDisplacement = mnemonic == Lea && isStackPointerIn(source, Mode::Displacement);
    if (addsImmediate || addsDisplacement) {
        node.pushed = -source.value;
        return;
    }

    // lea top,sp   or   movea.l a0,sp. The constant in start-up code tells the analysis where the stack is.
    if (mnemonic == Lea || mnemonic == Movea || mnemonic == Exg) {
        node.action = Action::SetsStack;
        const bool isConstant = mnemonic == Lea ? isConstantAddress(source.mode) : isImmediate;
        if (isConstant) node.target = source.value;
    }
}

// The operand is a label, `table(pc,d0.w)`, or a pointer such as `(a0)`.
void decodeTransfer(Action action, const m68k::Operand& operand, Node& node) {
    node.action = action;
    node.target = operand.value;
    if (action == Action::Calls) node.pushed = kLongBytes;
    if (isConstantAddress(operand.mode)) return;
    node.targetKind = operand.mode == Mode::PcIndexed ? TargetKind::Table : TargetKind::Pointer;
}

// A guard need not keep flags that are overwritten before they are read, so a write counts only if it is sure to cover
// them all. The bit instructions set Z alone, and a call is followed into its callee instead.
void decodeUseOfFlags(const m68k::Instruction& instruction, Node& node) {
    const m68k::Effects effects = m68k::effects(instruction);
    const Mnemonic mnemonic = instruction.mnemonic;
    const bool setsOnlyZero = mnemonic == Btst || mnemonic == Bset || mnemonic == Bclr || mnemonic == Bchg;
    if (effects.readsFlags) node.reads = kFlagsOf68000;
    if (effects.writesFlags && !effects.calls && !setsOnlyZero) node.writes = kFlagsOf68000;
}

}  // namespace

std::vector<Node> decode68000(const assembler::Assembled& assembled, std::span<const Line* const> lines) {
    std::vector<Node> nodes;
    nodes.reserve(lines.size());

    // `unlk` does not say how much it frees. It is taken to belong to the nearest `link` before it.
    int32_t linkedBytes = 0;
    for (const Line* line : lines) {
        const auto& [first, second] = line->instruction.operands;
        const m68k::Instruction instruction = assembler::concrete(
            line->instruction, static_cast<int32_t>(assembled.value(first.expression, line->address)),
            static_cast<int32_t>(assembled.value(second.expression, line->address)));
        const Mnemonic mnemonic = instruction.mnemonic;

        Node& node = nodes.emplace_back(Node{.line = line, .pushed = pushedByOperands(instruction)});
        decodeUseOfFlags(instruction, node);
        if (isStackPointerIn(instruction.second, Mode::AddressRegister)) decodeChangeOfStackPointer(instruction, node);

        // lea handler,a0   or   pea handler   or   move.l #handler,vector
        if (mnemonic == Lea || mnemonic == Pea || instruction.first.mode == Mode::Immediate)
            node.addressTaken = first.expression.symbol;

        // clang-format off
        switch (mnemonic) {
            case Pea: node.pushed = kLongBytes; break;
            case Link:
                // link a6,#-20 pushes a6, and then adds its negative displacement to the stack pointer.
                linkedBytes = kLongBytes - static_cast<int16_t>(instruction.second.value);
                node.pushed = linkedBytes;
                break;
            case Unlk: node.pushed = -linkedBytes; break;
            case Bcc: decodeTransfer(Action::Branches, instruction.first, node); break;
            case Dbcc: decodeTransfer(Action::Branches, instruction.second, node); break;
            case Bra: case Jmp: decodeTransfer(Action::Jumps, instruction.first, node); break;
            case Bsr: case Jsr: decodeTransfer(Action::Calls, instruction.first, node); break;
            case Rts: case Rtr: node.action = Action::Returns; break;
            case Rte: node.action = Action::EndsInterrupt; break;
            case Illegal: node.action = Action::Stops; break;
            default: break;
        }
        // clang-format on
    }
    return nodes;
}

}  // namespace poly8::stack
