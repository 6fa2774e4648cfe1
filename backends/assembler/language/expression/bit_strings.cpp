// Above its width a bit string goes on with zeros. One that `~` has inverted goes on with ones, and so is negative:
// ~$0f is -16 with a width of 8. The value is therefore always the plain integer, and only the width needs rules.
#include "backends/assembler/language/expression/bit_strings.hpp"

#include <algorithm>

namespace poly8::assembler {

Value bitsValue(int64_t integer, int64_t width) {
    // One that is too long becomes a plain integer. That cannot lose bytes in silence: where a single byte is then
    // taken, a value that does not fit is an error.
    Value result = integerValue(integer);
    if (width <= kMaxBitStringWidth) result.width = static_cast<uint8_t>(std::max<int64_t>(width, 0));
    return result;
}

std::optional<int> widthOf(const Value& value, Environment& environment) {
    if (environment.isMotorola()) return std::nullopt;
    if (value.isString()) return 8 * static_cast<int>(bytesOfString(value, environment).size());
    return value.width;
}

std::optional<int> resultWidth(std::string_view spelling, const Value& left, const Value& right,
                               Environment& environment) {
    const bool shifts = spelling == "<<" || spelling == ">>";
    if (!shifts && spelling != "&" && spelling != "|" && spelling != "^") return std::nullopt;

    // A shift adds or drops bits at the low end: $12 << 4 is $120.
    const std::optional<int> leftWidth = widthOf(left, environment);
    if (leftWidth && shifts) {
        const int64_t count =
            std::clamp<int64_t>(toInteger(right, environment), -kMaxBitStringWidth, kMaxBitStringWidth);
        return *leftWidth + static_cast<int>(spelling == "<<" ? count : -count);
    }

    const std::optional<int> rightWidth = widthOf(right, environment);
    if (!leftWidth || !rightWidth) return std::nullopt;

    // Above its width, an operand of `&` that goes on with zeros fixes the result, as does one of `|` with ones. The
    // result then ends where that operand does: $1234 & $ff is $34, but $1234 | $ff is $12ff.
    const auto boundsResult = [&](const Value& side) { return spelling == (side.integer < 0 ? "|" : "&"); };
    if (boundsResult(left) && boundsResult(right)) return std::min(*leftWidth, *rightWidth);
    if (boundsResult(left)) return leftWidth;
    if (boundsResult(right)) return rightWidth;
    return std::max(*leftWidth, *rightWidth);
}

Value joinBits(const Value& high, const Value& low) {
    // The result must leave the sign bit free, or it would read as inverted.
    const int lowWidth = low.width.value_or(0);
    const int width = high.width.value_or(0) + lowWidth;
    if (width >= kMaxBitStringWidth) throwOverflow();

    // The ones above an inverted string's width are no part of it.
    const auto ownBits = [](const Value& bits) {
        return static_cast<uint64_t>(bits.integer) & ((uint64_t{1} << bits.width.value_or(0)) - 1);
    };
    return bitsValue(static_cast<int64_t>((ownBits(high) << lowWidth) | ownBits(low)), width);
}

std::vector<Value> separateBits(const Value& bits) {
    std::vector<Value> result;
    for (int at = 0; at < bits.width.value_or(0); ++at) result.push_back(bitsValue((bits.integer >> at) & 1, 1));
    return result;
}

std::string bytesOfBits(const Value& bits) {
    std::string bytes;
    for (int at = 0; at < bits.width.value_or(0); at += 8) bytes += static_cast<char>(bits.integer >> at);
    return bytes;
}

}  // namespace poly8::assembler
