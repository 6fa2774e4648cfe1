// The rules for one declaration of an overload or a case, before it is compared with other cases. Those that return a
// bool report what is wrong, and otherwise set the case's subjects.
#pragma once

#include <string>

#include "specializer/cases.hpp"

namespace poly8::specializer {

// The signature of an overload, with the checks that only overloads need.
Signature readOverload(CheckerServices& checker, const ast::Sub& overload);

bool fitToOverload(CheckerServices& checker, Case& added, const Signature& overload);
bool fitToOperator(CheckerServices& checker, Case& added);  // also sets its `op`
bool fitToLiteral(CheckerServices& checker, Case& added);

// `str`, or `Vec and word`.
std::string spellSubjects(const Case& owner);

}  // namespace poly8::specializer
