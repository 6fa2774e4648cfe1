// In 64tass a number written with `$` or `%` is a string of bits, as long as its digits. Bit operators keep a length,
// and `.text` and `.fill` store as many bytes as it takes: $0012 is two. These throw AssemblyError.
#pragma once

#include "backends/assembler/language/value.hpp"

namespace poly8::assembler {

Value bitsValue(int64_t integer, int64_t width);

// Of a bit string, or of a string used as one. Null for any other value.
std::optional<int> widthOf(const Value& value, Environment& environment);

// Of what an operator makes of these numbers. Null if that is a plain integer.
std::optional<int> resultWidth(std::string_view spelling, const Value& left, const Value& right,
                               Environment& environment);

Value joinBits(const Value& high, const Value& low);
std::vector<Value> separateBits(const Value& bits);  // the lowest first
std::string bytesOfBits(const Value& bits);          // likewise

}  // namespace poly8::assembler
