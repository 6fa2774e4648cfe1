// `enum Kind { BAT, ORC = 5, TROLL }` declares a constant for each member, such as `Kind::ORC`, and the type `Kind`.
// The members are integers, as in Prog8, and `Expression::memberOf` ties them to the type.
#pragma once

#include <string>
#include <vector>

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

// Gives every member its value, and the enum its type.
void resolveMembers(Checker& checker, const ast::Enum& declared, Scope& scope);

// The type that the name stands for at `span`; the error type after an error.
const Type* enumType(Checker& checker, Enum& declared, Span span);

// In ascending order.
std::vector<const Constant*> membersOf(const Type& enumeration);

// The enum of which the expression is a value or a member, or null.
const Type* enumOf(const Expression& value);

// Reports a value of an enum that is compared with a member or a value of another. Two members are only numbers, and
// may be compared. False after an error.
bool requireSameEnum(Checker& checker, const Expression& one, const Expression& other, Span span);

// The same for what a `when` or an `in` compares a value of an enum with: a constant, a list, or the ends of a range.
bool requireSameEnum(Checker& checker, const Expression& value, const ast::Expression& choices);

}  // namespace poly8::sema
