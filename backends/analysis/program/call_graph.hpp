// Which functions may call which. The graph errs towards too many edges: an indirect call or jump may reach every
// function whose address is taken, and assembly may reach all that it names. A jump into another function counts as a
// call. An interrupt does not: see the trait InInterrupt. The graph is a snapshot, which does not follow later edits.
#pragma once

#include <vector>

#include "backends/analysis/ir_names.hpp"

namespace poly8::analysis {

class CallGraph {
public:
    explicit CallGraph(const Module& module);

    // In ascending order, without repeats. Asmsubs and extsubs are included.
    const std::vector<FunctionId>& callees(FunctionId function) const { return nodes[index(function)].callees; }
    const std::vector<FunctionId>& callers(FunctionId function) const { return nodes[index(function)].callers; }

    // Every function that is not removed, each after all that it calls outside its cycle. A cycle's members stand
    // together.
    const std::vector<FunctionId>& calleesFirst() const { return order; }

    // A number for its strongly connected component, which just the functions that are mutually recursive with it
    // share.
    uint32_t cycle(FunctionId function) const { return nodes[index(function)].cycle; }
    bool isRecursive(FunctionId function) const { return nodes[index(function)].recursive; }
    // Whether `caller` may start again before this Call, CallIndirect or Asm of its own returns.
    bool mayReenter(FunctionId caller, const Instruction& call) const;

    // Whether it may be entered other than by a Call instruction, so that a pass cannot see or change all its callers.
    // That is so if it is a root or Escapes, or if code, data or assembly names it or a label in it.
    bool hasHiddenCallers(FunctionId function) const { return nodes[index(function)].hidden; }
    // The Call instructions that name it.
    uint32_t callCount(FunctionId function) const { return nodes[index(function)].calls; }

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
    void noteMentions(const Function& function, std::vector<FunctionId>& named);
    void addEdgesFrom(FunctionId caller);
    void addTargets(const Assembly& assembly, std::vector<FunctionId>& found) const;
    void addTargets(const Function& function, const Instruction& instruction, std::vector<FunctionId>& found) const;
    void findCycles();

    const Module& module;
    std::vector<Node> nodes;
    std::vector<FunctionId> order;
    std::vector<FunctionId> addressTaken;  // what an indirect call may reach
    std::vector<FunctionId> namedByUnits;  // what assembly outside any function names
};

// The function that a Function or Label symbol, or an Alias of one, leads into; else None.
FunctionId functionAt(const Module& module, SymbolId symbol);

// By index(FunctionId): how often it is estimated to be called in one run of the program. A static guess, for costs.
std::vector<double> callFrequencies(const Module& module, const CallGraph& graph);

}  // namespace poly8::analysis
