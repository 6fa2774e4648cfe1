// The 68000 code generator: IR in, a program for the assembler out.
#pragma once

#include <span>

#include "backends/assembler/program.hpp"
#include "backends/ir/module.hpp"
#include "support/diagnostics.hpp"
#include "support/pass_printer.hpp"

namespace poly8::m68k {

// Rewrites the module's loops, and adds frames to it. After an error the result is of no use.
assembler::Program generate(ir::Module& module, Diagnostics& diagnostics, PassPrinter printer = {});

// The passes that it reports to the printer, in the order in which they first run.
std::span<const PassName> passNames();

}  // namespace poly8::m68k
