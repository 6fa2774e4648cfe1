// Replaces each load of a `bool @contended` by a constant: whether any function that reads that flag may run in an
// interrupt. All loads are found before any is replaced, since one reader in a handler makes the flag true for all.
#include "backends/opt/interrupts/contended_flags.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "backends/opt/program/prune.hpp"
#include "backends/opt/rewrite/replacements.hpp"
#include "backends/opt/simplify/simplify_function.hpp"

namespace poly8::opt {

bool resolveContendedFlags(const Context& context, const Threads* threads) {
    Module& module = context.module;
    const auto isFlag = [](const Symbol& symbol) { return symbol.is(Contended) && !symbol.removed; };
    if (std::ranges::none_of(module.symbols, isFlag)) return false;

    std::map<FunctionId, std::vector<ValueId>> loadsByFunction;
    std::set<SymbolId> trueFlags;
    for (const FunctionId id : module.functionIds())
        for (const Block& block : module[id].blocks)
            for (const ValueId value : block.code) {
                const Instruction& load = module[id][value];
                if (load.op != Op::Load || load.symbol == SymbolId::None || !isFlag(module[load.symbol])) continue;
                loadsByFunction[id].push_back(value);
                if (threads != nullptr && threads->mayRunInInterrupt(id)) trueFlags.insert(load.symbol);
            }

    // The branches are folded here, and not left to later passes, so that even -O0 drops the unneeded code.
    for (const auto& [id, loads] : loadsByFunction) {
        Function& function = module[id];
        Replacements replacements(function);
        for (const ValueId load : loads) {
            const bool isTrue = trueFlags.contains(function[load].symbol);
            replacements.replace(load, function.constant(Type::I8, isTrue ? 1 : 0));
        }
        replacements.apply();
        simplifyFunction(context, function);
    }

    pruneSymbols(module);
    return true;
}

}  // namespace poly8::opt
