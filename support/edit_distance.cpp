// The distance is that of optimal string alignment: Levenshtein's table, with a swap of two neighbours as one more
// kind of edit. Cell j of row i holds the distance between the first i characters of one word and the first j of the
// other. A cell depends on its own row and the two above it, so only three rows are kept.
#include "support/edit_distance.hpp"

#include <algorithm>
#include <numeric>

#include "support/text.hpp"

namespace poly8 {
namespace {

// In bytes. A longer word resembles no name that poly8 knows, and comparing takes time in proportion to its length.
constexpr size_t kLongestWord = 64;

// A word still counts as misspelt with one wrong character in this many.
constexpr size_t kCharactersPerMistake = 3;

}  // namespace

size_t editDistance(std::string_view one, std::string_view other) {
    std::vector<size_t> twoAbove(other.size() + 1);
    std::vector<size_t> above(other.size() + 1);
    std::vector<size_t> row(other.size() + 1);

    // From nothing, a prefix is reached by inserting each of its characters.
    std::iota(row.begin(), row.end(), 0);

    for (size_t i = 1; i <= one.size(); i++) {
        twoAbove.swap(above);
        above.swap(row);
        row[0] = i;
        for (size_t j = 1; j <= other.size(); j++) {
            const size_t byDeleting = above[j] + 1;
            const size_t byInserting = row[j - 1] + 1;
            const size_t byReplacing = above[j - 1] + (one[i - 1] == other[j - 1] ? 0 : 1);
            row[j] = std::min({byDeleting, byInserting, byReplacing});

            const bool areSwapped = i > 1 && j > 1 && one[i - 1] == other[j - 2] && one[i - 2] == other[j - 1];
            if (areSwapped) row[j] = std::min(row[j], twoAbove[j - 2] + 1);
        }
    }
    return row.back();
}

std::string_view nearestWord(std::string_view word, const std::vector<std::string_view>& candidates) {
    if (word.empty() || word.size() > kLongestWord) return {};
    const std::string wanted = lowercase(word);
    const size_t mostMistakes = std::max<size_t>(wanted.size() / kCharactersPerMistake, 1);

    std::string_view nearest;
    size_t leastDistance = mostMistakes + 1;
    for (const std::string_view candidate : candidates) {
        const size_t distance = editDistance(wanted, candidate);
        if (distance >= leastDistance) continue;
        nearest = candidate;
        leastDistance = distance;
    }
    if (!nearest.empty()) return nearest;

    // `memtop_address` is many edits away from `memtop`, but there is little doubt what it means.
    const auto sharesStart = std::ranges::find_if(candidates, [&](std::string_view candidate) {
        return candidate.starts_with(wanted) || wanted.starts_with(candidate);
    });
    return sharesStart == candidates.end() ? std::string_view() : *sharesStart;
}

}  // namespace poly8
