// Reading `const` arrays, strings and structs at compile time. Such data is a Variable that `isConstant`, so a part of
// it is a place like any other. Where the place is read and its indexes are constants, the checker takes the value from
// the variable's initial contents instead.
#pragma once

#include <cstdint>

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

// A scalar part of constant data, or of a static Compound, becomes its value: with `const ubyte[] sizes = [3, 5]`,
// `sizes[1]` is the ubyte 5. The value has the data's variable in `readOnlyAs`. Anything else stays.
const Expression* foldConstantPart(Checker& checker, const Expression* value);

// Constant data of any type, or a part of it, becomes a static scalar or Compound, also inside a Compound. Anything
// else stays.
const Expression* foldConstantData(Checker& checker, const Expression* value);

// As `staticValue`, for a struct or an array field too.
const Expression* staticData(Checker& checker, const Expression* value);

// Equal string literals share their bytes. In the result of this, each literal in a static value is a copy.
const Expression* withOwnTexts(Checker& checker, const Expression* value, bool areConstant);

// A string literal or a `const str`.
bool isConstantText(const Expression& value);

// `array[position]`, as a static value if the array is constant data.
const Expression* elementOfConstant(Checker& checker, const Expression* array, uint32_t position);

}  // namespace poly8::sema
