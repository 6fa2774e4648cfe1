// The passes of the 68000 generator, in the order in which they first run. generate.cpp has the schedule, and each
// pass's own file shows its rewrites.
#pragma once

#include <functional>

#include "backends/m68k/linkage.hpp"

namespace poly8::m68k {

// prepare/: on the IR.
void rewriteLoops(ir::Module& module, ir::Function& function);            // loops.cpp
void splitOddAccesses(const ir::Module& module, ir::Function& function);  // odd_accesses.cpp
void expandOperations(const ir::Module& module, ir::Function& function);  // expand.cpp
void orderOperands(ir::Function& function);                               // order.cpp

// select/: from the IR to steps over virtual registers.
Routine selectSteps(Linkage& linkage, ir::FunctionId function);  // select.cpp
void hoistConstants(Routine& routine);                           // hoist_constants.cpp
void removeUnusedSteps(Routine& routine);                        // unused_steps.cpp

// Gives a new place of so many bytes in the routine's static frame.
using ReserveInFrame = std::function<Place(uint32_t bytes)>;

// allocate/: from virtual registers to real ones.
void coalesceCopies(Routine& routine);                                    // coalesce.cpp
void allocateRegisters(Routine& routine, const ReserveInFrame& reserve);  // allocate.cpp
void saveAroundCalls(Routine& routine, const ReserveInFrame& reserve);    // saves.cpp

// finish/: with real registers.
void simplifyBranches(Routine& routine);   // branches.cpp
void combineSteps(Routine& routine);       // combine.cpp
void reuseValues(Routine& routine);        // reuse.cpp
void speedUpSmallLoops(Routine& routine);  // small_loops.cpp
void mergeTails(Routine& routine);         // merge_tails.cpp
void layOutBlocks(Routine& routine);       // layout.cpp

// The routine must be laid out. Its labels are made inside the symbol `owner`.
assembler::Code writeCode(const Routine& routine, link::Builder& builder, assembler::SymbolId owner);  // write_code.cpp

}  // namespace poly8::m68k
