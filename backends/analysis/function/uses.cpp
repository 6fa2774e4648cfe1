// The lists of users are built by a counting sort, which takes two passes and no allocation for each value.
#include "backends/analysis/function/uses.hpp"

#include <numeric>

namespace poly8::analysis {

std::vector<uint32_t> useCounts(const Function& function) {
    std::vector<uint32_t> counts(function.values.size());
    for (const Block& block : function.blocks)
        for (const ValueId id : block.code)
            for (const ValueId operand : function[id].operands) ++counts[index(operand)];
    return counts;
}

Uses::Uses(const Function& function) : starts(useCounts(function)) {
    // The running sums of the counts are where the lists end. The extra entry stays as the end of the last list.
    starts.push_back(0);
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    users.resize(starts.back());

    // Filling each list from its end leaves its entry in `starts` at its beginning.
    for (const Block& block : function.blocks)
        for (const ValueId id : block.code)
            for (const ValueId operand : function[id].operands) users[--starts[index(operand)]] = id;
}

}  // namespace poly8::analysis
