// Chooses where the run-time tests of the stack pointer stand, and what each must test for and preserve.
//
// Each feedback edge (the recursive call of a recursion, or one edge of a loop that pushes) needs a guard that runs
// whenever the edge is about to be taken. Any instruction of the straight code that leads up to the edge will do. The
// code is finished and has no registers to spare, and a guard changes the flags, and X on the 6502. So the best place
// is one where those are dead. Better still is a place that has a guard already:
//
//   guard / jsr fib / ... / jsr fib        both calls of one level share a guard, which tests for the larger need
//
// `depths` gives the most that the stack can grow from each node without crossing a feedback edge. "Generated" code is
// the compiler's own. Assembly is never rewritten, so no guard stands in it.
#include <algorithm>
#include <bit>
#include <set>

#include "backends/assembler/cpu/mos6502.hpp"
#include "backends/stack/guards.hpp"

namespace poly8::stack {
namespace {

// In instructions. These bound the work for one guard, and reaching either only makes that guard slower.
constexpr size_t kMostPlaces = 64;          // how far before its edge a guard may stand
constexpr size_t kMostLivenessSteps = 400;  // past this many, whatever is still in doubt counts as live

// What the 6502's `tsx` and `cpx` change.
constexpr Registers kFlagsOfComparison = isa::kCarry | isa::kZero | isa::kNegative;

class Placer {
public:
    Placer(const Graph& graph, const Depths& depths, Cpu cpu, Guards& guards)
        : graph(graph), depths(depths), cpu(cpu), incoming(findIncomingEdges(graph)), guards(guards) {}

    // False if there is no place for a guard.
    bool guard(const Edge& edge) {
        const std::vector<Place> places = placesBefore(edge);
        if (places.empty()) return false;

        // Among places that are equally cheap the nearest wins, since fewer of the paths through it miss the edge.
        const auto hasGuard = [&](const Place& place) { return guards.contains(place.node); };
        const auto saveCount = [&](const Place& place) { return std::popcount(toPreserveAt(place.node)); };

        // A guard that is found here tests the stack pointer, never an argument. These places lie on a growing cycle,
        // and counted_recursions.cpp tests arguments only where no such cycle leads.
        auto chosen = std::ranges::find_if(places, hasGuard);
        if (chosen == places.end()) chosen = std::ranges::min_element(places, {}, saveCount);

        // The guard must also cover the paths from it that do not take the edge, such as a call of `print` on the way
        // out: at this level of the recursion nothing else has made sure of the room for them.
        Guard& made = guards[chosen->node];
        made.neededBytes = std::max({made.neededBytes, chosen->neededBytes, depths.bytes[chosen->node]});
        made.preserved = toPreserveAt(chosen->node);
        return true;
    }

private:
    struct Place {
        NodeId node;          // the guard would stand before this instruction
        int32_t neededBytes;  // from there, across the edge, to the deepest point beyond it
    };

    // The generated instructions that always run before the edge is taken, nearest first.
    std::vector<Place> placesBefore(const Edge& edge) const {
        std::vector<Place> places;
        Place place{edge.from, edge.bytes + depths.bytes[edge.to]};
        for (size_t count = 0; count < kMostPlaces && graph.isGenerated(place.node); ++count) {
            // The assembler may expand a branch or jump, so guard_code.cpp could not find it again in the program.
            if (!isBranchOrJump(graph.lineOf(place.node).instruction, cpu)) places.push_back(place);

            // The search ends at a join, since a guard before it would miss the other way in. It also ends at the sub's
            // entry, where the one way in is a call.
            if (incoming[place.node].size() != 1) break;
            const Edge& previous = graph.edges[incoming[place.node][0]];
            if (previous.isCall) break;

            place = {previous.from, place.neededBytes + previous.bytes};
        }
        return places;
    }

