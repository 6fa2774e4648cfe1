// The idea is NESFab's: a state is what the registers and flags hold, each operation leads from a state to a few
// others, and only the cheapest states go on. Here a state has a cost for each entry state, so that one search
// prices every pair of entry and exit.
#include "backends/mos6502/select/search.hpp"

#include <utility>

#include "support/internal_error.hpp"

namespace poly8::mos6502 {
namespace {

constexpr size_t kTableSize = 2048;
constexpr size_t kMaxStates = kTableSize / 2;  // further ones are dropped
constexpr size_t kMaxExits = 12;
constexpr int kLagCycles = 9;  // a state that is this far behind is dropped
constexpr int kLagBytes = 6;

size_t hashOf(const State& state) {
    const uint32_t small = state.dirty * 8U + static_cast<uint32_t>(state.carry);
    const uint32_t mixed = state.held[A] * 0x9e3779b1U + state.held[X] * 0x85ebca6bU + state.held[Y] * 0xc2b2ae35U +
                           state.flagged * 0x27d4eb2fU + small * 0x165667b1U;
    return (mixed >> 16) % kTableSize;
}

// "Less or equal" takes two branches, where "less" or "greater or equal" takes one.
bool needsSecondBranch(const Block& block, const Op& op, const Alternative& way) {
    if (op.code != Code::BranchCompare || op.b == 0 || block.successors.size() != 2) return false;
    return block.outcomes[kEqual] == block.outcomes[way.swapped ? kGreater : kLess];
}

}  // namespace

Searcher::Searcher(const Routine& source, const Flow& flow, const Liveness& liveness)
    : routine(source),
      firstOp(source.blocks.size()),
      fleeting(source.values.size()),
      habits(source.values.size()),
      prospects(source, flow),
      table(kTableSize) {
    for (Value value = kNone + 1; value < routine.values.size(); ++value) fleeting[value] = !routine.isVariable(value);
    std::vector<BlockId> liveIn(routine.values.size(), kNoBlock);
    // Operations are numbered backwards within a block.
    for (const BlockId id : flow.order) {
        const Block& block = routine.blocks[id];
        for (const BlockId successor : block.successors)
            for (const Value value : liveness.liveIn[successor]) liveIn[value] = id;
        firstOp[id] = static_cast<uint32_t>(firstDying.size() + block.ops.size() - 1);
        for (auto op = block.ops.rbegin(); op != block.ops.rend(); ++op) {
            firstDying.push_back(static_cast<uint32_t>(dying.size()));
            std::vector<Value>& unused = stillborn.emplace_back();
            forEachDefinition(routine, *op, [&](Value value) {
                if (std::exchange(liveIn[value], kNoBlock) != id && routine.isVariable(value)) unused.push_back(value);
            });
            forEachUse(routine, *op, [&](Value value) {
                if (routine.isVariable(value) && std::exchange(liveIn[value], id) != id) dying.push_back(value);
            });
            for (const Value operand : {op->a, op->b, op->result})
                if (routine.isMemory(operand)) habits[routine.access(operand).index].indexes = true;
            if (op->code == Code::BranchSign || op->code == Code::DecrementWord ||
                (op->code == Code::BranchCompare && op->b == 0))
                habits[op->a].tested = true;
        }
    }
    firstDying.push_back(static_cast<uint32_t>(dying.size()));
    habits[kNone] = {};
}

void Searcher::markDying(BlockId id, size_t position, uint8_t mark) {
    const size_t number = firstOp[id] - position;
    for (uint32_t i = firstDying[number]; i < firstDying[number + 1]; ++i) fleeting[dying[i]] = mark;
}

void Searcher::forgetUseless(BlockId id, size_t position, State& state) const {
    if (!habits[state.flagged].tested) state.flagged = kNone;
    for (const Value value : stillborn[firstOp[id] - position]) {
        for (const Register which : kRegisters)
            if (state.held[which] == value) state.drop(which);
        if (state.flagged == value) state.flagged = kNone;
    }
}

void Searcher::keepLiterals(const Trellis& trellis) {
    for (Value literal = 0; literal < kNone; ++literal) fleeting[literal] = !trellis.literals[literal];
}

bool Searcher::isWorthParking(const State& state, Register to) const {
    const Value value = state.held[A];
    return (state.isDirty(A) || (habits[value].indexes && !isLiteral(value))) && fleeting[value] == 0 &&
           !state.isDirty(to) && state.held[X] != value && state.held[Y] != value;
}

void Searcher::record(const State& state, int32_t cost, size_t parent, size_t choice) {
    size_t slot = hashOf(state);
    while (table[slot] >= epoch && next[table[slot] - epoch].state != state) slot = (slot + 1) % kTableSize;
    const Costs& before = beam[parent].costs;
    const Trellis::Link link{static_cast<uint8_t>(parent), static_cast<uint8_t>(choice)};
    if (table[slot] < epoch) {
        if (next.size() == kMaxStates) return;
        table[slot] = epoch + static_cast<uint32_t>(next.size());
        Node& node = next.emplace_back();
        node.state = state;
        node.links.fill(link);
        for (size_t entry = 0; entry < kMaxEntries; ++entry) node.costs[entry] = before[entry] + cost;
        return;
    }
    Node& node = next[table[slot] - epoch];
    for (size_t entry = 0; entry < entryCount; ++entry) {
        if (before[entry] + cost >= node.costs[entry]) continue;
        node.costs[entry] = before[entry] + cost;
        node.links[entry] = link;
    }
}

void Searcher::expand(BlockId id, size_t position, const Trellis& trellis) {
    const Block& block = routine.blocks[id];
    const Op& op = block.ops[position];
    listAlternatives(routine, op, ways);
    epoch += static_cast<uint32_t>(next.size());
    next.clear();
    for (size_t parent = 0; parent < beam.size(); ++parent) {
        const State& start = beam[parent].state;
        uint64_t clobberA = 0;  // the alternatives before which parking A can pay
        for (const Register park : kRegisters) {
            if (park != A && (clobberA == 0 || !isWorthParking(start, park))) continue;
            for (size_t i = 0; i < ways.size(); ++i) {
                if (park != A && (clobberA >> i & 1) == 0) continue;
                Alternative way = ways[i];
                way.park = park;
                Cursor cursor(routine, start, fleeting.data());
                if (!apply(cursor, op, way)) continue;
                if (cursor.state.held[A] != start.held[A]) clobberA |= uint64_t{1} << i;
                forgetUseless(id, position, cursor.state);
                const int branch = needsSecondBranch(block, op, way) ? 2 : 0;
                record(cursor.state, trellis.prices.of(cursor.cycles + branch, cursor.bytes + branch), parent,
                       i * kRegisters.size() + park);
            }
        }
    }
    ensure(!next.empty(), "no 6502 instruction fits an operation", op.span);
}

// A state is ranked by how far it lags behind the best one, for the entry that suits it most. The best one for
// each entry always survives.
void Searcher::prune(const Trellis& trellis, size_t width) {
    Costs best;
    best.fill(kUnreached);
    std::array<uint32_t, kMaxEntries> leaders{};
    ranks.resize(next.size());
    for (uint32_t i = 0; i < next.size(); ++i) {
        const int32_t later = prospects.of(next[i].state) * trellis.prices.of(3, 2) / Prospects::kLoad;
        ranks[i] = static_cast<uint32_t>(later);
        for (size_t entry = 0; entry < entryCount; ++entry) {
            if (next[i].costs[entry] + later >= best[entry]) continue;
            best[entry] = next[i].costs[entry] + later;
            leaders[entry] = i;
        }
    }
    for (uint32_t i = 0; i < next.size(); ++i) {
        int32_t lag = kUnreached;
        for (size_t entry = 0; entry < entryCount; ++entry) lag = std::min(lag, next[i].costs[entry] - best[entry]);
        ranks[i] = static_cast<uint64_t>(lag + static_cast<int32_t>(ranks[i]) + 1) << 32 | i;
    }
    for (size_t entry = 0; entry < entryCount; ++entry) ranks[leaders[entry]] = leaders[entry];
    const auto limit = static_cast<uint64_t>(trellis.prices.of(kLagCycles, kLagBytes));
    std::erase_if(ranks, [&](uint64_t rank) { return rank >> 32 > limit; });
    std::ranges::sort(ranks);
    beam.clear();
    for (const uint64_t rank : ranks)
        if (beam.size() < width || rank >> 32 == 0) beam.push_back(next[static_cast<uint32_t>(rank)]);
}

int32_t Searcher::outlook(BlockId id, const State& entry, const Prices& prices) {
    prospects.enter(id);
    return prospects.of(entry) * prices.of(3, 2) / Prospects::kLoad;
}

void Searcher::search(BlockId id, Trellis& trellis) {
    const Block& block = routine.blocks[id];
    keepLiterals(trellis);
    entryCount = trellis.entries.size();
    beam.assign(entryCount, {});
    for (size_t entry = 0; entry < entryCount; ++entry) {
        beam[entry].state = trellis.entries[entry];
        beam[entry].costs.fill(kUnreached);
        beam[entry].costs[entry] = 0;
    }
    trellis.links.clear();
    trellis.layers.clear();
    prospects.enter(id);
    for (size_t position = 0; position < block.ops.size(); ++position) {
        markDying(id, position, 1);
        expand(id, position, trellis);
        markDying(id, position, 0);
        prospects.advance();
        prune(trellis, position + 1 == block.ops.size() ? std::min(trellis.width, kMaxExits) : trellis.width);
        trellis.layers.push_back(static_cast<uint32_t>(trellis.links.size()));
        for (const Node& node : beam) trellis.links.push_back(node.links);
    }
    trellis.exits.clear();
    trellis.costs.clear();
    for (const Node& node : beam) {
        trellis.exits.push_back(node.state);
        trellis.costs.push_back(node.costs);
    }
}

Alternative Searcher::replay(BlockId id, const Trellis& trellis, size_t entry, size_t exit, Lines& lines) {
    const Block& block = routine.blocks[id];
    keepLiterals(trellis);
    std::vector<uint8_t> choices(block.ops.size());
    for (size_t position = block.ops.size(), node = exit; position-- > 0;) {
        const Trellis::Link link = trellis.links[trellis.layers[position] + node][entry];
        choices[position] = link.choice;
        node = link.parent;
    }
    Cursor cursor(routine, trellis.entries[entry], fleeting.data(), &lines);
    Alternative way;
    for (size_t position = 0; position < block.ops.size(); ++position) {
        const Op& op = block.ops[position];
        listAlternatives(routine, op, ways);
        way = ways[choices[position] / kRegisters.size()];
        way.park = kRegisters[choices[position] % kRegisters.size()];
        cursor.span = op.span;
        const bool carryWaits = cursor.state.carry == Carry::Live;
        const bool takesCarry = routine.kind(op.carryIn) == Kind::Carry;
        ensure(takesCarry ? carryWaits : !carryWaits || !clobbersCarry(op), "a carry was lost", op.span);
        markDying(id, position, 1);
        ensure(apply(cursor, op, way), "the chosen instructions do not apply", op.span);
        markDying(id, position, 0);
        forgetUseless(id, position, cursor.state);
    }
    ensure(cursor.state == trellis.exits[exit], "the chosen instructions end in another state");
    return way;
}

}  // namespace poly8::mos6502
