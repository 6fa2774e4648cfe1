// A sub that passes its parameters on to a tagged sub asks of its callers what that sub asks:
//
//     sub setup(^^ubyte storage, uword size) { lifo.init(stack, storage, size) }
#pragma once

#include <vector>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// The sub's own tags, and those that it takes over.
const std::vector<sema::Extent>& extentsOf(Lowering& lowering, const sema::Sub& sub, int depth = 0);

// The bytes that one unit of a tag takes, where the address has this type.
int64_t unitOf(const sema::Extent& extent, const sema::Type& address);

}  // namespace poly8::lower
