// Turns written types into interned ones. A function that returns a type gives the error type after an error.
#pragma once

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

// The written type without its brackets, whose meaning depends on the place. `str` gives `^^ubyte`.
const Type* elementType(Checker& checker, const ast::TypeName& written);

// The symbol that a type's name stands for, of whatever kind. Null after an error.
Symbol* findTypeSymbol(Checker& checker, const ast::TypeName& written);

// The generic struct of `Pair<ubyte, word>`, which must take those arguments. Null after an error.
Symbol* findGenericStruct(Checker& checker, const ast::TypeName& written);

// The type that a symbol declares. `span` is where it is named.
const Type* typeDeclaredBy(Checker& checker, Symbol& symbol, Span span);

// `type hour = ubyte`
void resolveDistinctType(Checker& checker, DistinctType& declared);

}  // namespace poly8::sema
