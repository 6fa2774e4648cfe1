// Operators on distinct types and structs. Apart from `==` and `!=`, these have only the operators that the program
// declares cases for: `case *(Vec a, word scale) -> Vec`.
#pragma once

#include "frontend/sema/generics.hpp"

namespace poly8::sema {

class Checker;

inline bool takesCases(const Type& type) { return type.is(TypeKind::Distinct) || type.is(TypeKind::Struct); }

// The operands are checked, and neither open nor poisoned. One at least has a type that takes cases.
const Expression* applyCase(Checker& checker, Operator op, const Expression* left, const Expression* right, Span span);
const Expression* negateByCase(Checker& checker, const Expression* operand, Span span);

// Sets `equality` in the type and in those of all its fields, for a comparison that goes field by field.
void findEqualities(Checker& checker, const Type* type, Span span);

// ---- Operands that take their type from the other one. `own` is that one's type, and `side` says where it stands.

// The struct whose fields a list gives, as in `at + [1, 0]`; null if there is none.
const Type* structBeside(Checker& checker, Operator op, const Type& own, OperandSide side);

// An open value adapts to the cases as a literal does. Any other is returned as it is.
const Expression* finalizeBeside(Checker& checker, Operator op, const Expression* value, const Type& own,
                                 OperandSide side);

}  // namespace poly8::sema
