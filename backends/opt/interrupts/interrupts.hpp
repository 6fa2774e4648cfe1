// Keeps interrupt handlers and the code that they interrupt apart. docs/interrupts.md says what a program can count on.
#pragma once

#include "backends/opt/context.hpp"
#include "backends/opt/interrupts/guards.hpp"

namespace poly8::opt {

class Interrupts {
public:
    explicit Interrupts(const Context& context) : context(context), module(context.module) {}

    // Before any pass that assumes that nothing else runs. It finds the handlers, gives them their own copies of
    // shared functions where it can, and makes the variables that carry values in or out of them Volatile.
    void separate();

    // After the last pass. Whatever working storage is still shared is saved around each handler.
    void guard();

private:
    void settleContention(const Threads* threads);  // null if there is only one
    void planGuards(const CallGraph& graph, const Threads& threads);
    void markFunctions(const Threads& threads);

    const Context& context;
    Module& module;
    Handlers handlers;
    std::vector<GuardPlan> plans;  // for each gate
    std::map<SymbolId, SymbolId> conditions;
};

}  // namespace poly8::opt
