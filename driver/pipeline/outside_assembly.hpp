// Assembly that reaches the assembler from outside the program's modules: from the caller's options, from the machine's
// description, and from the files that other assembly includes.
#pragma once

#include "backends/assembler/program.hpp"
#include "driver/pipeline/compile_options.hpp"
#include "support/diagnostics.hpp"

namespace poly8::driver {

// Adds the options' definitions and breakpoint instructions to the generated program. Gives those, and the machine's
// launcher, a text in `sources`, so that an error in one has something to point at.
void addOutsideAssembly(assembler::Program& program, const CompileOptions& options, Sources& sources);

// Reads the files of `.include` and `.binary`: beside the file that names one, or else from the working folder. It
// keeps references to both arguments.
assembler::FileReader includedFileReader(Sources& sources, Diagnostics& diagnostics);

}  // namespace poly8::driver
