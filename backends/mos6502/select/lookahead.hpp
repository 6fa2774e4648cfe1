// The lookahead cost of a state: a guess at what its registers' contents will save or cost later, from when and how
// each is used next. The beam search ranks states by their cost so far plus this. Without it, a state that has just
// paid to load an index would always look worse than one that will have to do so next.
//
// It only steers the search. The costs that decide in the end are those of real instructions.
#pragma once

#include "backends/mos6502/forms/flow_graph.hpp"
#include "backends/mos6502/select/emitter.hpp"

namespace poly8::mos6502 {

// It has a position, which follows the search through a block.
class Lookahead {
public:
    // The unit of its costs is an eighth of a load or a store.
    static constexpr int kLoadOrStore = 8;

    Lookahead(const Routine& routine, const FlowGraph& flow);

    void enter(BlockId id);                   // to before the block's first operation
    void advance();                           // past one operation
    int costOf(const CpuState& state) const;  // negative for a saving

private:
    // Where a use wants its value.
    enum class Need : uint8_t {
        Operand,  // in A, or at its home
        Index,    // in X or Y: it indexes, or is a counter
        Home,     // in memory: it is half of a pointer, an argument in memory, or is flushed
    };

    // Each operation and each block's entry has a *step*. Steps count down through a block, from its entry to its
    // terminator, because they are given out while walking it backwards.
    struct Use {
        uint32_t step = 0;
        Need need = Need::Operand;
    };
    struct Update {
        Value value;
        Use nextUse;
    };
    struct BlockSteps {
        uint32_t entry = 0;
        uint32_t terminator = 0;
    };

    void beginStep();
    void recordOperation(const Routine& routine, const Op& op);
    int costOf(Value value, Register which, bool isDirty) const;

    // Moving on to a step applies its updates to `nextUses`: the next use, after it, of each value that it mentions.
    std::vector<BlockSteps> blockSteps;  // by block
    std::vector<Update> updates;
    std::vector<uint32_t> firstUpdates;  // by step, into `updates`
    std::vector<Use> nextUses;           // by Value; meaningless unless it lies in the rest of the current block
    std::vector<Need> usualNeeds;        // by Value, over the whole routine: stands in for a use in another block

    uint32_t step = 0;  // the one that was passed last
    uint32_t terminatorStep = 0;
};

}  // namespace poly8::mos6502
