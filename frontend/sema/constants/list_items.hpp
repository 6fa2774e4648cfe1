// The items of an array literal, one for each element, before any is checked: `[1, 2] * 2 + (7 to 8)` has six.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

struct Item {
    const ast::Expression* written = nullptr;  // null for a member of a range
    int64_t rangeValue = 0;
    Span span;
    size_t original = 0;  // the position of the item that `* count` has repeated here, or else its own

    bool isOfRange() const { return written == nullptr; }
};

using Items = std::vector<Item>;

// Nothing after an error.
std::optional<Items> itemsOf(Checker& checker, const ast::Expression& literal);

// The item's value, not yet converted. `wanted` is the type of the elements, or null.
const Expression* checkItem(Checker& checker, const Item& item, const Type* wanted);

}  // namespace poly8::sema
