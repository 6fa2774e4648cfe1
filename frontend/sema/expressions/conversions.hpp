// Conversions between types, in three strengths:
//
//     convert   implicit, as for an assignment or an argument. It keeps the value, but for three cases that
//               conversions.cpp lists.
//     cast      written with `as`. It may narrow or change the sign.
//     coerce    makes the node, with no check. For rules that have decided on a type themselves.
//
// A constant is converted at once, and anything else gets a Convert node. A poisoned operand, one that has the error
// type after a mistake, gives a poisoned result.
#pragma once

#include <string_view>

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

// Whether `convert` would accept the types. It depends on the expression too: the constant 5 converts to a byte, and a
// ubyte variable does not.
bool converts(Checker& checker, const Expression* from, const Type* to);

const Expression* convert(Checker& checker, const Expression* from, const Type* to);
const Expression* cast(Checker& checker, const Expression* from, const Type* to, Span span);

// From any scalar, or from an array by way of its address, to any scalar.
const Expression* coerce(Checker& checker, const Expression* from, const Type* to);

// A copy of the value without the marks that would let it pass for another type, as those of a literal or of an
// enum's member do.
Expression* withOwnType(Checker& checker, const Expression* value);

// A value or a member of an enum becomes its number. Anything else stays.
const Expression* plainInteger(Checker& checker, const Expression* from);

// An array becomes its address: a `^^ubyte` for a string, and otherwise a `pointer`. Anything else stays.
const Expression* decay(Checker& checker, const Expression* from);

// A use of a `const long`, which otherwise calculates in the smallest type for its value, becomes a long again.
// Anything else stays.
const Expression* asDeclared(Checker& checker, const Expression* from);

// For a place that needs an address, such as `@(...)`.
const Expression* toAddress(Checker& checker, const Expression* from);

// For a place that needs an integer of any type. An enum, an address or a whole float constant becomes one. `role`
// names the place for a message: "an index".
const Expression* toInteger(Checker& checker, const Expression* from, std::string_view role);

}  // namespace poly8::sema
