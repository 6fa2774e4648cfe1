// Where Variables are live, in a routine whose blocks have no parameters.
#pragma once

#include <algorithm>
#include <vector>

#include "backends/mos6502/flow.hpp"

namespace poly8::mos6502 {

struct Liveness {
    Liveness(const Routine& routine, const Flow& flow);

    std::vector<std::vector<Value>> liveIn;  // by block, sorted

    bool isLiveIn(BlockId block, Value value) const { return std::ranges::binary_search(liveIn[block], value); }
};

// Operations are numbered through Flow::order. Number n reads at the position 2n, and writes at 2n + 1.
struct Interval {
    uint32_t begin = 0;
    uint32_t end = 0;       // excluded
    Value content = kNone;  // intervals that hold the same content may overlap in one home
};

using Lifetime = std::vector<Interval>;  // sorted and disjoint

std::vector<Lifetime> findLifetimes(const Routine& routine, const Flow& flow, const Liveness& liveness);
// Visits the numbers, among the sorted `operations`, of those that the lifetime lasts across, while that gives true.
template <typename Visit>
bool allCrossed(const Lifetime& lifetime, const std::vector<uint32_t>& operations, Visit visit) {
    for (const Interval& interval : lifetime)
        for (auto at = std::ranges::lower_bound(operations, (interval.begin + 1) / 2);
             at != operations.end() && 2 * *at + 1 < interval.end; ++at)
            if (!visit(*at)) return false;
    return true;
}

bool interfere(const Lifetime& first, const Lifetime& second);
void mergeInto(Lifetime& into, const Lifetime& from);

}  // namespace poly8::mos6502
