// Finds the types of one call. Each argument is matched with its parameter, using variables that are fresh for the
// call. A variable that no argument with a type of its own binds is open: the place that receives the result chooses
// it if it can, and otherwise the literals or the variable's default do.
#pragma once

#include <optional>

#include "frontend/sema/generics.hpp"
#include "specializer/cases.hpp"

namespace poly8::specializer {

struct Inferred {
    Bindings types;
    std::optional<sema::IntegerConstraint> openResult;  // if a receiver could choose the type of a result
};

// Null after an error.
std::optional<Inferred> infer(CheckerServices& checker, Cases& cases, const Signature& signature,
                              const sema::GenericCall& call);

// Whether a list, given for a parameter, has to tell its own element type.
bool listBindsTypes(const Signature& signature, size_t parameter);

}  // namespace poly8::specializer
