// The Range of every integer value in a function, sharpened at each block by the branches that lead there.
// What callers pass and callees return is known through Instruction::least and extent.
#pragma once

#include <map>
#include <vector>

#include "backends/analysis/function/loops.hpp"
#include "backends/analysis/function/range.hpp"

namespace poly8::analysis {

// The function and the dominators must outlive it. Values that are newer than the analysis have a full range,
// unless they are constants.
class Ranges {
public:
    Ranges(const Module& module, const Function& function, const Dominators& dominators, const Loops& loops);

    Range of(ValueId value) const;  // wherever it is used
    Range at(ValueId value, BlockId block) const;
    Range onEdge(ValueId value, BlockId from, BlockId to) const;
    // Whether the condition always or never holds in the block.
    std::optional<bool> decide(const Condition& condition, BlockId block) const;

    // Spends some more time to find phis in loops that fit a byte.
    void guessBytes(const Loops& loops);

    // For passes: works out the range of an instruction that is new or changed.
    void update(ValueId value);

private:
    // In the blocks that `block` dominates, a value stands in `relation` to `other`.
    struct Fact {
        BlockId block;
        Relation relation;
        ValueId other;  // None stands for zero
        uint32_t next;  // the value's previous fact
    };

    void collectFacts();
    void addFact(ValueId value, BlockId block, Relation relation, ValueId other);
    template <typename Visit>
    void forEachFact(ValueId value, BlockId block, Visit visit) const;
    Range ofOrZero(ValueId value, Type type) const;
    Range compute(ValueId value) const;
    Range ofOperation(const Instruction& instruction) const;
    Range ofLoad(const Instruction& load) const;
    Range ofPhi(ValueId phi) const;
    Range ofWeb(ValueId phi) const;
    Range ofCounter(ValueId phi, const Loops& loops) const;

    Range entering(ValueId phi) const;
    // Works all ranges out again from guesses, and gives the phis that it guessed.
    std::vector<ValueId> assume(const std::map<ValueId, int>& failures, const Loops& loops);

    const Module& module;
    const Function& function;
    const Dominators& dominators;
    std::vector<Range> ranges;
    std::vector<uint8_t> computed;
    std::vector<Fact> facts;
    std::vector<uint32_t> lastFact;
};

// Keeps the range in the instruction, for later analyses.
void record(Instruction& instruction, const Range& range);

}  // namespace poly8::analysis
