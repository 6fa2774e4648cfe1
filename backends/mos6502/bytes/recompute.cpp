// Some bytes are cheaper to compute again in the blocks that use them than to keep until then: an element of an
// array whose index is at hand there, and a counter's next value while the present one is still needed.
#include <map>

#include "backends/mos6502/passes.hpp"

namespace poly8::mos6502 {
namespace {

constexpr size_t kMaxUsingBlocks = 48;  // a byte that is used in more is kept
constexpr size_t kMaxBlocksCrossed = 8;

bool isStep(const Routine& routine, const Op& op) {
    return op.code == Code::Add && routine.isVariable(op.a) && routine.isVariable(op.result) && op.carryIn == 0 &&
           op.carryOut == kNone && isLiteral(op.b) && (op.b <= 3 || op.b >= 253);
}

template <typename Visit>
void forEachUseIn(Routine& routine, Block& block, Visit visit) {
    for (Op& op : block.ops) forEachUse(routine, op, visit);
    for (Value& argument : block.arguments) visit(argument);
}

class Recomputer {
public:
    Recomputer(Routine& source, const Flow& graph)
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

    void run(bool loads) {
        for (const BlockId id : flow.order)
            for (size_t at = 0; at < routine.blocks[id].ops.size(); ++at)
                if (loads ? isWorthReloading(id, at) : isWorthStepping(id, routine.blocks[id].ops[at]))
                    spread(id, routine.blocks[id].ops[at]);
        for (const BlockId id : flow.order) rewrite(id);
    }

private:
    // The blocks, other than its own, that use the value and that no other such block dominates.
    std::vector<BlockId> firstUsers(BlockId own, Value value) const {
        std::vector<BlockId> first;
        if (users[value].size() > kMaxUsingBlocks) return first;
        for (const BlockId id : users[value])
            if (id != own && std::ranges::none_of(first, [&](BlockId other) { return flow.dominates(other, id); }))
                first.push_back(id);
        return first;
    }

    bool isWorthStepping(BlockId id, const Op& op) const {
        if (!isStep(routine, op) || users[op.a].size() > kMaxUsingBlocks) return false;
        float runs = 0;
        for (const BlockId user : firstUsers(id, op.result)) runs += flow[user].frequency;
        const auto isLater = [&](BlockId user) { return user != id && flow.dominates(id, user); };
        return runs > 0 && runs < 1.05F * flow[id].frequency && std::ranges::any_of(users[op.a], isLater);
    }

    bool disturbs(const Op& op, const Access& access) const {
        return op.call != kNoCall || (op.code == Code::Add && op.a == access.index && isLiteral(op.b)) ||
               (routine.isMemory(op.result) && mayOverlap(routine.access(op.result).extent, access.extent));
    }

    bool lastsUntil(BlockId own, size_t position, BlockId user, const Access& access) const {
        std::vector<BlockId> crossed = flow[user].predecessors;
        for (size_t i = 0; i < crossed.size(); ++i) {
            const BlockId id = crossed[i];
            const std::vector<Op>& ops = routine.blocks[id].ops;
            if (id == user || crossed.size() > kMaxBlocksCrossed || ops.size() > 4 * kMaxUsingBlocks) return false;
            for (size_t at = id == own ? position : 0; at < ops.size(); ++at)
                if (disturbs(ops[at], access)) return false;
            if (id == own) continue;
            for (const BlockId before : flow[id].predecessors)
                if (std::ranges::count(crossed, before) == 0) crossed.push_back(before);
        }
        return true;
    }

    bool isWorthReloading(BlockId id, size_t position) const {
        const Op& op = routine.blocks[id].ops[position];
        if (!isLoad(routine, op) || !routine.isVariable(op.result) || users[op.result].empty()) return false;
        const Access& access = routine.access(op.a);
        if (!access.extent.plain() || access.isIndirect() || !routine.isVariable(access.index) ||
            users[op.result][0] == id)
            return false;
        const std::vector<BlockId> first = firstUsers(id, op.result);
        return !first.empty() && std::ranges::all_of(first, [&](BlockId user) {
            const bool hasIndex =
                routine.blocks[user].continuesComparison ||
                (users[access.index].size() <= kMaxUsingBlocks && std::ranges::count(users[access.index], user) != 0);
            return hasIndex && lastsUntil(id, position, user, access);
        });
    }

    void spread(BlockId own, const Op& original) {
        for (const BlockId first : firstUsers(own, original.result)) {
            Op copy = original;
            copy.result = routine.add({.bounds = routine.values[original.result].bounds});
            if (routine.isMemory(copy.a)) copy.a = routine.addMemory(Access(routine.access(copy.a)));
            copies[first].push_back(copy);
            for (const BlockId user : users[original.result])
                if (user != own && flow.dominates(first, user)) renames[user][original.result] = copy.result;
        }
    }

    // A load goes first in its block, and a step just before the run of carries that first uses it.
    void rewrite(BlockId id) {
        Block& block = routine.blocks[id];
        if (renames[id].empty()) return;
        forEachUseIn(routine, block, [&](Value& value) {
            if (const auto found = renames[id].find(value); found != renames[id].end()) value = found->second;
        });
        for (const Op& copy : copies[id]) {
            size_t place = 0;
            bool isUsed = isLoad(routine, copy);
            bool carryWaits = false;
            for (size_t at = 0; at < block.ops.size() && !isUsed; ++at) {
                const Op& op = block.ops[at];
                if (!carryWaits) place = at;
                forEachUse(routine, op, [&](Value value) { isUsed |= value == copy.result; });
                if (clobbersCarry(op)) carryWaits = op.carryOut != kNone;
            }
            block.ops.insert(block.ops.begin() + static_cast<ptrdiff_t>(place), copy);
        }
    }

    Routine& routine;
    const Flow& flow;
    std::vector<std::vector<BlockId>> users;  // by value, in reverse postorder
    std::vector<std::vector<Op>> copies;      // by block
    std::vector<std::map<Value, Value>> renames;
};

// a = i + 1 ... b = i + 2  ->  b = a + 1, where nothing else needs i after a. Then one register counts on.
void chainSteps(Routine& routine, Block& block) {
    std::map<Value, Op> lastSteps;  // by operand, while it has had no other use since
    for (Op& op : block.ops) {
        if (!isStep(routine, op)) {
            if (!lastSteps.empty()) forEachUse(routine, op, [&](Value value) { lastSteps.erase(value); });
            continue;
        }
        const Op original = op;
        if (const auto last = lastSteps.find(op.a); last != lastSteps.end() && last->second.b != op.b) {
            op.a = last->second.result;
            op.b = (op.b - last->second.b) & 255;
            op.carryAfter = Carry::Unknown;
        }
        lastSteps[original.a] = original;
    }
}

}  // namespace

void recompute(Routine& routine) {
    if (routine.pinned) return;
    const Flow flow(routine);
    for (const bool loads : {true, false}) Recomputer(routine, flow).run(loads);
    removeDeadCode(routine);
    for (Block& block : routine.blocks) chainSteps(routine, block);
}

}  // namespace poly8::mos6502
