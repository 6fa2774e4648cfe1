// Selection across blocks. search.cpp finds the code inside a block, given what the registers hold at its entry. This
// file decides what they hold there:
//
// 1. The blocks are visited in reverse postorder. Each gets a few candidate entry states, which the exit states of its
//    predecessors suggest, and is searched from all of them.
// 2. Any exit state can be turned into any entry state, by code on the edge. So what remains is to pick one entry and
//    one exit for each block such that blocks and edges together cost least. That is a PBQP: see pbqp.hpp.
// 3. A routine with loops goes through both steps again. This time the back edges suggest states too, and that is what
//    keeps a counter in X all the way round.
// 4. The instructions of the chosen paths are written, and those of the edges.
//
// A *state* is what A, X, Y and the flags hold. A Variable is a virtual register of one byte, and its *home* is the
// byte of memory that holds it while no register does. A register is *dirty* if it holds a Variable that is not at its
// home. The *lookahead cost* is a guess at what a state will cost or save in the code that follows. The Values 0 to 255
// are those literals, and a register may hold one. A *root* is a block at which control may arrive from outside, by a
// label or inside assembly.
//
// A state's `held` is the value in each register, and `inFlags` the value that N and Z describe. The Emitter prices
// code: convertTo() makes the loads, stores and transfers that turn one state into another. drop() forgets a register's
// value without storing it. A branch has *outcomes*, such as less, equal and greater, several of which may lead to one
// successor. A block's frequency is its estimated runs for one call of the routine.
//
// Whichever states are picked, the edges' code makes them fit, so all the ranking and the limits here cost only
// quality.
#include "backends/mos6502/select/select.hpp"

#include <cmath>

#include "backends/mos6502/select/pbqp.hpp"
#include "backends/mos6502/select/register_hints.hpp"

