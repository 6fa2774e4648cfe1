// Merges Variables that a copy joins, the busiest first, unless they need different contents at one time. A merged
// Variable may also move into the memory that it is loaded from or stored to, or into a callee's parameter, which
// makes that load or store free. Last, operands and results merge where the 6502 can work in place.
#include <map>
#include <numeric>

#include "backends/mos6502/passes.hpp"

namespace poly8::mos6502 {
namespace {

constexpr int kMaxSteps = 400;  // of one check that memory is free; beyond them it is taken to be busy
constexpr uint32_t kLargestScalar = 5;

// Outside a handler's guard, a callee's parameters and the saved variables belong to the code that was interrupted.
bool isGuardCall(const ir::Module& module, const ir::Function& function, ir::ValueId call) {
    if (!function.is(ir::InInterrupt) || call == ir::ValueId::None || function[call].op != ir::Op::Call) return false;
    const ir::FunctionId callee = module[function[call].symbol].function;
    return std::ranges::any_of(module.guards, [&](const ir::Guard& guard) {
        return std::ranges::count(guard.savers, callee) + std::ranges::count(guard.restorers, callee) != 0;
    });
}

class Coalescer {
public:
    Coalescer(const Context& shared, ir::FunctionId id, Routine& source);

    void run();

private:
    struct Site {
        BlockId block;
        uint32_t position;
    };
    struct Group {
        Lifetime lifetime;
        std::vector<uint32_t> definitions;  // operations
        float heat = 0;
        Value access = kNone;  // if its home is a program's variable: a Memory value of that
        bool isParameter = false;
        bool isPassed = false;  // a parameter or result, whose home the callers use
    };
    struct Wish {
        int rank;
        float frequency;
        Value first;
        Value second;
    };

    Value find(Value value) {
        while (parents[value] != value) value = parents[value] = parents[parents[value]];
        return value;
    }
    Op& opAt(uint32_t number) { return routine.blocks[sites[number].block].ops[sites[number].position]; }
    static std::pair<ir::SymbolId, int32_t> keyOf(const Extent& extent) { return {extent.origin, extent.offset}; }

    bool isAt(Value memory, const Extent& extent) const;
    bool canBeHome(Value memory) const;
    Value homeOf(Value memory);
    Value neighbourOf(Value home, bool isHigh);
    void survey(uint32_t number, std::vector<Wish>& wishes);
    bool isUnreadFrom(Site start, const Extent& extent, int& steps);
    bool overwrites(uint32_t number, Value value, Value home);
    bool canMove(Value value, Value home);
    bool canMerge(Value value, Value into);
    void merge(Value value, Value into);
    void tryToMerge(Value first, Value second, float frequency);
    void rewrite(Op& op);

