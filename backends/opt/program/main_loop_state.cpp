// Finds the globals that keep their addresses for a debugger's sake, though they could become SSA values. A game's main
// loop is recognized as an outermost loop that runs assembly, as it does to wait for the next frame, and its state as
// the variables that are loop-carried in it. A wrong guess changes only where a value is kept.
#include "backends/opt/program/main_loop_state.hpp"

#include <algorithm>
#include <map>

#include "backends/analysis/function/loops.hpp"
#include "backends/analysis/program/effects.hpp"

namespace poly8::opt {
namespace {

// Tells whether code runs assembly, itself or through direct calls. Every function that is not of the kind Code counts:
// subs written in assembly, and routines in the system's ROM.
class AssemblyUse {
public:
    // Callees come first, so one sweep does. It may miss assembly that is reached only round a cycle of calls.
    AssemblyUse(const Module& module, const CallGraph& graph) : module(module), byFunction(module.functions.size()) {
        for (const FunctionId id : graph.calleesFirst()) {
            const Function& function = module[id];
            const auto runsAssembly = [&](const Block& block) { return isIn(function, block); };
            byFunction[index(id)] =
                function.kind != FunctionKind::Code || std::ranges::any_of(function.blocks, runsAssembly);
        }
    }

    bool isIn(const Function& function, const Block& block) const {
        return std::ranges::any_of(block.code, [&](ValueId id) {
            const Instruction& instruction = function[id];
            if (instruction.op != Op::Call) return instruction.op == Op::Asm;
            return byFunction[index(module[instruction.symbol].function)];
        });
    }

private:
    const Module& module;
    std::vector<bool> byFunction;
};

// The variables that the loop stores to, and that a trip may load before it has stored to them. One that each trip sets
// first, such as the counter of an inner loop, is not among them, and that is where registers gain most.
std::vector<SymbolId> findLoopCarried(const Function& function, const Dominators& dominators, const Loop& loop) {
    // Only one store is remembered, so a load that several stores cover between them counts as coming first.
    struct Accesses {
        BlockId storeBlock = BlockId::None;  // of the latest store that the one before it does not dominate
        bool mayLoadFirst = false;
    };

    // The blocks are in reverse postorder, so a store is met before the accesses that it dominates.
    std::map<SymbolId, Accesses> variables;
    for (const BlockId block : loop.blocks)
        for (const ValueId id : function[block].code) {
            const Instruction& access = function[id];
            if (!isAccess(access) || access.symbol == SymbolId::None) continue;

            Accesses& known = variables[access.symbol];
            if (known.storeBlock != BlockId::None && dominators.dominates(known.storeBlock, block)) continue;
            if (access.op == Op::Store)
                known.storeBlock = block;
            else
                known.mayLoadFirst = true;
        }

    std::vector<SymbolId> carried;
    for (const auto& [variable, known] : variables)
        if (known.mayLoadFirst && known.storeBlock != BlockId::None) carried.push_back(variable);
    return carried;
}

}  // namespace

std::vector<bool> findMainLoopState(const Module& module, const CallGraph& graph, const std::vector<bool>& runsOnce) {
    std::vector<bool> isState(module.symbols.size());
    if (!module.machine.is6502()) return isState;

    const AssemblyUse assembly(module, graph);
    for (const FunctionId id : module.functionIds()) {
        // Only a function that runs once is in danger of taking such a global out of memory: in any other, a value that
        // is loaded before it is stored may come from an earlier call.
        const Function& function = module[id];
        if (!runsOnce[index(id)] || function.kind != FunctionKind::Code) continue;

        const Dominators dominators(function);
        const Loops loops(function, dominators);
        const auto runsAssembly = [&](BlockId block) { return assembly.isIn(function, function[block]); };
        for (const Loop& loop : loops.all()) {
            if (loop.parent != LoopId::None || !std::ranges::any_of(loop.blocks, runsAssembly)) continue;
            for (const SymbolId variable : findLoopCarried(function, dominators, loop))
                if (module[variable].owner == FunctionId::None) isState[index(variable)] = true;
        }
    }
    return isState;
}

}  // namespace poly8::opt
