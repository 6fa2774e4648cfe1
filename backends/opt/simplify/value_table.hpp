// The hash table of value numbering: for each operation, the latest instruction that computes it. The table does not
// know whether that instruction is available, which is for the simplifier to decide.
#pragma once

#include <vector>

#include "backends/opt/simplify/node.hpp"

namespace poly8::opt {

class ValueTable {
public:
    explicit ValueTable(const Function& function) : function(function) {}

    // Must come first. The table still grows if there turn out to be more.
    void reserve(size_t operations);
    void clear();

    // The entry for this operation, or an empty one that holds None, for the caller to fill or overwrite. a + b and
    // b + a have the same entry. The reference lasts until the next call.
    ValueId& entryFor(const Node& node);

private:
    void grow();

    const Function& function;
    std::vector<ValueId> entries;  // their number is a power of two
    size_t lookups = 0;            // since it was last empty: an upper bound on the entries in use
};

}  // namespace poly8::opt
