// The meaning of `left op right` for each kind of operand: numbers, bools, strings and pointers. Distinct types and
// structs are handed on to cases/operator_cases.hpp.
#pragma once

#include <string>

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

// The operands are checked and have their final types (none is an open value, whose type its receiver may still
// choose), and `op` is neither `in` nor `not in`. The result has its operands converted, and is folded if they are
// constants. It is poisoned, that is, has the error type, if an operand is, or if the operator does not apply to them.
const Expression* applyBinary(Checker& checker, Operator op, const Expression* left, const Expression* right,
                              Span span);

// Reports that the operator does not apply to the operands. `advice` is empty, or starts with "; ".
const Expression* refuseOperands(Checker& checker, Operator op, const Expression& left, const Expression& right,
                                 Span span, const std::string& advice);

}  // namespace poly8::sema
