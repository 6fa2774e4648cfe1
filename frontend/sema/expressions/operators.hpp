// Prefix and binary operators as the program writes them. The results may be open (see open_values.hpp).
#pragma once

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

const Expression* checkPrefix(Checker& checker, const ast::Expression& written, const Type* wanted);
const Expression* checkBinary(Checker& checker, const ast::Expression& written);

}  // namespace poly8::sema
