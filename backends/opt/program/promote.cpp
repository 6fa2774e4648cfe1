// Turns variables into SSA values. A variable qualifies if one function holds all its accesses, all at constant
// offsets, and no load can see what another run of the function stored. In a function that runs only once, that
// includes globals, but for those that people watch. A Reentrant function's Automatic variables are its own in each
// run, so they always qualify.
#include "backends/opt/program/promote.hpp"

#include <algorithm>
#include <map>

#include "backends/analysis/program/variables.hpp"
#include "backends/ir/edit.hpp"
#include "backends/opt/program/watched_variables.hpp"
#include "backends/opt/rewrite/inserter.hpp"
#include "backends/opt/rewrite/replacements.hpp"
#include "backends/opt/rewrite/slots.hpp"

namespace poly8::opt {
namespace {

constexpr size_t kMostSlots = 8;  // of one array; a larger one is better off in memory

void markCalledOnce(const Module& module, const CallGraph& graph, const Function& caller, std::vector<bool>& once) {
    const std::vector<BlockId> order = reversePostorder(caller);
    std::vector<size_t> positions(caller.blocks.size());
    for (size_t at = 0; at < order.size(); ++at) positions[index(order[at])] = at;
    size_t cycleEnd = 0;  // blocks before this position may lie on a cycle
    for (size_t at = 0; at < order.size(); ++at) {
        for (const BlockId from : caller[order[at]].predecessors)
            if (positions[index(from)] >= at) cycleEnd = std::max(cycleEnd, positions[index(from)] + 1);
        if (at < cycleEnd) continue;
        for (const ValueId id : caller[order[at]].code) {
            if (caller[id].op != Op::Call) continue;
            const FunctionId callee = module[caller[id].symbol].function;
            if (graph.callCount(callee) == 1 && !graph.hasHiddenCallers(callee)) once[index(callee)] = true;
        }
    }
}

std::vector<bool> findRunOnce(const Module& module, const CallGraph& graph) {
    std::vector<bool> once(module.functions.size());
    if (module.entry == FunctionId::None || !graph.callers(module.entry).empty() ||
        module.settings.outputType == OutputType::Library)
        return once;
    once[index(module.entry)] = true;
    for (size_t at = graph.calleesFirst().size(); at-- > 0;) {
        const FunctionId id = graph.calleesFirst()[at];
        if (once[index(id)] && module[id].kind == FunctionKind::Code && !module[id].is(Pinned))
            markCalledOnce(module, graph, module[id], once);
    }
    return once;
}

// The part of `whole` that has the type and starts at the byte, counted from the least significant.
ValueId extract(Function& function, Inserter& inserter, ValueId whole, Type type, int64_t byte) {
    if (byte != 0) whole = inserter.binary(Op::LShr, whole, function.constant(Type::I8, 8 * byte));
    return inserter.resize(whole, type);
}

ValueId deposit(Function& function, Inserter& inserter, ValueId whole, ValueId part, int64_t byte) {
    const Type type = function[whole].type;
    const Type partType = function[part].type;
    if (2 * bitsOf(partType) == bitsOf(type) && 8 * byte % bitsOf(partType) == 0) {
        const ValueId other = inserter.add(byte == 0 ? Op::High : Op::Trunc, partType, {whole});
        return inserter.add(Op::Concat, type, byte == 0 ? std::vector{part, other} : std::vector{other, part});
    }
    const ValueId kept = inserter.binary(Op::And, whole, function.constant(type, ~(maskOf(partType) << (8 * byte))));
    const ValueId wide = inserter.resize(part, type);
    return inserter.binary(Op::Or, kept, inserter.binary(Op::Shl, wide, function.constant(Type::I8, 8 * byte)));
}

class Promoter {
public:
    Promoter(Module& module, const CallGraph& graph, FunctionId id, bool runsOnce)
        : module(module), graph(graph), id(id), function(module[id]), runsOnce(runsOnce) {}

    bool run(const std::vector<VariableUse>& uses) {
        collect(uses);
        if (widenPartialAccesses()) collect(uses);
        if (accesses.empty()) return false;
        SlotLiveness liveness(module, graph, id);
        std::vector<MemorySlot> promoted;
        for (const auto& [variable, list] : accesses) {
            std::vector<MemorySlot> slots = slotsOf(variable, list);
            const bool isOwn = function.is(Reentrant) && module[variable].is(Automatic) && module[variable].owner == id;
            for (MemorySlot& slot : slots) {
                const SlotLiveness::Answer answer = isOwn ? SlotLiveness::Answer{} : liveness.of(slot);
                if (answer.call == ValueId::None && (!answer.liveOnEntry || runsOnce))
                    promoted.push_back(std::move(slot));
            }
        }
        if (!promoted.empty()) promoteSlots(function, Dominators(function), promoted);
        return !promoted.empty();
    }

private:
    void collect(const std::vector<VariableUse>& uses) {
        accesses.clear();
        for (const Block& block : function.blocks)
            for (const ValueId value : block.code) {
                const Instruction& access = function[value];
                if (!isAccess(access) || access.symbol == SymbolId::None) continue;
                const VariableUse& use = uses[index(access.symbol)];
                if (!use.hidden && !use.shared && !use.indexed) accesses[access.symbol].push_back(value);
            }
    }

