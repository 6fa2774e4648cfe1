// All calls of a reentrant sub take turns in one set of variables, so a deeper call that follows the address of its
// caller's variable would find its own there.
#pragma once

#include <string>

#include "backends/lower/abi/call_cycles.hpp"

namespace poly8::lower {

// Reports each recursive call that can see such an address: as an argument, or anywhere in memory.
void refuseLocalAddresses(Lowering& lowering, const CallCycles& cycles);

// `count`, for `main.start.count`.
inline std::string shortName(const ir::Symbol& symbol) { return symbol.name.substr(symbol.name.rfind('.') + 1); }

}  // namespace poly8::lower
