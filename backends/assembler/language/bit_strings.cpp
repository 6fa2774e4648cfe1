// A bit string that `~` has inverted is negative: it goes on with ones above its width, where others go on with zeros.
#include "backends/assembler/language/bit_strings.hpp"

#include <algorithm>

namespace poly8::assembler {
namespace {

constexpr int kMaxWidth = 64;

}  // namespace

Value bitsValue(int64_t integer, int64_t width) {
    Value result = integerValue(integer);
    // One that is too long stays a number, which no directive takes for a single byte unless it is one.
    if (width <= kMaxWidth) result.width = static_cast<uint8_t>(std::max<int64_t>(width, 0));
    return result;
}

std::optional<int> widthOf(const Value& value, Environment& environment) {
    if (environment.isMotorola()) return std::nullopt;
    if (value.kind == Value::Kind::Text) return 8 * static_cast<int>(environment.encodeText(*value.text).size());
    if (value.kind == Value::Kind::Bytes) return 8 * static_cast<int>(value.text->size());
    return value.width;
}

std::optional<int> resultWidth(std::string_view spelling, const Value& left, const Value& right,
                               Environment& environment) {
    const bool shifts = spelling == "<<" || spelling == ">>";
    if (!shifts && spelling != "&" && spelling != "|" && spelling != "^") return std::nullopt;

    const std::optional<int> one = widthOf(left, environment);
    if (one && shifts) {
        const int64_t count = std::clamp<int64_t>(toInteger(right, environment), -kMaxWidth, kMaxWidth);
        return *one + static_cast<int>(spelling == "<<" ? count : -count);
    }
    const std::optional<int> other = widthOf(right, environment);
    if (!one || !other) return std::nullopt;

    // Above its width, an operand of `&` that goes on with zeros settles the result, as does one of `|` with ones.
    const auto settles = [&](const Value& side) { return spelling == (side.integer < 0 ? "|" : "&"); };
    if (settles(left) && settles(right)) return std::min(*one, *other);
    if (settles(left)) return one;
    return settles(right) ? other : std::max(*one, *other);
}

Value joinBits(const Value& high, const Value& low) {
    const int lowWidth = low.width.value_or(0);
    const int width = high.width.value_or(0) + lowWidth;
    if (width >= kMaxWidth) throw AssemblyError{"this number does not fit in 64 bits"};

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
