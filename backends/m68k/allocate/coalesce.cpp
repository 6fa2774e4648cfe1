// Gives the two sides of a copy one register, the most frequent copies first, unless they interfere or one wants a
// data register and the other an address register.
#include <algorithm>
#include <numeric>

#include "backends/m68k/allocate/homes.hpp"
#include "backends/m68k/passes.hpp"

namespace poly8::m68k {
namespace {

struct Copy {
    Register from;
    Register to;
    double cost;
};

std::vector<Copy> findCopies(const Routine& routine) {
    std::vector<Copy> copies;
    for (const Block& block : routine.blocks) {
        // A copy alone on an edge also costs the jump back from it.
        const bool alone = block.steps.size() == 2 && block.steps.back().mnemonic == Mnemonic::Bra;
        for (const Step& step : block.steps)
            if (step.isCopy() && isVirtual(step.source.base) && isVirtual(step.target.base))
                copies.push_back({step.source.base, step.target.base,
                                  routine.costs.of(block.frequency, alone ? 12 : 4, alone ? 4 : 2)});
    }
    std::ranges::stable_sort(copies, std::greater(), &Copy::cost);
    return copies;
}

class Coalescer {
public:
    explicit Coalescer(const Routine& routine)
        : graph(findInterference(routine)),
          preferences(findPreferences(routine, graph, std::vector<Place>(routine.registerCount))),
          leaders(routine.registerCount) {
        std::iota(leaders.begin(), leaders.end(), 0);
    }

    Register leader(Register number) {
        while (leaders[number] != number) number = leaders[number] = leaders[leaders[number]];
        return number;
    }

    void join(const Copy& copy) {
        Register kept = leader(copy.from);
        Register merged = leader(copy.to);
        if (kept == merged || graph.nodes[kept].isCrowdedOut || graph.nodes[merged].isCrowdedOut) return;
        if (graph.nodes[kept].neighbours.size() < graph.nodes[merged].neighbours.size()) std::swap(kept, merged);
        Node& small = graph.nodes[merged];
        if (std::ranges::any_of(small.neighbours, [&](Register other) { return leader(other) == kept; })) return;
        Preference both = preferences[kept];
        for (const Home home : {Data, Address}) both.costs[home] += preferences[merged].costs[home];
        if (both.inRegister() > preferences[kept].inRegister() + preferences[merged].inRegister() + copy.cost) return;
        preferences[kept].costs = both.costs;
        std::vector<Register>& neighbours = graph.nodes[kept].neighbours;
        neighbours.insert(neighbours.end(), small.neighbours.begin(), small.neighbours.end());
        small.neighbours = {};
        leaders[merged] = kept;
    }

private:
    Interference graph;
    std::vector<Preference> preferences;
    std::vector<Register> leaders;
};

}  // namespace

void coalesceCopies(Routine& routine) {
    Coalescer coalescer(routine);
    for (const Copy& copy : findCopies(routine)) coalescer.join(copy);
    const auto leader = [&](Register number) { return coalescer.leader(number); };
    for (Block& block : routine.blocks) {
        for (Step& step : block.steps) rename(step, leader);
        std::erase_if(block.steps, [](const Step& step) { return step.isCopy() && step.source == step.target; });
    }
    for (auto* ports : {&routine.parameters, &routine.results})
        for (Port& port : *ports) rename(port.place, leader);
}

}  // namespace poly8::m68k
