// What an error advises when a plain number meets a distinct type, as in `now + 5` with `type hour = ubyte`.
#pragma once

#include <string>

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

// The type's name as the current scope must write it: `hour`, or `fixed.q8`.
std::string spellingOf(Checker& checker, const Type& distinct);

// The end of a message, from "; " on, that says how to write `value` in the type. Empty unless both are numbers.
std::string adviceForNumber(Checker& checker, const Expression& value, const Type& distinct);

}  // namespace poly8::sema
