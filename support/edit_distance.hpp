// How alike two words are, for messages that ask "did you mean".
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace poly8 {

// The fewest insertions, deletions, replacements and swaps of neighbours that turn one into the other.
size_t editDistance(std::string_view one, std::string_view other);

// The candidate that `word` most likely misspells, or else one that it abbreviates or extends. Empty if there is none.
// The candidates are in lower case, and of several that are equally near, the first is chosen.
std::string_view nearestWord(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace poly8
