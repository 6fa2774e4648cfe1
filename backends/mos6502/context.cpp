#include "backends/mos6502/context.hpp"

#include "backends/link/builder.hpp"

namespace poly8::mos6502 {
namespace {

constexpr size_t kAmpleZeroPage = 48;
constexpr PoolId kNoPool = UINT32_MAX;
constexpr Weights kForSpeed{.cycle = 1, .byte = 12};
constexpr Weights kForSize{.cycle = 1e-7F, .byte = 12};

// A function that may run in an interrupt shares a pool only with its callers, and only if they all have one.
std::vector<PoolId> findPools(const ir::Module& module, const analysis::CallGraph& graph, Frames& frames) {
    const PoolId main = frames.addPool();
    std::vector<PoolId> pools(module.functions.size(), kNoPool);
    for (auto id = graph.calleesFirst().rbegin(); id != graph.calleesFirst().rend(); ++id) {
        PoolId& own = pools[ir::index(*id)];
        if (!module[*id].is(ir::Isolated)) {
            own = main;
            continue;
        }
        const std::vector<ir::FunctionId>& callers = graph.callers(*id);
        const PoolId first = callers.empty() ? kNoPool : pools[ir::index(callers[0])];
        const bool inherits = first != kNoPool && first != main && !module[*id].is(ir::Escapes) &&
                              std::ranges::all_of(callers, [&](auto each) { return pools[ir::index(each)] == first; });
        own = inherits ? first : frames.addPool();
    }
    return pools;
}

}  // namespace

Context::Context(ir::Module& whole)
    : module(whole),
      graph(whole),
      effects(whole, graph),
      strayReads(whole, graph),
      frames(whole),
      helpers(whole, frames),
      optimizes(whole.settings.optimization != Optimization::None),
      forSpeed(whole.settings.optimization == Optimization::Speed),
      zeroPageIsTight(link::freeZeroPage(whole.machine, whole.settings).count() < kAmpleZeroPage),
      callFrequencies(analysis::callFrequencies(whole, graph)),
      pools(findPools(whole, graph, frames)),
      conventions(whole.functions.size()) {
    weights = forSpeed ? kForSpeed : kForSize;
}

void Context::noteUse(ir::SymbolId symbol, float count, float runs) {
    zeroPageGains.resize(module.symbols.size());
    zeroPageGains[ir::index(symbol)] += count * weights.byte + runs * weights.cycle;
}

}  // namespace poly8::mos6502
