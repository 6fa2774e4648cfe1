// Only a function that runs once can take a global out of memory, so only those are searched.
#include "backends/opt/program/watched_variables.hpp"

#include <algorithm>
#include <map>

#include "backends/analysis/function/loops.hpp"
#include "backends/analysis/program/effects.hpp"

namespace poly8::opt {
namespace {

class AssemblyUse {
public:
    AssemblyUse(const Module& module, const CallGraph& graph) : module(module), byFunction(module.functions.size()) {
        for (const FunctionId id : graph.calleesFirst()) {
            const Function& function = module[id];
            byFunction[index(id)] =
                function.kind != FunctionKind::Code ||
                std::ranges::any_of(function.blocks, [&](const Block& block) { return isIn(function, block); });
        }
    }

    bool isIn(const Function& function, const Block& block) const {
        return std::ranges::any_of(block.code, [&](ValueId id) {
            const Instruction& instruction = function[id];
            return instruction.op == Op::Asm ||
                   (instruction.op == Op::Call && byFunction[index(module[instruction.symbol].function)]);
        });
    }

private:
    const Module& module;
    std::vector<bool> byFunction;
};

// What one round of the loop may leave for the next. A variable that each round sets before it reads it, such as the
// counter of an inner loop, is not among them: that is where registers gain most.
std::vector<SymbolId> findCarried(const Function& function, const Dominators& dominators, const Loop& loop) {
    struct Accesses {
        BlockId setIn = BlockId::None;  // the latest store that no earlier one is known to dominate
        bool isReadFirst = false;
    };
    std::map<SymbolId, Accesses> variables;
    for (const BlockId block : loop.blocks)
        for (const ValueId id : function[block].code) {
            const Instruction& access = function[id];
            if (!isAccess(access) || access.symbol == SymbolId::None) continue;

            Accesses& known = variables[access.symbol];
            if (known.setIn != BlockId::None && dominators.dominates(known.setIn, block)) continue;
            if (access.op == Op::Store)
                known.setIn = block;
            else
                known.isReadFirst = true;
        }

    std::vector<SymbolId> carried;
    for (const auto& [variable, known] : variables)
        if (known.isReadFirst && known.setIn != BlockId::None) carried.push_back(variable);
    return carried;
}

}  // namespace

std::vector<bool> findWatchedVariables(const Module& module, const CallGraph& graph,
                                       const std::vector<bool>& runsOnce) {
    std::vector<bool> watched(module.symbols.size());
    if (!module.machine.is6502()) return watched;

    const AssemblyUse assembly(module, graph);
    for (const FunctionId id : module.functionIds()) {
        const Function& function = module[id];
        if (!runsOnce[index(id)] || function.kind != FunctionKind::Code) continue;

        const Dominators dominators(function);
        const Loops loops(function, dominators);
        const auto runsAssembly = [&](BlockId block) { return assembly.isIn(function, function[block]); };
        for (const Loop& loop : loops.all()) {
            if (loop.parent != LoopId::None || !std::ranges::any_of(loop.blocks, runsAssembly)) continue;
            for (const SymbolId variable : findCarried(function, dominators, loop))
                watched[index(variable)] = module[variable].owner == FunctionId::None;
        }
    }
    return watched;
}

}  // namespace poly8::opt
