// Gives every symbol its address in the VM's memory, and works out the initial contents.
#pragma once

#include <optional>
#include <vector>

#include "backends/ir/module.hpp"
#include "support/diagnostics.hpp"
#include "vm/format/program.hpp"

namespace poly8::bytecode {

using Addresses = std::vector<uint32_t>;  // by SymbolId

// Fills in the program's memory size, data and variables. Null, with errors recorded, if they do not fit.
std::optional<Addresses> layOutMemory(const ir::Module& module, vm::Program& program, Diagnostics& diagnostics);

}  // namespace poly8::bytecode
