// Finds the calls that may lead back to the sub that makes them: directly, through tables and pointers, or through
// assembly. Such a call is a *reentry*.
//
// It would be safe to let every indirect call reach every sub whose address is taken. But then any program with a table
// of handlers would look recursive, and pay for it. So the graph also follows which addresses each variable can hold.
#pragma once

#include <set>
#include <vector>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

class CallCycles {
public:
    // Where a call through a variable or a table is taken to go.
    enum class Precision : uint8_t {
        // To the subs whose addresses the source puts there. This may miss a cycle, and is meant for warnings.
        Likely,
        // To those and, unless every store to it is in sight, to any sub whose address is known. This misses none.
        Possible,
    };

    CallCycles(const ir::Module& whole, Precision how);

    // Whether each can lead to the other, or they are the same.
    bool areInOneCycle(FunctionId one, FunctionId other) const { return cycles[index(one)] == cycles[index(other)]; }

    // The instructions of the function from which it may be entered again.
    std::set<ValueId> reentries(FunctionId id) const;

private:
    // The graph has a node for each function, one for the contents of each symbol, and one for all unknown targets.
    using Node = uint32_t;
    using Nodes = std::vector<Node>;
    Node contentsOf(SymbolId symbol) const { return module.functions.size() + index(symbol); }
    Node unknownTarget() const { return module.functions.size() + module.symbols.size(); }

    void addEdgesOf(FunctionId id, std::vector<Nodes>& successors) const;

    // Each of these appends to `targets` the nodes that control may go to.
    void addInstructionTargets(const ir::Function& function, const ir::Instruction& call, Nodes& targets) const;
    void addAssemblyTargets(const ir::Function& function, ir::AssemblyId piece, Nodes& targets) const;
    void addPointerTargets(const ir::Function& function, ValueId address, Nodes& targets) const;
    void addAddressOf(SymbolId symbol, Nodes& targets) const;
    void addFunctionHolding(SymbolId symbol, Nodes& targets) const;

    const ir::Module& module;
    Precision precision;
    std::vector<Node> cycles;  // by node: the one that stands for its strongly connected component
};

// The function that a symbol names, or that holds its label; else None.
FunctionId functionHolding(const ir::Module& module, SymbolId symbol);

}  // namespace poly8::lower
