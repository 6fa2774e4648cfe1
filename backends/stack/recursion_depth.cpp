// Bounds the depth of a sub that calls itself, by abstract interpretation of its IR.
//
// One level is run with only one parameter known. Whatever does not follow from that is unknown, and a branch on
// something unknown goes both ways. That gives the recursive calls which the level may make, with their arguments, and
// those are run in turn. Results are kept by argument, so `fib(n - 1) + fib(n - 2)` takes linear time.
//
// Memory is not followed: a loaded value, like the result of any call, is unknown. That only loosens the bounds.
#include "backends/stack/recursion_depth.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace poly8::stack {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

// Past any of these limits nothing is known of the depth, and the recursion gets a run-time test at each level.
//
// No 6502 has room for this many levels. The limit also bounds the recursion of the search itself, so it holds for the
// 68000 too, whose stack may have room for more.
constexpr uint32_t kMostLevels = 256;
// A step is one instruction that is run, or one known value that is copied.
constexpr size_t kMostSteps = 100'000;      // for all queries about one parameter
constexpr size_t kMostStepsOfLevel = 4000;  // enough for a tail call that has become a loop

// The start of a block, as one path reaches it.
struct State {
    BlockId block;
    KnownValues known;

    bool operator<(const State& other) const { return std::tie(block, known) < std::tie(other.block, other.known); }
};

}  // namespace

// The deepest of all the calls on all the paths.
int32_t RecursionDepth::atMost(uint64_t value, uint32_t level) {
    // The entry is made first, so that a value which leads back to itself finds that it is unbounded.
    const auto [bound, isNew] = upperBounds.emplace(value, kUnbounded);
    if (!isNew) return bound->second;
    if (level >= kMostLevels) return kUnbounded;

    const std::optional<Outcome> outcome = explore(value, Until::End);
    if (!outcome) return kUnbounded;

    int32_t bytes = 0;
    for (const Call& call : outcome->calls) {
        const int32_t below = call.argument ? atMost(*call.argument, level + 1) : kUnbounded;
        if (below == kUnbounded) return kUnbounded;
        bytes = std::max(bytes, call.bytes + below);
    }
    bound->second = bytes;
    return bytes;
}

// The shallowest of the paths. Only the first call on a path is sure to happen, since it might never return.
int32_t RecursionDepth::atLeast(uint64_t value, uint32_t level) {
    // A value that leads back to itself finds 0, which is always a true lower bound.
    const auto [bound, isNew] = lowerBounds.emplace(value, 0);
    if (!isNew) return bound->second;
    if (level >= kMostLevels) return 0;

    const std::optional<Outcome> outcome = explore(value, Until::FirstCall);
    const bool isSureToRecurse = outcome && !outcome->mayEnd && !outcome->calls.empty();
    if (!isSureToRecurse) return 0;

    int32_t bytes = kUnbounded;
    for (const Call& call : outcome->calls) {
        const int32_t below = call.argument ? atLeast(*call.argument, level + 1) : 0;
        bytes = std::min(bytes, call.bytes + below);
    }
    bound->second = bytes;
    return bytes;
}

// Follows every path through one level. Null if that takes too many steps.
std::optional<RecursionDepth::Outcome> RecursionDepth::explore(uint64_t value, Until until) {
    const size_t lastStep = std::min(steps + kMostStepsOfLevel, kMostSteps);
    Outcome outcome;
    std::set<State> seen;
    std::vector<State> worklist{{BlockId::Entry, KnownValues(function)}};
    while (!worklist.empty()) {
        State state = std::move(worklist.back());
        worklist.pop_back();
        if (!seen.insert(state).second) continue;

        steps += function[state.block].code.size() + state.known.size();
        if (steps > lastStep) return std::nullopt;
        if (!runBlock(state.block, value, until, state.known, outcome)) continue;

        // One path without a call makes the lower bound 0, whatever the others do.
        if (function[state.block].successors.empty()) outcome.mayEnd = true;
        if (outcome.mayEnd && until == Until::FirstCall) break;

        // Loops that count from a constant have nothing to do with the parameter, and would only use up steps.
        for (const BlockId next : state.known.possibleSuccessors(state.block)) {
            worklist.push_back({next, state.known});
            worklist.back().known.takeEdge(state.block, next, KnownValues::PhiConstants::Forgotten);
        }
    }
    return outcome;
}

// Adds the block's recursive calls to `outcome`. False if the path is cut off at one of them.
bool RecursionDepth::runBlock(BlockId block, uint64_t value, Until until, KnownValues& known, Outcome& outcome) const {
    for (const ValueId id : function[block].code) {
        const ir::Instruction& instruction = function[id];
        if (const auto call = selfCalls.find(id); call != selfCalls.end()) {
            outcome.calls.push_back({.bytes = call->second, .argument = known[instruction.operands[parameter]]});
            if (until == Until::FirstCall) return false;
        } else if (instruction.op == Op::Param && static_cast<size_t>(instruction.immediate) == parameter) {
            known.assign(id, value);
        } else if (instruction.op != Op::Phi) {  // the edge has set those
            known.evaluate(id);
        }
    }
    return true;
}

}  // namespace poly8::stack
