// A set of small numbers that grows as needed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace poly8 {

class BitSet {
public:
    bool contains(size_t number) const {
        return number / 64 < words.size() && (words[number / 64] >> (number % 64) & 1) != 0;
    }

    void insert(size_t number) {
        if (number / 64 >= words.size()) words.resize(number / 64 + 1);
        words[number / 64] |= uint64_t{1} << (number % 64);
    }

    void insertAll(const BitSet& other) {
        if (other.words.size() > words.size()) words.resize(other.words.size());
        for (size_t at = 0; at < other.words.size(); ++at) words[at] |= other.words[at];
    }

private:
    std::vector<uint64_t> words;
};

}  // namespace poly8
