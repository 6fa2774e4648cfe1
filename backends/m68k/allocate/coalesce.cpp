// Copy coalescing: gives the two sides of a copy one virtual register, and drops the copy.
//
//     move.w a,c; add.w b,c   ->   add.w b,a        if a is not live afterwards; saves 4 cycles and 2 bytes
//
// It is aggressive, in Chaitin's sense: it does not ask whether the merged live range will still find a register. If it
// does not, the allocator splits it again at loops. A merge is refused only if the two interfere, or if one wants a
// data register and the other an address register by more than the copy costs. One merge can rule out another, so the
// dearest copies go first.
//
// A prespilled register is one that was left out of the interference graph, to keep that small. Two registers interfere
// if one is written while the other is live. A register's class costs are what all its steps take if it is a data
// register, and if it is an address register.
#include <algorithm>

#include "backends/m68k/allocate/class_costs.hpp"
#include "backends/m68k/disjoint_sets.hpp"
#include "backends/m68k/passes.hpp"

namespace poly8::m68k {
namespace {

// A copy that is alone in a block on an edge keeps that block alive, so it costs most of a bra too.
constexpr Price kMoveAndJump{.cycles = 12, .bytes = 4};

struct Copy {
    Register from;
    Register to;
    double cost;
};

// The copies between two virtual registers, the dearest first. One to or from a real register is left to colouring,
// which prefers that very register.
std::vector<Copy> findCopies(const Routine& routine) {
    std::vector<Copy> copies;
    for (const Block& block : routine.blocks) {
        const bool hasOneStep = block.steps.size() == 2 && block.endsIn(Mnemonic::Bra);
        const double cost = routine.costs.of(hasOneStep ? kMoveAndJump : kRegisterMove, block.frequency);
        for (const Step& step : block.steps)
            if (step.isCopy() && isVirtual(step.source.base) && isVirtual(step.target.base))
                copies.push_back({step.source.base, step.target.base, cost});
    }
    std::ranges::stable_sort(copies, std::greater(), &Copy::cost);
    return copies;
}

// The graph is built once. A merged set's neighbours and costs are kept under its leader, and a neighbour list may name
// any member of another set.
class Coalescer {
public:
    explicit Coalescer(const Routine& routine)
        : graph(findInterference(routine)),
          classCosts(findClassCosts(routine, graph, std::vector<Place>(routine.registerCount))),
          sets(routine.registerCount) {}

    Register leader(Register number) { return sets.leader(number); }

    void tryToMerge(const Copy& copy) {
        Register kept = leader(copy.from);
        Register merged = leader(copy.to);

        // The edges of a prespilled register are not all known.
        if (kept == merged || graph.nodes[kept].isPrespilled || graph.nodes[merged].isPrespilled) return;

        // The shorter list is the one that is searched and moved, which keeps the total time near linear.
        if (graph.nodes[kept].neighbours.size() < graph.nodes[merged].neighbours.size()) std::swap(kept, merged);
        std::vector<Register>& longer = graph.nodes[kept].neighbours;
        std::vector<Register>& shorter = graph.nodes[merged].neighbours;
        if (std::ranges::any_of(shorter, [&](Register other) { return leader(other) == kept; })) return;

        // Apart, each could be in the class that suits it. Together they must share one, and the merge is refused if
        // that costs more than the copy. The cost of spilling plays no part here, and is not summed.
        ClassCosts together{.costs = classCosts[kept].costs};
        for (const StorageClass storage : {InData, InAddress})
            together.costs[storage] += classCosts[merged].costs[storage];
        const double apart = classCosts[kept].inBestRegister() + classCosts[merged].inBestRegister() + copy.cost;
        if (together.inBestRegister() > apart) return;

        classCosts[kept].costs = together.costs;
        longer.insert(longer.end(), shorter.begin(), shorter.end());
        shorter.clear();
        sets.merge(kept, merged);
    }

private:
    Interference graph;
    std::vector<ClassCosts> classCosts;
    DisjointSets sets;
};

}  // namespace

void coalesceCopies(Routine& routine) {
    Coalescer coalescer(routine);
    for (const Copy& copy : findCopies(routine)) coalescer.tryToMerge(copy);

    const auto leader = [&](Register number) { return coalescer.leader(number); };
    for (Block& block : routine.blocks) {
        for (Step& step : block.steps) rename(step, leader);
        std::erase_if(block.steps, [](const Step& step) { return step.isCopy() && step.source == step.target; });
    }
    forEachPort(routine, [&](Port& port) { rename(port.place, leader); });
}

}  // namespace poly8::m68k
