// The passes, each in the file that its comment names. One that gives a bool says whether it changed anything.
// Passes on a function take one of the kind Code. Only those marked so are safe on a Pinned function.
#pragma once

#include <vector>

#include "backends/analysis/program/address_flow.hpp"
#include "backends/analysis/program/effects.hpp"
#include "backends/opt/policy.hpp"

namespace poly8::opt {

class ShapedLoops;

struct Context {
    Module& module;
    const Policy& policy;
    const Effects* effects = nullptr;  // without them, a call may do anything
    bool trustsIndexes = false;        // no load has been moved to where the program would not make it
    bool keepsAddresses = false;       // the loops' pointers are chosen, and no sum is folded back into an access

    // `other` is any instruction.
    bool mayWrite(const Function& function, const Instruction& other, const Instruction& access) const {
        if (other.op == Op::Store) return mayAlias(module, function, other, access);
        return has(other.op, Calls) && (effects == nullptr || effects->mayWrite(other, access));
    }
    bool mayRead(const Function& function, const Instruction& other, const Instruction& access) const {
        if (isAccess(other))
            return other.op == Op::Load ? mayAlias(module, function, other, access)
                                        : switchesBanks(module, function, other);
        return has(other.op, Calls) && (effects == nullptr || effects->mayRead(other, access));
    }
    // No code that the IR does not show knows the place, so no loop can be waiting for it to change.
    bool isPrivate(const Instruction& access) const {
        return isPlain(access) && (regionsOf(module, access) & kOutsideVariables) == 0;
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

enum class Depth : uint8_t { Quick, WithRanges, WithGuesses };

// On one function.
bool simplifyInstructions(const Context& context, Function& function, Depth depth);  // simplify.cpp; Pinned too
bool simplifyControlFlow(Function& function);                     // simplify_control_flow.cpp; Pinned too
bool removeDeadCode(const Context& context, Function& function);  // dead_code.cpp; Pinned too
// Those three, until they leave nothing for each other.
void tidy(const Context& context, Function& function, Depth depth = Depth::Quick);  // tidy.cpp; Pinned too
// Numbers the blocks in reverse postorder, unless it is Pinned, and the values in their order.
void renumber(Function& function);                                     // tidy.cpp; Pinned too
bool removeTailRecursion(const Context& context, Function& function);  // tail_calls.cpp
bool convertBranches(const Context& context, Function& function);      // convert_branches.cpp
bool forwardLoads(const Context& context, Function& function);         // forward_loads.cpp
bool removeDeadStores(const Context& context, Function& function);     // dead_stores.cpp
bool threadJumps(const Context& context, Function& function);          // thread_jumps.cpp
bool sinkInstructions(const Context& context, Function& function);     // sink.cpp
bool rebaseIndexes(const Context& context, Function& function);        // rebase_indexes.cpp
bool hoistCommonCode(const Context& context, Function& function);      // hoist_common.cpp

// On one function's loops. All but hoistInvariants may leave `loops` out of date if they change anything.
bool rotateLoops(const Context& context, Function& function, const ShapedLoops& loops);      // rotate_loops.cpp
bool hoistInvariants(const Context& context, Function& function, const ShapedLoops& loops);  // hoist_invariants.cpp
bool promoteInLoops(const Context& context, Function& function, const ShapedLoops& loops);   // promote_in_loops.cpp
bool reduceStrength(const Context& context, Function& function, const ShapedLoops& loops);   // reduce_strength.cpp
bool indexByBytes(const Context& context, Function& function, const ShapedLoops& loops);     // index_by_bytes.cpp
bool reverseLoops(const Context& context, Function& function, const ShapedLoops& loops);     // reverse_loops.cpp
bool jamLoops(const Context& context, Function& function, Budget& budget, double calls);     // jam_loops.cpp
bool recountLoops(const Context& context, Function& function, const ShapedLoops& loops);     // recount_loops.cpp

// On the module. Those that give functions give the ones that they changed.
using Changed = std::vector<FunctionId>;
bool pruneSymbols(Module& module);  // prune.cpp
// `chosen` is by index(FunctionId), and may be empty for all.
Changed promoteVariables(Module& module, const CallGraph& graph, const std::vector<bool>& chosen = {});  // promote.cpp
void recordProvenance(Module& module, const AddressFlow& flow);            // provenance.cpp
Changed inlineSmallCalls(const Context& context, const CallGraph& graph);  // inline_calls.cpp
Changed inlineHotCalls(const Context& context, const CallGraph& graph, const std::vector<double>& calls,
                       Budget& budget);  // inline_calls.cpp
bool cloneForConstants(const Context& context, const CallGraph& graph, const std::vector<double>& calls,
                       Budget& budget);                                      // clone_for_constants.cpp
Changed simplifySignatures(const Context& context, const CallGraph& graph);  // signatures.cpp
void propagateRanges(Module& module, const CallGraph& graph);                // call_ranges.cpp
bool foldIdenticalFunctions(Module& module, const CallGraph& graph);         // fold_functions.cpp
bool keepFloatsInMemory(Context context, const CallGraph& graph);            // float_passing.cpp; for the 6502
enum class Unrolling : uint8_t { Whole, Partial };
Changed unrollLoops(const Context& context, const std::vector<double>& calls, Budget& budget,
                    Unrolling how);  // unroll.cpp

}  // namespace poly8::opt
