// Finds the branches on a status flag that may run when no statement has defined the flag.
#pragma once

#include <set>
#include <vector>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// The last definitions on all paths to the start of a block; kNoDefinition for a path that has none.
std::set<uint32_t> reachingDefinitions(Lowering& lowering, FunctionId id, BlockId start, StatusFlag flag);

std::vector<BlockId> returningBlocks(const ir::Function& function);

// Whether the sub may return a carry that a statement set for that purpose.
bool returnsCarry(Lowering& lowering, FunctionId id);

// A library sub leaves no flags but those that it means to.
bool leavesFlags(Lowering& lowering, FunctionId id);

// Whether the sub starts with its caller's carry. The other flags do not outlast the passing of arguments.
bool takesCarry(Lowering& lowering, FunctionId id);

void refuseUndefinedFlags(Lowering& lowering);

}  // namespace poly8::lower
