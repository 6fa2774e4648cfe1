// Patterns: types with variables in them, as a generic's signature writes them. Under `generic(K, V)`:
//
//     ^^Pair<K, ubyte>    is    Pointer(Instance Pair(Variable 0, Concrete ubyte))
//
// They never leave the specializer, so the checker's own types are always concrete.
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
        Array,     // parts[0][], of any length, split or not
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
bool isFaulty(const Pattern& pattern);  // whether a part is the error type, so that an error has been reported

// Extends `bindings` so that the pattern is the type: `^^T` and `^^word` give T = word. False, with `bindings` in any
// state, if none would do.
bool match(const Pattern& pattern, const Type* type, Bindings& bindings);

// The same against a pattern, whose own variables are taken as fixed: `^^T` and `^^Node<U>` give T = `Node<U>`.
// `general` has at most one variable, and `binding` is what that stands for: null until it is met, and then a part of
// `special`.
bool matchPattern(const Pattern& general, const Pattern& special, const Pattern*& binding);

// Whether some type matches both, as `Pair<ubyte, word>` matches `Pair<T, word>` and `Pair<ubyte, T>`. Each pattern has
// its own variables.
bool overlap(const Pattern& one, const Pattern& other);

}  // namespace poly8::specializer
