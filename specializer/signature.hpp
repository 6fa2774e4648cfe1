// A generic's header, read once into patterns (pattern.hpp), which every call is then matched against:
//
//     sub sum(T[] values) -> R generic(T, R = T) requires(add(R))
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "specializer/pattern_reader.hpp"

namespace poly8::specializer {

// By variable: the type of a constant, which is concrete or an earlier variable, as in `generic(T, T LIMIT)`; nothing
// for a type variable.
using ValueTypes = std::vector<std::optional<Pattern>>;

// `add(R)`: the overload must have a case for the type.
struct Requirement {
    sema::Symbol* overload = nullptr;
    Pattern type;
    Span span;
};

struct Signature {
    const ast::Sub* syntax = nullptr;
    ValueTypes valueTypes;
    std::vector<Pattern> parameters;
    std::vector<Pattern> results;
    std::vector<Requirement> requirements;

    // By variable: the number of the T in `R = T`, if it has a default. Defaults form no cycle.
    std::vector<std::optional<size_t>> defaults;

    bool isFaulty = false;  // an error has been reported, and the lists may be incomplete

    size_t variableCount() const { return syntax->typeVariables.size(); }
    ast::Passing passing(size_t parameter) const { return syntax->parameters[parameter].type->passing; }

    // Whether it has more than one form: it has variables or sub parameters.
    bool isGeneric() const;
};

// These look names up where the checker stands, and report what is wrong, unknown types in the body included.
Signature readSignature(CheckerServices& checker, const ast::Sub& syntax);  // of a generic sub, an overload or a case
std::optional<ValueTypes> readGenericStruct(CheckerServices& checker, const ast::Struct& syntax);

// Gives each constant in `bindings` the type of its variable. False, with an error at `span`, if one does not fit.
bool fitConstants(CheckerServices& checker, std::span<const ast::Identifier> variables, const ValueTypes& valueTypes,
                  Bindings& bindings, Span span);

// The type that the pattern is under `bindings`. If there can be none, such as an array of arrays, this is the error
// type, with an error at `span`. An array comes out as an array parameter that is not split.
const Type* substitute(CheckerServices& checker, const Pattern& pattern, const Bindings& bindings, Span span);

// The same for a type or a constant, and for a Sub pattern. Nothing after an error.
std::optional<Binding> substituteArgument(CheckerServices& checker, const Pattern& pattern, const Bindings& bindings,
                                          Span span);
std::optional<SubShape> substituteShape(CheckerServices& checker, const Pattern& pattern, const Bindings& bindings,
                                        Span span);

// `T = ubyte, N = 8`
std::string describeBindings(std::span<const ast::Identifier> variables, const Bindings& bindings);

}  // namespace poly8::specializer
