// Disjoint sets of Values, for the passes that replace one value by another.
#pragma once

#include <numeric>
#include <vector>

#include "backends/mos6502/forms/routine.hpp"

namespace poly8::mos6502 {

// The caller picks which value represents a merged set, since that one's home or definition is the one that stays.
class UnionFind {
public:
    explicit UnionFind(size_t valueCount) : parents(valueCount) { std::iota(parents.begin(), parents.end(), 0); }

    void addValue() { parents.push_back(static_cast<Value>(parents.size())); }
    bool isRepresentative(Value value) const { return parents[value] == value; }

    // With path halving.
    Value find(Value value) {
        while (parents[value] != value) {
            parents[value] = parents[parents[value]];
            value = parents[value];
        }
        return value;
    }

    // `representative` must be one, and stops being one.
    void mergeInto(Value representative, Value into) { parents[representative] = into; }

private:
    std::vector<Value> parents;
};

}  // namespace poly8::mos6502
