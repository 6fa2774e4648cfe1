// Writes the blocks in the order of block_order.cpp. Selection has set the flags for each terminator, and here it
// becomes the fewest branches and jumps that do it, given the block that follows. Tables, and other lines that no code
// may fall into, are collected in an appendix after the last block.
//
// A block's number is also its local label. The peephole pass later drops those that nothing names. A *pinned* routine
// is one that has assembly, or labels that other code may jump to.
#include "backends/mos6502/finish/layout.hpp"

#include <algorithm>
#include <bit>

#include "backends/mos6502/finish/block_order.hpp"

namespace poly8::mos6502 {
namespace {

using assembler::Part;

// Heuristic limits on tail duplication. A block is copied in place of a jump to it if it has at most this many bytes,
// which is about a loop's step and test, and if the time that this saves is worth this many times its bytes.
constexpr uint32_t kLongestCopy = 14;
constexpr float kLeastGainRatio = 4;

constexpr float kCyclesOfJump = 3;
constexpr uint32_t kBytesOfBranch = 2;

// Zero page is not given out yet, so this is a guess: memory that has a symbol is taken to be there, and a bare address
// or a temporary that has no place yet is not.
uint32_t estimatedSize(const Line& line) {
    const bool isData = line.mode == Mode::Absolute && !line.is(Mnemonic::Jsr) && !line.is(Mnemonic::Jmp);
    return isData && line.address.symbol != ir::SymbolId::None ? 2 : isa::instructionSize(line.mode);
}

class LayoutWriter {
public:
    LayoutWriter(const Routine& source, const std::vector<SelectedBlock>& all)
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
    uint32_t newLabel() { return labelCount++; }

    void add(Line line) {
        line.frequency = block->frequency;
        if (!line.span.valid() && line.role == Role::Instruction) line.span = block->exit.span;
        lines.push_back(line);
    }

    // The short branches within one operation, as in `bcc + / inc high / +`, say only how many lines they skip. They
    // get their labels here. They never nest.
    void writeBody() {
        uint32_t skipLabel = kNoLabel;
        size_t lastSkipped = 0;
        for (size_t at = 0; at < block->lines.size(); ++at) {
            Line line = block->lines[at];
            if (line.skips != 0) {
                skipLabel = newLabel();
                lastSkipped = at + line.skips;
                line.label = skipLabel;
            }

            const bool isIndirectCall = line.is(Mnemonic::Jsr) && line.mode == Mode::Indirect;
            add(isIndirectCall ? callThroughStub(line) : line);
            if (skipLabel != kNoLabel && at == lastSkipped) add(labelLine(skipLabel));
        }
    }

    // jsr (pointer), which the CPU lacks  ->  jsr stub ... stub: jmp (pointer)
    Line callThroughStub(Line call) {
        const uint32_t stub = newLabel();
        Line jump = call;
        jump.mnemonic = Mnemonic::Jmp;
        jump.frequency = block->frequency;
        appendix.push_back(labelLine(stub));
        appendix.push_back(jump);

        call.mode = Mode::Absolute;
        call.variable = kNone;
        call.address = {};
        call.label = stub;
        return call;
    }

    void branch(Mnemonic mnemonic, BlockId target) {
        add({.mnemonic = mnemonic, .mode = Mode::Relative, .label = target});
    }

    void jump(BlockId target) {
        if (target != following) add({.mnemonic = Mnemonic::Jmp, .mode = Mode::Absolute, .label = target});
    }

    float frequencyOf(BlockId target) const {
        return std::ranges::find(block->edges, target, &SelectedEdge::target)->frequency;
    }

    // A branch to `taken`, and a jump to `other`. They change roles if that lets the jump fall through. If neither can,
    // the likelier gets the branch, since the other pays for both instructions.
    void branchOrJump(Mnemonic mnemonic, BlockId taken, BlockId other) {
        if (taken == following || (other != following && frequencyOf(other) > frequencyOf(taken))) {
            mnemonic = isa::oppositeBranch(mnemonic);
            std::swap(taken, other);
        }
        if (taken != other) branch(mnemonic, taken);
        jump(other);
    }

    // After a cmp the carry is clear for "less", and Z is set for "equal".
    void writeComparison(BlockId less, BlockId equal, BlockId greater) {
        // With one target for "less" and "greater", only Z matters. Likewise if `b` is the literal 0: nothing is less,
        // and the selector may have made that test without a cmp, so the carry means nothing.
        if (less == greater || block->exit.b == 0) return branchOrJump(Mnemonic::Beq, equal, greater);
        if (equal == greater) return branchOrJump(Mnemonic::Bcc, less, greater);

        // Two branches are needed. If "less" is the next block, beq and bcs leave just that. Otherwise bcc takes it
        // first, and branchOrJump() lets either of the other two fall through.
        if (less == following) {
            branch(Mnemonic::Beq, equal);
            branch(Mnemonic::Bcs, greater);
        } else {
            branch(Mnemonic::Bcc, less);
            branchOrJump(Mnemonic::Beq, equal, greater);
        }
    }

