// `for ref actor in actors { ... }` is a loop over the indexes, in which `actor` stands for the element.
#pragma once

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

void resolveLoopReference(Checker& checker, Variable& reference, const ast::For& written);

// Appends to `code`.
void checkReferenceLoop(Checker& checker, const ast::For& written, Statements& code);

}  // namespace poly8::sema
