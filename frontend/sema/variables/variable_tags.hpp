// The tags of a variable's declaration, such as `@zp`, `@shared` and `@alignpage`.
#pragma once

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

// Sets the variable's fields for all tags but `@nosplit`, which is part of an array's type.
void applyTags(Checker& checker, Variable& variable, const ast::Variables& declaration);

bool hasNoSplitTag(const ast::Variables& declaration);

// Applies `@zp`, `@requirezp` or `@nozp`, which a parameter may have too. False for any other tag.
bool applyZeroPageTag(Checker& checker, Variable& variable, const ast::Identifier& tag);

}  // namespace poly8::sema
