// format() takes patterns like those of C's printf, `%[flags][width][.precision]letter`, with 64tass's differences:
//
//     %b              a number in binary
//     %r              a value as it would be written in a source
//     %#x and %#b     with the prefix that assembly has, `$` or `%`
//
// The pattern is the user's, and so is taken apart here and never handed to a library.
#include "backends/assembler/language/expression/format.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/assembler/language/expression/functions.hpp"
#include "backends/assembler/language/scanning.hpp"

namespace poly8::assembler {
namespace {

using enum Value::Kind;

// A larger width or precision counts as this one, which bounds the text that one conversion can ask for.
constexpr int kMaxWidth = 999;

// Digits after the point, as in C.
constexpr int kDefaultRealPrecision = 6;

// One `%...` of a pattern.
struct Conversion {
    std::string_view flags;
    int width = 0;  // the least number of characters
    std::optional<int> precision;
    char letter = '\0';

    bool has(char flag) const { return flags.find(flag) != std::string_view::npos; }
};

// Takes the digits off the front of `rest`. No digits are 0.
int takeNumber(std::string_view& rest) {
    int number = 0;
    for (; !rest.empty() && isDigit(rest[0]); rest.remove_prefix(1))
        number = std::min((number * 10) + (rest[0] - '0'), kMaxWidth);
    return number;
}

// Takes what follows a `%` off the front of `rest`. Null if the pattern ends before the letter.
std::optional<Conversion> takeConversion(std::string_view& rest) {
    Conversion conversion{.flags = rest.substr(0, rest.find_first_not_of("-+ 0#"))};
    rest.remove_prefix(conversion.flags.size());

    conversion.width = takeNumber(rest);
    if (rest.starts_with('.')) {
        rest.remove_prefix(1);
        conversion.precision = takeNumber(rest);
    }

    if (rest.empty()) return std::nullopt;
    conversion.letter = rest[0];
    rest.remove_prefix(1);
    return conversion;
}

// ---- %c, %r and %s

std::string characterOf(const Value& value, Environment& environment) {
    if (value.kind == Text) return *value.text;

    // Text is UTF-8, in which only ASCII has one byte for each code.
    const int64_t code = toInteger(value, environment);
    if (code < 0 || code > 0x7f) throw AssemblyError{"'%c' takes a string or an ASCII code"};
    return {static_cast<char>(code)};
}

std::string formatText(const Conversion& conversion, std::string text) {
    // Here the precision is the most that is shown.
    if (conversion.precision) text = text.substr(0, *conversion.precision);

    if (conversion.has('-')) return fmt::format("{:<{}}", text, conversion.width);
    if (conversion.has('0')) return fmt::format("{:0>{}}", text, conversion.width);
    return fmt::format("{:>{}}", text, conversion.width);
}

// ---- Numbers

// With a minus sign if it is negative, but without padding.
std::string digitsOf(const Conversion& conversion, const Value& value, Environment& environment) {
    if (conversion.letter == 'f')
        return fmt::format("{:.{}f}", toReal(value, environment), conversion.precision.value_or(kDefaultRealPrecision));

    // A real is cut towards zero, as by int(). The precision of an integer is its least number of digits, to which the
    // library's width has to add the sign.
    const int64_t whole = toInteger(callBuiltInFunction("int", {value}, environment), environment);
    const int length = conversion.precision.value_or(0) + (whole < 0 ? 1 : 0);
    switch (conversion.letter) {
        case 'd': return fmt::format("{:0{}d}", whole, length);
        case 'x': return fmt::format("{:0{}x}", whole, length);
        case 'X': return fmt::format("{:0{}X}", whole, length);
        case 'b': return fmt::format("{:0{}b}", whole, length);
        default: throw AssemblyError{fmt::format("format() has no conversion '%{}'", conversion.letter)};
    }
}

std::string formatNumber(const Conversion& conversion, std::string digits) {
    // The sign comes first, and then the mark of the base: -$0c.
    std::string prefix;
    if (digits.starts_with('-')) {
        prefix = "-";
        digits.erase(0, 1);
    } else if (conversion.has('+')) {
        prefix = "+";
    } else if (conversion.has(' ')) {
        prefix = " ";
    }
    if (conversion.has('#') && conversion.letter == 'b') prefix += '%';
    if (conversion.has('#') && isLetter(conversion.letter, 'x')) prefix += '$';

    // Zeros go between the prefix and the digits, and spaces outside them both.
    const size_t length = prefix.size() + digits.size();
    const size_t padding = std::max<size_t>(conversion.width, length) - length;
    if (conversion.has('-')) return prefix + digits + std::string(padding, ' ');
    if (conversion.has('0')) return prefix + std::string(padding, '0') + digits;
    return std::string(padding, ' ') + prefix + digits;
}

std::string convert(const Conversion& conversion, const Value& value, Environment& environment) {
    switch (conversion.letter) {
        case 'c': return formatText(conversion, characterOf(value, environment));
        case 'r': return formatText(conversion, sourceText(value));
        case 's': return formatText(conversion, plainText(value));
        default: return formatNumber(conversion, digitsOf(conversion, value, environment));
    }
}

}  // namespace

std::string plainText(const Value& value) {
    // 64tass would format each element by itself, and give a list. An error is better than another result.
    if (value.kind == List) throw AssemblyError{"a list cannot be shown as text"};
    if (value.kind != Value::Kind::Bytes) return describe(value);

    std::string digits;
    for (const char byte : *value.text) digits += fmt::format("{:02x}", static_cast<uint8_t>(byte));
    return "x'" + digits + "'";
}

std::string sourceText(const Value& value) {
    if (value.kind != Text) return plainText(value);
    const char quote = value.text->find('"') == std::string::npos ? '"' : '\'';
    return quote + *value.text + quote;
}

Value formatValues(const std::vector<Value>& arguments, Environment& environment) {
    if (arguments[0].kind != Text) throw AssemblyError{"format() takes a string first"};

    std::string result;
    size_t nextArgument = 1;
    for (std::string_view rest = *arguments[0].text; !rest.empty();) {
        // `%%` is a percent sign.
        if (rest[0] != '%' || rest.starts_with("%%")) {
            result += rest[0];
            rest.remove_prefix(rest[0] == '%' ? 2 : 1);
            continue;
        }

        rest.remove_prefix(1);
        const std::optional<Conversion> conversion = takeConversion(rest);
        if (!conversion || nextArgument == arguments.size()) throw AssemblyError{"format() needs more arguments"};
        result += convert(*conversion, arguments[nextArgument++], environment);
    }
    return stringValue(std::move(result));
}

}  // namespace poly8::assembler
