// `--emit`: prints a program as one stage or pass of the compiler leaves it, and writes no file.
#pragma once

#include "driver/commands/options.hpp"
#include "driver/pipeline/compilation.hpp"

namespace poly8::driver {

// Sets the options for `--emit WORD`. A word that names no stage is taken for a pass, and `emit` checks it, because
// which passes there are depends on the machine.
void chooseEmit(const std::string& word, Options& options);

// Prints the passes for the options' target, with their jobs. Gives the exit status.
int listPasses(const Options& options);

// Advances a loaded compilation as far as it takes, and prints what is asked for. Gives the exit status.
int emit(Compilation& compilation, Emit what);

}  // namespace poly8::driver
