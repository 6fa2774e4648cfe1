// Values whose integer type the place that receives them may still choose: `factorial(6)`, where only a literal binds
// T, and arithmetic on such calls and literals. Nothing is specialized until the value is settled, because a type that
// is not chosen might not even compile. No open value stays in a checked tree.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "frontend/program/tree.hpp"

namespace poly8::sema {

// What an open value asks of its type.
struct Needs {
    int64_t lowest = 0;
    int64_t highest = 0;
    uint32_t size = 1;                // in bytes, at least
    bool onlySignIsOpen = false;      // as for `n * n`: the size is exact
    const Type* preferred = nullptr;  // where nothing is expected, if it meets the rest

    static Needs ofLiteral(const Expression& literal);
    static Needs toWiden(const Type& integer);  // met by the types that it converts to

    void add(const Needs& other);
    bool areMetBy(const Type* type) const;
    const Type* ownType(const Types& types) const;  // where nothing is expected
};

// The type that each result's receiver expects. A null or missing one expects nothing.
using Receivers = std::vector<const Type*>;

struct OpenValue {
    Needs needs;  // of a value with one result
    std::function<const Expression*(const Receivers&)> settle;
};

// Makes an expression of settled operands.
using Combiner = std::function<const Expression*(const Expressions&)>;

}  // namespace poly8::sema
