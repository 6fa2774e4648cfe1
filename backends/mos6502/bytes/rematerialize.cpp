// Computes a byte again in the blocks that use it, where that is cheaper than keeping it until then. With three
// registers, keeping a byte mostly means a store and a load. The IR's optimizer has shared these computations, because
// it does not know that. Two kinds are worth repeating:
//
// - An element of an array, if its index is at hand in the using block. `cmp table,x` costs about what `cmp temp` does.
// - A counter's next value, `i + 1`, while `i` itself is still needed. Computed late, it can be an `inx`, and the two
//   need only one register.
//
// The routine is in SSA form, so repeating a step is always safe. A load is repeated only where no call and no store
// that may overlap it lies on any path in between. The rest is a guess at what pays.
//
// A *step* is such an addition of a small constant. A Variable is a virtual register of one byte. The Values 0 to 255
// are those literals, and a `carryIn` of 0 is a clc. A *pinned* routine is one that has assembly, or labels that other
// code may jump to. A Memory value stands for one load or store, and its Access is the address: a constant, plus an
// index, or through a pointer (*indirect*).
#include <map>

#include "backends/mos6502/bytes/passes.hpp"
#include "backends/mos6502/forms/flow_graph.hpp"

namespace poly8::mos6502 {
namespace {

// These three bound the work for one byte. Beyond them it is kept, as it would be without this pass.
constexpr size_t kMaxUsingBlocks = 48;
constexpr size_t kMaxBlocksCrossed = 8;
constexpr size_t kMaxOperationsInCrossedBlock = 192;

// The copies of a step may together run this much more often than the original: just enough to allow for rounding in
// the frequencies, so that a step can move into all arms of a branch, but not into a loop.
constexpr float kMaxFrequencyRatio = 1.05F;

// Up to this many inx or dex are no worse than an addition in A.
constexpr Value kLargestStep = 3;

enum class Candidates : bool { Loads, Steps };

// v + k, for a small k of either sign, and not part of a wider sum.
bool isStep(const Routine& routine, const Op& op) {
    const bool isLoneSum = op.code == Code::Add && op.carryIn == 0 && op.carryOut == kNone;
    return isLoneSum && routine.isVariable(op.a) && routine.isVariable(op.result) && isLiteral(op.b) &&
           (op.b <= kLargestStep || op.b >= 256 - kLargestStep);
}

template <typename Visit>
void forEachUseIn(Routine& routine, Block& block, Visit visit) {
    for (Op& op : block.ops) forEachUse(routine, op, visit);
    for (Value& argument : block.arguments) visit(argument);
}

// All copies are planned first and inserted afterwards, so that the lists of users stay true meanwhile.
class Rematerializer {
public:
    Rematerializer(Routine& source, const FlowGraph& graph)
        : routine(source),
          flow(graph),
          users(source.values.size()),
          copies(source.blocks.size()),
          renames(source.blocks.size()) {
        for (const BlockId id : flow.order)
            forEachUseIn(routine, routine.blocks[id], [&](Value value) {
                if (routine.isVariable(value) && (users[value].empty() || users[value].back() != id))
                    users[value].push_back(id);
            });
    }

    void run(Candidates candidates) {
        for (const BlockId id : flow.order) {
            for (size_t at = 0; at < routine.blocks[id].ops.size(); ++at) {
                const Op& op = routine.blocks[id].ops[at];
                const bool pays = candidates == Candidates::Loads ? isWorthReloading(id, at) : isWorthStepping(id, op);
                if (pays) planCopies(id, op);
            }
        }
        for (const BlockId id : flow.order) insertCopies(id);
    }

private:
    // The blocks that would get a copy (none if there are too many users): those that use the value, other than its
    // own, and that no other such block dominates. A dominated one uses its dominator's copy. In reverse postorder a
    // dominator comes first, so one pass does it.
    std::vector<BlockId> topmostUsers(BlockId own, Value value) const {
        std::vector<BlockId> topmost;
        if (users[value].size() > kMaxUsingBlocks) return topmost;
        for (const BlockId id : users[value])
            if (id != own && std::ranges::none_of(topmost, [&](BlockId other) { return flow.dominates(other, id); }))
                topmost.push_back(id);
        return topmost;
    }

    bool isWorthStepping(BlockId id, const Op& op) const {
        if (!isStep(routine, op) || users[op.a].size() > kMaxUsingBlocks) return false;

        // No copies means that only its own block uses the step, or too many others do.
        float copiesRun = 0;
        for (const BlockId user : topmostUsers(id, op.result)) copiesRun += flow[user].frequency;
        if (copiesRun <= 0 || copiesRun >= kMaxFrequencyRatio * flow[id].frequency) return false;

        // If the old value died here, moving the step would only keep that alive in place of the new one.
        return std::ranges::any_of(users[op.a], [&](BlockId user) { return user != id && flow.dominates(id, user); });
    }

    // A call or a store may change the element. A step of the index is harmless in SSA form, but the old index would
    // have to be kept beside the new one.
    bool preventsReload(const Op& op, const Access& access) const {
        if (op.call != kNoCall) return true;
        if (op.code == Code::Add && op.a == access.index && isLiteral(op.b)) return true;
        return routine.isMemory(op.result) && mayOverlap(routine.access(op.result).alias, access.alias);
    }

