// Types with variables in them, as a generic's signature writes them. They never leave the specializer.
#pragma once

#include <cstddef>
#include <vector>

#include "frontend/program/symbols.hpp"

namespace poly8::specializer {

using sema::Type;
using sema::TypeKind;

// The type of each variable, by its place in generic(...); null while it has none.
using Bindings = std::vector<const Type*>;

struct Pattern {
    enum class Kind : uint8_t {
        Concrete,  // `type`
        Variable,  // number `variable`
        Pointer,   // ^^parts[0]
        Array,     // parts[0][], of either layout
        Instance,  // `genericStruct`<parts>
    };

    Kind kind = Kind::Concrete;
    const Type* type = nullptr;
    size_t variable = 0;
    sema::Symbol* genericStruct = nullptr;
    std::vector<Pattern> parts;

    bool is(Kind which) const { return kind == which; }
    bool operator==(const Pattern&) const = default;
};

bool hasVariables(const Pattern& pattern);
bool mentions(const Pattern& pattern, size_t variable);
bool isFaulty(const Pattern& pattern);

// Extends `bindings` so that the pattern is the type. False, with `bindings` in any state, if none would do.
bool match(const Pattern& pattern, const Type* type, Bindings& bindings);

// Whether `special` is `shape` with one pattern in place of the shape's only variable. If `filling` is null, it is
// set to that pattern; otherwise it must equal it.
bool fillsShape(const Pattern& shape, const Pattern& special, const Pattern*& filling);

// Whether some type matches both. Each has its own variables. This is Robinson's unification, with the occurs check.
bool overlap(const Pattern& one, const Pattern& other);

}  // namespace poly8::specializer
