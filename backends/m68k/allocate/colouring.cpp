// Priority-based colouring, after Chow and Hennessy. Those that gain most for their length choose first. The price of
// a register counts its class, the copies that it makes needless, and saving it around the calls that clobber it.
// One that finds its class full may have neighbours move to other free registers.
#include "backends/m68k/allocate/colouring.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace poly8::m68k {
namespace {

constexpr double kImpossible = 1e300;
constexpr size_t kMostMoved = 4;  // neighbours that give way for one register; with more it stays without

using Prices = std::array<double, kStackPointer>;

Home homeOf(Register real) { return real < kA0 ? Data : Address; }

class Colourer {
public:
    Colourer(const Routine& code, const Interference& interference, const std::vector<Preference>& wishes,
             const std::vector<Need>& demands)
        : routine(code),
          graph(interference),
          preferences(wishes),
          needs(demands),
          colours(code.registerCount, kNoRegister) {
        std::iota(colours.begin(), colours.begin() + kFirstVirtual, 0);
    }

    std::vector<Register> run() {
        std::vector<std::pair<double, Register>> queue;
        for (Register number = kFirstVirtual; number < routine.registerCount; ++number)
            if (graph.nodes[number].width != 0 && !graph.nodes[number].isCrowdedOut)
                queue.emplace_back(-priority(number), number);
        std::ranges::sort(queue);
        for (const auto& [rank, number] : queue) choose(number);
        // Partners that chose later may have made another register the better one.
        for (const auto& [rank, number] : queue)
            if (colours[number] != kNoRegister && !preferences[number].copies.empty())
                colours[number] = cheapest(number, pricesOf(number), taken(number));
        return std::move(colours);
    }

private:
    double priority(Register number) const {
        if (needs[number] == Need::Register) return kImpossible;
        const Preference& preference = preferences[number];
        return (preference.costs[Elsewhere] - preference.inRegister()) / std::sqrt(graph.nodes[number].length + 4.0);
    }

    RegisterSet taken(Register number) const {
        RegisterSet set = 0;
        for (const Register other : graph.nodes[number].neighbours)
            if (colours[other] != kNoRegister) set |= setOf(colours[other]);
        return set;
    }

    double costOfSaving(Register number, uint32_t block) const {
        return routine.costs.of(routine.blocks[block].frequency, graph.nodes[number].width > 2 ? 24 : 16, 3);
    }

    double costElsewhere(Register number) const {
        if (needs[number] == Need::Register) return kImpossible / 2;
        double cost = preferences[number].costs[Elsewhere];
        for (const auto& [transfer, block] : graph.nodes[number].calls)
            if (routine.transfers[transfer].reenters) cost += 2 * costOfSaving(number, block);
        return cost;
    }

    Prices pricesOf(Register number) const {
        const Preference& preference = preferences[number];
        const Node& node = graph.nodes[number];
        Prices prices;
        for (Register real = 0; real < prices.size(); ++real) {
            const bool allowed =
                (node.forbidden & setOf(real)) == 0 && (needs[number] == Need::Any || preference.fits[homeOf(real)]);
            prices[real] = allowed ? preference.costs[homeOf(real)] : kImpossible;
        }
        for (const auto& [transfer, block] : node.calls)
            for (Register real = 0; real < prices.size(); ++real)
                if ((routine.transfers[transfer].clobbers & setOf(real)) != 0)
                    prices[real] += costOfSaving(number, block);
        for (const auto& [partner, saving] : preference.copies)
            if (colours[partner] < prices.size()) prices[colours[partner]] -= saving;
        return prices;
    }

    // On a tie, an address register leaves the data registers to those that need them.
    Register cheapest(Register number, const Prices& prices, RegisterSet excluded) const {
        Register best = kNoRegister;
        const bool isIndifferent = preferences[number].fits[Address];
        for (Register turn = 0; turn < prices.size(); ++turn) {
            const Register real = isIndifferent ? (turn + kA0) % kStackPointer : turn;
            if ((excluded & setOf(real)) == 0 && prices[real] < kImpossible &&
                (best == kNoRegister || prices[real] < prices[best]))
                best = real;
        }
        return best;
    }

    using Moves = std::vector<std::pair<Register, Register>>;

    // What it costs for the neighbours in `real` to move to other free registers.
    double costOfVacating(Register number, Register real, Moves& moves) const {
        double cost = 0;
        for (const Register other : graph.nodes[number].neighbours) {
            if (colours[other] != real) continue;
            if (moves.size() == kMostMoved) return kImpossible;
            const Prices prices = pricesOf(other);
            const Register next = cheapest(other, prices, taken(other) | setOf(real));
            if (next == kNoRegister) return kImpossible;
            cost += prices[next] - prices[real];
            moves.emplace_back(other, next);
        }
        return cost;
    }

    void choose(Register number) {
        const Prices prices = pricesOf(number);
        const RegisterSet used = taken(number);
        Register best = cheapest(number, prices, used);
        if (best != kNoRegister && prices[best] > costElsewhere(number)) best = kNoRegister;
        double least = best == kNoRegister ? costElsewhere(number) : prices[best];
        Moves bestMoves;
        for (Register real = 0; real < prices.size(); ++real) {
            if ((used & setOf(real)) == 0 || prices[real] >= least) continue;
            Moves moves;
            const double cost = prices[real] + costOfVacating(number, real, moves);
            if (cost >= least) continue;
            least = cost;
            best = real;
            bestMoves = std::move(moves);
        }
        for (const auto& [other, real] : bestMoves) colours[other] = real;
        colours[number] = best;
    }

    const Routine& routine;
    const Interference& graph;
    const std::vector<Preference>& preferences;
    const std::vector<Need>& needs;
    std::vector<Register> colours;
};

}  // namespace

std::vector<Register> colour(const Routine& routine, const Interference& graph,
                             const std::vector<Preference>& preferences, const std::vector<Need>& needs) {
    return Colourer(routine, graph, preferences, needs).run();
}

}  // namespace poly8::m68k
