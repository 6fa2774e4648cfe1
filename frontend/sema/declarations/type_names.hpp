// Turns written types into interned ones. A function that returns a type gives the error type after an error.
#pragma once

#include "frontend/program/symbols.hpp"
#include "frontend/sema/syntax_queries.hpp"

namespace poly8::sema {

class Checker;

// The written type without its brackets, whose meaning depends on the place. `str` gives `^^ubyte`.
const Type* elementType(Checker& checker, const ast::TypeName& written);

// The type that an expression names, as in `sizeof(Node)` or `%if T == ulong`. Null, with no error, if it is a value.
const Type* typeSpelledBy(Checker& checker, const ast::Expression& written);

// Reports a Type expression where a value is needed. It may be what the name of a sub parameter has become.
const Expression* refuseTypeAsValue(Checker& checker, const ast::Expression& written);

// `ulong` and `pointer` are no reserved words. Null for any other name, and where a declaration hides them.
const Type* builtinTypeNamed(Checker& checker, PathView name);

// The symbol that a type's name stands for, of whatever kind. Null after an error.
Symbol* findTypeSymbol(Checker& checker, const ast::TypeName& written);

// The generic struct of `Pair<ubyte, word>`, which must take those arguments. Null after an error.
Symbol* findGenericStruct(Checker& checker, const ast::TypeName& written);

// The type that a symbol declares. `span` is where it is named.
const Type* typeDeclaredBy(Checker& checker, Symbol& symbol, Span span);

// `type hour = ubyte`
void resolveDistinctType(Checker& checker, DistinctType& declared);

}  // namespace poly8::sema
