// A function owns its values and blocks by number, so a plain copy of the struct is a copy of the code. The work is in
// giving the copy a symbol, a name and a place of its own.
//
// A unit is one Prog8 block, as the list of items that the layout places. Keep and Exposed say that a symbol must stay
// though the IR does not use it, and that assembly knows it. Escapes and OnlyCalled say that a function's address is
// taken.
#include "backends/opt/rewrite/clone.hpp"

#include <algorithm>
#include <string>
#include <utility>

namespace poly8::opt {
namespace {

// Clones are appended to the module, so the earlier ones of this function all stand after it.
Symbol symbolForClone(const Module& module, FunctionId original, std::string_view suffix) {
    Symbol symbol = module[module[original].symbol];
    const std::string stem = symbol.assemblyName + "__" + std::string(suffix);
    int number = 1;
    for (size_t at = index(original); at < module.functions.size(); ++at) {
        const Symbol& other = module[module.functions[at].symbol];
        if (other.scope == symbol.scope && other.assemblyName.starts_with(stem)) ++number;
    }

    symbol.assemblyName = stem + std::to_string(number);
    symbol.name += "__" + std::string(suffix) + std::to_string(number);
    return symbol;
}

}  // namespace

FunctionId cloneFunction(Module& module, FunctionId original, std::string_view suffix) {
    // Assembly and data know only the original, so the clone has no users but the calls that are sent to it.
    Symbol symbol = symbolForClone(module, original, suffix);
    symbol.traits &= ~(Keep | Exposed);
    const FunctionId id = module.addFunction(std::move(symbol), {});

    Function copy = module[original];
    copy.symbol = module[id].symbol;
    copy.scope = module[id].scope;
    copy.traits &= ~(Escapes | OnlyCalled);
    module[id] = std::move(copy);

    // The original's unit may have an address of its own, and the clone belongs there too. An entry of a jump table
    // also names a function, but does not place it.
    for (Unit& unit : module.units) {
        const auto item = std::ranges::find(unit.items, module[original].symbol, &Item::symbol);
        if (item != unit.items.end() && item->kind == Item::Kind::Symbol)
            unit.items.push_back({.symbol = module[id].symbol, .span = item->span});
    }
    return id;
}

ValueId importConstant(Function& function, const Instruction& floating) {
    if (floating.op == Op::Const) return function.constant(floating.type, floating.immediate);
    return function.address(floating.type, floating.symbol, floating.immediate);
}

}  // namespace poly8::opt
