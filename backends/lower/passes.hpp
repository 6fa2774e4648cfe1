// The second phase of lowering: the passes that run once every reachable sub is in IR, in the order in which they run.
// lower.cpp says why the order is this one. Passes that have a header of their own are declared there.
#pragma once

#include <vector>

#include "backends/lower/lowering.hpp"
#include "backends/lower/memory/fixed_writes.hpp"

namespace poly8::lower {

// Sends the program's word products through the library, if it asks for their upper halves. This may reach more code.
void keepUpperProducts(Lowering& lowering);

// Gives the fields of struct variables symbols of their own.
void scatterStructs(Lowering& lowering);

// Makes the functions that initialize the blocks' variables and then call one of `roots` each.
void makeEntries(Lowering& lowering, const std::vector<sema::Sub*>& roots, Roots kind);

// Marks the blocks that can be entered from outside their function, and removes the code that nothing reaches.
void bindLabels(Lowering& lowering);

// In a ROM, reports the stores that the source aims at it.
void refuseRomStores(Lowering& lowering, const std::vector<FixedWrite>& writes);

// Makes `goto sub` a real jump where a call would use up the stack or be noticed.
void convertTailCalls(Lowering& lowering);

// Replaces each read of a status flag with the computation of that flag.
void resolveFlags(Lowering& lowering);

// Saves the variables of reentrant subs that must stay in memory, and reports the mistakes of recursive subs.
void protectRecursion(Lowering& lowering);

// Keeps a suspended task's variables from the other tasks.
void protectTasks(Lowering& lowering);

// Gives asmsubs, extsubs and the subs that assembly may call their registers and variables, and adapts the calls.
void applyConventions(Lowering& lowering);

// Records in the module's settings which memory the program uses at fixed addresses.
void reserveFixedMemory(Lowering& lowering, const std::vector<FixedWrite>& writes);

// Whether the program takes charge of which ROMs are visible, on a machine that has a processor port.
bool switchesRoms(const ir::Module& module, const std::vector<FixedWrite>& writes);

// Lists what each Prog8 block holds, in the order that it will have in memory.
void orderBlockContents(Lowering& lowering);

}  // namespace poly8::lower
