#include "backends/mos6502/finish/layout.hpp"

#include <algorithm>
#include <bit>

#include "backends/mos6502/finish/block_order.hpp"
#include "backends/mos6502/finish/line_liveness.hpp"

namespace poly8::mos6502 {
namespace {

class Writer {
public:
    Writer(const Routine& source, const std::vector<SelectedBlock>& all)
        : routine(source), blocks(all), labelCount(static_cast<uint32_t>(all.size())) {}

    Lines write(const std::vector<BlockId>& order) {
        for (size_t at = 0; at < order.size(); ++at) {
            block = &blocks[order[at]];
            following = at + 1 < order.size() ? order[at + 1] : kNoBlock;
            if (block->label != ir::SymbolId::None) add({.role = Role::Label, .address = {block->label}});
            add(labelLine(order[at]));
            writeBody();
            writeExit();
        }
        lines.insert(lines.end(), appendix.begin(), appendix.end());
        return std::move(lines);
    }

private:
    void add(Line line) {
        line.frequency = block->frequency;
        if (!line.span.valid() && line.role == Role::Instruction) line.span = block->exit.span;
        lines.push_back(line);
    }

    void writeBody() {
        std::pair<size_t, uint32_t> skipped{0, kNoLabel};
        for (size_t at = 0; at < block->lines.size(); ++at) {
            Line line = block->lines[at];
            if (line.skips != 0) skipped = {at + line.skips, line.label = labelCount++};
            if (line.is(Mnemonic::Jsr) && line.mode == Mode::Indirect) line = callThroughJump(line);
            add(line);
            if (skipped.second != kNoLabel && skipped.first == at) add(labelLine(skipped.second));
        }
    }

    Line callThroughJump(Line call) {
        appendix.push_back(labelLine(labelCount));
        appendix.push_back(call);
        appendix.back().mnemonic = Mnemonic::Jmp;
        appendix.back().frequency = block->frequency;
        call.mode = Mode::Absolute;
        call.home = kNone;
        call.address = {};
        call.label = labelCount++;
        return call;
    }

    void branch(Mnemonic mnemonic, BlockId target) {
        add({.mnemonic = mnemonic, .mode = Mode::Relative, .label = target});
    }

    void jump(BlockId target) {
        if (target != following) add({.mnemonic = Mnemonic::Jmp, .mode = Mode::Absolute, .label = target});
    }

    float frequencyOf(BlockId target) const {
        return std::ranges::find(block->edges, target, &std::pair<BlockId, float>::first)->second;
    }

    void fork(Mnemonic mnemonic, BlockId taken, BlockId other) {
        if (taken == following || (other != following && frequencyOf(other) > frequencyOf(taken))) {
            mnemonic = isa::oppositeBranch(mnemonic);
            std::swap(taken, other);
        }
        if (taken != other) branch(mnemonic, taken);
        jump(other);
    }

    void writeComparison(BlockId less, BlockId equal, BlockId greater) {
        if (less == greater || block->exit.b == 0) return fork(Mnemonic::Beq, equal, greater);
        if (equal == greater) return fork(Mnemonic::Bcc, less, greater);
        if (less == following) {
            branch(Mnemonic::Beq, equal);
            return branch(Mnemonic::Bcs, greater);
        }
        branch(Mnemonic::Bcc, less);
        fork(Mnemonic::Beq, equal, greater);
    }

    // Gives the table's label.
    uint32_t addTable(assembler::Part part, int32_t offset) {
        appendix.push_back(labelLine(labelCount));
        for (const BlockId target : block->targets)
            appendix.push_back({.role = Role::Datum, .part = part, .label = target, .address = {.offset = offset}});
        return labelCount++;
    }

    void writeTableJump() {
        using assembler::Part;
        if (routine.tableForm == TableForm::Indexed)
            return add({.mnemonic = Mnemonic::Jmp,
                        .mode = Mode::AbsoluteIndirectX,
                        .isComputedJump = true,
                        .label = addTable(Part::Whole, 0)});
        if (routine.tableForm == TableForm::Stack) {
            const Mode mode = block->tableIndex == X ? Mode::AbsoluteX : Mode::AbsoluteY;
            for (const Part part : {Part::High, Part::Low}) {
                add({.mnemonic = Mnemonic::Lda, .mode = mode, .label = addTable(part, -1)});
                add({.mnemonic = Mnemonic::Pha});
            }
            return add({.mnemonic = Mnemonic::Rts, .isComputedJump = true});
        }
        const auto alignment = static_cast<int32_t>(std::bit_ceil(2 * block->targets.size()));
        appendix.push_back({.role = Role::Align, .address = {.offset = alignment}});
        const uint32_t table = addTable(Part::Whole, 0);
        const uint32_t patched = labelCount++;
        add({.mnemonic = Mnemonic::Ora, .mode = Mode::Immediate, .part = Part::Low, .label = table});
        add({.mnemonic = Mnemonic::Sta,
             .mode = Mode::Absolute,
             .isVolatile = true,
             .label = patched,
             .address = {.offset = 1}});
        add(labelLine(patched));
        add({.mnemonic = Mnemonic::Jmp, .mode = Mode::Indirect, .isComputedJump = true, .label = table});
    }

    // A copy of a short block saves a busy one the jump to it.
    bool isWorthCopying(BlockId target) const {
        constexpr uint32_t kLongestCopy = 14;
        constexpr float kCyclesOfJump = 3;
        constexpr float kLeastReturn = 4;  // times what its bytes cost
        const SelectedBlock& next = blocks[target];
        if (target == following || routine.pinned || next.exit.code == Code::Table || next.exit.code == Code::Jump ||
            next.exit.code == Code::Stop)
            return false;
        uint32_t size = 2;
        for (const Line& line : next.lines) size += line.role == Role::Instruction ? sizeOf(line) : kLongestCopy;
        return size <= kLongestCopy && kCyclesOfJump * block->frequency * routine.weights.cycle >
                                           kLeastReturn * static_cast<float>(size) * routine.weights.byte;
    }

    void copy(BlockId target) {
        block = &blocks[target];
        writeBody();
        writeExit();
    }

    void writeExit() {
        const std::vector<BlockId>& targets = block->targets;
        switch (block->exit.code) {
            case Code::Jump: return isWorthCopying(targets[0]) ? copy(targets[0]) : jump(targets[0]);
            case Code::BranchCompare: return writeComparison(targets[kLess], targets[kEqual], targets[kGreater]);
            case Code::BranchSign: return fork(Mnemonic::Bpl, targets[0], targets[1]);
            case Code::BranchCarry: return fork(Mnemonic::Bcc, targets[0], targets[1]);
            case Code::Table: return writeTableJump();
            default: return;
        }
    }

    const Routine& routine;
    const std::vector<SelectedBlock>& blocks;
    const SelectedBlock* block = nullptr;
    BlockId following = kNoBlock;
    uint32_t labelCount;
    Lines lines;
    Lines appendix;  // what no code falls into
};

}  // namespace

Lines layOut(const Routine& routine, const std::vector<SelectedBlock>& blocks) {
    return Writer(routine, blocks).write(orderBlocks(routine, blocks));
}

}  // namespace poly8::mos6502
