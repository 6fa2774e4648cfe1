// Arguments that may take their type from the parameter instead of giving it one: literals, lists and if-expressions.
// The checker asks about the last two before it checks them, since `[1, 2]` may be an array or a struct's fields.
#pragma once

#include "specializer/signature.hpp"

namespace poly8::specializer {

// A number, or a constant that adapts as one does: `len(values)`, or a `const` without a type. `Literal::No` marks the
// constants that have a type of their own: a cast, a character, an enum member, a `const` with a type.
bool isLiteral(const sema::Expression& value);

// Whether a list such as `[1, 2]`, given for this parameter, must be checked alone and give a type. Otherwise it waits
// for the parameter's type, which may make it the fields of a struct.
bool infersFromList(const Signature& signature, size_t parameter);

// Whether the argument is the unnamed array that the checker makes of a list.
bool isList(const sema::Expression& argument);

// See Generics.
bool expectsDeclaredType(const Signature& signature, const sema::GenericCall& call, size_t parameter);

}  // namespace poly8::specializer
