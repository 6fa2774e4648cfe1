// Ranges that hold by induction: if guessed ranges for the loops' phis lead to values within them on every way back,
// they are true. Only guesses that fit a byte are tried: first what enters the loop, and then the whole byte.
#include <algorithm>
#include <map>

#include "backends/analysis/function/ranges.hpp"

namespace poly8::analysis {
namespace {

constexpr int kMostRounds = 6;  // if a guess still fails after these, none is used
constexpr int kGuesses = 2;     // for one phi

}  // namespace

Range Ranges::entering(ValueId phi) const {
    const Instruction& merge = function[phi];
    std::optional<Range> range;
    for (size_t at = 0; at < merge.operands.size(); ++at) {
        const BlockId from = function[merge.block].predecessors[at];
        if (dominators.dominates(merge.block, from)) continue;
        const Range incoming = onEdge(merge.operands[at], from, merge.block);
        range = range ? either(*range, incoming) : incoming;
    }
    return *range;
}

std::vector<ValueId> Ranges::assume(const std::map<ValueId, int>& failures, const Loops& loops) {
    std::vector<ValueId> guessed;
    for (const BlockId block : dominators.order()) {
        int64_t most = 0;
        const size_t first = guessed.size();
        for (const ValueId id : function[block].code) {
            if (function[id].op != Op::Phi || !loops.isHeader(block)) break;
            const auto found = failures.find(id);
            if (found == failures.end() || found->second == kGuesses || !entering(id).fitsUnsigned(Type::I8)) continue;
            most = std::max(most, entering(id).max);
            guessed.push_back(id);
        }
        for (size_t at = first; at < guessed.size(); ++at) {
            Range& range = ranges[index(guessed[at])];
            range = both(range, Range::between(range.type, 0, failures.at(guessed[at]) == 0 ? most : 255));
        }
        for (const ValueId id : function[block].code)
            if (!guessed.empty() && isInteger(function[id].type) &&
                (function[id].op != Op::Phi || !loops.isHeader(block)))
                ranges[index(id)] = both(ranges[index(id)], compute(id));
    }
    return guessed;
}

void Ranges::guessBytes(const Loops& loops) {
    std::map<ValueId, int> failures;
    for (const Loop& loop : loops.all())
        for (const ValueId id : function[loop.header].code)
            if (function[id].op == Op::Phi && isInteger(function[id].type) && !of(id).fitsUnsigned(Type::I8))
                failures[id] = 0;
    if (failures.empty()) return;
    const std::vector<Range> proven = ranges;
    for (int round = 0; round < kMostRounds; ++round) {
        bool holds = true;
        for (const ValueId phi : assume(failures, loops)) {
            const Range found = ofPhi(phi);
            if (found.max <= ranges[index(phi)].max) continue;
            ++failures[phi];
            holds = false;
        }
        if (holds) return;
        ranges = proven;
    }
}

}  // namespace poly8::analysis
