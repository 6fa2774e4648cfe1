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

// Whether a list such as `[1, 2]`, given for this parameter, must be checked alone and give a type. Otherwise it waits
// for the parameter's type, which may make it the fields of a struct.
bool infersFromList(const Signature& signature, size_t parameter);

// Whether the argument is the unnamed array that the checker makes of a list.
bool isList(const sema::Expression& argument);

// See Generics.
bool expectsDeclaredType(const Signature& signature, const sema::GenericCall& call, size_t parameter);

// The bindings with which a generic sub or an overload has this shape, as the argument for a sub parameter. Nothing,
// with no error, if there are none. Its constants are yet to be fitted.
std::optional<Bindings> inferFromShape(const Signature& signature, const SubShape& shape);

// For an argument that lacks the type of its sub parameter, which `wanted` spells.
void reportWrongSub(CheckerServices& checker, const sema::SubArgument& argument, const std::string& wanted);

}  // namespace poly8::specializer
