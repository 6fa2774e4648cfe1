// Runs the whole-program analyses, sets the exchange rate between time and size, and decides which functions may share
// frame cells.
//
// A frame *cell* is a static byte for temporaries, and a *pool* is the cells that some functions share: see frames.hpp.
#include "backends/mos6502/context.hpp"

#include "backends/link/builder.hpp"

namespace poly8::mos6502 {
namespace {

// In free bytes; a heuristic. With fewer, a pointer that is made for speed may push another one out of zero page, and
// each access through that one would then have to copy it first.
constexpr size_t kAmpleZeroPage = 48;

// At -O2 a byte must save 12 cycles in the estimated run of the whole program. That is the trip count that is assumed
// for a loop, so a byte for a cycle pays inside one loop and not outside. At -Os cycles only break ties.
constexpr Weights kWeightsForSpeed{.cycle = 1, .byte = 12};
constexpr Weights kWeightsForSize{.cycle = 1e-7F, .byte = 12};

constexpr PoolId kNoPool = UINT32_MAX;

// By function: the pool that its frame cells come from. Cells are shared according to the call graph, which does not
// show what is active while an Isolated function runs, such as one in an interrupt. So each of those gets a new pool,
// unless all its callers are known and have one pool of that kind: within that pool the call graph tells the truth.
std::vector<PoolId> assignPools(const ir::Module& module, const analysis::CallGraph& graph, Frames& frames) {
    const PoolId mainPool = frames.addPool();
    std::vector<PoolId> pools(module.functions.size(), kNoPool);

    // Callers first. In a recursive cycle a caller may have no pool yet.
    for (auto id = graph.calleesFirst().rbegin(); id != graph.calleesFirst().rend(); ++id) {
        const ir::Function& function = module[*id];
        if (!function.is(ir::Isolated)) {
            pools[ir::index(*id)] = mainPool;
            continue;
        }

        // A function that Escapes has its address taken, so it may have callers that the graph does not show. The main
        // pool is never inherited, since its cells may be in use by the code that was interrupted.
        const std::vector<ir::FunctionId>& callers = graph.callers(*id);
        const PoolId first = callers.empty() ? kNoPool : pools[ir::index(callers[0])];
        const bool callersAgree =
            std::ranges::all_of(callers, [&](ir::FunctionId caller) { return pools[ir::index(caller)] == first; });
        const bool inherits = callersAgree && first != kNoPool && first != mainPool && !function.is(ir::Escapes);
        pools[ir::index(*id)] = inherits ? first : frames.addPool();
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
      pools(assignPools(whole, graph, frames)),
      conventions(whole.functions.size()) {
    weights = forSpeed ? kWeightsForSpeed : kWeightsForSize;
    weights.cycle /= whole.settings.allowance.price;
}

void Context::addZeroPageGain(ir::SymbolId symbol, float bytes, float cycles) {
    zeroPageGains.resize(module.symbols.size());
    zeroPageGains[ir::index(symbol)] += bytes * weights.byte + cycles * weights.cycle;
}

}  // namespace poly8::mos6502
