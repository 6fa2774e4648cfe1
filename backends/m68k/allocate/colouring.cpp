// Priority-based colouring, after Chow and Hennessy, "The priority-based coloring approach to register allocation".
//
// Live ranges choose one after another, and those that gain most from a register for their length go first. Each takes
// the cheapest register that no neighbour has, or is spilled if that is cheaper still. The cost of a register is
//
//     the cost of its class + a push and a pop for each crossed call that clobbers it - the copies that vanish
//
// An early chooser may have taken a register for no strong reason. So a later one may also take a register that its
// neighbours have, if they can move to other free registers for less than it gains. They are never spilled for it.
//
// The classes are data registers and address registers. A class is legal for a live range if all its instructions can
// use it there directly. A prespilled register is one that was left out of the interference graph, to keep that small.
// It gets no colour. A node's `length` is the number of steps that it is live across, and `forbidden` has the real
// registers that hold arguments or results while it is live, or that a call clobbers around which nothing can be
// pushed. A hint is a copy to or from a partner, which vanishes if both get one register. The frame is the routine's
// static memory for spilled values, and a call `reenters` if the routine may run again during it.
//
// `classCosts` has what all of a live range's steps cost with it in each class, or in memory (Spilled). A live range's
// Constraint is None if spill code may still reach it through temporaries, so that it can take an illegal class at a
// price. With any other it must have a legal class, and an Unspillable one, which is itself such a temporary, must get
// a register. A colour is a real register, and kNoRegister means spilled, or not chosen yet.
#include "backends/m68k/allocate/colouring.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace poly8::m68k {
namespace {

constexpr Register kColourCount = kStackPointer;  // d0 to a6

// Above any real cost, yet finite, so that sums and differences of it stay comparable.
constexpr double kImpossible = 1e300;

// How many neighbours may be recoloured to free one register. With more in it, that register is not considered. This
// bounds the search, since each of them looks at all of its own neighbours.
constexpr size_t kMostRecoloured = 4;

// In steps. It is added to each length, so that the very shortest ranges do not outrank all others by length alone.
constexpr double kLengthBias = 4;

// A push and a pop of one register. They are 4 bytes as single moves, and less for each register in a movem; 3 is a
// guess between the two.
constexpr Price kSaveWord{.cycles = 16, .bytes = 3};
constexpr Price kSaveLong{.cycles = 24, .bytes = 3};

using RegisterCosts = std::array<double, kColourCount>;

struct Recolouring {
    Register neighbour;
    Register newColour;
};

class Colourer {
public:
    Colourer(const Routine& routine, const Interference& graph, const std::vector<ClassCosts>& classCosts,
             const std::vector<Constraint>& constraints)
        : routine(routine),
          graph(graph),
          classCosts(classCosts),
          constraints(constraints),
          colours(routine.registerCount, kNoRegister) {
        // A real register is its own colour, so that a hint may name one as its partner.
        std::iota(colours.begin(), colours.begin() + kFirstVirtual, 0);
    }

    std::vector<Register> run() {
        const std::vector<Register> queue = byPriority();
        for (const Register number : queue) choose(number);

        // A hint counts only once its partner has a colour, and that may have chosen later, so look again for a
        // register that saves the copy. The present one is still free of neighbours, so this never spills.
        for (const Register number : queue)
            if (colours[number] != kNoRegister && !classCosts[number].hints.empty())
                colours[number] = cheapest(number, costsOf(number), takenByNeighbours(number));
        return std::move(colours);
    }

private:
    // The highest priority first, and among equals the lowest number.
    std::vector<Register> byPriority() const {
        std::vector<Register> queue;
        std::vector<double> priorities(routine.registerCount);
        for (Register number = kFirstVirtual; number < routine.registerCount; ++number) {
            if (!graph.nodes[number].isUsed() || graph.nodes[number].isPrespilled) continue;
            queue.push_back(number);
            priorities[number] = priorityOf(number);
        }
        std::ranges::stable_sort(queue, std::greater(), [&](Register number) { return priorities[number]; });
        return queue;
    }

    // A long range keeps more others out of its register, so its gain counts for less. The paper divides by the length;
    // the square root is a heuristic that is kinder to a busy variable which lives through a whole loop.
    double priorityOf(Register number) const {
        // The temporaries of spill code choose first. Here the number only serves as the highest priority.
        if (constraints[number] == Constraint::Unspillable) return kImpossible;

        const double gain = classCosts[number].costs[Spilled] - classCosts[number].inBestRegister();
        return gain / std::sqrt(graph.nodes[number].length + kLengthBias);
    }

    RegisterSet takenByNeighbours(Register number) const {
        RegisterSet set = 0;
        for (const Register other : graph.nodes[number].neighbours)
            if (colours[other] != kNoRegister) set |= setOf(colours[other]);
        return set;
    }

