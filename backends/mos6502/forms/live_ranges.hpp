// Live ranges of Variables, as intervals of positions in a routine that has left SSA form. Coalescing uses them to tell
// which Variables may merge, and the frames to tell which may share a cell.
//
// The operations are numbered through FlowGraph::order. Operation n reads at the position 2n and writes at 2n + 1, so
// an operand that dies there does not overlap the result.
#pragma once

#include <algorithm>
#include <vector>

#include "backends/mos6502/forms/liveness.hpp"

namespace poly8::mos6502 {

struct Interval {
    uint32_t begin = 0;
    uint32_t end = 0;  // excluded
    // Names the byte that the Variable holds here. After `b = copy a` the two are live together, but while both hold
    // the same byte they can still share a home.
    Value content = kNone;
};

using LiveRange = std::vector<Interval>;  // sorted and disjoint

std::vector<LiveRange> findLiveRanges(const Routine& routine, const FlowGraph& flow, const Liveness& liveness);

// Whether the two need different contents at some position.
bool interfere(const LiveRange& first, const LiveRange& second);

// The two must not interfere.
void mergeInto(LiveRange& into, const LiveRange& from);

// Whether the predicate holds for each of the operations, given as sorted numbers, that the range is live across: both
// before and after it. It stops at the first one that fails.
template <typename Predicate>
bool allCrossed(const LiveRange& range, const std::vector<uint32_t>& operations, Predicate holds) {
    for (const Interval& interval : range) {
        const uint32_t firstInside = (interval.begin + 1) / 2;
        for (auto number = std::ranges::lower_bound(operations, firstInside);
             number != operations.end() && 2 * *number + 1 < interval.end; ++number)
            if (!holds(*number)) return false;
    }
    return true;
}

}  // namespace poly8::mos6502
