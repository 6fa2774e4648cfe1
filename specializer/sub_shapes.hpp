// Fits the argument of a sub parameter to that parameter's shape, such as `sub(ref word) -> bool`.
#pragma once

#include <optional>
#include <string>

#include "specializer/signature.hpp"

namespace poly8::specializer {

// The bindings with which a generic sub or an overload has this shape, as the argument for a sub parameter. Nothing,
// with no error, if there are none. Its constants are yet to be fitted.
std::optional<Bindings> inferFromShape(const Signature& signature, const SubShape& shape);

// For an argument that lacks the type of its sub parameter, which `wanted` spells.
void reportWrongSub(CheckerServices& checker, const sema::SubArgument& argument, const std::string& wanted);

}  // namespace poly8::specializer
