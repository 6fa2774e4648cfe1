// The 68000 code generator: IR in, a program for the assembler out. docs/68000-code-generator.md is its overview.
#pragma once

#include <span>

#include "backends/assembler/program.hpp"
#include "backends/ir/module.hpp"
#include "support/diagnostics.hpp"
#include "support/pass_printer.hpp"

namespace poly8::m68k {

// It changes the module: the IR of each function is fitted to the CPU, and a variable is added for each static frame.
assembler::Program generate(ir::Module& module, Diagnostics& diagnostics, PassPrinter printer = {});

// The passes that it reports to the printer, in the order in which they first run.
std::span<const PassName> passNames();

}  // namespace poly8::m68k
