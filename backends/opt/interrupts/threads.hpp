// A thread is code that cannot interrupt itself: the main program, the handlers behind one vector, or a callback.
// This tells which thread each function, piece of assembly and variable belongs to, if it is only one.
#pragma once

#include <vector>

#include "backends/analysis/program/effects.hpp"
#include "backends/opt/interrupts/handlers.hpp"

namespace poly8::opt {

enum class Thread : uint32_t { None, Several, Main, Dispatchers, FirstOther };

constexpr Thread join(Thread first, Thread second) {
    return first == Thread::None || first == second ? second : second == Thread::None ? first : Thread::Several;
}

class Threads {
public:
    using Node = Routes::Node;

    Threads(const Routes& routes, const Handlers& handlers);

    const Routes& routes;

    Thread of(Node node) const { return threads[node]; }
    Thread of(FunctionId function) const { return threads[Routes::nodeOf(function)]; }
    Thread of(SymbolId variable) const { return variables[index(variable)]; }  // by the code that names it
    bool runsInMain(FunctionId function) const { return inMain[Routes::nodeOf(function)]; }
    bool runsInCallback(FunctionId function) const { return inCallback[Routes::nodeOf(function)]; }
    bool runsInHandler(FunctionId function) const { return inHandler[Routes::nodeOf(function)]; }
    // Or in a library's entry.
    bool runsInInterrupt(FunctionId function) const { return inTree[Routes::nodeOf(function)]; }

    // For each of Handlers::gates.
    struct Tree {
        Thread thread = Thread::None;
        std::vector<Node> nodes;  // all that can run from the gate on, itself included
        bool unmasksInterrupts = false;
    };
    const std::vector<Tree>& trees() const { return gateTrees; }

private:
    bool isInstalling(Node from, Node to) const;
    Tree treeOf(const Gate& gate);
    void nameGateThreads(const Handlers& handlers);
    void spread(Node root, Thread thread);
    void findVariables();

    std::vector<Thread> threads;
    std::vector<Thread> variables;
    std::vector<bool> inMain;
    std::vector<bool> inCallback;
    std::vector<bool> inHandler;
    std::vector<bool> inTree;
    std::vector<bool> isGate;
    std::vector<bool> isDispatcher;
    std::vector<uint32_t> visits;
    std::vector<Tree> gateTrees;
    uint32_t count = index(Thread::FirstOther);
};

// Whether the gate can be entered again before its handler has ended.
inline bool mayRestart(const Gate& gate, const Threads::Tree& tree) {
    return gate.isLibraryEntry || gate.vectors.size() > 1 || tree.unmasksInterrupts;
}

// Calls `action` with each symbol that the function's own instructions, or the piece, access or take the address of.
template <typename Action>
void forEachMention(const Routes& routes, Routes::Node node, Action action) {
    const Module& module = routes.module;
    const auto mention = [&](SymbolId id) { action(module[id].kind == SymbolKind::Alias ? module[id].target : id); };
    if (const auto piece = routes.pieceOf(node))
        for (const SymbolId symbol : module[*piece].references) mention(symbol);
    if (routes.functionOf(node) == FunctionId::None) return;

    const Function& function = module[routes.functionOf(node)];
    for (const Block& block : function.blocks)
        for (const ValueId value : block.code) {
            if (isAccess(function[value]) && function[value].symbol != SymbolId::None) mention(function[value].symbol);
            for (const ValueId operand : function[value].operands)
                if (function[operand].op == Op::Address) mention(function[operand].symbol);
        }
}

}  // namespace poly8::opt
