// Each block is searched from a few entry states, which its predecessors' exits suggest. Any exit can reach any
// entry through code on the edge, so what remains is to pick the entry and exit of every block that cost least in
// all. Loops are gone over again, with the states that came round their back edges: that is what keeps a counter
// in X.
#include "backends/mos6502/select/select.hpp"

#include <cmath>
#include <map>

#include "backends/mos6502/select/pbqp.hpp"
#include "backends/mos6502/select/search.hpp"

namespace poly8::mos6502 {
namespace {

constexpr float kPriceSteps = 32;
constexpr float kImpossible = 1e25F;
constexpr size_t kAdvisers = 4;  // the predecessors of a join that suggest its states
constexpr size_t kAdvice = 4;    // the exits of each that do

struct Breadth {
    size_t entries;
    size_t width;
};

// For blocks outside loops, inside them, and the busiest. What lies beyond is dropped, which costs only quality.
constexpr std::array<Breadth, 3> kQuickBreadths{{{1, 2}, {2, 3}, {2, 3}}};
constexpr std::array<Breadth, 3> kThoroughBreadths{{{3, 5}, {4, 8}, {8, 16}}};

struct Candidate {
    State state;
    float cost = 0;  // of getting here, roughly
    float rank = 0;
};

struct Plan {
    Trellis trellis;
    size_t maxEntries = 1;
    std::vector<float> entryCosts;  // along the best way here, beside the other entries
    std::vector<float> exitCosts;
    std::vector<std::vector<float>> edgeCosts;  // by successor; empty when out of date
    size_t entry = 0;
    size_t exit = 0;
};

void offer(std::vector<Candidate>& candidates, const Candidate& candidate) {
    const auto same = std::ranges::find(candidates, candidate.state, &Candidate::state);
    if (same == candidates.end())
        candidates.push_back(candidate);
    else if (candidate.rank < same->rank)
        *same = candidate;
}

class Selector {
public:
    Selector(const Routine& source, const Flow& graph, const Liveness& live, bool thorough)
        : routine(source), flow(graph), liveness(live), searcher(source, graph, live), plans(source.blocks.size()) {
        setBreadths(thorough);
        findLiterals();
        findFavourites();
        const bool loops = std::ranges::any_of(flow.order, [&](BlockId id) { return flow[id].depth > 0; });
        for (round = 0; round < (loops && thorough ? 2 : 1); ++round) {
            bool changed = false;
            for (const BlockId id : flow.order) changed |= visit(id);
            if (changed) solve();
        }
    }

    Selection write();

private:
    float price(float frequency, int cycles, int bytes) const {
        return static_cast<float>(cycles) * frequency * routine.weights.cycle +
               static_cast<float>(bytes) * routine.weights.byte;
    }

    void setBreadths(bool thorough);
    void findLiterals();
    void findFavourites();
    State onEdge(BlockId from, size_t successor, State state) const;
    float edgeCost(BlockId from, size_t successor, const State& state, const State& target) const;
    std::vector<Candidate> conventions() const;
    std::vector<Candidate> inherited(BlockId id);
    std::vector<Candidate> joined(BlockId id);
    bool visit(BlockId id);
    void solve();
    void writeEdges(BlockId id, Selection& selection) const;

    size_t successorNumber(BlockId from, BlockId to) const {
        const auto& successors = routine.blocks[from].successors;
        return static_cast<size_t>(std::ranges::find(successors, to) - successors.begin());
    }

