// Runs a program for the qemu68k board in QEMU.
#pragma once

#include "driver/compilation.hpp"
#include "vm/run.hpp"

namespace poly8::driver {

// The outcome has no steps, and its trace holds addresses. A missing QEMU is recorded as an error.
vm::Outcome runInQemu(Compilation& compilation, const vm::RunOptions& options, vm::Console& console, bool readsInput);

}  // namespace poly8::driver
