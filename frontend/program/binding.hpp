// What one entry of a generic's list stands for in a specialization or an instance: a type, a constant or a sub.
// `Queue<word, 8>` has two bindings.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "frontend/program/types.hpp"

namespace poly8::sema {

struct Binding {
    const Type* type = nullptr;    // the type itself, or that of the constant; null for a sub
    std::optional<int64_t> value;  // of a constant
    Symbol* sub = nullptr;         // the argument for a sub parameter

    bool operator==(const Binding&) const = default;
};

// A constant as the source writes it, or as part of a label, where -3 is `m3`.
inline std::string spellValue(const Binding& constant, bool isLabel) {
    const int64_t value = constant.value.value_or(0);
    if (constant.type->is(TypeKind::Bool)) return value != 0 ? "true" : "false";
    return isLabel && value < 0 ? "m" + std::to_string(-value) : std::to_string(value);
}

}  // namespace poly8::sema