    // Searches backwards from the start of `user` along all paths to the load, at `position` in the block `own`.
    bool canReloadIn(BlockId user, BlockId own, size_t position, const Access& access) const {
        std::vector<BlockId> crossed = flow[user].predecessors;
        for (size_t i = 0; i < crossed.size(); ++i) {
            const BlockId id = crossed[i];
            const std::vector<Op>& ops = routine.blocks[id].ops;

            // Meeting the user again means that it is in a loop which the load is outside of.
            if (id == user) return false;
            if (crossed.size() > kMaxBlocksCrossed || ops.size() > kMaxOperationsInCrossedBlock) return false;
            for (size_t at = id == own ? position : 0; at < ops.size(); ++at)
                if (preventsReload(ops[at], access)) return false;

            // The load's block dominates the user, so every path backwards ends there.
            if (id == own) continue;
            for (const BlockId before : flow[id].predecessors)
                if (std::ranges::count(crossed, before) == 0) crossed.push_back(before);
        }
        return true;
    }

    // Whether the index is probably in a register there anyway: the block uses it too, or it is the second half of a
    // comparison of words, as in `highs[i]` and then `lows[i]`, where only a cmp and a branch have come between.
    bool hasAtHand(BlockId user, Value index) const {
        if (routine.blocks[user].continuesComparison) return true;
        return users[index].size() <= kMaxUsingBlocks && std::ranges::count(users[index], user) != 0;
    }

    bool isWorthReloading(BlockId id, size_t position) const {
        const Op& op = routine.blocks[id].ops[position];
        if (!isLoad(routine, op) || !routine.isVariable(op.result) || users[op.result].empty()) return false;

        // Only `table,x`, in RAM that no device or interrupt handler shares. A pointer would have to be kept too. A
        // scalar needs no help, since coalescing lets the byte stay in the variable that it came from.
        const Access& access = routine.access(op.a);
        if (!access.alias.isPlain() || access.isIndirect() || !routine.isVariable(access.index)) return false;

        // If its own block uses it, the load would be repeated and not moved. That block dominates all other users, so
        // it would be the first in the list.
        if (users[op.result][0] == id) return false;

        const std::vector<BlockId> topmost = topmostUsers(id, op.result);
        return !topmost.empty() && std::ranges::all_of(topmost, [&](BlockId user) {
            return hasAtHand(user, access.index) && canReloadIn(user, id, position, access);
        });
    }

    void planCopies(BlockId own, const Op& original) {
        for (const BlockId top : topmostUsers(own, original.result)) {
            Op copy = original;
            copy.result = routine.addValue({.bounds = routine.values[original.result].bounds});
            // No two operations may name one Memory value. The Access is copied first, because its table grows.
            if (routine.isMemory(copy.a)) copy.a = routine.addMemory(Access(routine.access(copy.a)));
            copies[top].push_back(copy);

            for (const BlockId user : users[original.result])
                if (user != own && flow.dominates(top, user)) renames[user][original.result] = copy.result;
        }
    }

    // A step goes as late as it can: before its first use, but not into a chain of carries, which it would break. If
    // only later blocks or the Jump's arguments use it, that is before the terminator, or before what gives the
    // terminator its carry.
    size_t latestPosition(const Block& block, Value result) const {
        size_t position = 0;
        bool isUsed = false;
        bool carryWaits = false;
        for (size_t at = 0; at < block.ops.size() && !isUsed; ++at) {
            const Op& op = block.ops[at];
            if (!carryWaits) position = at;
            forEachUse(routine, op, [&](Value value) { isUsed |= value == result; });
            if (clobbersCarry(op)) carryWaits = op.carryOut != kNone;
        }
        return position;
    }

    void insertCopies(BlockId id) {
        Block& block = routine.blocks[id];
        if (renames[id].empty()) return;
        forEachUseIn(routine, block, [&](Value& value) {
            if (const auto found = renames[id].find(value); found != renames[id].end()) value = found->second;
        });

        // A load goes first, since only the way to the block's start was searched for stores. No carry waits there, as
        // none passes between blocks.
        for (const Op& copy : copies[id]) {
            const size_t position = isLoad(routine, copy) ? 0 : latestPosition(block, copy.result);
            block.ops.insert(block.ops.begin() + static_cast<ptrdiff_t>(position), copy);
        }
    }

    Routine& routine;
    const FlowGraph& flow;
    std::vector<std::vector<BlockId>> users;      // by Value, in reverse postorder
    std::vector<std::vector<Op>> copies;          // by block
    std::vector<std::map<Value, Value>> renames;  // by block: from an original's result to its copy's
};

// a = i + 1 ... b = i + 2  ->  b = a + 1, if nothing uses i in between. Then i can die at the first step, and one
// register counts on: inx ... inx.
void chainSteps(Routine& routine, Block& block) {
    std::map<Value, Op> lastSteps;  // by operand, while that has had no other use since
    for (Op& op : block.ops) {
        if (!isStep(routine, op)) {
            if (!lastSteps.empty()) forEachUse(routine, op, [&](Value value) { lastSteps.erase(value); });
            continue;
        }

        // Two equal steps would leave an addition of 0. The operand's entry keeps the original addend, since each later
        // step is measured from i.
        const Op original = op;
        if (const auto last = lastSteps.find(op.a); last != lastSteps.end() && last->second.b != op.b) {
            op.a = last->second.result;
            op.b = (op.b - last->second.b) & 255;
            op.carryAfter = CarryFlag::Unknown;  // the result is the same, but the carry need not be
        }
        lastSteps[original.a] = original;
    }
}

}  // namespace

void rematerialize(Routine& routine) {
    // Assembly may jump into a pinned routine's blocks, where an operand from another block would not be there.
    if (routine.isPinned) return;

    // Loads come first, because moving one adds a use of its index, which may be a step.
    const FlowGraph flow(routine);
    Rematerializer(routine, flow).run(Candidates::Loads);
    Rematerializer(routine, flow).run(Candidates::Steps);

    removeDeadCode(routine);
    for (Block& block : routine.blocks) chainSteps(routine, block);
}

}  // namespace poly8::mos6502
