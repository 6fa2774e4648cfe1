// An *extent* is a tag such as `@capacity(count)`, which ties an address to a count (docs/storage.md). A sub that has
// none of its own, but passes its parameters on to a sub that has, asks of its callers what that sub asks:
//
//     sub setup(^^ubyte storage, uword size) { lifo.init(stack, storage, size) }
//
//     setup(small, 200)           is refused, as `lifo.init(stack, small, 200)` would be
#pragma once

#include <vector>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// The sub's own extents, or else those that it inherits.
const std::vector<sema::Extent>& extentsOf(Lowering& lowering, const sema::Sub& sub, int depth = 0);

// The bytes that one unit of an extent's amount takes, where the address has this type.
int64_t unitBytesOf(const sema::Extent& extent, const sema::Type& address);

// Filling memory with such a word gives the same bytes in a split array as in an unsplit one.
constexpr bool hasEqualBytes(int64_t word) { return (word & UINT8_MAX) == (word >> 8 & UINT8_MAX); }

}  // namespace poly8::lower
