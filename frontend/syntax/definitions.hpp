// `-D NAME=VALUE`, as `setting` reads it. The value has no kind of its own: the setting's default says which is wanted.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace poly8::syntax {

struct Definition {
    explicit Definition(std::string_view given);

    // Decimal, hexadecimal or binary, perhaps after `-`, and of at most 32 bits.
    std::optional<int64_t> integer() const;

    // `true` or `false`.
    std::optional<bool> boolean() const;

    // Any value is a text. Double quotes around it, which assembly needs, are no part of it.
    std::string_view text() const;

    std::string_view name;
    std::string_view value;
};

}  // namespace poly8::syntax
