// The ways in for checking an expression. None returns null: after an error the result is poisoned, that is, it has the
// error type.
//
// An expression gets its type from its operands, and never from its place. `wanted` is the type that the place expects,
// or null. It only serves what has no type of its own, such as the list `[1, 2]` or an open value (a generic call such
// as `factorial(6)`, whose integer type may still be chosen: see open_values.hpp), and nothing is converted to it.
#pragma once

#include <span>

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

const Expression* checkValue(Checker& checker, const ast::Expression& written, const Type* wanted = nullptr);

// As `checkValue`, but the result may be open, and the caller must finalize it.
const Expression* checkOpenValue(Checker& checker, const ast::Expression& written, const Type* wanted = nullptr);

// For values that must come to one type, such as the arguments of `min`. A list among them gives the fields of the
// struct that another is. The results may be open.
Expressions checkAlike(Checker& checker, std::span<ast::Expression* const> written, const Type* wanted = nullptr);

// Whether the expression may be a struct, but cannot say which: `[1, 2]`, or `if c then [1, 2] else []`.
bool isListOrChoiceOfLists(const ast::Expression& written);

// For an argument of a call or an item of a list. There a sub or a label needs no `&` if an address is wanted:
// `uword[] handlers = [on_left, on_right]`.
const Expression* checkArgument(Checker& checker, const ast::Expression& written, const Type* wanted);

// Checks the value and converts it implicitly.
const Expression* checkConverted(Checker& checker, const ast::Expression& written, const Type* type);

// A condition must be a bool. `if count` is an error, and is written `if count != 0`.
const Expression* checkCondition(Checker& checker, const ast::Expression& written);
const Expression* toCondition(Checker& checker, const Expression* value);

}  // namespace poly8::sema