    double costOfSaving(Register number, const CrossedCall& call) const {
        const Price price = graph.nodes[number].savedSize() == Size::Long ? kSaveLong : kSaveWord;
        return routine.costs.of(price, routine.blocks[call.block].frequency);
    }

    double costOfSpilling(Register number) const {
        // Dearer than any register that it can have, and cheaper than one that it cannot.
        if (constraints[number] == Constraint::Unspillable) return kImpossible / 2;

        // The frame is static, so around a recursive call its contents are pushed too. From memory that takes twice as
        // long as from a register.
        double cost = classCosts[number].costs[Spilled];
        for (const CrossedCall& call : graph.nodes[number].calls)
            if (routine.transfers[call.transfer].reenters) cost += 2 * costOfSaving(number, call);
        return cost;
    }

    // What each real register would cost, whether or not a neighbour has it.
    RegisterCosts costsOf(Register number) const {
        const ClassCosts& byClass = classCosts[number];
        const Node& node = graph.nodes[number];

        RegisterCosts costs;
        for (Register real = 0; real < kColourCount; ++real) {
            const bool isForbidden = (node.forbidden & setOf(real)) != 0;
            const bool classIsAllowed = constraints[number] == Constraint::None || byClass.isLegal[classOf(real)];
            costs[real] = classIsAllowed && !isForbidden ? byClass.costs[classOf(real)] : kImpossible;
        }

        for (const CrossedCall& call : node.calls)
            for (Register real = 0; real < kColourCount; ++real)
                if ((routine.transfers[call.transfer].clobbers & setOf(real)) != 0)
                    costs[real] += costOfSaving(number, call);

        // A partner that is spilled, or has not chosen yet, has kNoRegister, which is above every colour.
        for (const CopyHint& hint : byClass.hints)
            if (colours[hint.partner] < kColourCount) costs[colours[hint.partner]] -= hint.saving;
        return costs;
    }

    // kNoRegister if none is possible. Of equals the first one tried wins. A value that can live in an address register
    // tries those first, which leaves the data registers to values that need them.
    Register cheapest(Register number, const RegisterCosts& costs, RegisterSet excluded) const {
        const Register firstTried = classCosts[number].isLegal[InAddress] ? kA0 : 0;
        Register best = kNoRegister;
        for (Register turn = 0; turn < kColourCount; ++turn) {
            const Register real = (firstTried + turn) % kColourCount;
            const bool isPossible = (excluded & setOf(real)) == 0 && costs[real] < kImpossible;
            if (isPossible && (best == kNoRegister || costs[real] < costs[best])) best = real;
        }
        return best;
    }

    // What it costs for the neighbours that have `real` to move to other free registers, which are added to `moves`.
    // They all have one colour, so they do not interfere with each other, and each can choose alone.
    double costOfVacating(Register number, Register real, std::vector<Recolouring>& moves) const {
        double total = 0;
        for (const Register other : graph.nodes[number].neighbours) {
            if (colours[other] != real) continue;
            if (moves.size() == kMostRecoloured) return kImpossible;

            const RegisterCosts costs = costsOf(other);
            const Register next = cheapest(other, costs, takenByNeighbours(other) | setOf(real));
            if (next == kNoRegister) return kImpossible;

            total += costs[next] - costs[real];
            moves.push_back({other, next});
        }
        return total;
    }

    void choose(Register number) {
        const RegisterCosts costs = costsOf(number);
        const RegisterSet taken = takenByNeighbours(number);

        // First the choices that disturb nobody: a free register, or spilling.
        Register best = cheapest(number, costs, taken);
        double least = costOfSpilling(number);
        if (best != kNoRegister && costs[best] <= least)
            least = costs[best];
        else
            best = kNoRegister;

        // Then each taken register that would be better than that. Vacating is assumed to gain nothing, so a register
        // that is no better in itself is not tried.
        std::vector<Recolouring> bestMoves;
        for (Register real = 0; real < kColourCount; ++real) {
            if ((taken & setOf(real)) == 0 || costs[real] >= least) continue;

            std::vector<Recolouring> moves;
            const double cost = costs[real] + costOfVacating(number, real, moves);
            if (cost >= least) continue;

            least = cost;
            best = real;
            bestMoves = std::move(moves);
        }

        for (const Recolouring& move : bestMoves) colours[move.neighbour] = move.newColour;
        colours[number] = best;
    }

    const Routine& routine;
    const Interference& graph;
    const std::vector<ClassCosts>& classCosts;
    const std::vector<Constraint>& constraints;
    std::vector<Register> colours;
};

}  // namespace

std::vector<Register> colour(const Routine& routine, const Interference& graph,
                             const std::vector<ClassCosts>& classCosts, const std::vector<Constraint>& constraints) {
    return Colourer(routine, graph, classCosts, constraints).run();
}

}  // namespace poly8::m68k
