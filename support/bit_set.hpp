// A set of small numbers, such as the ids of symbols, at one bit each.
//
// It grows on insertion, so it needs no upper bound in advance, and sets of different lengths can be united. That suits
// the summaries that are propagated over the call graph while passes still add symbols.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace poly8 {

class BitSet {
public:
    bool contains(size_t number) const {
        return wordOf(number) < words.size() && (words[wordOf(number)] & maskOf(number)) != 0;
    }

    void insert(size_t number) {
        if (wordOf(number) >= words.size()) words.resize(wordOf(number) + 1);
        words[wordOf(number)] |= maskOf(number);
    }

    void insertAll(const BitSet& other) {
        if (other.words.size() > words.size()) words.resize(other.words.size());
        for (size_t at = 0; at < other.words.size(); ++at) words[at] |= other.words[at];
    }

private:
    static constexpr size_t kWordBits = 64;

    static size_t wordOf(size_t number) { return number / kWordBits; }
    static uint64_t maskOf(size_t number) { return uint64_t{1} << (number % kWordBits); }

    std::vector<uint64_t> words;
};

}  // namespace poly8
