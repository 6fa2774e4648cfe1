// Checks selected blocks and laid-out Lines: that the CPU has each instruction, that each operand suits its mode and
// the stage, and that every branch has a place to go. Each check gives the first fault that it finds, or null.
#include <fmt/core.h>

#include <set>

#include "backends/mos6502/forms/text.hpp"
#include "backends/mos6502/forms/verify.hpp"
#include "support/internal_error.hpp"

namespace poly8::mos6502 {
namespace {

using Fault = const char*;

bool hasOperand(const Line& line) {
    return line.variable != kNone || line.label != kNoLabel || line.sequence != kNoSequence ||
           line.address != Address{};
}

// What holds for an instruction from selection on.
Fault findInstructionFault(const ir::Module& module, const Routine& routine, const Line& line) {
    if (line.mnemonic == Mnemonic::Invalid || !isa::encode(module.machine.cpu, line.mnemonic, line.mode))
        return "the CPU has no such instruction";

    const bool takesOperand = line.mode != Mode::Implied && line.mode != Mode::Accumulator;
    if (!takesOperand && hasOperand(line)) return "the mode takes no operand";

    if (line.mode == Mode::Immediate && line.part == assembler::Part::Whole) {
        const bool isNumber = line.address.symbol == ir::SymbolId::None && line.label == kNoLabel;
        if (!isNumber || line.address.offset < 0 || line.address.offset > 255) return "an immediate is no byte";
    }

    if (line.variable == kNone) return nullptr;
    return routine.isVariable(line.variable) ? nullptr : "the home of something other than a Variable is named";
}

Fault findBlockFault(const ir::Module& module, const Routine& routine, const std::vector<SelectedBlock>& blocks,
                     const SelectedBlock& block) {
    for (size_t at = 0; at < block.lines.size(); ++at) {
        Line line = block.lines[at];
        if (isAssembly(line)) continue;
        if (line.role != Role::Instruction || line.label != kNoLabel) return "a label or a table comes before layout";
        if (isBranch(line) && (line.skips == 0 || at + line.skips >= block.lines.size()))
            return "a branch does not end inside its block";

        // The CPU has no jsr (pointer). Layout makes it a jsr to a jmp (pointer).
        if (line.is(Mnemonic::Jsr) && line.mode == Mode::Indirect) line.mnemonic = Mnemonic::Jmp;
        if (const Fault fault = findInstructionFault(module, routine, line)) return fault;
    }

    if (!has(block.exit.code, Terminates) || !hasRightTargetCount(block.exit.code, block.targets.size()))
        return "the exit does not match the targets";
    for (const BlockId target : block.targets) {
        if (target >= blocks.size() || blocks[target].exit.code == Code::Removed) return "a target is no block";
        if (std::ranges::count(block.edges, target, &SelectedEdge::target) != 1)
            return "a target has not just one edge";
    }
    return nullptr;
}

// Both bytes must lie there. A bare address and a Fixed symbol, which is declared at an address, are where they are.
// Any other symbol must have been given its place.
bool liesInZeroPage(const ir::Module& module, Address pointer) {
    constexpr int64_t kLastPointer = 254;
    if (pointer.symbol == ir::SymbolId::None) return pointer.offset <= kLastPointer;

    const ir::Symbol& symbol = module[pointer.symbol];
    if (symbol.kind == ir::SymbolKind::Fixed) return symbol.value + pointer.offset <= kLastPointer;
    return symbol.zeroPageAddress.has_value();
}

Fault findLineFault(const ir::Module& module, const Routine& routine, const Line& line, LinesStage stage,
                    const std::multiset<uint32_t>& labels) {
    if (line.role == Role::Removed) return nullptr;
    if (line.label != kNoLabel && labels.count(line.label) != 1) return "a label is not defined just once";
    if (line.role != Role::Instruction) return nullptr;

    if (isBranch(line) && line.label == kNoLabel) return "a branch has no label";
    if (stage != LinesStage::LaidOut && line.variable != kNone) return "a Variable has no home";
    if (stage == LinesStage::Final && usesPointer(line) && !liesInZeroPage(module, line.address))
        return "a pointer is not in zero page";
    return findInstructionFault(module, routine, line);
}

}  // namespace

void verify(const ir::Module& module, const Routine& routine, const std::vector<SelectedBlock>& blocks,
            std::string_view after) {
    for (BlockId id = 0; id < blocks.size(); ++id) {
        if (blocks[id].exit.code == Code::Removed) continue;
        if (const Fault fault = findBlockFault(module, routine, blocks, blocks[id]))
            internalError(fmt::format("faulty 6502 code after {}: in b{}, {}\n{}", after, id, fault,
                                      print(module, routine, blocks)),
                          blocks[id].exit.span);
    }
}

void verify(const ir::Module& module, const Routine& routine, const Lines& lines, LinesStage stage,
            std::string_view after) {
    std::multiset<uint32_t> labels;
    for (const Line& line : lines)
        if (isLocalLabel(line)) labels.insert(line.label);

    for (const Line& line : lines)
        if (const Fault fault = findLineFault(module, routine, line, stage, labels))
            internalError(fmt::format("faulty 6502 code after {}: {}:\n{}in\n{}", after, fault,
                                      print(module, routine, Lines{line}), print(module, routine, lines)),
                          line.span);
}

}  // namespace poly8::mos6502
