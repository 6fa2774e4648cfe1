// The layout of structs. A struct is packed on every machine: its fields lie in their written order, with no padding. A
// field is a scalar, another struct, or an array of either.
//
// A struct's type exists from its declaration on, but its fields are read only when something needs them. The functions
// here resolve the struct first.
#pragma once

#include <cstdint>
#include <string_view>

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

void resolveStruct(Checker& checker, Struct& declared);

// Makes sure that `sizeOf` is right for the type, of whatever kind, and reports a struct whose size depends on itself.
// False for that.
bool requireLayout(Checker& checker, const Type* type);

// The size in bytes after `requireLayout`. A faulty struct counts as one byte, so a stride is never 0.
uint32_t sizeOfType(Checker& checker, const Type* type);

// Null, with an error at `span`, if the struct has no such field.
const Field* findField(Checker& checker, const Type* structType, std::string_view name, Span span);

// Null, with no error, unless the type is a struct that has the field, or points to one.
const Field* peekField(Checker& checker, const Type* type, std::string_view name);

}  // namespace poly8::sema
