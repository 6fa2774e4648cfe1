// `if condition then one else other`, as a value.
#pragma once

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

// The result may be open (see open_values.hpp).
const Expression* checkIfExpression(Checker& checker, const ast::Expression& written, const Type* wanted);

}  // namespace poly8::sema
