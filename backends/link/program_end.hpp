// Tells the start-up code how much of its exit a program needs. Most games and demos never end, and need none.
#pragma once

#include "backends/ir/module.hpp"

namespace poly8::link {

// False only if Module::entry provably never returns.
bool mayReturnToStartup(const ir::Module& module);

// Whether any code or data of the module calls or names the sub. The start-up code is not part of the module.
bool isUsedByProgram(const ir::Module& module, ir::SymbolId sub);

}  // namespace poly8::link