    // Adds that part of each target's address, plus the offset, to the appendix. Gives the table's label.
    uint32_t addTable(Part part, int32_t offset) {
        const uint32_t table = newLabel();
        appendix.push_back(labelLine(table));
        for (const BlockId target : block->targets)
            appendix.push_back({.role = Role::Datum, .part = part, .label = target, .address = {.offset = offset}});
        return table;
    }

    // jmp (table,x)
    void writeIndexedJump() {
        add({.mnemonic = Mnemonic::Jmp,
             .mode = Mode::AbsoluteIndirectX,
             .isComputedJump = true,
             .label = addTable(Part::Whole, 0)});
    }

    // lda highs,x / pha / lda lows,x / pha / rts. The entries are one less than the targets, since rts adds one.
    void writeJumpThroughStack() {
        const Mode mode = block->tableIndex == X ? Mode::AbsoluteX : Mode::AbsoluteY;
        for (const Part part : {Part::High, Part::Low}) {
            add({.mnemonic = Mnemonic::Lda, .mode = mode, .label = addTable(part, -1)});
            add({.mnemonic = Mnemonic::Pha});
        }
        add({.mnemonic = Mnemonic::Rts, .isComputedJump = true});
    }

    // ora #<table / sta patched+1 / patched: jmp (table). The table is aligned to a power of two that is no less than
    // its size. So the ora adds, the high byte of the address never changes, and no entry lies across two pages, which
    // the 6502's jmp (pointer) would misread.
    void writePatchedJump() {
        const auto alignment = static_cast<int32_t>(std::bit_ceil(2 * block->targets.size()));
        appendix.push_back({.role = Role::Align, .address = {.offset = alignment}});
        const uint32_t table = addTable(Part::Whole, 0);
        const uint32_t patched = newLabel();

        // A has twice the outcome's number. The store changes code that no instruction reads as data, so it is marked
        // volatile, and no pass drops it.
        add({.mnemonic = Mnemonic::Ora, .mode = Mode::Immediate, .part = Part::Low, .label = table});
        add({.mnemonic = Mnemonic::Sta,
             .mode = Mode::Absolute,
             .isVolatile = true,
             .label = patched,
             .address = {.offset = 1}});
        add(labelLine(patched));
        add({.mnemonic = Mnemonic::Jmp, .mode = Mode::Indirect, .isComputedJump = true, .label = table});
    }

    void writeTableJump() {
        switch (routine.tableForm) {
            case TableForm::Indexed: return writeIndexedJump();
            case TableForm::Stack: return writeJumpThroughStack();
            case TableForm::Patched: return writePatchedJump();
        }
    }

    // Tail duplication: a copy of a short block saves a busy one the jump to it. A pinned routine's blocks each stand
    // once, since labels and assembly refer to them.
    bool isWorthCopying(BlockId target) const {
        if (target == following || routine.isPinned) return false;

        // A copy that ends in a jump would gain nothing, so a copy never leads to another. One that ends in a JumpTable
        // would need a second table, and one that ends in Unreachable is not expected to run.
        const SelectedBlock& copied = blocks[target];
        const Code exit = copied.exit.code;
        if (exit == Code::Jump || exit == Code::JumpTable || exit == Code::Unreachable) return false;

        uint32_t size = kBytesOfBranch;
        for (const Line& line : copied.lines) {
            if (isAssembly(line)) return false;  // its size is not known
            size += estimatedSize(line);
        }
        return size <= kLongestCopy && kCyclesOfJump * block->frequency * routine.weights.cycle >
                                           kLeastGainRatio * static_cast<float>(size) * routine.weights.byte;
    }

    void writeJumpOrCopy(BlockId target) {
        if (!isWorthCopying(target)) return jump(target);
        block = &blocks[target];
        writeBody();
        writeExit();
    }

    void writeExit() {
        const std::vector<BlockId>& targets = block->targets;
        switch (block->exit.code) {
            case Code::Jump: return writeJumpOrCopy(targets[0]);
            case Code::BranchCompare: return writeComparison(targets[kLess], targets[kEqual], targets[kGreater]);
            case Code::BranchSign: return branchOrJump(Mnemonic::Bpl, targets[0], targets[1]);
            case Code::BranchCarry: return branchOrJump(Mnemonic::Bcc, targets[0], targets[1]);
            case Code::JumpTable: return writeTableJump();
            default: return;  // an rts or a jmp out of the routine is among the block's lines
        }
    }

    const Routine& routine;
    const std::vector<SelectedBlock>& blocks;
    const SelectedBlock* block = nullptr;  // the one that is being written, or copied
    BlockId following = kNoBlock;          // the one that will stand next
    uint32_t labelCount;
    Lines lines;
    Lines appendix;
};

}  // namespace

Lines layOut(const Routine& routine, const std::vector<SelectedBlock>& blocks) {
    return LayoutWriter(routine, blocks).write(orderBlocks(routine, blocks));
}

}  // namespace poly8::mos6502
