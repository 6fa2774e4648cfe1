// A beam search that picks instructions and registers together. The idea is that of NESFab's code generator. A state is
// what the registers and flags hold. For each operation in turn:
//
// 1. Expand: every alternative is tried in every state of the beam, which gives the candidates. Paths that reach the
//    same state have the same future, so only the cheapest is kept, as in the Viterbi algorithm.
// 2. Prune: the candidates are ranked by their cost so far plus their lookahead cost, and the best become the new beam.
//
// Here a state has a cost and a back link for each of the block's entry states. Paths from different entries soon meet
// in the same states, so one search prices every pair of entry and exit for little more than the work of one.
//
// The *lookahead cost* is a guess at what a state will cost or save later. An *alternative* is one way to do an
// operation, and the Emitter prices it. A Variable is a virtual register of one byte. A register is *dirty* if its
// value is not in memory yet. A value is *dying* if nothing uses it after the current operation, and the Emitter then
// drops it from the state. The Values 0 to 255 are those literals. kNone, which an empty register holds, has an entry
// in every table by Value.
//
// In a state, `held` is the value in each register, and `inFlags` the value that N and Z describe. An alternative's
// `moveATo` is X or Y if a tax or a tay comes first, and A for no move. A Memory value stands for one load or store.
//
// Every path is correct code, so the limits and guesses here cost only quality.
#include "backends/mos6502/select/search.hpp"

#include "support/hash.hpp"
#include "support/internal_error.hpp"

