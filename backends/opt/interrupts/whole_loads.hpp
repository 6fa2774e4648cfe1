// On the 6502 an interrupt can come between the bytes of a load. So handlers count their runs in one byte, and a value
// that one may have written is read again if that has changed meanwhile.
#pragma once

#include "backends/opt/interrupts/threads.hpp"
#include "backends/opt/rewrite/inserter.hpp"

namespace poly8::opt {

void keepLoadsWhole(Module& module, const Handlers& handlers, const Threads& threads);

// Adds the instructions that step a Volatile counter.
void addToByte(const Module& module, Function& function, Inserter inserter, SymbolId variable, int64_t step);

}  // namespace poly8::opt
