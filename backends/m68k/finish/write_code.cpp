// Writes a routine that is laid out as items for the assembler.
//
// Most steps become one instruction (translate.hpp). The rest depend on the layout, and are made here: a jump to the
// next block vanishes, a conditional branch is inverted or gets a bra after it, a call before a return becomes a jump,
// and a switch gets its table. Branches have no size yet; the assembler gives each the shortest that reaches.
//
// A step is one instruction with a general mnemonic. A Transfer records what a call or a return reads, gives and
// clobbers. Its `assembly` is text that is written in place of a call, and is `pasted` if it is an inline sub's body,
// which may occur many times. `mayJump` says that neither side depends on the call's return address being on the stack.
// A Bcc or a Dbcc has its target as the block's first successor, and the way on as the second.
#include <algorithm>
#include <utility>

#include "backends/m68k/form/translate.hpp"
#include "backends/m68k/passes.hpp"
#include "support/internal_error.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;
using assembler::m68000;
using assembler::m68kOperand;

constexpr size_t kLongestInstruction = 10;  // in bytes: move.l between two long addresses
constexpr int32_t kBytesOfLongJump = 6;

// Whether two places in the routine may be too far apart for a signed word. True lengths are not known before the
// assembler runs, so this takes each step, and each branch or table entry, at the longest. Assembly may be of any
// length.
bool mayExceedWord(const Routine& routine) {
    if (std::ranges::any_of(routine.transfers, [](const Transfer& each) { return !each.assembly.empty(); }))
        return true;

    size_t mostBytes = 0;
    for (const Block& block : routine.blocks)
        mostBytes += kLongestInstruction * (block.steps.size() + block.successors.size());
    return mostBytes > INT16_MAX;
}

class Writer {
public:
    Writer(const Routine& routine, link::Builder& builder, assembler::SymbolId owner)
        : routine(routine),
          builder(builder),
          owner(owner),
          needsFarTables(mayExceedWord(routine)),
          labels(routine.blocks.size(), assembler::SymbolId::None) {}

    // A block gets a label only if something branches to it, which is known only when all are written. So each is
    // written apart, and they are joined afterwards.
    assembler::Code run() {
        const std::vector<uint32_t>& order = routine.order;
        std::vector<assembler::Code> pieces;
        for (size_t at = 0; at < order.size(); ++at) {
            following = at + 1 < order.size() ? order[at + 1] : kNone;
            writeBlock(routine.blocks[order[at]]);
            pieces.push_back(std::exchange(code, {}));
        }

        assembler::Code whole;
        for (size_t at = 0; at < order.size(); ++at) {
            // The label that the program wrote, if any, and the one that was made for branches.
            for (const assembler::SymbolId label : {routine.blocks[order[at]].label, labels[order[at]]})
                if (label != assembler::SymbolId::None) whole.push_back({assembler::Label{label}, {}});
            std::ranges::move(pieces[at], std::back_inserter(whole));
        }
        return whole;
    }

private:
    assembler::SymbolId labelOf(uint32_t block) {
        if (labels[block] == assembler::SymbolId::None) labels[block] = builder.newLabel(owner);
        return labels[block];
    }

    assembler::Expression addressOf(uint32_t block) { return assembler::address(labelOf(block)); }

    void add(const assembler::Instruction& instruction) { code.push_back({instruction, span}); }

    void addBranch(Mnemonic mnemonic, assembler::Expression target, Condition condition = Condition::T) {
        add(m68000(mnemonic, Size::None, m68kOperand(Mode::Target, 0, target), m68kOperand(Mode::None), condition));
    }

    void goTo(uint32_t block) {
        if (block != following) addBranch(Bra, addressOf(block));
    }

    void writeBlock(const Block& block) {
        for (size_t at = 0; at < block.steps.size(); ++at) {
            const Step& step = block.steps[at];
            span = step.span;

            // bsr f; rts  ->  bra f, which saves 24 cycles and 2 bytes. The rest of the block is not written. A call
            // around which values are saved is followed by their pops, and so never qualifies.
            if (step.mnemonic == Jsr && routine.transfers[step.transfer].mayJump && returnsAfter(block, at))
                return writeTransfer(Jmp, step);
            writeStep(step, block.successors);
        }
    }

    // Whether the step after this one is an rts, or a jump to one. There always is one, since a call never ends a
    // block.
    bool returnsAfter(const Block& block, size_t at) const {
        const Step& next = block.steps[at + 1];
        const Step& reached = next.mnemonic == Bra ? routine.blocks[block.successors[0]].steps[0] : next;
        return reached.mnemonic == Rts;
    }

