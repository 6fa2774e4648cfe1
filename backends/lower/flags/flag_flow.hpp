// How status flags flow through a sub, and into and out of it. Both the search for undefined flags and the pass that
// computes them ask these questions, and must get the same answers.
#pragma once

#include <set>
#include <vector>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// The reaching definitions of a flag at a point in `block`. `lastInBlock` is the last one between the block's start and
// that point, which is then the only one. Otherwise they are the last on each path to the block, with kNoDefinition for
// a path from the function's entry that has none.
std::set<DefinitionId> definitionsReaching(Lowering& lowering, FunctionId id, BlockId block, DefinitionId lastInBlock,
                                           StatusFlag flag);

std::vector<BlockId> returningBlocks(const ir::Function& function);

// Whether the sub may return a carry that `cmp`, sys.set_carry or sys.clear_carry set. It is then meant as a result.
bool returnsExplicitCarry(Lowering& lowering, FunctionId id);

// Whether a caller may read the flags that the sub's last statements defined.
bool leavesFlags(Lowering& lowering, FunctionId id);

// Whether the sub starts with its caller's carry. The other flags do not outlast the passing of arguments.
bool takesCarry(Lowering& lowering, FunctionId id);

}  // namespace poly8::lower