    const Context& context;
    const ir::Function& function;
    Routine& routine;
    Flow flow;
    std::vector<Site> sites;        // by operation
    std::vector<uint32_t> writers;  // the operations that are calls or stores
    std::vector<Value> parents;
    std::vector<Group> groups;  // by Value, where it is its own parent
    std::map<std::pair<ir::SymbolId, int32_t>, Value> homes;
    std::map<Address, Value> cells;
    std::map<Value, Value> constantHalves;  // by constant: the half of a pointer that was first set to it
};

Coalescer::Coalescer(const Context& shared, ir::FunctionId id, Routine& source)
    : context(shared),
      function(shared.module[id]),
      routine(source),
      flow(source),
      parents(source.values.size()),
      groups(source.values.size()) {
    std::iota(parents.begin(), parents.end(), 0);
    std::vector<Lifetime> lifetimes = findLifetimes(routine, flow, Liveness(routine, flow));
    for (Value value = kNone + 1; value < routine.values.size(); ++value) {
        groups[value].lifetime = std::move(lifetimes[value]);
        if (routine.values[value].homed) cells[routine.values[value].address] = value;
    }
    for (Value& parameter : routine.parameters)
        groups[parameter].lifetime.empty() ? void(parameter = kNone) : void(groups[parameter].isParameter = true);
    for (const std::vector<Value>* passed : {&routine.parameters, &routine.results})
        for (const Value value : *passed) groups[value].isPassed = true;
    for (const BlockId block : flow.order)
        for (uint32_t position = 0; position < routine.blocks[block].ops.size(); ++position)
            sites.push_back({block, position});
}

bool Coalescer::isAt(Value memory, const Extent& extent) const {
    if (!routine.isMemory(memory)) return false;
    const Extent& own = routine.access(memory).extent;
    return own.base == ir::ValueId::None && own.index == ir::ValueId::None && routine.access(memory).isStatic() &&
           keyOf(own) == keyOf(extent);
}

bool Coalescer::canBeHome(Value memory) const {
    if (!context.optimizes || !routine.isMemory(memory)) return false;
    const Extent& extent = routine.access(memory).extent;
    return extent.plain() && extent.source != ir::ValueId::None && isAt(memory, extent);
}

Value Coalescer::homeOf(Value memory) {
    const auto [entry, isNew] = homes.try_emplace(keyOf(routine.access(memory).extent));
    if (!isNew) return entry->second;
    entry->second = routine.add({.homed = true, .address = routine.access(memory).address});
    parents.push_back(entry->second);
    groups.push_back({.access = memory});
    return entry->second;
}

// The other half, if the home is the given half of two bytes that can be in zero page.
Value Coalescer::neighbourOf(Value home, bool isHigh) {
    const Address address = routine.values[home].address;
    if (address.symbol == ir::SymbolId::None || address.offset != (isHigh ? 1 : 0)) return kNone;
    const ir::Symbol& symbol = context.module[address.symbol];
    const int32_t step = isHigh ? -1 : 1;
    if (symbol.size != 2) return kNone;
    if (groups[home].access == kNone) {
        const auto other = cells.find(address + step);
        return other == cells.end() ? kNone : other->second;
    }
    const bool suits = symbol.kind == ir::SymbolKind::Fixed
                           ? symbol.value < 255
                           : symbol.is(ir::RequireZeroPage) ||
                                 (!context.zeroPageIsTight && !symbol.is(ir::NotZeroPage) && symbol.alignment <= 2);
    const Extent& extent = routine.access(groups[home].access).extent;
    const auto other = homes.find({extent.origin, extent.offset + step});
    return suits && other != homes.end() && routine.values[other->second].address == address + step ? other->second
                                                                                                    : kNone;
}

void Coalescer::survey(uint32_t number, std::vector<Wish>& wishes) {
    const Op op = opAt(number);
    const float frequency = flow[sites[number].block].frequency;
    if (op.call != kNoCall || routine.isMemory(op.result)) writers.push_back(number);
    forEachDefinition(routine, op, [&](Value value) { groups[value].definitions.push_back(number); });
    forEachUse(routine, op, [&](Value value) { groups[value].heat += frequency; });
    const auto wish = [&](int rank, Value first, Value second) {
        if (routine.isVariable(first) && routine.isVariable(second)) wishes.push_back({rank, frequency, first, second});
    };
    if (op.code == Code::Copy) {
        const bool isPassing = routine.values[op.result].homed || routine.values[op.a].homed;
        wish(isPassing ? 1 : 0, op.result, op.a);
        if (routine.values[op.result].partner != kNone && !routine.isVariable(op.a) && !routine.isMemory(op.a))
            wish(1, op.result, constantHalves.try_emplace(op.a, op.result).first->second);
        if (canBeHome(op.a) && routine.isVariable(op.result)) wish(1, op.result, homeOf(op.a));
        if (canBeHome(op.result) && routine.isVariable(op.a)) wish(1, op.a, homeOf(op.result));
    }
    const bool steps = op.code == Code::Add && isLiteral(op.b) && op.carryOut == kNone && (op.b <= 2 || op.b >= 254);
    const bool stepsWord = op.code == Code::Add && (op.b == 1 || op.b == 255);
    if (steps || stepsWord || op.code == Code::RotateLeft || op.code == Code::RotateRight) wish(2, op.result, op.a);
}

// Whether every path from the site stores to the byte before anything can read it.
bool Coalescer::isUnreadFrom(Site start, const Extent& extent, int& steps) {
    const auto reads = [&](Value value) {
        return routine.isMemory(value) && mayOverlap(routine.access(value).extent, extent);
    };
    std::vector<Site> work{start};
    for (size_t next = 0; next < work.size(); ++next) {
        const Block& block = routine.blocks[work[next].block];
        uint32_t position = work[next].position;
        for (; position < block.ops.size(); ++position) {
            const Op& op = block.ops[position];
            if (++steps > kMaxSteps || reads(op.a) || reads(op.b) || op.code >= Code::Return) return false;
            const ir::ValueId call = op.code == Code::Call ? routine.calls[op.call].source : ir::ValueId::None;
            if (call != ir::ValueId::None && (context.effects.mayRead(function[call], function[extent.source]) ||
                                              context.effects.mayWrite(function[call], function[extent.source])))
                return false;
            if (isAt(op.result, extent)) break;
        }
        if (position < block.ops.size()) continue;
        for (const BlockId successor : block.successors)
            if (std::ranges::none_of(work, [&](Site site) { return site.block == successor && site.position == 0; }))
                work.push_back({successor, 0});
    }
    return true;
}

// Whether a call or a store may put anything but the value in its new home.
bool Coalescer::overwrites(uint32_t number, Value value, Value home) {
    const Op& op = opAt(number);
    if (op.call != kNoCall && isGuardCall(context.module, function, routine.calls[op.call].source)) return true;
    if (groups[home].access == kNone)
        return op.call != kNoCall && routine.calls[op.call].written.contains(
                                         context.frames.numberOf(routine.values[home].address).value_or(0));
    const Extent& extent = routine.access(groups[home].access).extent;
    if (op.call != kNoCall) {
        const ir::ValueId call = routine.calls[op.call].source;
        return call != ir::ValueId::None && context.effects.mayWrite(function[call], function[extent.source]);
    }
    if (op.code == Code::Copy && isAt(op.result, extent) && (find(op.a) == value || find(op.a) == home)) return false;
    return mayOverlap(routine.access(op.result).extent, extent);
}

bool Coalescer::canMove(Value value, Value home) {
    int steps = 0;
    if (!allCrossed(groups[value].lifetime, writers,
                    [&](uint32_t number) { return ++steps <= kMaxSteps && !overwrites(number, value, home); }))
        return false;
    if (groups[home].access == kNone) return true;

    const Extent extent = routine.access(groups[home].access).extent;
    const bool isReadOnly = extent.object != ir::SymbolId::None && context.module[extent.object].is(ir::ReadOnly);
    if (groups[value].isPassed && (extent.object == ir::SymbolId::None || routine.pinned)) return false;
    if (groups[value].isParameter && (isReadOnly || !isUnreadFrom({0, 0}, extent, steps))) return false;
    return std::ranges::all_of(groups[value].definitions, [&](uint32_t number) {
        const Op& op = opAt(number);
        if (op.code == Code::Copy && (isAt(op.a, extent) || find(op.a) == value || find(op.a) == home)) return true;
        return !isReadOnly && isUnreadFrom({sites[number].block, sites[number].position + 1}, extent, steps);
    });
}

bool Coalescer::canMerge(Value value, Value into) {
    if (value == into) return true;
    if (routine.values[value].homed || interfere(groups[value].lifetime, groups[into].lifetime)) return false;
    return !routine.values[into].homed || canMove(value, into);
}

void Coalescer::merge(Value value, Value into) {
    if (value == into) return;
    Group& kept = groups[into];
    const Group gone = std::exchange(groups[value], {});
    mergeInto(kept.lifetime, gone.lifetime);
    kept.definitions.insert(kept.definitions.end(), gone.definitions.begin(), gone.definitions.end());
    kept.heat += gone.heat;
    kept.isParameter |= gone.isParameter;
    kept.isPassed |= gone.isPassed;
    parents[value] = into;
}

// The halves of pointers merge only together.
void Coalescer::tryToMerge(Value first, Value second, float frequency) {
    constexpr float kMaxHeatInSlowMemory = 4;  // times that of the copy which it saves
    Value value = find(first);
    Value into = find(second);
    if (value == into) return;
    if (routine.values[value].homed || (routine.values[value].partner != kNone && !routine.values[into].homed))
        std::swap(value, into);
    const ValueInfo info = routine.values[value];
    const ValueInfo target = routine.values[into];
    if (groups[into].access != kNone && groups[value].heat > kMaxHeatInSlowMemory * frequency) {
        const ir::SymbolId object = routine.access(groups[into].access).extent.object;
        if (object == ir::SymbolId::None || context.module[object].size > kLargestScalar) return;
    }
    if (info.partner != kNone) {
        const Value half = find(info.partner);
        const Value otherHalf = target.homed ? neighbourOf(into, info.isHigh) : find(target.partner);
        if (otherHalf == kNone || (!target.homed && target.isHigh != info.isHigh)) return;
        if (!canMerge(value, into) || !canMerge(half, otherHalf)) return;
        merge(half, otherHalf);
    } else if (!canMerge(value, into)) {
        return;
    }
    merge(value, into);
}

void Coalescer::rewrite(Op& op) {
    const auto rename = [&](Value& value) { value = find(value); };
    forEachUse(routine, op, rename);
    forEachDefinition(routine, op, rename);
    if (op.code != Code::Copy) return;
    const auto livesAt = [&](Value variable, Value memory) {
        return groups[variable].access != kNone && isAt(memory, routine.access(groups[variable].access).extent);
    };
    if (op.a == op.result) {
        op.code = Code::Removed;
    } else if (livesAt(op.result, op.a)) {
        op = {.code = Code::Define, .result = op.result, .span = op.span};
    } else if (livesAt(op.a, op.result)) {
        op = {.code = Code::Flush, .a = op.a, .span = op.span};
    }
}

void Coalescer::run() {
    std::vector<Wish> wishes;
    for (uint32_t number = 0; number < sites.size(); ++number) survey(number, wishes);
    std::ranges::stable_sort(wishes, {}, [](const Wish& wish) { return std::pair(wish.rank, -wish.frequency); });
    for (const Wish& wish : wishes) tryToMerge(wish.first, wish.second, wish.frequency);
    for (const BlockId id : flow.order) {
        for (Op& op : routine.blocks[id].ops) rewrite(op);
        sweep(routine.blocks[id]);
    }
    for (ValueInfo& info : routine.values) info.partner = info.homed ? kNone : find(info.partner);
    for (std::vector<Value>* passed : {&routine.parameters, &routine.results})
        for (Value& value : *passed) value = find(value);
}

}  // namespace

void coalesce(const Context& context, ir::FunctionId function, Routine& routine) {
    Coalescer(context, function, routine).run();
    tidyBlocks(routine);
}

}  // namespace poly8::mos6502
