// Places, the expressions that can be assigned to and have an address: variables, fields, and the memory behind a
// pointer. Elements are in indexing.hpp.
//
// A field of a struct behind a pointer is no node of its own. It is an Indirect with the field's offset: `enemy.health`
// is the word at `enemy + 3`. Any other field is a Field.
#pragma once

#include <string_view>

#include "frontend/program/symbols.hpp"
#include "frontend/sema/names/name_resolver.hpp"

namespace poly8::sema {

class Checker;

// A name, perhaps dotted, or a field of any expression, as in `enemies[i].health`.
const Expression* checkName(Checker& checker, const ast::Expression& written);

// As `checkValue`, but a part of constant data stays a place, and does not become its value.
const Expression* checkPlace(Checker& checker, const ast::Expression& written, const Type* wanted = nullptr);

// Whether a resolved symbol is a variable, or a `const` array, string or struct.
bool namesPlace(const Symbol& symbol);

// The value of a path that has been looked up: its symbol, and then any fields.
const Expression* valueOfName(Checker& checker, const Found& found, PathView path, Span span);

// A variable, or the value of a constant. Any other symbol is an error.
const Expression* valueOfSymbol(Checker& checker, Symbol& symbol, Span span);

// `base.name`, where `base` is a struct or points to one.
const Expression* selectField(Checker& checker, const Expression* base, std::string_view name, Span span);

// `pointer^^`
const Expression* dereference(Checker& checker, const Expression* pointer, Span span);

// The value of `type` at any address, as for `@(address)` and `peekw(address)`.
const Expression* memoryAt(Checker& checker, const Expression* address, const Type* type, Span span);

// `&x` (a `pointer`), `&&x` (a typed pointer), and `&<x` and `&>x` (the halves of a split array).
const Expression* checkAddressOf(Checker& checker, const ast::Expression& written);

// The same for a place that has been checked. `op` is one of those four.
const Expression* addressOfPlace(Checker& checker, const Expression* place, Operator op, Span span);

// The address for which an array stands where a pointer of `type` is needed.
const Expression* addressOfArray(Checker& checker, const Expression* array, const Type* type);

// If the place is a part of a struct variable or of an array of structs, keeps that in memory.
void markAddressTaken(const Expression& place);

// For a place that may be stored to: marks its variable as assigned. False, with an error, for constant data and for
// what a `const ref` names.
bool requireWritable(Checker& checker, const Expression& place);

// A place that is about to be stored to.
const Expression* checkTarget(Checker& checker, const ast::Expression& written);

}  // namespace poly8::sema
