// The 68000 code generator: IR in, a program for the assembler out.
#pragma once

#include "backends/assembler/program.hpp"
#include "backends/ir/module.hpp"
#include "frontend/base/diagnostics.hpp"

namespace poly8::m68k {

// Rewrites the module's loops, and adds frames to it. After an error the result is of no use.
assembler::Program generate(ir::Module& module, Diagnostics& diagnostics);

}  // namespace poly8::m68k
