// Saves a sub's static variables on the CPU's stack, for recursion and for tasks.
#pragma once

#include <vector>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

void pushLocals(Lowering& lowering, ir::Builder& builder, const std::vector<Local>& locals);

// Undoes pushLocals of the same list.
void popLocals(Lowering& lowering, ir::Builder& builder, const std::vector<Local>& locals);

// Pushes them before the call, and pops them after it.
void pushAroundCall(Lowering& lowering, ir::Function& function, ValueId call, const std::vector<Local>& locals);

// Those of a sub's temporary structs that are needed again after one of its calls.
std::vector<Local> temporariesLiveAcross(const ir::Function& function, const Routine& routine, ValueId call);

}  // namespace poly8::lower
