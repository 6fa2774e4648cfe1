// Open addressing with linear probing, at most half full. An entry is only a ValueId, and its key is read from the
// instruction, whose operands do not change once the simplifier has visited it. The simplifier makes a table on each
// of its many runs, so it matters that this takes a single allocation.
#include "backends/opt/simplify/value_table.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "support/hash.hpp"

namespace poly8::opt {
namespace {

// Room for as many new operations as old ones, and a few more, before the table must grow.
constexpr size_t kEntriesPerOperation = 4;
constexpr size_t kSpareEntries = 16;

Node withOrderedOperands(Node node) {
    if (has(node.op, Commutes) && node.left > node.right) std::swap(node.left, node.right);
    return node;
}

// The table is indexed by the low bits, and those of a sum of products are the least mixed, so they are dropped.
size_t hashOf(const Node& key) { return hashNumbers(index(key.left), index(key.right), index(key.op)) >> 8; }

}  // namespace

void ValueTable::reserve(size_t operations) {
    entries.assign(std::bit_ceil(kEntriesPerOperation * operations + kSpareEntries), ValueId::None);
}

void ValueTable::clear() {
    std::ranges::fill(entries, ValueId::None);
    lookups = 0;
}

ValueId& ValueTable::entryFor(const Node& node) {
    // The table cannot see whether the caller fills the entry, so it counts every look-up as if it did.
    ++lookups;
    if (2 * lookups > entries.size()) grow();

    const Node key = withOrderedOperands(node);
    for (size_t at = hashOf(key);; ++at) {
        ValueId& entry = entries[at & (entries.size() - 1)];
        if (entry == ValueId::None) return entry;

        const Node other = withOrderedOperands(nodeOf(function, entry));
        if (other.op == key.op && other.type == key.type && other.left == key.left && other.right == key.right)
            return entry;
    }
}

void ValueTable::grow() {
    const std::vector<ValueId> old = std::exchange(entries, std::vector(2 * entries.size(), ValueId::None));
    lookups = 0;
    for (const ValueId id : old)
        if (id != ValueId::None) entryFor(nodeOf(function, id)) = id;
}

}  // namespace poly8::opt