namespace poly8::mos6502 {
namespace {

// The prices of a cycle and a byte in a block add up to about this. It is the resolution of their ratio.
constexpr float kPriceResolution = 32;

// Dearer than any real code, but finite, so that it can be added and subtracted.
constexpr float kImpossible = 1e25F;

// The rank of a candidate that must be searched, whatever it seems to cost.
constexpr float kFirstRank = -kImpossible;

// At a join, only so many predecessors, the most frequent, suggest states, and each only so many of its exits. That
// bounds the work where many edges meet. The others are still priced in step 2. Both numbers are heuristics.
constexpr size_t kMaxSuggestingPredecessors = 4;
constexpr size_t kMaxSuggestedExits = 4;

// The bytes of a jmp, and also its cycles.
constexpr int kCostOfJump = 3;

// How widely a block is searched. These trade compile time for code quality, and are no matter of correctness.
struct Breadth {
    size_t entries;
    size_t beamWidth;
};
struct Breadths {
    Breadth outsideLoops;
    Breadth inLoops;
    Breadth busiest;
};
constexpr Breadths kQuickBreadths{{1, 2}, {2, 3}, {2, 3}};
constexpr Breadths kThoroughBreadths{{3, 5}, {4, 8}, {kMaxEntries, 16}};

// A block is among the busiest if it runs at least this share as often as the routine's most frequent one. That takes
// in the rarer branches of the innermost loop, and the loop around it.
constexpr float kBusyShare = 1.0F / 24;

// An entry state that a block might be searched from.
struct Candidate {
    CpuState state;
    float cost = 0;  // of the cheapest known way to it, compared with the block's other candidates
    float rank = 0;  // the lowest are searched. Mostly the cost plus the lookahead cost
};

// All that is known of one block.
struct Plan {
    BlockSearch search;
    size_t maxEntries = 1;
    // The cheapest way so far to each entry and exit. These only rank the candidates of later blocks.
    std::vector<float> entryCosts;
    std::vector<float> exitCosts;  // empty until the block has been visited
    // By successor: a matrix of this block's exits by that one's entries. Empty when either has changed.
    std::vector<std::vector<float>> edgeCosts;
    // The solver's choice.
    size_t entry = 0;
    size_t exit = 0;
};

// Of two candidates with the same state, the one with the better rank stays.
void offer(std::vector<Candidate>& candidates, const Candidate& candidate) {
    const auto same = std::ranges::find(candidates, candidate.state, &Candidate::state);
    if (same == candidates.end())
        candidates.push_back(candidate);
    else if (candidate.rank < same->rank)
        *same = candidate;
}

// Offers the state, and weaker ones that more predecessors can reach for nothing: without N and Z, and then also
// without the carry and a clean A. A dirty A stays, since dropping it would cost this predecessor a store. X and Y stay
// because they often last through a block, which A seldom does.
void offerWithWeakerForms(std::vector<Candidate>& candidates, CpuState state) {
    offer(candidates, {state});
    state.inFlags = kNone;
    offer(candidates, {state});
    state.carry = CarryFlag::Unknown;
    if (!state.isDirty(A)) state.drop(A);
    offer(candidates, {state});
}

// A branch tells each successor something of the carry, which may save a clc or a sec there. The exit state has Live
// before a bcc or a bcs, and OfCompare after `cmp`, or OfSwappedCompare if its operands were exchanged.
CarryFlag carryOnEdge(const Block& block, size_t successor, CarryFlag carry) {
    const auto leadsHere = [&](size_t outcome) { return block.outcomes[outcome] == successor; };

    // A carry that is live at a block's end is that of its BranchCarry, whose first outcome is "clear".
    if (carry == CarryFlag::Live) return leadsHere(0) ? CarryFlag::Clear : CarryFlag::Set;
    if (carry != CarryFlag::OfCompare && carry != CarryFlag::OfSwappedCompare) return carry;

    // A cmp clears the carry just when its register is below its operand.
    const bool isSwapped = carry == CarryFlag::OfSwappedCompare;
    const bool mayBeClear = leadsHere(isSwapped ? kGreater : kLess);
    const bool mayBeSet = leadsHere(kEqual) || leadsHere(isSwapped ? kLess : kGreater);
    if (!mayBeClear) return CarryFlag::Set;
    return mayBeSet ? CarryFlag::Unknown : CarryFlag::Clear;
}

class Selector {
public:
    Selector(const Routine& source, const FlowGraph& graph, const Liveness& live)
        : routine(source),
          flow(graph),
          liveness(live),
          searcher(source, graph, live),
          plans(source.blocks.size()),
          loopStates(suggestLoopStates(source, graph, live)) {}

    Selection run(Effort effort);

private:
    // An edge into a join, with the states that its source's exits leave on it.
    struct IncomingEdge {
        BlockId from;
        size_t successor;
        std::vector<CpuState> states;  // by exit
    };

    float price(float frequency, int cycles, int bytes) const {
        return static_cast<float>(cycles) * frequency * routine.weights.cycle +
               static_cast<float>(bytes) * routine.weights.byte;
    }

    size_t successorNumber(BlockId from, BlockId to) const {
        const auto& successors = routine.blocks[from].successors;
        return static_cast<size_t>(std::ranges::find(successors, to) - successors.begin());
    }

    void preparePlans(Effort effort);
    CpuState stateOnEdge(BlockId from, size_t successor, CpuState state) const;
    float edgeCost(BlockId from, size_t successor, const CpuState& state, const CpuState& target) const;

    // Step 1.
    float lookaheadCost(BlockId id, const CpuState& state);
    std::vector<Candidate> candidatesAtEntry() const;
    std::vector<Candidate> candidatesAfterOnePredecessor(BlockId id);
    std::vector<IncomingEdge> busiestEdgesInto(BlockId id) const;
    float cheapestWayTo(const CpuState& target, const IncomingEdge& edge) const;
    std::vector<Candidate> candidatesAtJoin(BlockId id);
    std::vector<Candidate> bestCandidates(BlockId id);
    void updateCostsSoFar(Plan& plan, const std::vector<Candidate>& candidates);
    bool visit(BlockId id);

