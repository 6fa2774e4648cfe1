// 64tass's functions that turn values into text.
#pragma once

#include "backends/assembler/language/expression/value.hpp"

namespace poly8::assembler {

std::string plainText(const Value& value);   // str(value)
std::string sourceText(const Value& value);  // repr(value), which also puts quotes around a string

// format("%s at $%04x", name, address). The first argument is the pattern, and all are known.
Value formatValues(const std::vector<Value>& arguments, Environment& environment);

}  // namespace poly8::assembler
