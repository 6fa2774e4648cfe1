#include "backends/mos6502/prepare/align_arrays.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "backends/analysis/function/loops.hpp"
#include "backends/analysis/program/effects.hpp"

namespace poly8::mos6502::prepare {
namespace {

constexpr uint32_t kPage = 256;
constexpr uint32_t kSmallestAligned = 32;
constexpr uint32_t kMostPadding = 768;  // bytes, in the worst case
constexpr double kLeastLoads = 2500;    // which win back the time to clear the padding

}  // namespace

void alignArrays(Module& module, const std::vector<double>& calls) {
    if (module.settings.romable || module.settings.variables != Placement::AfterProgram) return;
    std::map<SymbolId, double> loads;
    for (const FunctionId id : module.functionIds()) {
        const Function& function = module[id];
        if (function.kind != FunctionKind::Code) continue;
        const Dominators dominators(function);
        const std::vector<double> runs = blockFrequencies(function, dominators, Loops(function, dominators));
        for (const BlockId block : dominators.order())
            for (const ValueId value : function[block].code)
                if (const Instruction& load = function[value];
                    load.op == Op::Load && load.symbol != SymbolId::None && !isDirect(function, load))
                    loads[load.symbol] += calls[index(id)] * runs[index(block)];
    }
    std::vector<std::pair<SymbolId, double>> ranked(loads.begin(), loads.end());
    std::ranges::stable_sort(ranked, std::greater{}, &std::pair<SymbolId, double>::second);
    uint32_t padding = 0;
    for (const auto& [id, count] : ranked) {
        Symbol& array = module[id];
        const uint32_t alignment = std::bit_ceil(std::min(array.size, kPage));
        if (count < kLeastLoads || array.kind != SymbolKind::Variable || !array.initial.empty() ||
            array.is(Slab | PreferZeroPage | RequireZeroPage) || array.size < kSmallestAligned ||
            array.size > 2 * kPage || array.alignment != 1 || padding + alignment > kMostPadding)
            continue;
        padding += alignment;
        array.alignment = alignment;
    }
}

}  // namespace poly8::mos6502::prepare
