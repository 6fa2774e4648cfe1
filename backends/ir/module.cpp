// Adding to a module. Each entry goes at the end of its table, and its position there is its id for good.
#include "backends/ir/module.hpp"

namespace poly8::ir {

SymbolId Module::add(Symbol symbol) {
    symbols.push_back(std::move(symbol));
    return static_cast<SymbolId>(symbols.size() - 1);
}

ScopeId Module::add(Scope scope) {
    scopes.push_back(std::move(scope));
    return static_cast<ScopeId>(scopes.size() - 1);
}

AssemblyId Module::add(Assembly piece) {
    assembly.push_back(std::move(piece));
    return static_cast<AssemblyId>(assembly.size() - 1);
}

FunctionId Module::addFunction(Symbol symbol, Signature signature) {
    const auto id = static_cast<FunctionId>(functions.size());
    symbol.kind = SymbolKind::Function;
    symbol.function = id;

    // The symbol lies in the enclosing scope, and the function's own names in a new one inside that.
    Function& function = functions.emplace_back();
    function.scope = add(Scope{symbol.assemblyName, symbol.scope});
    function.symbol = add(std::move(symbol));
    function.signature = std::move(signature);
    return id;
}

std::vector<FunctionId> Module::functionIds() const {
    std::vector<FunctionId> ids;
    for (size_t at = 0; at < functions.size(); ++at)
        if (!functions[at].removed) ids.push_back(static_cast<FunctionId>(at));
    return ids;
}

const Signature& Module::signatureOf(const Instruction& call) const {
    return call.op == Op::Call ? callee(call).signature : signatures[call.immediate];
}

}  // namespace poly8::ir
