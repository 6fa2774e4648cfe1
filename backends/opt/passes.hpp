// The passes, each in the file that its comment names. One that gives a bool says whether it changed anything.
// Passes on a function take one of the kind Code. Only those marked so are safe on a Pinned function.
#pragma once

#include <vector>

#include "backends/opt/effects.hpp"
#include "backends/opt/policy.hpp"

namespace poly8::opt {

class AddressFlow;

struct Context {
    Module& module;
    const Policy& policy;
    const Effects* effects = nullptr;  // without them, a call may do anything

    bool mayWrite(const Instruction& call, const Instruction& access) const {
        return effects == nullptr || effects->mayWrite(call, access);
    }
    bool mayRead(const Instruction& call, const Instruction& access) const {
        return effects == nullptr || effects->mayRead(call, access);
    }
    // Only what it loads or stores matters, not that it happens.
    bool isOrdinary(const Instruction& access) const {
        return isPlain(access) && (access.symbol == SymbolId::None || !module[access.symbol].is(Exposed));
    }
};

// How much faster code may grow, and what it must gain for that. The gain is in Policy's units of time, for one
// run of the whole program.
struct Budget {
    int bytes = 0;
    double leastGainPerByte = 0;

    bool spend(int size, double gain) {
        if (size > 0 && (size > bytes || gain < leastGainPerByte * size)) return false;
        bytes -= size;
        return true;
    }
};

enum class Depth : uint8_t { Quick, WithRanges };

// On one function.
bool simplifyInstructions(const Context& context, Function& function, Depth depth);  // simplify.cpp; Pinned too
bool simplifyControlFlow(Function& function);                       // simplify_control_flow.cpp; Pinned too
bool removeDeadCode(const Context& context, Function& function);    // dead_code.cpp; Pinned too
bool forwardLoads(const Context& context, Function& function);      // forward_loads.cpp
bool removeDeadStores(const Context& context, Function& function);  // dead_stores.cpp
bool threadJumps(const Context& context, Function& function);       // thread_jumps.cpp
bool shapeLoops(Function& function);                                // loop_shape.cpp
bool rotateLoops(const Context& context, Function& function);       // rotate_loops.cpp
bool hoistInvariants(const Context& context, Function& function);   // hoist_invariants.cpp
bool promoteInLoops(const Context& context, Function& function);    // promote_in_loops.cpp
bool sinkInstructions(const Context& context, Function& function);  // sink.cpp
bool hoistCommonCode(const Context& context, Function& function);   // hoist_common.cpp
// The three cheap passes, which leave nothing for each other. Pinned too.
void tidy(const Context& context, Function& function, Depth depth = Depth::Quick);  // tidy.cpp

// On the module.
bool pruneSymbols(Module& module);  // prune.cpp
// `chosen` is by index(FunctionId), and may be empty for all. Functions that changed are returned.
std::vector<FunctionId> promoteVariables(Module& module, const CallGraph& graph,
                                         const std::vector<bool>& chosen = {});      // promote.cpp
void recordProvenance(Module& module, const AddressFlow& flow);                      // provenance.cpp
void separateInterrupts(Module& module);                                             // interrupts.cpp
void inlineSmallCalls(const Context& context);                                       // inline_calls.cpp
std::vector<FunctionId> inlineHotCalls(const Context& context, Budget& budget);      // inline_calls.cpp
bool cloneForConstants(const Context& context, Budget& budget);                      // clone_for_constants.cpp
std::vector<FunctionId> propagateArguments(Module& module, const CallGraph& graph);  // arguments.cpp
std::vector<FunctionId> propagateRanges(Module& module, const CallGraph& graph);     // call_ranges.cpp
bool foldIdenticalFunctions(Module& module);                                         // fold_functions.cpp

}  // namespace poly8::opt
