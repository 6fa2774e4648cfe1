// The operators of assembly expressions. They go by their spelling, such as "+" or "<<"; evaluate.cpp has their
// precedence. Most apply to each element of a list, so `range(4) * 2` is [0, 2, 4, 6].
#pragma once

#include "backends/assembler/language/expression/value.hpp"

namespace poly8::assembler {

Value applyUnary(std::string_view spelling, const Value& operand, Environment& environment);
Value applyBinary(std::string_view spelling, const Value& left, const Value& right, Environment& environment);

}  // namespace poly8::assembler
