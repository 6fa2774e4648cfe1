// Keeps code on the 6502 from reading half of a value that an interrupt handler is changing.
//
//     uword frames
//     sub tick() { frames++ }
//     sub start() { ... if frames >= 256 ... }
//
// The 6502 loads a word a byte at a time. If `frames` goes from $00ff to $0100 between the two loads, the main program
// sees $01ff or $0000. So each such read is made to start again if a handler has run meanwhile. The 68000 loads an
// aligned value in one instruction, and is left alone.
#pragma once

#include "backends/opt/interrupts/analysis/threads.hpp"

namespace poly8::opt {

// The variables that threads share must already be Volatile.
void preventTornReads(Module& module, const Threads& threads);

}  // namespace poly8::opt
