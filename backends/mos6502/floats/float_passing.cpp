// Float arguments and results become stores and loads of variables:
//
//     y = f(x)             ->    f.argument_0 = x;  f();  y = place
//     f(a): ... return r   ->    f(): a = f.argument_0; ...  place = r;  return
//
// Each copy of a float takes five loads and five stores, so the variables are chosen to save copies. If the function
// begins by storing a parameter somewhere, callers store the argument right there. If it returns what it has just
// loaded from somewhere, callers load the result from there.
//
// Static variables serve because the function is not recursive, and all its calls are known. A *place* is five bytes at
// a constant address in a variable that no device or interrupt handler shares. In the IR, a Param instruction gives
// parameter number `immediate`, and the Result and Flag instructions after a call give what it returns.
#include "backends/mos6502/floats/float_passing.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/inserter.hpp"
#include "backends/opt/rewrite/replacements.hpp"

namespace poly8::mos6502::prepare {
namespace {

// Turns the call's Result into a load, in place, so that its users need no change.
void loadResult(Function& caller, ValueId call, FloatPlace place) {
    // Flag instructions must still follow the call at once, so they move in front of the load.
    std::vector<ValueId>& code = caller[caller[call].block].code;
    const auto isFlag = [&](ValueId id) { return caller[id].op == Op::Flag; };
    const auto belongsToCall = [&](ValueId id) { return isFlag(id) || caller[id].op == Op::Result; };
    const auto first = std::ranges::find(code, call) + 1;
    const auto end = std::find_if_not(first, code.end(), belongsToCall);
    const auto firstResult = std::stable_partition(first, end, isFlag);

    for (auto result = firstResult; result != end; ++result) {
        Instruction load = loadFloat(caller, place);
        load.block = caller[call].block;
        load.inlinedAt = caller[call].inlinedAt;
        load.span = caller[call].span;
        caller[*result] = std::move(load);
    }
}

}  // namespace

bool canChangeSignature(const Module& module, const CallGraph& graph, FunctionId id) {
    // Every call must be rewritten, so none may go through the function's address or stand in assembly.
    if (module[id].is(Escapes) || graph.hasHiddenCallers(id)) return false;

    // An Isolated function, such as an interrupt handler, shares no temporaries with the others. The variables for
    // arguments and results would be shared.
    const auto isOnSameSide = [&](FunctionId caller) { return module[caller].is(Isolated) == module[id].is(Isolated); };
    return std::ranges::all_of(graph.callers(id), isOnSameSide);
}

FloatPassing::FloatPassing(Module& module, const CallGraph& graph, FunctionId id)
    : module(module), id(id), function(module[id]) {
    for (const FunctionId callerId : graph.callers(id)) {
        Function& caller = module[callerId];
        for (const Block& block : caller.blocks)
            for (const ValueId value : block.code)
                if (caller[value].op == Op::Call && caller[value].symbol == function.symbol)
                    sites.push_back({&caller, value});
    }
}

// By stored value: the float stores with which the function begins, as long as each goes to another variable. Nothing
// runs before them and their order does not matter, so a caller can make them instead.
std::map<ValueId, ValueId> FloatPassing::openingStores() const {
    std::map<ValueId, ValueId> stores;
    std::vector<SymbolId> variables;
    for (const ValueId value : function[BlockId::Entry].code) {
        const Instruction& store = function[value];
        if (store.op == Op::Param) continue;

        const bool storesFloat = store.op == Op::Store && floatPlaceOf(module, function, store);
        if (!storesFloat || std::ranges::count(variables, store.symbol) != 0) break;
        variables.push_back(store.symbol);
        stores.emplace(store.operands[kStored], value);
    }
    return stores;
}

std::vector<SymbolId> FloatPassing::passArguments() {
    const std::map<ValueId, ValueId> stores = openingStores();
    std::vector<ValueId> parameters = function[BlockId::Entry].code;
    std::erase_if(parameters, [&](ValueId value) { return function[value].op != Op::Param; });
    const auto numberOf = [&](ValueId parameter) { return function[parameter].immediate; };

    // From the last, so that dropping one does not renumber those still to come.
    std::vector<SymbolId> made;
    Replacements replacements(function);
    for (int64_t number = std::ssize(function.signature.parameters) - 1; number >= 0; --number) {
        // A parameter that is never used has no Param instruction, and is left as it is.
        const auto found = std::ranges::find(parameters, number, numberOf);
        if (function.signature.parameters[number] != Slot{Type::Float} || found == parameters.end()) continue;
        const ValueId parameter = *found;
        parameters.erase(found);

        // Only a new variable is known to keep its value while the function runs. The target of an opening store is the
        // program's or the library's, which the function may write again.
        FloatPlace place;
        if (const auto store = stores.find(parameter); store != stores.end()) {
            place = *floatPlaceOf(module, function, function[store->second]);
            markRemoved(function, store->second);
        } else {
            place = addFloatVariable(module, "argument_" + std::to_string(number), id);
            made.push_back(place.symbol);
        }

        replacements.replace(parameter, Inserter::atStart(function, BlockId::Entry).add(loadFloat(function, place)));
        for (const ValueId other : parameters)
            if (numberOf(other) > number) --function[other].immediate;
        moveArgumentTo(place, number);
    }

    replacements.apply();
    return made;
}

// Drops it from the signature, and makes each call store it instead.
void FloatPassing::moveArgumentTo(FloatPlace place, int64_t number) {
    function.signature.parameters.erase(function.signature.parameters.begin() + number);
    for (const CallSite& site : sites) {
        Function& caller = *site.caller;
        Inserter::before(caller, site.call).add(storeFloat(caller, place, caller[site.call].operands[number]));
        std::vector<ValueId>& arguments = caller[site.call].operands;
        arguments.erase(arguments.begin() + number);
    }
}

// The one place from which every Return has just loaded its value, if there is one. Nothing comes between such a load
// and the caller's, so the place still holds the result there.
std::optional<FloatPlace> FloatPassing::commonPlaceOf(const std::vector<ValueId>& returns) const {
    std::optional<FloatPlace> common;
    for (const ValueId exit : returns) {
        const ValueId value = function[exit].operands[0];
        const std::vector<ValueId>& code = function[function[exit].block].code;
        const bool isJustComputed = code.size() > 1 && code[code.size() - 2] == value;
        if (!isJustComputed) return std::nullopt;

        const std::optional<FloatPlace> place = floatPlaceOf(module, function, function[value]);
        if (!place || (common && place != common)) return std::nullopt;
        common = place;
    }
    return common;
}

bool FloatPassing::passResult(FloatPlace spare) {
    if (function.signature.results != std::vector<Slot>{{Type::Float}}) return false;

    std::vector<ValueId> returns;
    for (const BlockId block : function.blockIds())
        if (function[function.terminator(block)].op == Op::Return) returns.push_back(function.terminator(block));
    const std::optional<FloatPlace> common = commonPlaceOf(returns);

    // After allocateFloats() each use has a load of its own, so a load before a Return has no other user.
    for (const ValueId exit : returns) {
        const ValueId value = function[exit].operands[0];
        function[exit].operands.clear();
        if (common)
            markRemoved(function, value);
        else
            Inserter::before(function, exit).add(storeFloat(function, spare, value));
    }
    sweep(function);
    function.signature.results.clear();

    for (const CallSite& site : sites) loadResult(*site.caller, site.call, common.value_or(spare));
    return !common;
}

}  // namespace poly8::mos6502::prepare
