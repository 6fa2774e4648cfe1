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
    starts.push_back(0);
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    users.resize(starts.back());
    for (const Block& block : function.blocks)
        for (const ValueId id : block.code)
            for (const ValueId operand : function[id].operands) users[--starts[index(operand)]] = id;
}

}  // namespace poly8::analysis
