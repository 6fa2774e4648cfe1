// A generic's header, read once into patterns (pattern.hpp), which every call is then matched against:
//
//     sub sum(T[] values) -> R generic(T, R = T) requires(add(R))
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "frontend/sema/services.hpp"
#include "specializer/pattern.hpp"

namespace poly8::specializer {

using sema::CheckerServices;

// `add(R)`: the overload must have a case for the type.
struct Requirement {
    sema::Symbol* overload = nullptr;
    Pattern type;
    Span span;
};

struct Signature {
    const ast::Sub* syntax = nullptr;
    std::vector<Pattern> parameters;
    std::vector<Pattern> results;
    std::vector<Requirement> requirements;

    // By variable: the number of the T in `R = T`, if it has a default. Defaults form no cycle.
    std::vector<std::optional<size_t>> defaults;

    bool isFaulty = false;  // an error has been reported, and the lists may be incomplete

    size_t variableCount() const { return syntax->typeVariables.size(); }
};

// These look names up where the checker stands, and report what is wrong, unknown types in the body included.
Signature readSignature(CheckerServices& checker, const ast::Sub& syntax);  // of a generic sub, an overload or a case
bool checkGenericStruct(CheckerServices& checker, const ast::Struct& syntax);  // false after an error

// The type that the pattern is under `bindings`. If there can be none, such as an array of arrays, this is the error
// type, with an error at `span`. An array comes out as an array parameter that is not split.
const Type* substitute(CheckerServices& checker, const Pattern& pattern, const Bindings& bindings, Span span);

// `T = ubyte, U = word`
std::string describeBindings(std::span<const ast::Identifier> variables, const Bindings& bindings);

}  // namespace poly8::specializer