    const Routine& routine;
    const Flow& flow;
    const Liveness& liveness;
    Searcher searcher;
    std::vector<Plan> plans;
    std::map<BlockId, std::vector<State>> favourites;  // by loop header
    int round = 0;
};

void Selector::setBreadths(bool thorough) {
    constexpr float kBusyShare = 1.0F / 24;
    float busiest = 0;
    for (const BlockId id : flow.order) busiest = std::max(busiest, flow[id].frequency);
    for (const BlockId id : flow.order) {
        const float cycle = price(flow[id].frequency, 1, 0);
        const float byte = routine.weights.byte;
        const float scale = (cycle + byte) / kPriceSteps;
        const auto steps = [&](float weight) { return std::max(1, static_cast<int32_t>(std::lround(weight / scale))); };
        const bool busy = flow[id].frequency >= busiest * kBusyShare && cycle > byte;
        const Breadth breadth = (thorough ? kThoroughBreadths : kQuickBreadths)[busy ? 2 : flow[id].depth > 0 ? 1 : 0];
        plans[id].trellis.prices = {steps(cycle), steps(byte), scale};
        plans[id].trellis.width = breadth.width;
        plans[id].maxEntries = breadth.entries;
        plans[id].edgeCosts.resize(routine.blocks[id].successors.size());
    }
}

// A literal is worth keeping where the block, a successor or the loop around it has it in a register again.
void Selector::findLiterals() {
    std::vector<std::bitset<256>> used(routine.blocks.size());
    std::vector<std::bitset<256>> usedInLoop(routine.blocks.size());
    for (const BlockId id : flow.order) {
        std::bitset<256>& kept = plans[id].trellis.literals;
        const auto note = [&](Value value, bool isIndex) {
            if (!isLiteral(value)) return;
            if (used[id][value] || isIndex) kept.set(value);
            used[id].set(value);
        };
        for (const Op& op : routine.blocks[id].ops) {
            note(op.a, false);
            for (const Value operand : {op.a, op.b, op.result})
                if (routine.isMemory(operand)) note(routine.access(operand).index, true);
            if (op.call != kNoCall)
                for (const Value argument : routine.calls[op.call].arguments) note(argument, false);
        }
        if (flow[id].loop != kNoBlock) usedInLoop[flow[id].loop] |= used[id];
    }
    if (routine.pinned) return;
    for (const BlockId id : flow.order) {
        std::bitset<256>& kept = plans[id].trellis.literals;
        if (flow[id].loop != kNoBlock) kept |= usedInLoop[flow[id].loop];
        for (const BlockId next : flow[id].successors) kept |= used[next];
    }
}

// The values that each loop most wants in X and Y: those that it indexes by or counts.
void Selector::findFavourites() {
    struct Wish {
        float either = 0;
        float onlyY = 0;
        bool changes = false;
    };
    std::map<BlockId, std::map<Value, Wish>> wishes;
    for (const BlockId id : flow.order) {
        for (BlockId loop = flow[id].loop; loop != kNoBlock; loop = flow[loop].outer) {
            std::map<Value, Wish>& wanted = wishes[loop];
            const auto wish = [&](Value value, bool needsY) {
                if (!isLiteral(value) && !liveness.isLiveIn(loop, value)) return;
                (needsY ? wanted[value].onlyY : wanted[value].either) += flow[id].frequency;
            };
            for (const Op& op : routine.blocks[id].ops) {
                for (const Value operand : {op.a, op.b, op.result})
                    if (routine.isMemory(operand))
                        wish(routine.access(operand).index, routine.access(operand).isIndirect());
                const bool counts = op.code == Code::Add && op.result == op.a && (op.b == 1 || op.b == 255);
                if (counts || op.code == Code::IncrementWord || op.code == Code::DecrementWord) wish(op.a, false);
                forEachDefinition(routine, op, [&](Value value) {
                    if (liveness.isLiveIn(loop, value)) wanted[value].changes = true;
                });
            }
        }
    }
    for (const auto& [loop, wanted] : wishes) {
        const auto favourite = [&](Register which, Value taken) {
            std::pair best{0.0F, kNone};
            for (const auto& [value, wish] : wanted) {
                const float worth = wish.either + (which == Y ? wish.onlyY : 0);
                if (value != taken && worth > best.first) best = {worth, value};
            }
            return best.second;
        };
        for (const Register first : {Y, X}) {
            State state;
            state.held[first] = favourite(first, kNone);
            state.held[X + Y - first] = favourite(first == X ? Y : X, state.held[first]);
            for (const Register which : {X, Y})
                if (state.held[which] != kNone && wanted.at(state.held[which]).changes) state.dirty |= bitOf(which);
            if (!routine.pinned) favourites[loop].push_back(state);
        }
    }
}

// What the successor can rely on.
State Selector::onEdge(BlockId from, size_t successor, State state) const {
    const Block& block = routine.blocks[from];
    const BlockId to = block.successors[successor];
    for (const Register which : kRegisters) {
        const Value value = state.held[which];
        if (value == kNone) continue;
        if (isLiteral(value) ? !plans[to].trellis.literals[value] : !liveness.isLiveIn(to, value)) state.drop(which);
    }
    if (!state.holds(state.flagged)) state.flagged = kNone;
    if (state.carry == Carry::Live) {
        state.carry = block.outcomes[0] == successor ? Carry::Clear : Carry::Set;
    } else if (state.carry == Carry::OfCompare || state.carry == Carry::OfSwappedCompare) {
        const size_t below = state.carry == Carry::OfCompare ? kLess : kGreater;
        const bool set = block.outcomes[kEqual] == successor || block.outcomes[kGreater - below] == successor;
        state.carry = block.outcomes[below] != successor ? Carry::Set : set ? Carry::Unknown : Carry::Clear;
    }
    return state;
}

float Selector::edgeCost(BlockId from, size_t successor, const State& state, const State& target) const {
    if (state == target) return 0;
    Cursor cursor(routine, state);
    cursor.reach(target);
    const FlowNode& to = flow[flow[from].successors[successor]];
    const int jump = cursor.bytes != 0 && flow[from].successors.size() > 1 && to.predecessors.size() > 1 ? 3 : 0;
    return price(flow[from].leaving[successor], cursor.cycles + jump, cursor.bytes + jump);
}

// The ways in which callers could pass the first parameters. A register saves each caller a store.
std::vector<Candidate> Selector::conventions() const {
    std::vector<Value> live;
    for (const bool pointers : {false, true})
        for (size_t i = 0; i < routine.parameters.size(); ++i) {
            const Value value = routine.parameters[i];
            if (routine.mayArriveInRegister[i] && liveness.isLiveIn(0, value) &&
                (routine.values[value].partner != kNone) == pointers)
                live.push_back(value);
        }
    live.resize(3, kNone);
    constexpr std::array<std::array<size_t, 3>, 7> kOrders{
        {{0, 1, 2}, {1, 0, 2}, {1, 2, 0}, {0, 2, 1}, {2, 0, 1}, {0, 3, 3}, {0, 1, 3}}};
    constexpr int kUsualCallers = 2;
    std::vector<Candidate> candidates;
    for (const auto& order : kOrders) {
        Candidate candidate;
        for (const Register which : kRegisters) {
            if (order[which] == 3 || live[order[which]] == kNone) continue;
            candidate.state.held[which] = live[order[which]];
            candidate.state.dirty |= bitOf(which);
            candidate.cost -= price(1, 2, 2 * kUsualCallers);
        }
        offer(candidates, candidate);
    }
    return candidates;
}

std::vector<Candidate> Selector::inherited(BlockId id) {
    const BlockId from = flow[id].predecessors[0];
    const size_t successor = successorNumber(from, id);
    const Plan& before = plans[from];
    std::vector<Candidate> candidates;
    for (size_t exit = 0; exit < before.trellis.exits.size(); ++exit) {
        const State state = onEdge(from, successor, before.trellis.exits[exit]);
        const Prices& prices = plans[id].trellis.prices;
        const float later = static_cast<float>(searcher.outlook(id, state, prices)) * prices.scale;
        offer(candidates, {state, before.exitCosts[exit], before.exitCosts[exit] + later});
    }
    return candidates;
}

std::vector<Candidate> Selector::joined(BlockId id) {
    struct Adviser {
        BlockId block;
        size_t successor;
        std::vector<State> exits;
    };
    std::vector<Adviser> advisers;
    for (const BlockId from : flow[id].predecessors)
        if (!plans[from].exitCosts.empty()) advisers.push_back({from, successorNumber(from, id)});
    std::ranges::stable_sort(advisers, {}, [&](const Adviser& at) { return -flow[at.block].leaving[at.successor]; });
    advisers.resize(std::min(advisers.size(), kAdvisers));
    std::vector<Candidate> candidates{{}};
    for (Adviser& adviser : advisers) {
        const Plan& before = plans[adviser.block];
        std::vector<Candidate> own;
        for (size_t exit = 0; exit < before.trellis.exits.size(); ++exit) {
            adviser.exits.push_back(onEdge(adviser.block, adviser.successor, before.trellis.exits[exit]));
            offer(own, {.state = adviser.exits.back(), .rank = before.exitCosts[exit]});
        }
        std::ranges::stable_sort(own, {}, &Candidate::rank);
        own.resize(std::min({own.size(), kAdvice, plans[id].maxEntries}));
        for (const Candidate& suggested : own) {
            State state = suggested.state;
            offer(candidates, {state});
            state.flagged = kNone;
            offer(candidates, {state});
            state.carry = Carry::Unknown;
            if (!state.isDirty(A)) state.drop(A);
            offer(candidates, {state});
        }
    }
    const Prices& prices = plans[id].trellis.prices;
    for (Candidate& candidate : candidates) {
        for (const Adviser& adviser : advisers) {
            float best = kImpossible;
            for (size_t exit = 0; exit < adviser.exits.size(); ++exit) {
                const float before = plans[adviser.block].exitCosts[exit];
                if (before < best)
                    best = std::min(best, before + edgeCost(adviser.block, adviser.successor, adviser.exits[exit],
                                                            candidate.state));
            }
            candidate.cost += best;
        }
        candidate.rank =
            candidate.cost + static_cast<float>(searcher.outlook(id, candidate.state, prices)) * prices.scale;
    }
    if (const auto found = favourites.find(id); found != favourites.end() && round == 0)
        for (const State& state : found->second) offer(candidates, {state, 0, -kImpossible});
    return candidates;
}

// True if the block was searched anew.
bool Selector::visit(BlockId id) {
    Plan& plan = plans[id];
    Trellis& trellis = plan.trellis;
    if (round > 0 && flow[id].depth == 0 && flow[id].predecessors.size() != 1) return false;
    std::vector<Candidate> candidates = id == 0                             ? conventions()
                                        : routine.blocks[id].isRoot         ? std::vector<Candidate>(1)
                                        : flow[id].predecessors.size() == 1 ? inherited(id)
                                                                            : joined(id);
    if (round > 0) {
        const auto kept = std::ranges::find(candidates, trellis.entries[plan.entry], &Candidate::state);
        kept == candidates.end() ? candidates.push_back({trellis.entries[plan.entry], 0, -kImpossible})
                                 : void(kept->rank = -kImpossible);
    }
    std::ranges::stable_sort(candidates, {}, &Candidate::rank);
    candidates.resize(std::min(candidates.size(), id == 0 ? kMaxEntries : plan.maxEntries));
    const bool isNew = std::ranges::any_of(candidates, [&](const Candidate& candidate) {
        return std::ranges::find(trellis.entries, candidate.state) == trellis.entries.end();
    });
    if (isNew) {
        trellis.entries.clear();
        for (const Candidate& candidate : candidates) trellis.entries.push_back(candidate.state);
        searcher.search(id, trellis);
        for (auto& costs : plan.edgeCosts) costs.clear();
        for (const BlockId from : flow[id].predecessors) plans[from].edgeCosts[successorNumber(from, id)].clear();
    }
    plan.entryCosts.assign(trellis.entries.size(), kImpossible);
    for (const Candidate& candidate : candidates)
        plan.entryCosts[std::ranges::find(trellis.entries, candidate.state) - trellis.entries.begin()] = candidate.cost;
    plan.exitCosts.assign(trellis.exits.size(), kImpossible);
    for (size_t exit = 0; exit < trellis.exits.size(); ++exit)
        for (size_t entry = 0; entry < trellis.entries.size(); ++entry)
            plan.exitCosts[exit] =
                std::min(plan.exitCosts[exit], plan.entryCosts[entry] + static_cast<float>(trellis.costs[exit][entry]) *
                                                                            trellis.prices.scale);
    const float least = std::ranges::min(plan.exitCosts);
    for (float& cost : plan.exitCosts) cost -= least;
    return isNew;
}

// A block's entry is the node numbered twice its rank, and its exit is the next.
void Selector::solve() {
    Choices choices;
    for (const BlockId id : flow.order) {
        const Trellis& trellis = plans[id].trellis;
        const size_t entry =
            choices.addNode(id == 0 ? plans[id].entryCosts : std::vector<float>(trellis.entries.size()));
        const size_t exit = choices.addNode(std::vector<float>(trellis.exits.size()));
        std::vector<float> costs;
        costs.reserve(trellis.exits.size() * trellis.entries.size());
        for (const Costs& row : trellis.costs)
            for (size_t i = 0; i < trellis.entries.size(); ++i)
                costs.push_back(row[i] >= kUnreached ? kImpossible : static_cast<float>(row[i]) * trellis.prices.scale);
        choices.addEdge(exit, entry, std::move(costs));
    }
    for (const BlockId id : flow.order) {
        for (size_t successor = 0; successor < flow[id].successors.size(); ++successor) {
            const BlockId to = flow[id].successors[successor];
            std::vector<float>& costs = plans[id].edgeCosts[successor];
            if (costs.empty()) {
                for (const State& exit : plans[id].trellis.exits) {
                    const State state = onEdge(id, successor, exit);
                    for (const State& entry : plans[to].trellis.entries)
                        costs.push_back(edgeCost(id, successor, state, entry));
                }
            }
            choices.addEdge(2 * flow[id].rank + 1, 2 * flow[to].rank, costs);
        }
    }
    const std::vector<size_t> picks = choices.solve();
    for (const BlockId id : flow.order) {
        Plan& plan = plans[id];
        plan.entry = picks[2 * flow[id].rank];
        plan.exit = picks[2 * flow[id].rank + 1];
        // A guess of the solver may pair states that the search did not join.
        while (plan.trellis.costs[plan.exit][plan.entry] >= kUnreached)
            plan.exit = (plan.exit + 1) % plan.trellis.exits.size();
    }
}

void Selector::writeEdges(BlockId id, Selection& selection) const {
    const Block& block = routine.blocks[id];
    for (size_t successor = 0; successor < block.successors.size(); ++successor) {
        BlockId to = block.successors[successor];
        const float frequency = flow[id].leaving[successor];
        Lines lines;
        Cursor cursor(routine, onEdge(id, successor, plans[id].trellis.exits[plans[id].exit]), nullptr, &lines);
        cursor.span = block.ops.back().span;
        cursor.reach(plans[to].trellis.entries[plans[to].entry]);
        if (block.successors.size() == 1) {
            Lines& own = selection.blocks[id].lines;
            own.insert(own.end(), lines.begin(), lines.end());
        } else if (flow[to].predecessors.size() == 1 && !flow[to].isRoot) {
            Lines& theirs = selection.blocks[to].lines;
            theirs.insert(theirs.begin(), lines.begin(), lines.end());
        } else if (!lines.empty()) {
            const auto middle = static_cast<BlockId>(selection.blocks.size());
            selection.blocks.push_back({.lines = std::move(lines),
                                        .exit = {.code = Code::Jump, .span = cursor.span},
                                        .targets = {to},
                                        .edges = {{to, frequency}},
                                        .frequency = frequency,
                                        .place = block.place});
            std::ranges::replace(selection.blocks[id].targets, to, middle);
            to = middle;
        }
        selection.blocks[id].edges.emplace_back(to, frequency);
    }
}

Selection Selector::write() {
    Selection selection{.blocks = std::vector<SelectedBlock>(routine.blocks.size()),
                        .parameters = plans[0].trellis.entries[plans[0].entry].held};
    for (const BlockId id : flow.order) {
        const Block& block = routine.blocks[id];
        SelectedBlock& selected = selection.blocks[id];
        selected = {.exit = block.ops.back(),
                    .targets = block.targets(),
                    .frequency = flow[id].frequency,
                    .label = block.label,
                    .place = block.place};
        const Alternative last =
            searcher.replay(id, plans[id].trellis, plans[id].entry, plans[id].exit, selected.lines);
        selected.tableIndex = last.where;
        if (last.swapped) std::swap(selected.targets[kLess], selected.targets[kGreater]);
    }
    for (const BlockId id : flow.order) writeEdges(id, selection);
    return selection;
}

}  // namespace

Selection select(const Routine& routine, const Flow& flow, const Liveness& liveness, bool thorough) {
    return Selector(routine, flow, liveness, thorough).write();
}

}  // namespace poly8::mos6502
