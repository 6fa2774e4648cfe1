// The 6502 and 65C02 code generator: IR in, a program for the assembler out.
#pragma once

#include "backends/assembler/program.hpp"
#include "backends/ir/module.hpp"
#include "frontend/base/diagnostics.hpp"

namespace poly8::mos6502 {

// Adds frames, helpers and tables to the module, and gives each byte parameter that travels in a register its
// location. After an error, such as a full zero page, the result is of no use.
assembler::Program generate(ir::Module& module, Diagnostics& diagnostics);

}  // namespace poly8::mos6502
