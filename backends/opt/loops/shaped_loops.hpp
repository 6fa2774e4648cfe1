// A function's loops, after giving each one way in and one way back, with what the passes on loops ask about them.
#pragma once

#include <optional>
#include <vector>

#include "backends/analysis/function/ranges.hpp"
#include "backends/opt/passes.hpp"

namespace poly8::opt {

class ShapedLoops {
public:
    ShapedLoops(const Module& module, Function& function);
    ShapedLoops(const ShapedLoops&) = delete;
    ShapedLoops& operator=(const ShapedLoops&) = delete;

    // The only block outside the loop that goes to its header. It goes nowhere else.
    BlockId preheader(const Loop& loop) const { return dominators.parent(loop.header); }
    static BlockId latch(const Loop& loop) { return loop.latches.front(); }
    bool isInvariant(const Loop& loop, ValueId value) const { return !loops.contains(loop, function[value].block); }
    bool runsOnEveryTrip(const Loop& loop, BlockId block) const { return dominators.dominates(block, latch(loop)); }
    double runsOf(BlockId block) const { return index(block) < runs.size() ? runs[index(block)] : 0; }
    // Worked out when first asked for, which must be before the blocks change.
    const Ranges& ranges() const;

    Dominators dominators;
    Loops loops;

private:
    const Module& module;
    const Function& function;
    std::vector<double> runs;
    mutable std::optional<Ranges> knownRanges;
};

// The instructions of a loop that may write memory. Of a loop that has very many, every answer is the worst.
class LoopWrites {
public:
    LoopWrites(const Function& function, const Loop& loop);
    bool mayChange(const Context& context, const Function& function, const Instruction& access) const;

private:
    std::vector<ValueId> writers;
    bool tooMany = false;
};

}  // namespace poly8::opt
