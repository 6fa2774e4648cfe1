// Which types may stand where. A function that returns a type gives the error type after an error. A `role` names the
// place for a message: "a parameter cannot be ...".
#pragma once

#include <cstdint>
#include <string_view>

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

// The written type, where only a scalar may stand.
const Type* scalarType(Checker& checker, const ast::TypeName& written, std::string_view role);

// The written type, where a scalar or a struct may stand.
const Type* valueType(Checker& checker, const ast::TypeName& written, std::string_view role);

// In bytes: the most that a struct or an array may take on this machine.
uint32_t largestVariable(const Checker& checker);

struct ArrayShape {
    int64_t length = 0;  // of all rows together
    Layout layout = Layout::Packed;
    uint32_t columns = 0;  // 0 for one dimension
};

// The type of an array variable or literal, which must have a size that the machine allows.
const Type* arrayType(Checker& checker, const Type* element, ArrayShape shape, Span span);

// Reports a struct or an array. False for those, and for the error type.
bool requireScalar(Checker& checker, const Type* type, Span span, std::string_view role);

// For what is copied: a scalar, or a struct, which this lays out. False after an error, and for the error type.
bool requireValue(Checker& checker, const Type* type, Span span, std::string_view role);

// Reports a float, or an array or a struct with one, in a program that has not imported the routines for it.
void requireFloats(Checker& checker, const Type* type, Span span);

}  // namespace poly8::sema
