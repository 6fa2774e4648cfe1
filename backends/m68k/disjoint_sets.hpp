// Union-find over small numbers, with path halving. The caller chooses which of two sets keeps its leader, because it
// has data of its own under that number.
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace poly8::m68k {

class DisjointSets {
public:
    explicit DisjointSets(size_t count) : parents(count) { std::iota(parents.begin(), parents.end(), 0); }

    uint32_t leader(uint32_t member) {
        while (parents[member] != member) {
            parents[member] = parents[parents[member]];
            member = parents[member];
        }
        return member;
    }

    // The leader of `kept` leads both sets.
    void merge(uint32_t kept, uint32_t merged) {
        const uint32_t winner = leader(kept);
        parents[leader(merged)] = winner;
    }

private:
    std::vector<uint32_t> parents;
};

}  // namespace poly8::m68k
