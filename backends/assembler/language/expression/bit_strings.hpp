// In 64tass a number written with `$` or `%` is a string of bits, as long as its digits. It is an Integer with a width,
// which matters wherever nothing else says how many bytes to store:
//
//     .text $12            one byte             .text $0012             two
//     .text $12 << 8       two                  .text $0012 + 0         one, since a sum is a plain integer
#pragma once

#include "backends/assembler/language/expression/value.hpp"

namespace poly8::assembler {

constexpr int kMaxBitStringWidth = 64;

Value bitsValue(int64_t integer, int64_t width);

// Of a bit string, or of a string used as one. Null for any other value, and always in Motorola syntax.
std::optional<int> widthOf(const Value& value, Environment& environment);

// Of what a binary operator makes of these numbers. Null if that is a plain integer.
std::optional<int> resultWidth(std::string_view spelling, const Value& left, const Value& right,
                               Environment& environment);

Value joinBits(const Value& high, const Value& low);  // $12 .. $34 is $1234
std::vector<Value> separateBits(const Value& bits);   // the lowest first
std::string bytesOfBits(const Value& bits);           // likewise

}  // namespace poly8::assembler
