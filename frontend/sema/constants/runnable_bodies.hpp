// The body that a sub has at compile time. It differs from the one for run time in two ways: its assertions count in
// every build, and it is asked for in the middle of checking, when the program may already have errors.
#pragma once

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

// `assert` or `assert_eq`.
bool isAssertion(const Statement& statement);

// In a build without assertions, takes them out of a body that has just been checked, and keeps them for compile time.
void setAssertionsAside(Checker& checker, Sub& sub);

// See Program::bodyToRun.
const Statements* runnableBody(Checker& checker, Sub& sub);

// Whether no part of it is poisoned, nor any type or initial value that it uses, so that it can be lowered.
bool isSound(const Expression& value);

}  // namespace poly8::sema
