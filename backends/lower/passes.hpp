// The steps that follow once every reachable sub is in IR, in the order in which they run.
#pragma once

#include <vector>

#include "backends/lower/lowering.hpp"
#include "backends/lower/refusals/writes.hpp"

namespace poly8::lower {

// Gives the labels that are used from afar their blocks, and removes the code that nothing reaches.
void bindLabels(Lowering& lowering);

// In a ROM, reports the stores that the source aims at it.
void checkRomStores(Lowering& lowering, const std::vector<Write>& writes);

// Records in the module's settings which memory the program uses at fixed addresses.
void reserveFixedMemory(Lowering& lowering, const std::vector<Write>& writes);

// For each function, a number that exactly the functions of one cycle of calls share.
std::vector<uint32_t> findCycles(const ir::Module& module);

// Makes `goto sub` a real jump where a call would use up the stack or be noticed.
void settleTailJumps(Lowering& lowering, const std::vector<uint32_t>& cycles);

void resolveFlags(Lowering& lowering);

// Saves the variables of reentrant subs that must stay in memory, and reports the mistakes of recursive subs.
void protectRecursion(Lowering& lowering);

// Keeps a suspended task's variables from the other tasks.
void protectTasks(Lowering& lowering);

// Reaches the library routines that applyConventions will call. This belongs to the first step.
void reachConventionHelpers(Lowering& lowering, const sema::Sub& sub);

// The extsubs whose bank a sub chooses, in the order of their declarations.
std::vector<sema::Sub*> selectorCalls(sema::Program& program);

// Null, with an error, if the machine has no banks.
std::optional<FarCall> makeFarCall(Lowering& lowering, uint32_t address, uint8_t bank, Span use);

// Gives asmsubs, extsubs and the subs that assembly may call their registers and variables, and adapts the calls.
void applyConventions(Lowering& lowering);

// Numbers each function's blocks in source order.
void orderBlocks(Lowering& lowering);

// Lists what each block holds, in the order that it will have in memory.
void arrangeUnits(Lowering& lowering);

}  // namespace poly8::lower
