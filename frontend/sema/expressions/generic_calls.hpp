// Calls of generic subs and overloads: `larger(height, -1000)`, `factorial<uword>(6)`, `fmt.line(x)`.
#pragma once

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

// `arguments` are those of the call `written`, one for each parameter. The result is an ordinary call of a
// specialization, or an open value that will become one (see open_values.hpp).
const Expression* checkGenericCall(Checker& checker, Symbol& generic, const ast::Expression& written,
                                   const ast::Expressions& arguments);

// The same for a callee that is a sub parameter (see generics/sub_arguments.hpp), and any number of arguments.
const Expression* checkSubParameterCall(Checker& checker, const ast::Expression& written,
                                        const ast::Expressions& arguments);

}  // namespace poly8::sema
