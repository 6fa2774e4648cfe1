// Finds the types of one call. Each argument is matched with its parameter, using variables that are fresh for the
// call. Literals have their say last, and only about the variables that nothing else has bound.
#pragma once

#include <optional>

#include "specializer/signature.hpp"

namespace poly8::specializer {

struct Inferred {
    Bindings types;
    bool isBoundByLiterals = false;  // the result's type is a variable that only literals have bound
};

// Null after an error.
std::optional<Inferred> infer(Checker& checker, const Signature& signature, const sema::GenericCall& call);

// Whether a list, given for a parameter, has to tell its own element type.
bool listBindsTypes(const Signature& signature, size_t parameter);

}  // namespace poly8::specializer
