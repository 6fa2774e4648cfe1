// Makes, converts and compares values. Every value is made here, so the limits on size are checked in one place, and
// the code that walks a value can recurse without overflowing the host's stack.
//
// Terms. A "bit string" is an Integer that keeps the `width` in which it was written, as `$0012` has 16 bits. Text is a
// string that has yet to be encoded, and Bytes one whose codes are final. A Gap is `?`, room without a value.
#include "backends/assembler/language/expression/value.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "backends/assembler/language/expression/bit_strings.hpp"
#include "support/text.hpp"

namespace poly8::assembler {
namespace {

using enum Value::Kind;

// A loop with `list := [list]` could nest without end, and walking that would overflow the host's stack. Deeper nesting
// is an error.
constexpr uint32_t kMaxListDepth = 32;

// A string can be used as a number of up to this many bytes, as in `lda #"a"` or `dc.l "SEGA"`.
constexpr size_t kMaxNumberBytes = 4;

// In hexadecimal if the width is a whole number of digits, so that the text would give the same width again. A negative
// bit string has ones above its width, which digits cannot show, so it is written as the inverse of another: ~$0f.
std::string describeBits(const Value& bits, int width) {
    const int64_t shown = bits.integer < 0 ? ~bits.integer : bits.integer;
    const std::string digits =
        width % 4 == 0 ? fmt::format("${:0{}x}", shown, width / 4) : fmt::format("%{:0{}b}", shown, width);
    return (bits.integer < 0 ? "~" : "") + digits;
}

// A whole real gets a ".0", so that it does not look like an integer.
std::string describeReal(double real) {
    const std::string digits = fmt::format("{:.10g}", real);
    return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

// Stored in the CPU's byte order, the number reads as the string did: "ab" is $4241 in PETSCII on a 6502.
int64_t stringAsNumber(const Value& string, Environment& environment) {
    std::string bytes = bytesOfString(string, environment);
    if (bytes.empty() || bytes.size() > kMaxNumberBytes)
        throw AssemblyError{"only a string of 1 to 4 characters can be a number"};
    if (!environment.isMotorola()) std::ranges::reverse(bytes);

    int64_t result = 0;
    for (const char byte : bytes) result = (result << 8) | static_cast<uint8_t>(byte);
    return result;
}

bool canBeNumber(const Value& value) {
    if (value.isString()) return !value.text->empty() && value.text->size() <= kMaxNumberBytes;
    return value.kind == Integer || value.kind == Real;
}

}  // namespace

// ---- Making values

void throwOverflow() { throw AssemblyError{"this number does not fit in 64 bits"}; }

void throwTooLong() {
    throw AssemblyError{fmt::format("a list or string in assembly may have at most {} elements", kMaxListLength)};
}

Value integerValue(int64_t integer) { return {.kind = Integer, .integer = integer}; }

Value truthValue(bool holds) { return {.kind = Integer, .isTruth = true, .integer = holds ? 1 : 0}; }

Value realValue(double real) {
    if (!std::isfinite(real)) throw AssemblyError{"this has no finite value"};
    return {.kind = Real, .real = real};
}

Value stringValue(std::string text, Value::Kind kind) {
    if (text.size() > kMaxListLength) throwTooLong();

    // Even an empty string weighs 1, so that a list of any number of them is still limited, and a weight can be a
    // divisor.
    const auto weight = static_cast<uint32_t>(std::max<size_t>(text.size(), 1));
    return {.kind = kind, .text = std::make_shared<const std::string>(std::move(text)), .weight = weight};
}

Value listValue(std::vector<Value> list) {
    // The limit is on the weight and not the length, because lists share their elements: `list := [list, list]` takes
    // no memory, but doubles the time to walk it.
    size_t weight = 0;
    uint32_t depth = 0;
    for (const Value& element : list) {
        weight += element.weight;
        depth = std::max(depth, element.depth);
    }
    if (weight > kMaxListLength) throwTooLong();
    if (depth >= kMaxListDepth) throw AssemblyError{fmt::format("lists may be nested at most {} deep", kMaxListDepth)};

    return {.kind = List,
            .list = std::make_shared<const std::vector<Value>>(std::move(list)),
            .weight = static_cast<uint32_t>(std::max<size_t>(weight, 1)),
            .depth = depth + 1};
}

// ---- Conversions

int64_t toInteger(const Value& value, Environment& environment) {
    // An unknown counts as 0, which serves until a later pass has its value.
    if (value.kind == Integer || value.kind == Unknown) return value.integer;
    if (value.isString()) return stringAsNumber(value, environment);
    if (value.kind == List) throw AssemblyError{"expected a number, not a list"};
    if (value.kind == Gap) throw AssemblyError{"expected a number, not '?'"};

    // A real is rounded down: `.byte 1.9` is 1, and `.char -1.1` is -2.
    if (std::abs(value.real) > kMaxWholeReal) throwOverflow();
    return static_cast<int64_t>(std::floor(value.real));
}

double toReal(const Value& value, Environment& environment) {
    return value.kind == Real ? value.real : static_cast<double>(toInteger(value, environment));
}

bool isTrue(const Value& value) {
    // Comparing two lists gives a list, so `.if a == b` could mean all of its elements or any.
    if (value.kind == List) throw AssemblyError{"a list is neither true nor false; use all() or any()"};
    if (value.isString()) return value.text->find_first_not_of('\0') != std::string::npos;
    return value.integer != 0 || value.real != 0;
}

std::string bytesOfString(const Value& value, Environment& environment) {
    return value.kind == Text ? environment.encodeText(*value.text) : *value.text;
}

std::vector<Value> elements(const Value& sequence) {
    if (sequence.kind == List) return *sequence.list;
    if (sequence.width) return separateBits(sequence);
    if (!sequence.isString()) throw AssemblyError{"expected a list, a string or a bit string"};

    // An element of Text is a character, which may take several bytes.
    std::vector<Value> result;
    for (std::string_view rest = *sequence.text; !rest.empty();) {
        const size_t size = sequence.kind == Text ? firstCharacter(rest).value_or(Character{0, 1}).size : 1;
        result.push_back(stringValue(std::string(rest.substr(0, size)), sequence.kind));
        rest.remove_prefix(size);
    }
    return result;
}

std::string describe(const Value& value) {
    if (value.isString()) return *value.text;
    if (value.isTruth) return value.integer != 0 ? "true" : "false";
    if (value.width) return describeBits(value, *value.width);
    if (value.kind == Integer) return std::to_string(value.integer);
    if (value.kind == Real) return describeReal(value.real);
    if (value.kind != List) return "?";

    std::string text;
    for (const Value& element : *value.list) text += (text.empty() ? "" : ",") + describe(element);
    return "[" + text + "]";
}

// ---- Comparing

bool identical(const Value& left, const Value& right) {
    if (left.kind != right.kind) return false;
    if (left.kind == List) return std::ranges::equal(*left.list, *right.list, identical);
    if (left.isString()) return *left.text == *right.text;
    return left.integer == right.integer && left.real == right.real && left.width == right.width &&
           left.isTruth == right.isTruth;
}

bool areEqual(const Value& left, const Value& right, Environment& environment) {
    if (left.kind == List && right.kind == List) {
        const auto equal = [&](const Value& one, const Value& other) { return areEqual(one, other, environment); };
        return std::ranges::equal(*left.list, *right.list, equal);
    }

    // Two integers are not compared as reals, which have too few bits for the largest.
    if (left.kind == Integer && right.kind == Integer) return left.integer == right.integer;

    // Values of different kinds are equal if they are the same number, as 1 and 1.0 are, or a character and its code.
    if (left.kind != right.kind && canBeNumber(left) && canBeNumber(right))
        return toReal(left, environment) == toReal(right, environment);
    return identical(left, right);
}

}  // namespace poly8::assembler
