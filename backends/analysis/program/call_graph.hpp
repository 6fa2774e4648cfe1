// Which functions may call which. An indirect call or jump may reach every function whose address is taken, and
// assembly reaches what it names. Interrupts are no calls: see InInterrupt.
#pragma once

#include <vector>

#include "backends/analysis/ir_names.hpp"

namespace poly8::analysis {

class CallGraph {
public:
    explicit CallGraph(const Module& module);

    // Each function once, of every kind.
    const std::vector<FunctionId>& callees(FunctionId function) const { return nodes[index(function)].callees; }
    const std::vector<FunctionId>& callers(FunctionId function) const { return nodes[index(function)].callers; }
    // Every function that is not removed. The members of a cycle stand together.
    const std::vector<FunctionId>& calleesFirst() const { return order; }

    uint32_t cycle(FunctionId function) const { return nodes[index(function)].cycle; }  // the same for mutual callers
    bool isRecursive(FunctionId function) const { return nodes[index(function)].recursive; }
    // Whether `caller` may start again before this Call, CallIndirect or Asm of its own returns.
    bool mayReenter(FunctionId caller, const Instruction& call) const;

    // Code, data or assembly names it, or a label in it, other than by a Call; or it Escapes, or is a root.
    bool hasHiddenCallers(FunctionId function) const { return nodes[index(function)].hidden; }
    uint32_t callCount(FunctionId function) const { return nodes[index(function)].calls; }  // Call instructions

    // The functions that one instruction of `function` may enter directly.
    std::vector<FunctionId> targets(const Function& function, const Instruction& instruction) const;

private:
    struct Node {
        std::vector<FunctionId> callees;
        std::vector<FunctionId> callers;
        uint32_t cycle = 0;
        uint32_t calls = 0;
        bool recursive = false;
        bool hidden = false;
    };

    void findHiddenCallers();
    void addTargets(const Assembly& assembly, std::vector<FunctionId>& found) const;
    void addTargets(const Function& function, const Instruction& instruction, std::vector<FunctionId>& found) const;
    void findCycles();

    const Module& module;
    std::vector<Node> nodes;
    std::vector<FunctionId> order;
    std::vector<FunctionId> addressed;     // what an indirect call may reach
    std::vector<FunctionId> namedByUnits;  // what assembly outside any function names
};

// The function that a Function or Label symbol, or an Alias of one, leads into; else None.
FunctionId functionAt(const Module& module, SymbolId symbol);

// By index(FunctionId): estimated calls in one run of the program.
std::vector<double> callFrequencies(const Module& module, const CallGraph& graph);

}  // namespace poly8::analysis
