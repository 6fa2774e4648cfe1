// How alike two words are, for "did you mean".
#pragma once

#include <cstddef>
#include <string_view>

namespace poly8 {

// The fewest insertions, deletions, replacements and swaps of neighbours that turn one into the other.
size_t editDistance(std::string_view one, std::string_view other);

}  // namespace poly8
