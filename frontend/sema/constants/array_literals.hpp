// Array literals: lists and constant ranges, perhaps repeated or joined, as in `[1, 2] + [0] * 6` and `'a' to 'z'`.
// Every element must be static, because the array is data in the image, unless it is a field of a struct value.
// `isArrayLiteral` tells whether an expression is one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

// The number of elements, without checking them. So an array has its type before its elements are looked at, and one of
// them may be the array's own address. Nothing after an error.
std::optional<uint32_t> literalLength(Checker& checker, const ast::Expression& literal);

struct Elements {
    Expressions values;          // each static and of `type`, or poisoned
    const Type* type = nullptr;  // the error type if the literal as a whole is faulty
};

// Checks the elements and converts them to `type`. If that is null, it is inferred from them.
Elements checkElements(Checker& checker, const ast::Expression& literal, const Type* type);

// The elements for a declared array or field of the type `array`, converted but not yet required to be static. With two
// dimensions they may be written in rows. `subject` names the array for a message. None after an error in their number.
Expressions checkArrayItems(Checker& checker, const ast::Expression& literal, const Type* array,
                            const std::string& subject);

// A literal as a value, which is an array variable with a made-up name. `wanted` is the type that its place expects, or
// null, and may give the elements their type. Where a struct or a pointer to one is wanted, a list is that struct's
// fields.
const Expression* checkArrayLiteral(Checker& checker, const ast::Expression& literal, const Type* wanted);

}  // namespace poly8::sema