    // What a guard before the node would have to save. Each bit stands for one pair of instructions around it.
    Registers toPreserveAt(NodeId node) const {
        if (cpu == Cpu::M68000) return liveAt(node, kFlagsOf68000);

        // The guard itself leaves A alone, but X is saved by moving it there. One `php` saves all the flags.
        Registers preserved = liveAt(node, isa::kX);
        if (preserved != 0) preserved |= liveAt(node, isa::kA);
        if (liveAt(node, kFlagsOfComparison) != 0) preserved |= isa::kCarry;
        return preserved;
    }

    // Those of `wanted` that some path from `start` reads before it writes them. Only a few places are asked about, and
    // registers are soon overwritten, so a search forwards costs less than liveness for the whole program.
    Registers liveAt(NodeId start, Registers wanted) const {
        struct State {
            NodeId node;
            Registers undecided;  // neither read nor written on the path to the node

            auto operator<=>(const State&) const = default;
        };

        Registers live = 0;
        std::set<State> seen;
        std::vector<State> worklist{{start, wanted}};
        while (!worklist.empty() && live != wanted) {
            const State state = worklist.back();
            worklist.pop_back();
            if (!seen.insert(state).second) continue;

            const Node& node = graph.nodes[state.node];
            live |= node.reads & state.undecided;
            const Registers undecided = state.undecided & ~(node.writes | live);
            if (undecided == 0) continue;

            // Code that the search cannot or may not go into is taken to read everything.
            std::optional<std::vector<NodeId>> successors;
            if (seen.size() < kMostLivenessSteps) successors = executedAfter(state.node);
            if (!successors) {
                live |= undecided;
                continue;
            }
            for (const NodeId successor : *successors) worklist.push_back({successor, undecided});
        }
        return live;
    }

    // The instructions that the CPU may run next. Registers carry arguments and results, so unlike the graph's own
    // paths these go into a callee and come back out of its returns. Null if the next code may be unknown.
    std::optional<std::vector<NodeId>> executedAfter(NodeId id) const {
        const Node& node = graph.nodes[id];
        if (node.action == Action::Returns) return returnSitesOf(id);
        if (node.targetKind == TargetKind::Pointer) return std::nullopt;

        std::vector<NodeId> successors;
        for (const Edge& edge : graph.edgesFrom(id)) {
            const bool skipsCallee = node.action == Action::Calls && !edge.isCall;
            if (!skipsCallee) successors.push_back(edge.to);
        }

        // An edge is missing where control leaves the program.
        const size_t expected = node.action == Action::Branches ? 2 : 1;
        if (successors.size() < expected) return std::nullopt;
        return successors;
    }

    // The instructions after the calls that a return may go back to, found by walking backwards from it. Null if the
    // walk comes to a pointer, or to code that is entered from outside, since those callers are unknown.
    std::optional<std::vector<NodeId>> returnSitesOf(NodeId returning) const {
        std::vector<NodeId> sites;
        std::set<NodeId> seen{returning};
        std::vector<NodeId> worklist{returning};
        while (!worklist.empty()) {
            const NodeId node = worklist.back();
            worklist.pop_back();
            const bool hasUnknownCallers = !graph.isInstruction(node) || incoming[node].empty();
            if (hasUnknownCallers || seen.size() > kMostLivenessSteps) return std::nullopt;

            for (const EdgeId id : incoming[node]) {
                const Edge& edge = graph.edges[id];
                if (edge.isCall)
                    sites.push_back(edge.from + 1);
                else if (seen.insert(edge.from).second)
                    worklist.push_back(edge.from);
            }
        }
        return sites;
    }

    const Graph& graph;
    const Depths& depths;
    Cpu cpu;
    IncomingEdges incoming;
    Guards& guards;
};

}  // namespace

std::vector<EdgeId> placeGuards(const Graph& graph, const Depths& depths, Cpu cpu, const std::set<EdgeId>& edges,
                                Guards& guards) {
    if (edges.empty()) return {};

    // The edges are in the order of their addresses, so a later call finds the guard of an earlier one.
    Placer placer(graph, depths, cpu, guards);
    std::vector<EdgeId> guarded;
    for (const EdgeId edge : edges)
        if (placer.guard(graph.edges[edge])) guarded.push_back(edge);
    return guarded;
}

}  // namespace poly8::stack
