// Finds the types of one call of a generic sub or an overload, from its arguments and from the places that receive its
// results. Each call is inferred alone, so no call affects another. docs/generics.md has the rules for users.
#pragma once

#include <optional>

#include "frontend/sema/generics.hpp"
#include "specializer/cases.hpp"

namespace poly8::specializer {

struct Inferred {
    Bindings bindings;  // of all variables; each constant has its variable's type

    // If a receiver could choose the type of a result, as in `factorial(6)`: what its choice must meet.
    std::optional<sema::IntegerConstraint> openResult;
};

// Nothing after an error.
std::optional<Inferred> infer(CheckerServices& checker, Cases& cases, const Signature& signature,
                              const sema::GenericCall& call);

}  // namespace poly8::specializer
