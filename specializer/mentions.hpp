// The check that a generic gets without any types. Its body is checked properly only in a specialization, and there may
// be none. Two things are done for it all the same:
//
//     sub put(T value) generic(T) {
//         Piont p              ; an unknown type is an error, even if nothing calls `put`
//         count++              ; and `count` is not warned about as unused
//     }
#pragma once

#include <string_view>
#include <vector>

#include "frontend/sema/services.hpp"

namespace poly8::specializer {

// `f<a, b>(c)`, as in `g(f < a, b > (c))`. The parser makes a call of it, but it is two comparisons unless `f` is a
// generic, and only then must `a` and `b` be types.
struct AmbiguousCall {
    ast::Path callee;
    std::vector<const ast::TypeName*> types;  // as in Mentions
};

// What a generic's text refers to. The cloner collects it, since it walks all that text and knows the names inside.
struct Mentions {
    std::vector<const ast::TypeName*> types;  // those with a name that the generic does not declare, outside any `%if`
    std::vector<AmbiguousCall> ambiguousCalls;
    std::vector<std::string_view> words;  // every part of every name in an expression or an alias
    std::vector<Span> assembly;

    // The sub parameters whose names their sub declares again. A specialization lacks them, and would not show it.
    std::vector<ast::Identifier> redeclared;
};

// `generic` is a sub or a struct. Looks names up where the checker stands. False after an error.
bool checkMentions(sema::CheckerServices& checker, const ast::Statement& generic);

}  // namespace poly8::specializer
