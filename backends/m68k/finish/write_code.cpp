// A finished routine as items for the assembler.
#include <algorithm>
#include <utility>

#include "backends/m68k/passes.hpp"
#include "support/internal_error.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;
using assembler::m68000;
using assembler::m68kOperand;

class Writer {
public:
    Writer(const Routine& finished, link::Builder& output, assembler::SymbolId symbol)
        : routine(finished),
          builder(output),
          owner(symbol),
          labels(finished.blocks.size(), assembler::SymbolId::None) {}

    assembler::Code run(const std::vector<uint32_t>& order) {
        std::vector<assembler::Code> pieces;
        for (size_t at = 0; at < order.size(); ++at) {
            following = at + 1 < order.size() ? order[at + 1] : kNone;
            write(routine.blocks[order[at]]);
            pieces.push_back(std::exchange(code, {}));
        }
        for (size_t at = 0; at < order.size(); ++at) {
            for (const assembler::SymbolId label : {routine.blocks[order[at]].label, labels[order[at]]})
                if (label != assembler::SymbolId::None) code.push_back({assembler::Label{label}, {}});
            std::ranges::move(pieces[at], std::back_inserter(code));
        }
        return std::move(code);
    }

private:
    assembler::SymbolId labelOf(uint32_t block) {
        if (labels[block] == assembler::SymbolId::None) labels[block] = builder.newLabel(owner);
        return labels[block];
    }

    void add(const assembler::Instruction& instruction) { code.push_back({instruction, span}); }

    void branch(Mnemonic mnemonic, assembler::Expression target, Condition condition = Condition::T) {
        add(m68000(mnemonic, Size::None, m68kOperand(Mode::Target, 0, target), m68kOperand(Mode::None), condition));
    }

    void goTo(uint32_t block) {
        if (block != following) branch(Bra, assembler::address(labelOf(block)));
    }

    void write(const Block& block) {
        for (size_t at = 0; at < block.steps.size(); ++at) {
            const Step& step = block.steps[at];
            span = step.span;
            if (step.mnemonic == Jsr && routine.transfers[step.transfer].mayJump && endsAfter(block, at))
                return leave(Jmp, step);
            write(step, block.successors);
        }
    }

    bool endsAfter(const Block& block, size_t at) const {
        const Step& next = block.steps[at + 1];
        return (next.mnemonic == Bra ? routine.blocks[block.successors[0]].steps[0] : next).mnemonic == Rts;
    }

    void write(const Step& step, const std::vector<uint32_t>& successors) {
        switch (step.mnemonic) {
            case Nop: return;
            case Rts: return add(m68000(Rts));
            case Bra: return goTo(successors[0]);
            case Bcc: {
                const bool isTurned = successors[0] == following ||
                                      (successors[1] != following && routine.blocks[successors[1]].frequency >
                                                                         routine.blocks[successors[0]].frequency);
                branch(Bcc, assembler::address(labelOf(successors[isTurned ? 1 : 0])),
                       isTurned ? opposite(step.condition) : step.condition);
                return goTo(successors[isTurned ? 0 : 1]);
            }
            case Dbcc:
                add(m68000(Dbcc, Size::Word, m68kOperand(Mode::DataRegister, static_cast<uint8_t>(step.target.base)),
                           m68kOperand(Mode::Target, 0, assembler::address(labelOf(successors[0]))), step.condition));
                return goTo(successors[1]);
            case Jmp:
                return step.transfer == kNone ? writeTable(static_cast<uint8_t>(step.target.base), successors)
                                              : leave(Jmp, step);
            case Jsr: return leave(Jsr, step);
            default: return addTranslated(step);
        }
    }

    void addTranslated(const Step& step) {
        std::optional<assembler::Instruction> instruction = translate(step);
        ensure(instruction.has_value(), "a 68000 step has no instruction", span);
        instruction->flags |= assembler::kMayBePcRelative;
        add(*instruction);
    }

    void leave(Mnemonic mnemonic, Step step) {
        const Transfer& transfer = routine.transfers[step.transfer];
        for (const ir::AssemblyId piece : transfer.assembly) code.push_back(builder.assembly(piece, transfer.pasted));
        if (step.target.kind == Kind::None) return;
        if (step.target.symbol != assembler::SymbolId::None)
            return branch(mnemonic == Jsr ? Bsr : Bra, {step.target.symbol, step.target.value});
        step.mnemonic = mnemonic;
        addTranslated(step);
    }

    // The table holds each target's distance from it, or in a routine too long for that, jumps.
    void writeTable(uint8_t position, const std::vector<uint32_t>& targets) {
        const assembler::SymbolId table = builder.newLabel(owner);
        const assembler::Operand counter = m68kOperand(Mode::DataRegister, position);
        const assembler::Operand entry = m68kOperand(Mode::PcIndexed, 0, assembler::address(table), position);
        const bool isFar = isLong();
        if (isFar)
            add(m68000(Mulu, Size::Word, m68kOperand(Mode::Immediate, 0, assembler::number(6)), counter));
        else
            add(m68000(Add, Size::Word, counter, counter));
        if (!isFar) add(m68000(Move, Size::Word, entry, counter));
        add(m68000(Jmp, Size::None, entry));
        code.push_back({assembler::Label{table}, span});
        for (const uint32_t target : targets) {
            if (isFar)
                add(m68000(Jmp, Size::None, m68kOperand(Mode::AbsoluteLong, 0, assembler::address(labelOf(target)))));
            else
                code.push_back({assembler::Datum{assembler::distance(table, labelOf(target)), 2}, span});
        }
    }

    // Assembly may be of any length.
    bool isLong() {
        constexpr size_t kLongestInstruction = 10;
        if (!mostBytes) {
            mostBytes = 0;
            for (const Block& block : routine.blocks)
                *mostBytes += kLongestInstruction * (block.steps.size() + block.successors.size());
            for (const Transfer& transfer : routine.transfers)
                if (!transfer.assembly.empty()) *mostBytes += INT16_MAX;
        }
        return *mostBytes > INT16_MAX;
    }

    const Routine& routine;
    link::Builder& builder;
    const assembler::SymbolId owner;
    std::vector<assembler::SymbolId> labels;
    std::optional<size_t> mostBytes;
    uint32_t following = kNone;
    Span span;
    assembler::Code code;
};

}  // namespace

assembler::Code writeCode(const Routine& routine, const std::vector<uint32_t>& order, link::Builder& builder,
                          assembler::SymbolId owner) {
    return Writer(routine, builder, owner).run(order);
}

}  // namespace poly8::m68k
