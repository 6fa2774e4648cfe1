// Where all of a function's calls are known, its float arguments and its float result travel in variables.
#include "backends/mos6502/prepare/floats_in_memory.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "backends/ir/edit.hpp"
#include "backends/mos6502/prepare/float_places.hpp"
#include "backends/opt/rewrite/inserter.hpp"
#include "backends/opt/rewrite/replacements.hpp"

namespace poly8::mos6502::prepare {
namespace {

bool holdsFloats(const Function& function) {
    return !function.removed && std::ranges::count(function.values, Type::Float, &Instruction::type) != 0;
}

// Its callers are all in the IR, and can be changed.
class Callee {
public:
    Callee(Module& module, const CallGraph& graph, FunctionId id) : module(module), function(module[id]) {
        for (const FunctionId caller : graph.callers(id))
            for (const Block& block : module[caller].blocks)
                for (const ValueId value : block.code)
                    if (module[caller][value].op == Op::Call && module[caller][value].symbol == function.symbol)
                        sites.emplace_back(&module[caller], value);
    }

    // Gives the variables that it made for them.
    std::vector<SymbolId> passArguments() {
        std::map<ValueId, ValueId> stores = openingStores();
        std::vector<ValueId> parameters;
        for (const ValueId id : function[BlockId::Entry].code)
            if (function[id].op == Op::Param) parameters.push_back(id);
        std::vector<SymbolId> made;
        Replacements replacements(function);
        for (auto number = std::ssize(function.signature.parameters); number-- > 0;) {
            const auto found =
                std::ranges::find(parameters, number, [&](ValueId id) { return function[id].immediate; });
            if (function.signature.parameters[number].type != Type::Float || found == parameters.end()) continue;
            const ValueId parameter = *found;
            parameters.erase(found);
            FloatPlace place;
            if (stores.contains(parameter)) {
                place = *floatPlaceOf(module, function, function[stores[parameter]]);
                markRemoved(function, stores[parameter]);
            } else {
                place =
                    addFloatVariable(module, "argument_" + std::to_string(number), module[function.symbol].function);
                made.push_back(place.symbol);
            }
            replacements.replace(parameter,
                                 Inserter::atStart(function, BlockId::Entry).add(loadFloat(function, place)));
            for (const ValueId other : parameters)
                if (function[other].immediate > number) --function[other].immediate;
            function.signature.parameters.erase(function.signature.parameters.begin() + number);
            for (const auto& [caller, call] : sites) {
                Inserter::before(*caller, call).add(storeFloat(*caller, place, (*caller)[call].operands[number]));
                (*caller)[call].operands.erase((*caller)[call].operands.begin() + number);
            }
        }
        replacements.apply();
        return made;
    }

    // Callers load it from where it already is, or else from `spare`. True if that is used.
    bool passResult(FloatPlace spare) {
        if (function.signature.results != std::vector<Slot>{{Type::Float}}) return false;
        std::vector<ValueId> returns;
        std::vector<std::optional<FloatPlace>> places;
        for (const BlockId block : function.blockIds()) {
            const std::vector<ValueId>& code = function[block].code;
            if (function[code.back()].op != Op::Return) continue;
            returns.push_back(code.back());
            const ValueId value = function[code.back()].operands[0];
            const bool isJustLoaded = code.size() > 1 && code[code.size() - 2] == value;
            places.push_back(isJustLoaded ? floatPlaceOf(module, function, function[value]) : std::nullopt);
        }
        const bool agree = !places.empty() && places[0] && std::ranges::count(places, places[0]) == std::ssize(places);
        const FloatPlace place = agree ? *places[0] : spare;
        for (const ValueId exit : returns) {
            const ValueId value = std::exchange(function[exit].operands, {})[0];
            if (agree)
                markRemoved(function, value);
            else
                Inserter::before(function, exit).add(storeFloat(function, place, value));
        }
        sweep(function);
        function.signature.results.clear();
        for (const auto& [caller, call] : sites) loadResult(*caller, call, place);
        return !agree;
    }

private:
    // By parameter: the stores with which the function begins, each to a variable of its own.
    std::map<ValueId, ValueId> openingStores() const {
        std::map<ValueId, ValueId> stores;
        std::vector<SymbolId> seen;
        for (const ValueId id : function[BlockId::Entry].code) {
            const Instruction& store = function[id];
            if (store.op == Op::Param) continue;
            if (store.op != Op::Store || !floatPlaceOf(module, function, store) ||
                std::ranges::count(seen, store.symbol) != 0)
                break;
            seen.push_back(store.symbol);
            stores.emplace(store.operands[kStored], id);
        }
        return stores;
    }

    static void loadResult(Function& caller, ValueId call, FloatPlace place) {
        std::vector<ValueId>& code = caller[caller[call].block].code;
        const auto first = std::ranges::find(code, call) + 1;
        const auto last = std::find_if(
            first, code.end(), [&](ValueId id) { return caller[id].op != Op::Result && caller[id].op != Op::Flag; });
        for (auto result = std::stable_partition(first, last, [&](ValueId id) { return caller[id].op == Op::Flag; });
             result != last; ++result) {
            Instruction load = loadFloat(caller, place);
            load.block = caller[call].block;
            load.inlinedAt = caller[call].inlinedAt;
            load.span = caller[call].span;
            caller[*result] = std::move(load);
        }
    }

    Module& module;
    Function& function;
    std::vector<std::pair<Function*, ValueId>> sites;
};

}  // namespace

bool keepFloatsInMemory(Context context, const CallGraph& graph) {
    Module& module = context.module;
    if (std::ranges::none_of(module.functions, holdsFloats)) return false;
    const Effects effects(module, graph);
    context.effects = &effects;
    const std::vector<double> calls = callFrequencies(module, graph);
    const size_t firstNew = module.symbols.size();
    FloatSlots shared(module, firstNew);
    std::map<uint32_t, uint32_t> slotsUsed;  // by cycle, callees included
    for (const FunctionId id : graph.calleesFirst()) {
        Function& function = module[id];
        uint32_t& used = slotsUsed[graph.cycle(id)];
        for (const FunctionId callee : graph.callees(id)) used = std::max(used, slotsUsed[graph.cycle(callee)]);
        if (function.kind != FunctionKind::Code || function.is(Pinned) || graph.isRecursive(id) ||
            !holdsFloats(function))
            continue;
        const auto runsAlike = [&](FunctionId caller) { return module[caller].is(Isolated) == function.is(Isolated); };
        std::optional<Callee> callee;
        if (!function.is(Escapes) && !graph.hasHiddenCallers(id) && std::ranges::all_of(graph.callers(id), runsAlike))
            callee.emplace(module, graph, id);
        FloatSlots own(module, firstNew, id);
        FloatSlots& slots = function.is(Isolated) ? own : shared;
        const uint32_t first = function.is(Isolated) ? 0 : used;
        uint32_t end = giveFloatsHomes(context, function, slots, first,
                                       callee ? callee->passArguments() : std::vector<SymbolId>{});
        if (callee && callee->passResult(slots[first])) end = std::max(end, first + 1);
        if (!function.is(Isolated)) used = end;
    }
    shareFloatCopies(context, calls);
    return true;
}

}  // namespace poly8::mos6502::prepare
