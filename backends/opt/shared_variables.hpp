// The variables that carry values between threads.
#pragma once

#include "backends/opt/cursor.hpp"
#include "backends/opt/threads.hpp"

namespace poly8::opt {

// Makes them Volatile. On the 6502 an interrupt can come between the bytes of a load, so a value that a handler
// writes is read again if it did.
void markSharedVariables(Module& module, const Threads& threads);

// Adds the instructions that step a Volatile counter.
void addToByte(const Module& module, Function& function, Cursor cursor, SymbolId variable, int64_t step);

}  // namespace poly8::opt