    // Step 2.
    const std::vector<float>& edgeCosts(BlockId id, size_t successor);
    void solve();

    // Step 4.
    SelectedBlock writeBlock(BlockId id);
    void writeEdge(BlockId id, size_t successor, Selection& selection) const;

    const Routine& routine;
    const FlowGraph& flow;
    const Liveness& liveness;
    Searcher searcher;
    std::vector<Plan> plans;                              // by block
    std::map<BlockId, std::vector<CpuState>> loopStates;  // by header
    bool isFirstRound = true;
};

void Selector::preparePlans(Effort effort) {
    const Breadths& breadths = effort == Effort::Thorough ? kThoroughBreadths : kQuickBreadths;
    const std::vector<LiteralSet> literals = findLiteralsWorthKeeping(routine, flow);
    float highestFrequency = 0;
    for (const BlockId id : flow.order) highestFrequency = std::max(highestFrequency, flow[id].frequency);

    for (const BlockId id : flow.order) {
        Plan& plan = plans[id];
        plan.search.keptLiterals = literals[id];
        plan.edgeCosts.resize(routine.blocks[id].successors.size());

        // The search counts in small whole numbers, for speed, and `scale` converts them back. Neither price is rounded
        // to 0, so that each breaks the other's ties.
        const float cycle = price(flow[id].frequency, 1, 0);
        const float byte = routine.weights.byte;
        const float scale = (cycle + byte) / kPriceResolution;
        const auto rounded = [&](float weight) {
            return std::max(1, static_cast<int32_t>(std::lround(weight / scale)));
        };
        plan.search.prices = {rounded(cycle), rounded(byte), scale};

        // The widest search is spent only where time counts for more than size.
        Breadth breadth = flow[id].loopDepth > 0 ? breadths.inLoops : breadths.outsideLoops;
        if (flow[id].frequency >= highestFrequency * kBusyShare && cycle > byte) breadth = breadths.busiest;
        plan.search.beamWidth = breadth.beamWidth;
        plan.maxEntries = breadth.entries;
    }
}

// What an exit state means to one successor: without the values that are of no use there, and with what the branch
// tells of the carry. A dirty Variable that is dead there is dropped too, and so is never stored on this edge.
CpuState Selector::stateOnEdge(BlockId from, size_t successor, CpuState state) const {
    const Block& block = routine.blocks[from];
    const BlockId to = block.successors[successor];
    for (const Register which : kRegisters) {
        const Value value = state.held[which];
        if (value == kNone) continue;

        // A literal has no liveness. It is kept only if register_hints.cpp expects a use of it, since each useless one
        // would make two states of one.
        const bool isOfUse = isLiteral(value) ? plans[to].search.keptLiterals[value] : liveness.isLiveIn(to, value);
        if (!isOfUse) state.drop(which);
    }

    // This state may become the successor's entry state. Another edge into it could then set N and Z only by a cmp #0
    // of a register, so a value that is in the flags alone is forgotten.
    if (!state.holds(state.inFlags)) state.inFlags = kNone;
    state.carry = carryOnEdge(block, successor, state.carry);
    return state;
}

float Selector::edgeCost(BlockId from, size_t successor, const CpuState& state, const CpuState& target) const {
    if (state == target) return 0;
    Emitter emitter(routine, state);
    emitter.convertTo(target);

    // Code on a critical edge needs a block of its own, which ends in a jmp.
    const FlowNode& source = flow[from];
    const bool isCritical = source.successors.size() > 1 && flow[source.successors[successor]].predecessors.size() > 1;
    const int jump = isCritical && emitter.bytes != 0 ? kCostOfJump : 0;
    return price(source.edgeFrequencies[successor], emitter.cycles + jump, emitter.bytes + jump);
}

float Selector::lookaheadCost(BlockId id, const CpuState& state) {
    const Prices& prices = plans[id].search.prices;
    return prices.scaled(searcher.lookaheadCost(id, state, prices));
}

// The routine's entry state is its calling convention. So these are ways to pass its first parameters in registers.
std::vector<Candidate> Selector::candidatesAtEntry() const {
    // The halves of pointers come last, since (zp),y reads them from memory, so they must be stored in any case. A
    // parameter that is not live is not passed at all.
    std::vector<Value> parameters;
    for (const bool takesPointers : {false, true}) {
        for (size_t i = 0; i < routine.parameters.size(); ++i) {
            const Value value = routine.parameters[i];
            const bool isPointer = routine.values[value].otherHalf != kNone;
            if (routine.mayArriveInRegister[i] && liveness.isLiveIn(kEntryBlock, value) && isPointer == takesPointers)
                parameters.push_back(value);
        }
    }

    // For A, X and Y: which of those parameters it has. First come five of the six orders of three, and then two that
    // leave registers free. Seven in all leave one of the kMaxEntries spare; which order is left out is a heuristic.
    constexpr size_t kFree = SIZE_MAX;
    constexpr size_t kAssignments[][3] = {{0, 1, 2}, {1, 0, 2},         {1, 2, 0},    {0, 2, 1},
                                          {2, 0, 1}, {0, kFree, kFree}, {0, 1, kFree}};

    // A parameter in a register saves each caller a store: 2 bytes at each call site, and time that is put at 2 cycles.
    // The callers are not compiled yet, so their number is a guess.
    constexpr int kAssumedCallers = 2;
    const float savingPerRegister = price(1, 2, 2 * kAssumedCallers);

    std::vector<Candidate> candidates;
    for (const auto& assignment : kAssignments) {
        Candidate candidate;
        for (const Register which : kRegisters) {
            // This skips kFree, and also a parameter that the routine does not have. offer() then drops the duplicates.
            // A parameter is dirty, since the caller does not store it.
            if (assignment[which] >= parameters.size()) continue;
            candidate.state.setDirty(which, parameters[assignment[which]]);
            candidate.cost -= savingPerRegister;
        }
        offer(candidates, candidate);
    }
    return candidates;
}

// The block can go on from any exit of its predecessor, with no code on the edge.
std::vector<Candidate> Selector::candidatesAfterOnePredecessor(BlockId id) {
    const BlockId from = flow[id].predecessors[0];
    const size_t successor = successorNumber(from, id);

    // In reverse postorder an only predecessor has been visited already.
    const Plan& before = plans[from];

    std::vector<Candidate> candidates;
    for (size_t exit = 0; exit < before.search.exits.size(); ++exit) {
        const CpuState state = stateOnEdge(from, successor, before.search.exits[exit]);
        offer(candidates, {state, before.exitCosts[exit], before.exitCosts[exit] + lookaheadCost(id, state)});
    }
    return candidates;
}

// In the first round, the sources of back edges have not been visited, and are left out.
std::vector<Selector::IncomingEdge> Selector::busiestEdgesInto(BlockId id) const {
    std::vector<IncomingEdge> edges;
    for (const BlockId from : flow[id].predecessors)
        if (!plans[from].exitCosts.empty()) edges.push_back({from, successorNumber(from, id)});
    std::ranges::stable_sort(
        edges, {}, [&](const IncomingEdge& edge) { return -flow[edge.from].edgeFrequencies[edge.successor]; });
    edges.resize(std::min(edges.size(), kMaxSuggestingPredecessors));

    for (IncomingEdge& edge : edges)
        for (const CpuState& exit : plans[edge.from].search.exits)
            edge.states.push_back(stateOnEdge(edge.from, edge.successor, exit));
    return edges;
}

// Over all exits of the edge's source: the cost of that exit, and of the code that turns it into the target.
float Selector::cheapestWayTo(const CpuState& target, const IncomingEdge& edge) const {
    float best = kImpossible;
    for (size_t exit = 0; exit < edge.states.size(); ++exit) {
        // An edge never costs less than nothing, so a dear exit need not be priced.
        const float before = plans[edge.from].exitCosts[exit];
        if (before < best)
            best = std::min(best, before + edgeCost(edge.from, edge.successor, edge.states[exit], target));
    }
    return best;
}

std::vector<Candidate> Selector::candidatesAtJoin(BlockId id) {
    const std::vector<IncomingEdge> edges = busiestEdgesInto(id);

    // The empty state, with everything at its home, suits any predecessor fairly well. Each edge adds its cheapest
    // states.
    std::vector<Candidate> candidates(1);
    for (const IncomingEdge& edge : edges) {
        std::vector<Candidate> suggested;
        for (size_t exit = 0; exit < edge.states.size(); ++exit)
            offer(suggested, {.state = edge.states[exit], .rank = plans[edge.from].exitCosts[exit]});
        std::ranges::stable_sort(suggested, {}, &Candidate::rank);
        suggested.resize(std::min({suggested.size(), kMaxSuggestedExits, plans[id].maxEntries}));
        for (const Candidate& each : suggested) offerWithWeakerForms(candidates, each.state);
    }

    // Every edge must reach whichever state is chosen.
    for (Candidate& candidate : candidates) {
        for (const IncomingEdge& edge : edges) candidate.cost += cheapestWayTo(candidate.state, edge);
        candidate.rank = candidate.cost + lookaheadCost(id, candidate.state);
    }

    // In the first round no back edge has suggested a state yet. The states from register_hints.cpp, which have the
    // loop's counters and indexes in X and Y, stand in for them.
    if (const auto found = loopStates.find(id); isFirstRound && found != loopStates.end())
        for (const CpuState& state : found->second) offer(candidates, {.state = state, .rank = kFirstRank});
    return candidates;
}

// The entry states to search the block from.
std::vector<Candidate> Selector::bestCandidates(BlockId id) {
    std::vector<Candidate> candidates;
    if (id == kEntryBlock)
        candidates = candidatesAtEntry();
    else if (routine.blocks[id].isRoot)
        candidates.emplace_back();  // control may come from anywhere, so nothing is known
    else if (flow[id].predecessors.size() == 1)
        candidates = candidatesAfterOnePredecessor(id);
    else
        candidates = candidatesAtJoin(id);

    // The first round's choice stays on offer, so that the second can fall back on it.
    const Plan& plan = plans[id];
    if (!isFirstRound) {
        const CpuState& chosen = plan.search.entries[plan.entry];
        const auto same = std::ranges::find(candidates, chosen, &Candidate::state);
        if (same == candidates.end())
            candidates.push_back({.state = chosen, .rank = kFirstRank});
        else
            same->rank = kFirstRank;
    }

    // The entry block is searched from all its candidates, since they are conventions, and have no rank to choose by.
    std::ranges::stable_sort(candidates, {}, &Candidate::rank);
    candidates.resize(std::min(candidates.size(), id == kEntryBlock ? kMaxEntries : plan.maxEntries));
    return candidates;
}

// Carries the candidates' costs through the block to its exits. Every candidate is among the searched entries. An entry
// of an earlier search that is no candidate any more counts as impossible for this ranking, but the solver may still
// pick it.
void Selector::updateCostsSoFar(Plan& plan, const std::vector<Candidate>& candidates) {
    const BlockSearch& search = plan.search;
    plan.entryCosts.assign(search.entries.size(), kImpossible);
    for (const Candidate& candidate : candidates)
        plan.entryCosts[std::ranges::find(search.entries, candidate.state) - search.entries.begin()] = candidate.cost;

    plan.exitCosts.assign(search.exits.size(), kImpossible);
    for (size_t exit = 0; exit < search.exits.size(); ++exit)
        for (size_t entry = 0; entry < search.entries.size(); ++entry)
            plan.exitCosts[exit] = std::min(plan.exitCosts[exit],
                                            plan.entryCosts[entry] + search.prices.scaled(search.costs[exit][entry]));

    // Only the differences are kept, or the paths that meet at a join would count their common past twice.
    const float least = std::ranges::min(plan.exitCosts);
    for (float& cost : plan.exitCosts) cost -= least;
}

// True if the block was searched anew.
bool Selector::visit(BlockId id) {
    // The second round is for the blocks in loops. It also takes any block with one predecessor, which can only gain by
    // starting from that one's new exits. A join outside all loops keeps its states, to save time.
    if (!isFirstRound && flow[id].loopDepth == 0 && flow[id].predecessors.size() != 1) return false;

    Plan& plan = plans[id];
    std::vector<CpuState>& entries = plan.search.entries;
    const std::vector<Candidate> candidates = bestCandidates(id);
    const bool hasNewEntry = std::ranges::any_of(candidates, [&](const Candidate& candidate) {
        return std::ranges::find(entries, candidate.state) == entries.end();
    });

    // If the last search covered all these states, it still serves, and only the costs so far change. After a new
    // search, the cost matrices of all edges into and out of the block are out of date.
    if (hasNewEntry) {
        entries.clear();
        for (const Candidate& candidate : candidates) entries.push_back(candidate.state);
        searcher.search(id, plan.search);

        for (std::vector<float>& costs : plan.edgeCosts) costs.clear();
        for (const BlockId from : flow[id].predecessors) plans[from].edgeCosts[successorNumber(from, id)].clear();
    }
    updateCostsSoFar(plan, candidates);
    return hasNewEntry;
}

const std::vector<float>& Selector::edgeCosts(BlockId id, size_t successor) {
    std::vector<float>& costs = plans[id].edgeCosts[successor];
    if (!costs.empty()) return costs;

    for (const CpuState& exit : plans[id].search.exits) {
        const CpuState state = stateOnEdge(id, successor, exit);
        for (const CpuState& entry : plans[flow[id].successors[successor]].search.entries)
            costs.push_back(edgeCost(id, successor, state, entry));
    }
    return costs;
}

// Each block is two nodes, whose options are its entry states and its exit states. The edge between the two has the
// costs of the block's code, and each edge of the control flow has the costs of the code on it.
void Selector::solve() {
    const auto entryNode = [&](BlockId id) { return 2 * size_t{flow[id].rank}; };
    const auto exitNode = [&](BlockId id) { return entryNode(id) + 1; };

    PbqpSolver solver;
    for (const BlockId id : flow.order) {
        // Only the routine's own entry states have a cost in themselves: what they save the callers.
        const BlockSearch& search = plans[id].search;
        solver.addNode(id == kEntryBlock ? plans[id].entryCosts : std::vector<float>(search.entries.size()));
        solver.addNode(std::vector<float>(search.exits.size()));

        std::vector<float> costs;
        costs.reserve(search.exits.size() * search.entries.size());
        for (const CostsByEntry& row : search.costs)
            for (size_t entry = 0; entry < search.entries.size(); ++entry)
                costs.push_back(row[entry] >= kUnreached ? kImpossible : search.prices.scaled(row[entry]));
        solver.addEdge(exitNode(id), entryNode(id), std::move(costs));
    }
    for (const BlockId id : flow.order)
        for (size_t successor = 0; successor < flow[id].successors.size(); ++successor)
            solver.addEdge(exitNode(id), entryNode(flow[id].successors[successor]), edgeCosts(id, successor));

    const std::vector<size_t> picks = solver.solve();
    for (const BlockId id : flow.order) {
        Plan& plan = plans[id];
        plan.entry = picks[entryNode(id)];
        plan.exit = picks[exitNode(id)];

        // Where the solver had to guess, it may pair states that no path joins. Any exit that the entry reaches will do
        // then, since edges can convert any state. The search keeps at least one for each entry, so this loop ends.
        while (plan.search.costs[plan.exit][plan.entry] >= kUnreached)
            plan.exit = (plan.exit + 1) % plan.search.exits.size();
    }
}

SelectedBlock Selector::writeBlock(BlockId id) {
    const Block& block = routine.blocks[id];
    SelectedBlock selected{.exit = block.ops.back(),
                           .targets = block.targets(),
                           .frequency = flow[id].frequency,
                           .label = block.label,
                           .sourceOrder = block.sourceOrder};

    // Layout writes the branches, and must know how the terminator was done: which register has a jump table's index,
    // and whether a comparison had its operands exchanged, which exchanges "less" and "greater".
    const Plan& plan = plans[id];
    const Alternative terminator = searcher.replay(id, plan.search, plan.entry, plan.exit, selected.lines);
    selected.tableIndex = terminator.where;
    if (terminator.isSwapped) std::swap(selected.targets[kLess], selected.targets[kGreater]);
    return selected;
}

// The edge's code goes at the end of its source or at the start of its target, if no other edge passes there. A
// critical edge gets a block of its own. So does one into a root, at whose start control arrives from outside too.
void Selector::writeEdge(BlockId id, size_t successor, Selection& selection) const {
    const Block& block = routine.blocks[id];
    BlockId to = block.successors[successor];
    const float frequency = flow[id].edgeFrequencies[successor];

    Lines lines;
    Emitter emitter(routine, stateOnEdge(id, successor, plans[id].search.exits[plans[id].exit]), nullptr, &lines);
    emitter.span = block.ops.back().span;
    emitter.convertTo(plans[to].search.entries[plans[to].entry]);

    // A block with one successor ends in a Jump, which tests no flag, so the code may come before that.
    if (block.successors.size() == 1) {
        Lines& own = selection.blocks[id].lines;
        own.insert(own.end(), lines.begin(), lines.end());
    } else if (flow[to].predecessors.size() == 1 && !flow[to].isRoot) {
        Lines& theirs = selection.blocks[to].lines;
        theirs.insert(theirs.begin(), lines.begin(), lines.end());
    } else if (!lines.empty()) {
        const auto middle = static_cast<BlockId>(selection.blocks.size());
        selection.blocks.push_back({.lines = std::move(lines),
                                    .exit = {.code = Code::Jump, .span = emitter.span},
                                    .targets = {to},
                                    .edges = {{to, frequency}},
                                    .frequency = frequency,
                                    .sourceOrder = block.sourceOrder});
        std::ranges::replace(selection.blocks[id].targets, to, middle);
        to = middle;
    }
    selection.blocks[id].edges.push_back({to, frequency});
}

Selection Selector::run(Effort effort) {
    preparePlans(effort);

    const bool hasLoops = std::ranges::any_of(flow.order, [&](BlockId id) { return flow[id].loopDepth > 0; });

    // Effort::Quick is for -O0.
    const int rounds = hasLoops && effort == Effort::Thorough ? 2 : 1;
    for (int round = 0; round < rounds; ++round) {
        isFirstRound = round == 0;
        bool changed = false;
        for (const BlockId id : flow.order) changed |= visit(id);

        // The first round always searches, so there is always a solution to fall back on.
        if (changed) solve();
    }

    // All blocks are written before any edge, since an edge may add to its target.
    const Plan& first = plans[kEntryBlock];
    Selection selection{.blocks = std::vector<SelectedBlock>(routine.blocks.size()),
                        .parameters = first.search.entries[first.entry].held};
    for (const BlockId id : flow.order) selection.blocks[id] = writeBlock(id);
    for (const BlockId id : flow.order)
        for (size_t successor = 0; successor < flow[id].successors.size(); ++successor)
            writeEdge(id, successor, selection);
    return selection;
}

}  // namespace

Selection select(const Routine& routine, const FlowGraph& flow, const Liveness& liveness, Effort effort) {
    return Selector(routine, flow, liveness).run(effort);
}

}  // namespace poly8::mos6502
