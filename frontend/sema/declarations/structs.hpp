// The layout of structs. A struct is packed on every machine: its fields lie in their written order, with no padding. A
// field is a scalar or an array of scalars, so one struct holds another only through a pointer.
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
void requireLayout(Checker& checker, const Type* type);

// The size in bytes after `requireLayout`. A faulty struct counts as one byte, so a stride is never 0.
uint32_t sizeOfType(Checker& checker, const Type* type);

// Null, with an error at `span`, if the struct has no such field.
const Field* findField(Checker& checker, const Type* structType, std::string_view name, Span span);

// Null, with no error, unless the type points to a struct that has the field.
const Field* peekField(Checker& checker, const Type* pointerType, std::string_view name);

}  // namespace poly8::sema