    // Empty if the accesses overlap each other, or leave the variable.
    std::vector<MemorySlot> slotsOf(SymbolId variable, const std::vector<ValueId>& list) {
        std::vector<MemorySlot> slots;
        for (const ValueId value : list) {
            const int64_t offset = function[value].immediate;
            const Type type = accessType(function, function[value]);
            const auto slot = std::ranges::find_if(slots, [&](const MemorySlot& each) {
                return mayAlias(module, function, function[each.accesses[0]], function[value]);
            });
            if (slot == slots.end()) {
                slots.push_back({{value}, initialValue(module, function, variable, offset, type)});
                if (slots.back().initial == ValueId::None || slots.size() > kMostSlots) return {};
            } else if (function[slot->accesses[0]].immediate == offset && function[slot->initial].type == type) {
                slot->accesses.push_back(value);
            } else {
                return {};
            }
        }
        return slots;
    }

    // Where a word or long is accessed both whole and in parts, each access is made whole.
    bool widenPartialAccesses() {
        bool changed = false;
        for (const auto& [variable, list] : accesses) {
            const int64_t size = module[variable].size;
            if (size != 2 && size != 4) continue;
            const auto sizeOf = [&](ValueId value) {
                return int64_t{module.sizeOf(accessType(function, function[value]))};
            };
            const bool isSound = std::ranges::all_of(list, [&](ValueId value) {
                return isInteger(accessType(function, function[value])) && function[value].immediate >= 0 &&
                       function[value].immediate + sizeOf(value) <= size;
            });
            const bool isLocal = module[variable].is(Automatic) || runsOnce;
            if (!isSound || !isLocal ||
                std::ranges::all_of(list, [&](ValueId value) { return sizeOf(value) == sizeOf(list[0]); }))
                continue;
            for (const ValueId value : list)
                if (sizeOf(value) != size) widen(value, size, sizeOf(value));
            changed = true;
        }
        return replacements.apply() || changed;
    }

    void widen(ValueId value, int64_t size, int64_t partSize) {
        Instruction load = function[value];
        const bool isLoad = load.op == Op::Load;
        const int64_t byte = module.machine.bigEndian() ? size - partSize - load.immediate : load.immediate;
        load.op = Op::Load;
        load.type = integerOfSize(size);
        load.immediate = 0;
        load.flags = module[load.symbol].alignment % 2 == 0 ? Plain | Aligned : Plain;
        load.extent = UINT32_MAX;
        load.operands.resize(2);
        Inserter inserter = Inserter::before(function, value);
        const ValueId whole = inserter.add(load);
        if (isLoad) return replacements.replace(value, extract(function, inserter, whole, function[value].type, byte));
        const ValueId merged = deposit(function, inserter, whole, function[value].operands[kStored], byte);
        function[value].operands[kStored] = merged;
        function[value].immediate = 0;
        function[value].flags = load.flags;
    }

    Module& module;
    const CallGraph& graph;
    FunctionId id;
    Function& function;
    bool runsOnce;
    std::map<SymbolId, std::vector<ValueId>> accesses;
    Replacements replacements{function};
};

bool removeUnreadStores(Function& function, const std::vector<VariableUse>& uses) {
    bool changed = false;
    for (const Block& block : function.blocks)
        for (const ValueId id : block.code) {
            const Instruction& store = function[id];
            if (store.op != Op::Store || store.symbol == SymbolId::None) continue;
            if (uses[index(store.symbol)].hidden || uses[index(store.symbol)].loaded) continue;
            markRemoved(function, id);
            changed = true;
        }
    if (changed) sweep(function);
    return changed;
}

}  // namespace

std::vector<FunctionId> promoteVariables(Module& module, const CallGraph& graph, const std::vector<bool>& chosen) {
    std::vector<VariableUse> uses = surveyVariables(module);
    const std::vector<bool> once = findRunOnce(module, graph);
    const std::vector<bool> watched = findWatchedVariables(module, graph, once);
    for (size_t symbol = 0; symbol < uses.size(); ++symbol)
        if (watched[symbol]) uses[symbol].shared = true;  // with the debugger

    std::vector<FunctionId> changed;
    for (const FunctionId id : module.functionIds()) {
        if (module[id].kind != FunctionKind::Code || module[id].is(Pinned) || (!chosen.empty() && !chosen[index(id)]))
            continue;
        const bool dropped = removeUnreadStores(module[id], uses);
        if (Promoter(module, graph, id, once[index(id)]).run(uses) || dropped) changed.push_back(id);
    }
    return changed;
}

}  // namespace poly8::opt