namespace poly8::mos6502 {
namespace {

// The hash table stays at most half full. Further candidates of one operation are dropped, which costs only quality.
constexpr size_t kSlotCount = 2048;
constexpr size_t kMaxCandidates = kSlotCount / 2;

// The most exits of a block, besides each entry's best. Each is priced against every entry state of every successor.
constexpr size_t kMaxExits = 12;

// A state that is this far behind the best is dropped even if the beam has room. It is the cost of loading all three
// registers, which is about all that better contents can make up for.
constexpr int kMaxLagCycles = 9;
constexpr int kMaxLagBytes = 6;

// A load or a store in zero page: the yardstick of lookahead costs.
constexpr int kLoadCycles = 3;
constexpr int kLoadBytes = 2;

// The bytes of a branch, and also its cycles when it is not taken.
constexpr int kCostOfBranch = 2;

size_t slotOf(const CpuState& state) {
    // CarryFlag has fewer than 8 values, so the two fields do not overlap.
    const uint32_t dirtyAndCarry = state.dirty * 8U + static_cast<uint32_t>(state.carry);
    return (hashNumbers(state.held[A], state.held[X], state.held[Y], state.inFlags, dirtyAndCarry) >> 16) % kSlotCount;
}

// A link names an alternative in one byte: by its position in the operation's list, and by where A is moved first. The
// byte has room for 85 alternatives, and the mask in expand() for 64. No operation has more than a dozen.
uint8_t encodeChoice(size_t alternative, Register moveATo) {
    return static_cast<uint8_t>(alternative * kRegisters.size() + moveATo);
}

Alternative decodeChoice(uint8_t choice, const std::vector<Alternative>& alternatives) {
    Alternative way = alternatives[choice / kRegisters.size()];
    way.moveATo = kRegisters[choice % kRegisters.size()];
    return way;
}

// After a cmp, "less" and "greater or equal" take one branch, but "less or equal" takes two: bcc and beq. Layout writes
// them, and they are priced here so that the search prefers the order of operands that needs one. A test against 0
// always takes one, and a branch to three blocks always two.
bool needsSecondBranch(const Block& block, const Op& op, const Alternative& way) {
    if (op.code != Code::BranchCompare || op.b == 0 || block.successors.size() != 2) return false;
    return block.outcomes[kEqual] == block.outcomes[way.isSwapped ? kGreater : kLess];
}

int32_t priceOfLookahead(int cost, const Prices& prices) {
    return cost * prices.of(kLoadCycles, kLoadBytes) / Lookahead::kLoadOrStore;
}

}  // namespace

Searcher::Searcher(const Routine& source, const FlowGraph& flow, const Liveness& liveness)
    : routine(source),
      firstOperations(source.blocks.size()),
      usages(source.values.size()),
      lookahead(source, flow),
      dying(source.values.size()),
      slots(kSlotCount) {
    // Memory values and the halves of addresses are never worth remembering in a register, so they count as dying at
    // every operation. Literals are marked for each block, by setKeptLiterals().
    for (Value value = kFirstNonLiteral; value < routine.values.size(); ++value)
        dying[value] = !routine.isVariable(value);

    std::vector<BlockId> liveMarks(routine.values.size(), kNoBlock);
    for (const BlockId id : flow.order) {
        findDeaths(id, liveness, liveMarks);
        for (const Op& op : routine.blocks[id].ops) {
            forEachAccess(routine, op, [&](const Access& access) { usages[access.index].isIndex = true; });

            // A DecrementWord tests its low byte for zero.
            const bool testsForZero = (op.code == Code::BranchCompare && op.b == 0) || op.code == Code::DecrementWord;
            if (testsForZero || op.code == Code::BranchSign) usages[op.a].isTested = true;
        }
    }

    deaths.push_back({static_cast<uint32_t>(lastUses.size()), static_cast<uint32_t>(unusedResults.size())});
    usages[kNone] = {};  // an access with no index has marked kNone as one
}

// Walks the block backwards. A Value is live while `liveMarks` has this block for it, so the marks of other blocks need
// no clearing. An operation's definitions are taken out before its uses go in, so in `v = v + 1` the read of v is a
// last use.
void Searcher::findDeaths(BlockId id, const Liveness& liveness, std::vector<BlockId>& liveMarks) {
    const Block& block = routine.blocks[id];
    for (const BlockId successor : block.successors)
        for (const Value value : liveness.liveIn[successor]) liveMarks[value] = id;

    firstOperations[id] = static_cast<uint32_t>(deaths.size() + block.ops.size() - 1);
    for (auto op = block.ops.rbegin(); op != block.ops.rend(); ++op) {
        deaths.push_back({static_cast<uint32_t>(lastUses.size()), static_cast<uint32_t>(unusedResults.size())});
        forEachDefinition(routine, *op, [&](Value value) {
            if (liveMarks[value] != id && routine.isVariable(value)) unusedResults.push_back(value);
            liveMarks[value] = kNoBlock;
        });
        forEachUse(routine, *op, [&](Value value) {
            if (liveMarks[value] != id && routine.isVariable(value)) lastUses.push_back(value);
            liveMarks[value] = id;
        });
    }
}

void Searcher::setLastUsesDying(size_t operation, bool areDying) {
    for (uint32_t i = deaths[operation].firstLastUse; i < deaths[operation + 1].firstLastUse; ++i)
        dying[lastUses[i]] = areDying;
}

void Searcher::setKeptLiterals(const LiteralSet& kept) {
    for (Value literal = 0; literal < kept.size(); ++literal) dying[literal] = !kept[literal];
}

// States that differ only in what cannot matter would each take a place in the beam. This makes them equal. N and Z are
// of use only for a value that some branch tests. A result that nothing reads must go too, or it would be stored when
// its register is next needed.
void Searcher::forgetUseless(size_t operation, CpuState& state) const {
    if (!usages[state.inFlags].isTested) state.inFlags = kNone;
    for (uint32_t i = deaths[operation].firstUnusedResult; i < deaths[operation + 1].firstUnusedResult; ++i) {
        const Value value = unusedResults[i];
        for (const Register which : kRegisters)
            if (state.held[which] == value) state.drop(which);
        if (state.inFlags == value) state.inFlags = kNone;
    }
}

// Whether to try a tax or a tay before the operation. Trying always would triple the work.
bool Searcher::isWorthMovingA(const CpuState& state, Register to) const {
    // The move must save a store, or the later load of an index. A dying value needs neither. A literal index loads as
    // cheaply as it moves.
    const Value value = state.held[A];
    const bool savesSomething = state.isDirty(A) || (usages[value].isIndex && !isLiteral(value));
    if (!savesSomething || dying[value] != 0) return false;

    // It must not cost a store itself, as evicting a dirty X or Y would. If X or Y has the value already, that survives
    // without a move.
    return !state.isDirty(to) && state.held[X] != value && state.held[Y] != value;
}

// The state is reached from the link's parent, for `cost` more. If it is known, each entry keeps its cheaper path.
void Searcher::addCandidate(const CpuState& state, int32_t cost, BlockSearch::Link link) {
    // Linear probing. A slot below `epoch` is left over from an earlier operation, and counts as empty.
    size_t slot = slotOf(state);
    while (slots[slot] >= epoch && candidates[slots[slot] - epoch].state != state) slot = (slot + 1) % kSlotCount;

    const CostsByEntry& before = beam[link.parent].costs;
    const bool isNew = slots[slot] < epoch;
    if (isNew) {
        if (candidates.size() == kMaxCandidates) return;
        slots[slot] = epoch + static_cast<uint32_t>(candidates.size());
        Node& node = candidates.emplace_back();
        node.state = state;

        // The costs beyond `entryCount` mean nothing. They are filled in only so that the loop has a constant length.
        node.links.fill(link);
        for (size_t entry = 0; entry < kMaxEntries; ++entry) node.costs[entry] = before[entry] + cost;
        return;
    }

    Node& node = candidates[slots[slot] - epoch];
    for (size_t entry = 0; entry < entryCount; ++entry) {
        if (before[entry] + cost >= node.costs[entry]) continue;
        node.costs[entry] = before[entry] + cost;
        node.links[entry] = link;
    }
}

// Fills `candidates` from `beam`.
void Searcher::expand(BlockId id, size_t position, const Prices& prices) {
    const Block& block = routine.blocks[id];
    const Op& op = block.ops[position];
    const size_t operation = numberOf(id, position);
    listAlternatives(routine, op, alternatives);
    epoch += static_cast<uint32_t>(candidates.size());
    candidates.clear();

    for (size_t parent = 0; parent < beam.size(); ++parent) {
        const CpuState& start = beam[parent].state;

        // The first round, with `moveATo` at A, tries each alternative as it is, and notes those that overwrite A: one
        // bit for each. Only those are tried again with A's value moved to X, and to Y.
        uint64_t overwriteA = 0;
        for (const Register moveATo : kRegisters) {
            const bool movesA = moveATo != A;
            if (movesA && (overwriteA == 0 || !isWorthMovingA(start, moveATo))) continue;

            for (size_t i = 0; i < alternatives.size(); ++i) {
                if (movesA && (overwriteA >> i & 1) == 0) continue;
                Alternative way = alternatives[i];
                way.moveATo = moveATo;
                Emitter emitter(routine, start, dying.data());
                if (!emitOperation(emitter, op, way)) continue;
                if (emitter.state.held[A] != start.held[A]) overwriteA |= uint64_t{1} << i;

                forgetUseless(operation, emitter.state);
                const int extra = needsSecondBranch(block, op, way) ? kCostOfBranch : 0;
                addCandidate(emitter.state, prices.of(emitter.cycles + extra, emitter.bytes + extra),
                             {static_cast<uint8_t>(parent), encodeChoice(i, moveATo)});
            }
        }
    }
    ensure(!candidates.empty(), "no 6502 instruction fits an operation", op.span);
}

// Fills `ranks`, by candidate. Costs from different entries cannot be compared, since it is not known yet what each
// entry costs to reach. So a candidate is measured against the best one for the same entry, and its lag is the least
// such distance over all entries.
void Searcher::rankCandidates(const Prices& prices) {
    CostsByEntry bestTotals;
    bestTotals.fill(kUnreached);
    std::array<uint32_t, kMaxEntries> bestCandidates{};
    lookaheadCosts.resize(candidates.size());
    for (uint32_t i = 0; i < candidates.size(); ++i) {
        const int32_t later = priceOfLookahead(lookahead.costOf(candidates[i].state), prices);
        lookaheadCosts[i] = later;
        for (size_t entry = 0; entry < entryCount; ++entry) {
            if (candidates[i].costs[entry] + later >= bestTotals[entry]) continue;
            bestTotals[entry] = candidates[i].costs[entry] + later;
            bestCandidates[entry] = i;
        }
    }

    // `bestTotals` includes lookahead costs, so a candidate's own is added too, and it is then never ahead of the best.
    // Lags start at 1, so that 0 can mark one best candidate for each entry, and not all that tie with it.
    ranks.resize(candidates.size());
    for (uint32_t i = 0; i < candidates.size(); ++i) {
        int32_t distance = kUnreached;
        for (size_t entry = 0; entry < entryCount; ++entry)
            distance = std::min(distance, candidates[i].costs[entry] - bestTotals[entry]);
        ranks[i] = {static_cast<uint32_t>(distance + lookaheadCosts[i] + 1), i};
    }
    for (size_t entry = 0; entry < entryCount; ++entry) ranks[bestCandidates[entry]].lag = 0;
}

// Fills `beam` from `candidates`. Each entry's best survives even beyond the width, so every entry reaches some exit.
void Searcher::prune(const Prices& prices, size_t width) {
    rankCandidates(prices);
    const auto maxLag = static_cast<uint32_t>(prices.of(kMaxLagCycles, kMaxLagBytes));
    std::erase_if(ranks, [&](Rank rank) { return rank.lag > maxLag; });

    // Ties go to the earlier candidate, so the result does not depend on the library's sort.
    std::ranges::sort(ranks, {}, [](Rank rank) { return uint64_t{rank.lag} << 32 | rank.candidate; });

    beam.clear();
    for (const Rank rank : ranks)
        if (beam.size() < width || rank.lag == 0) beam.push_back(candidates[rank.candidate]);
}

int32_t Searcher::lookaheadCost(BlockId id, const CpuState& entry, const Prices& prices) {
    lookahead.enter(id);
    return priceOfLookahead(lookahead.costOf(entry), prices);
}

void Searcher::search(BlockId id, BlockSearch& block) {
    setKeptLiterals(block.keptLiterals);
    lookahead.enter(id);

    // Each entry state is reached from itself for nothing, and from the others not at all.
    entryCount = block.entries.size();
    beam.assign(entryCount, {});
    for (size_t entry = 0; entry < entryCount; ++entry) {
        beam[entry].state = block.entries[entry];
        beam[entry].costs.fill(kUnreached);
        beam[entry].costs[entry] = 0;
    }

    block.links.clear();
    block.layers.clear();
    const size_t count = routine.blocks[id].ops.size();
    for (size_t position = 0; position < count; ++position) {
        setLastUsesDying(numberOf(id, position), /*areDying=*/true);
        expand(id, position, block.prices);
        setLastUsesDying(numberOf(id, position), /*areDying=*/false);

        lookahead.advance();
        prune(block.prices, position + 1 == count ? std::min(block.beamWidth, kMaxExits) : block.beamWidth);

        // Only the links are kept. replay() finds the states again.
        block.layers.push_back(static_cast<uint32_t>(block.links.size()));
        for (const Node& node : beam) block.links.push_back(node.links);
    }

    block.exits.clear();
    block.costs.clear();
    for (const Node& node : beam) {
        block.exits.push_back(node.state);
        block.costs.push_back(node.costs);
    }
}

Alternative Searcher::replay(BlockId id, const BlockSearch& block, size_t entry, size_t exit, Lines& lines) {
    const std::vector<Op>& ops = routine.blocks[id].ops;
    setKeptLiterals(block.keptLiterals);

    // The links lead backwards from the exit.
    std::vector<uint8_t> choices(ops.size());
    for (size_t position = ops.size(), node = exit; position-- > 0;) {
        const BlockSearch::Link link = block.links[block.layers[position] + node][entry];
        choices[position] = link.choice;
        node = link.parent;
    }

    Emitter emitter(routine, block.entries[entry], dying.data(), &lines);
    Alternative way;
    for (size_t position = 0; position < ops.size(); ++position) {
        const Op& op = ops[position];
        const size_t operation = numberOf(id, position);
        listAlternatives(routine, op, alternatives);
        way = decodeChoice(choices[position], alternatives);

        // The search takes it on trust that earlier passes kept carries intact: an operation that takes a Carry finds
        // it Live in the flag, and no other one clobbers a Live carry. A slip there would be wrong code, so it is
        // checked in every build, once for each operation.
        const bool carryWaits = emitter.state.carry == CarryFlag::Live;
        ensure(routine.isCarry(op.carryIn) ? carryWaits : !carryWaits || !clobbersCarry(op), "a carry was lost",
               op.span);

        emitter.span = op.span;
        setLastUsesDying(operation, /*areDying=*/true);
        const bool applies = emitOperation(emitter, op, way);
        ensure(applies, "the chosen instructions do not apply", op.span);
        setLastUsesDying(operation, /*areDying=*/false);
        forgetUseless(operation, emitter.state);
    }
    ensure(emitter.state == block.exits[exit], "the chosen instructions end in another state");
    return way;
}

}  // namespace poly8::mos6502
