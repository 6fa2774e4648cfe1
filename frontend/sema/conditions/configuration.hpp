// What a program knows of its build: `target.name`, `target.cpu`, `target.rom` and `setting("NAME", DEFAULT)`. Each is
// checked as the literal that it stands for, so a text is in the encoding of the module that uses it.
#pragma once

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

// The value of `target.NAME`. Null for any other expression, and where the program has a `target` of its own.
const Expression* checkTargetFact(Checker& checker, const ast::Expression& written);

// The result of `==`, `!=`, `in` or `not in` on texts that are all known, if `target` or `setting` gives one of them or
// `foldsLiterals` is set. Null for any other expression: Prog8 compares two literals at run time.
const Expression* compareKnownTexts(Checker& checker, const ast::Expression& written, bool foldsLiterals = false);

}  // namespace poly8::sema