    void writeStep(const Step& step, const std::vector<uint32_t>& successors) {
        if (step.jumpsThroughTable()) return writeTable(static_cast<uint8_t>(step.target.base), successors);

        switch (step.mnemonic) {
            case Nop: return;  // a dead end
            case Rts: return add(m68000(Rts));
            case Bra: return goTo(successors[0]);
            case Bcc: return writeBranch(step.condition, successors[0], successors[1]);
            case Dbcc:
                add(m68000(Dbcc, Size::Word, m68kOperand(Mode::DataRegister, static_cast<uint8_t>(step.target.base)),
                           m68kOperand(Mode::Target, 0, addressOf(successors[0])), step.condition));
                return goTo(successors[1]);
            case Jmp:
            case Jsr: return writeTransfer(step.mnemonic, step);
            default: return writeTranslated(step);
        }
    }

    // The block that follows is fallen into. If neither does, the more frequent one gets the conditional branch, and
    // the rarer one pays for the bra after it.
    void writeBranch(Condition condition, uint32_t taken, uint32_t otherwise) {
        const bool otherwiseIsHotter = routine.blocks[otherwise].frequency > routine.blocks[taken].frequency;
        if (taken == following || (otherwise != following && otherwiseIsHotter)) {
            std::swap(taken, otherwise);
            condition = opposite(condition);
        }
        addBranch(Bcc, addressOf(taken), condition);
        goTo(otherwise);
    }

    void writeTranslated(const Step& step) {
        std::optional<assembler::Instruction> instruction = translate(step);
        ensure(instruction.has_value(), "a 68000 step has no instruction", span);

        // table(pc) is as short as a short address, and reaches constant data that lies near the code.
        instruction->flags |= assembler::kMayBePcRelative;
        add(*instruction);
    }

    // `mnemonic` is Jsr or Jmp.
    void writeTransfer(Mnemonic mnemonic, Step step) {
        const Transfer& transfer = routine.transfers[step.transfer];
        for (const ir::AssemblyId piece : transfer.assembly) code.push_back(builder.assembly(piece, transfer.pasted));
        if (step.target.kind == Kind::None) return;

        // bsr and bra are shorter, and the assembler turns them back into jsr and jmp where they do not reach.
        if (step.target.hasSymbol())
            return addBranch(mnemonic == Jsr ? Bsr : Bra, {step.target.symbol, step.target.value});

        step.mnemonic = mnemonic;
        writeTranslated(step);
    }

    // The table follows the jump. It holds each target's distance from it, or, where a word may not reach, jumps:
    //
    //     add.w  d0,d0                        mulu #6,d0
    //     move.w table(pc,d0.w),d0            jmp  table(pc,d0.w)
    //     jmp    table(pc,d0.w)
    //     table: dc.w a-table, b-table        table: jmp a; jmp b
    void writeTable(uint8_t indexRegister, const std::vector<uint32_t>& targets) {
        const assembler::SymbolId table = builder.newLabel(owner);
        const assembler::Operand position = m68kOperand(Mode::DataRegister, indexRegister);
        const assembler::Operand entry = m68kOperand(Mode::PcIndexed, 0, assembler::address(table), indexRegister);

        if (needsFarTables) {
            add(m68000(Mulu, Size::Word, m68kOperand(Mode::Immediate, 0, assembler::number(kBytesOfLongJump)),
                       position));
        } else {
            add(m68000(Add, Size::Word, position, position));
            add(m68000(Move, Size::Word, entry, position));
        }
        add(m68000(Jmp, Size::None, entry));

        code.push_back({assembler::Label{table}, span});
        for (const uint32_t target : targets) {
            if (needsFarTables)
                add(m68000(Jmp, Size::None, m68kOperand(Mode::AbsoluteLong, 0, addressOf(target))));
            else
                code.push_back({assembler::Datum{assembler::distance(table, labelOf(target)), 2}, span});
        }
    }

    const Routine& routine;
    link::Builder& builder;
    const assembler::SymbolId owner;
    const bool needsFarTables;
    std::vector<assembler::SymbolId> labels;  // by block

    // Of the block that is being written.
    assembler::Code code;
    uint32_t following = kNone;
    Span span;
};

}  // namespace

assembler::Code writeCode(const Routine& routine, link::Builder& builder, assembler::SymbolId owner) {
    return Writer(routine, builder, owner).run();
}

}  // namespace poly8::m68k
