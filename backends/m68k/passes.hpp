// The passes of the 68000 generator, in the order in which they run.
#pragma once

#include <functional>

#include "backends/m68k/linkage.hpp"

namespace poly8::m68k {

// On the IR.
void rewriteLoops(ir::Module& module, ir::Function& function);            // loops.cpp
void splitOddAccesses(const ir::Module& module, ir::Function& function);  // odd_accesses.cpp
void expandOperations(ir::Module& module, ir::Function& function);        // expand.cpp
void orderOperands(ir::Function& function);                               // order.cpp

Routine selectSteps(Linkage& linkage, ir::FunctionId function);  // select.cpp

// With virtual registers.
void removeUnusedSteps(Routine& routine);  // unused_steps.cpp
void coalesceCopies(Routine& routine);     // coalesce.cpp
void hoistConstants(Routine& routine);     // hoist_constants.cpp

// Gives every virtual register a real one, or a place that `reserve` makes for so many bytes.
void allocateRegisters(Routine& routine, const std::function<Place(uint32_t)>& reserve);  // allocate.cpp

// With real registers.
void saveAroundCalls(Routine& routine, const std::function<Place(uint32_t)>& reserve);  // saves.cpp
void simplifyBranches(Routine& routine);                                                // branches.cpp
void reuseValues(Routine& routine);                                                     // reuse.cpp
void combineSteps(Routine& routine);                                                    // combine.cpp
void tightenLoops(Routine& routine);                                                    // tighten.cpp
void mergeTails(Routine& routine);                                                      // branches.cpp

// The order of the blocks in memory. For speed, short blocks are copied in place of the jumps to them.
std::vector<uint32_t> layOutBlocks(Routine& routine);  // layout.cpp

assembler::Code writeCode(const Routine& routine, const std::vector<uint32_t>& order, link::Builder& builder,
                          assembler::SymbolId owner);  // write_code.cpp

}  // namespace poly8::m68k
