// Decides which of the virtual registers cx16.r0 to r15 an interrupt handler must save, and which it shares.
//
// They are global words in RAM, and programs use them in two ways that need opposite treatment:
//
//     sub tick() {
//         cx16.r0 = speed * 2         ; a temporary. The main program may be keeping a value in r0, so r0 must be
//         x += cx16.r0                ; saved and restored
//         cx16.r5++                   ; a message. The main program waits for r5 to change, so r5 must not be restored
//     }
//
// Nothing in the source says which is meant, so this is a heuristic. docs/interrupts.md gives programs its rule.
#pragma once

#include <vector>

#include "backends/opt/interrupts/analysis/fixed_addresses.hpp"
#include "backends/opt/interrupts/analysis/threads.hpp"

namespace poly8::opt {

class RegisterUses {
public:
    RegisterUses(const Threads& threads, const CallGraph& callGraph);

    // The two sets are disjoint. Bytes in neither need nothing, since only one side uses them.
    struct Roles {
        RegisterBytes temporary = 0;  // the handler overwrites what other code may be keeping there
        RegisterBytes shared = 0;     // they carry values between the handler and other code
    };
    Roles rolesIn(const HandlerRun& handler) const;

private:
    // What one function or piece of assembly does with the registers.
    struct Summary {
        // In its own code.
        RegisterBytes read = 0;
        RegisterBytes written = 0;
        // Written in a way that is no message to another thread: by the library, in a loop, or as an argument or
        // result.
        RegisterBytes writtenAsTemporary = 0;
        RegisterBytes writtenBeforeReturn = 0;  // with no call in between, so perhaps as results

        // In its own code and in all that it calls.
        RegisterBytes liveOnEntry = 0;  // some path reads them before it writes them
        RegisterBytes writtenByCall = 0;
    };

    void summarizePiece(AssemblyId piece);
    void summarizeFunctionsUntilStable(const CallGraph& callGraph, RegisterBytes Summary::* part);
    void summarizeFunction(FunctionId function);
    RegisterBytes summarizeBlock(FunctionId function, BlockId block, RegisterBytes defined);

    const Threads& threads;
    const CodeGraph& graph;
    const Module& module;
    std::vector<Summary> summaries;      // by node
    std::vector<CodeGraph::Node> users;  // the nodes whose own code touches any register
};

}  // namespace poly8::opt
