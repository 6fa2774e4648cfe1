// The functions that are built into 64tass's expressions, as in `.byte 128 + 127 * sin(range(256) * pi / 128)`.
#pragma once

#include "backends/assembler/language/expression/value.hpp"

namespace poly8::assembler {

bool isBuiltInFunction(std::string_view name);

// The function must exist. The result is Unknown if any argument is.
Value callBuiltInFunction(std::string_view name, const std::vector<Value>& arguments, Environment& environment);

// The bytes for `.binary "name", offset, length` and for binary(). The last two arguments may be left out.
std::string partOfFile(const std::vector<Value>& arguments, Environment& environment);

}  // namespace poly8::assembler
