// The 6502 and 65C02 code generator: IR in, a program for the assembler out.
#pragma once

#include <span>

#include "backends/assembler/program.hpp"
#include "backends/ir/module.hpp"
#include "support/diagnostics.hpp"
#include "support/pass_printer.hpp"

namespace poly8::mos6502 {

// Adds frames, helpers and tables to the module, and gives each byte parameter that travels in a register its
// location. After an error, such as a full zero page, the result is of no use.
assembler::Program generate(ir::Module& module, Diagnostics& diagnostics, PassPrinter printer = {});

// The passes that it reports to the printer, in the order in which they first run.
std::span<const PassName> passNames();

}  // namespace poly8::mos6502
