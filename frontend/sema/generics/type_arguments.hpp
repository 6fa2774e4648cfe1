// What stands between `<` and `>` after the name of a generic: types and constants, as in `Queue<word, 8>`. The parser
// gives a name as a type, so it is the generic's own list that tells `Queue<word, SIZE>` from `Pair<word, Size>`.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

// `generic` is a sub, an overload or a struct. The specializer sees to it that the number is right, and that each
// constant fits its entry's type. Nothing after an error.
std::optional<std::vector<Binding>> checkTypeArguments(Checker& checker, const Symbol& generic,
                                                       std::span<ast::TypeName* const> written);

// Whether the supposed type can also be read as a value: `b`, `main.b`, `b[i]`, `3` or `(b + 1)`.
bool couldBeValue(const ast::TypeName* type);

// The expression that the parser would have built for the same words.
ast::Expression* asValue(Checker& checker, const ast::TypeName& type);

// The same for the argument of the constant `entry`. Null, with an error, if it can only be a type.
const ast::Expression* valueArgument(Checker& checker, const ast::TypeName& written, std::string_view entry);

// An integer or a bool, with the type that it has by itself. Nothing after an error.
std::optional<Binding> constantArgument(Checker& checker, const ast::Expression& written);

}  // namespace poly8::sema
