// What an error advises when a plain number meets a distinct type or a struct, as in `now + 5` with
// `type hour = ubyte`. Each advice is the end of a message, from "; " on, or is empty.
#pragma once

#include <string>

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

// The name of a type that the program declares, as the current scope must write it: `hour`, or `fixed.q8`.
std::string spellingOf(Checker& checker, const Type& declared);

// How to turn `value` into the type, where one of the two types is distinct or a struct.
std::string adviceForValue(Checker& checker, const Expression& value, const Type& to);

// What to write instead of `value as TO`.
std::string adviceForCast(Checker& checker, const Expression& value, const Type& to);

}  // namespace poly8::sema
