#include "backends/stack/descent.hpp"

#include <algorithm>
#include <set>

#include "backends/stack/known.hpp"

namespace poly8::stack {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

// Past any limit the depth is unknown, and each level then gets a guard. No 6502 has room for more levels.
constexpr uint32_t kMostLevels = 256;
constexpr size_t kMostSteps = 100'000;
constexpr size_t kMostStepsOfLevel = 4000;  // enough for a tail call that has become a loop

}  // namespace

int32_t Descent::atMost(uint64_t value, uint32_t depth) {
    // A value that leads to itself finds this entry.
    if (const auto [found, isNew] = most.emplace(value, kUnbounded); !isNew) return found->second;
    const std::optional<Outcome> outcome = depth < kMostLevels ? explore(value, Until::End) : std::nullopt;
    if (!outcome) return kUnbounded;

    int32_t bytes = 0;
    for (const Call& call : outcome->calls) {
        const int32_t below = call.argument ? atMost(*call.argument, depth + 1) : kUnbounded;
        if (below == kUnbounded) return kUnbounded;
        bytes = std::max(bytes, call.bytes + below);
    }
    return most[value] = bytes;
}

int32_t Descent::atLeast(uint64_t value, uint32_t depth) {
    if (const auto [found, isNew] = least.emplace(value, 0); !isNew) return found->second;
    const std::optional<Outcome> outcome = depth < kMostLevels ? explore(value, Until::FirstCall) : std::nullopt;
    if (!outcome || outcome->mayEnd || outcome->calls.empty()) return 0;

    int32_t bytes = kUnbounded;
    for (const Call& call : outcome->calls)
        bytes = std::min(bytes, call.bytes + (call.argument ? atLeast(*call.argument, depth + 1) : 0));
    return least[value] = bytes;
}

// Follows every path through one level. Null if that takes too long.
std::optional<Descent::Outcome> Descent::explore(uint64_t value, Until until) {
    const size_t lastStep = std::min(steps + kMostStepsOfLevel, kMostSteps);
    Outcome outcome;
    std::set<std::pair<BlockId, Known>> seen;
    std::vector<std::pair<BlockId, Known>> waiting{{BlockId::Entry, Known(function)}};
    while (!waiting.empty()) {
        auto [block, known] = std::move(waiting.back());
        waiting.pop_back();
        if (!seen.emplace(block, known).second) continue;
        steps += function[block].code.size() + known.size();
        if (steps > lastStep) return std::nullopt;

        const size_t callsBefore = outcome.calls.size();
        const auto hasStopped = [&] { return until == Until::FirstCall && outcome.calls.size() != callsBefore; };
        for (const ValueId id : function[block].code) {
            const ir::Instruction& instruction = function[id];
            if (hasStopped()) break;
            if (const auto level = levels.find(id); level != levels.end())
                outcome.calls.push_back({level->second, known[instruction.operands[parameter]]});
            else if (instruction.op == Op::Param && static_cast<size_t>(instruction.immediate) == parameter)
                known.assign(id, value);
            else if (instruction.op != Op::Phi)
                known.compute(id);
        }
        if (hasStopped()) continue;

        outcome.mayEnd = outcome.mayEnd || function[block].successors.empty();
        if (outcome.mayEnd && until == Until::FirstCall) break;
        for (const BlockId next : known.successorsOf(block))
            waiting.emplace_back(next, known).second.enter(block, next, Known::Constants::Forgotten);
    }
    return outcome;
}

}  // namespace poly8::stack
