// Value range analysis: a Range for every integer value of a function. Passes use it to decide branches and run-time
// checks, and to narrow words to bytes, which matters most on the 6502.
//
// A value has one range that holds wherever it is used. In a particular block, the branches that lead there may show
// more: after `if i < 10`, `i` is at most 9. The analysis looks at one function, and learns what callers pass and
// callees return from Instruction::least and Instruction::extent, which record() sets.
#pragma once

#include <map>
#include <vector>

#include "backends/analysis/function/integer_range.hpp"
#include "backends/analysis/function/loops.hpp"

namespace poly8::analysis {

struct CountedExit;

// The function and the dominators must outlive it. Values that are newer than the analysis have a full range,
// unless they are constants or have been through update().
class Ranges {
public:
    Ranges(const Module& module, const Function& function, const Dominators& dominators, const Loops& loops);

    Range of(ValueId value) const;                                // wherever it is used
    Range at(ValueId value, BlockId block) const;                 // with what the branches before the block show
    Range onEdge(ValueId value, BlockId from, BlockId to) const;  // and with what the branch at its end shows

    // Whether the condition always or never holds in the block. Nothing if that is not known.
    std::optional<bool> decide(const Condition& condition, BlockId block) const;

    // Spends some more time to prove that wide phis of loops fit a byte. See range_analysis_guesses.cpp.
    void guessBytes(const Loops& loops);

    // For passes: works out the range of an instruction that is new, or rewritten to give the same value.
    void update(ValueId value);

private:
    // What a branch shows about a value: in the blocks that `block` dominates, it stands in `relation` to `other`.
    struct Fact {
        BlockId block;
        Relation relation;
        ValueId other;      // None stands for zero
        uint32_t previous;  // in `facts`: the same value's fact before this one
    };

    // range_analysis.cpp
    void collectFacts();
    void addFact(ValueId value, BlockId block, Relation relation, ValueId other);
    template <typename Visit>
    void forEachFact(ValueId value, BlockId block, Visit visit) const;
    void computeAll(const Loops& loops);
    void refineAll(const Loops& loops);
    Range ofOrZero(ValueId value, Type type) const;
    Range ofAddress(const Instruction& address) const;
    Range compute(ValueId value) const;
    Range ofOperation(const Instruction& instruction) const;
    Range ofLoad(const Instruction& load) const;
    Range ofPhi(ValueId phi) const;

    // range_analysis_loops.cpp
    Range ofAccumulator(ValueId phi) const;
    Range ofCounter(ValueId phi, const Loops& loops) const;
    Range ofCounterToLimit(const CountedExit& exit, const Range& start, const Loop& loop, const Loops& loops) const;
    bool holdsOnEntry(const Condition& condition, const Loop& loop, const Loops& loops) const;

    // range_analysis_guesses.cpp
    using FailedGuesses = std::map<ValueId, int>;  // for each phi that is a candidate: how many have failed
    Range onLoopEntry(ValueId phi) const;
    void guessInHeader(BlockId header, const FailedGuesses& failures, std::vector<ValueId>& guessed);
    std::vector<ValueId> propagateGuesses(const FailedGuesses& failures, const Loops& loops);

    const Module& module;
    const Function& function;
    const Dominators& dominators;
    std::vector<Range> ranges;      // by value
    std::vector<uint8_t> computed;  // by value: whether its entry in `ranges` is valid
    std::vector<Fact> facts;
    std::vector<uint32_t> lastFact;  // by value: the head of its list in `facts`
};

// Keeps the range in the instruction, for later analyses, if it says more than what is there.
void record(Instruction& instruction, const Range& range);

}  // namespace poly8::analysis
