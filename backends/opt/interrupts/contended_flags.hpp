// Tells library code whether it ever runs in an interrupt, so that its precautions cost other programs nothing.
//
// A video chip's address register cannot be saved by the compiler, so a module that drives one has to keep handlers out
// by itself. It asks through a variable with the tag @contended:
//
//     private bool @contended shared
//
//     sub set_register(ubyte number, ubyte value) {
//         if shared {
//             prog8_handler.hold()
//             defer prog8_handler.release()
//         }
//
// The flag is true if any function that reads it may run in an interrupt. It is a constant, and takes no memory.
#pragma once

#include "backends/opt/context.hpp"
#include "backends/opt/interrupts/analysis/threads.hpp"

namespace poly8::opt {

// `threads` is null for a program that can have no handlers, in which every flag is false.
bool resolveContendedFlags(const Context& context, const Threads* threads);

}  // namespace poly8::opt
