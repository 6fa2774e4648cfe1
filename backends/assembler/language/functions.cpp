// The functions that 64tass expressions can call.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "backends/assembler/language/bit_strings.hpp"
#include "backends/assembler/language/statement.hpp"
#include "backends/assembler/language/value.hpp"

namespace poly8::assembler {
namespace {

using enum Value::Kind;
using Arguments = std::vector<Value>;

enum class Gives : uint8_t { Real, Integer, SameKind };

struct RealFunction {
    std::string_view name;
    double (*apply)(double);
    Gives gives = Gives::Real;
};

constexpr RealFunction kRealFunctions[] = {
    {"sin", [](double x) { return std::sin(x); }},
    {"cos", [](double x) { return std::cos(x); }},
    {"tan", [](double x) { return std::tan(x); }},
    {"asin", [](double x) { return std::asin(x); }},
    {"acos", [](double x) { return std::acos(x); }},
    {"atan", [](double x) { return std::atan(x); }},
    {"sinh", [](double x) { return std::sinh(x); }},
    {"cosh", [](double x) { return std::cosh(x); }},
    {"tanh", [](double x) { return std::tanh(x); }},
    {"sqrt", [](double x) { return std::sqrt(x); }},
    {"cbrt", [](double x) { return std::cbrt(x); }},
    {"exp", [](double x) { return std::exp(x); }},
    {"log", [](double x) { return std::log(x); }},
    {"log10", [](double x) { return std::log10(x); }},
    {"rad", [](double x) { return x * std::numbers::pi / 180; }},
    {"deg", [](double x) { return x * 180 / std::numbers::pi; }},
    {"frac", [](double x) { return x - std::trunc(x); }},
    {"float", [](double x) { return x; }},
    {"floor", [](double x) { return std::floor(x); }, Gives::SameKind},
    {"ceil", [](double x) { return std::ceil(x); }, Gives::SameKind},
    {"round", [](double x) { return std::round(x); }, Gives::SameKind},
    {"trunc", [](double x) { return std::trunc(x); }, Gives::SameKind},
    {"int", [](double x) { return std::trunc(x); }, Gives::Integer},
    {"sign", [](double x) { return x < 0 ? -1.0 : static_cast<double>(x > 0); }, Gives::Integer},
};

// `apply` takes each element of a list.
template <typename Apply>
Value mapOver(const Value& argument, Environment& environment, const Apply& apply) {
    if (!argument.known()) return argument;
    if (argument.kind != List) return apply(argument);
    environment.spend(argument.list->size());
    std::vector<Value> result;
    for (const Value& element : *argument.list) result.push_back(mapOver(element, environment, apply));
    return listValue(std::move(result));
}

Value range(const Arguments& arguments, Environment& environment) {
    const int64_t first = arguments.size() > 1 ? toInteger(arguments[0], environment) : 0;
    const int64_t end = toInteger(arguments[arguments.size() > 1 ? 1 : 0], environment);
    const int64_t step = arguments.size() > 2 ? toInteger(arguments[2], environment) : 1;
    if (step == 0) throw AssemblyError{"the step of a range cannot be zero"};
    std::vector<Value> list;
    for (int64_t at = first; (step > 0 ? at < end : at > end) && list.size() <= kMaxListLength;) {
        list.push_back(integerValue(at));
        if (__builtin_add_overflow(at, step, &at)) break;
    }
    environment.spend(list.size());
    return listValue(std::move(list));
}

Value length(const Arguments& arguments, Environment& environment) {
    const Value& operand = arguments[0];
    const SymbolId symbol = operand.origin.symbol;
    const bool isNamed = operand.kind == Integer && symbol != SymbolId::None && operand.origin.part == Part::Whole;
    if (isNamed && (environment.isLabel(symbol) || !operand.width)) return environment.sizeOf(symbol, true);
    return integerValue(static_cast<int64_t>(operand.kind == List ? operand.list->size() : elements(operand).size()));
}

Value size(const Arguments& arguments, Environment& environment) {
    const Expression& origin = arguments[0].origin;
    if (origin != address(origin.symbol) || origin.symbol >= SymbolId::Here)
        throw AssemblyError{"size() takes a label, a variable or a struct"};
    return environment.sizeOf(origin.symbol, false);
}

// As the value is written in a source. 64tass would show each element of a list by itself.
std::string written(const Value& value, bool quotesText) {
    if (value.kind == List) throw AssemblyError{"a list cannot be shown as text"};
    if (value.kind == Text && quotesText) {
        const char quote = value.text->find('"') == std::string::npos ? '"' : '\'';
        return quote + *value.text + quote;
    }
    if (value.kind != Bytes) return describe(value);

    std::string digits;
    for (const char byte : *value.text) digits += fmt::format("{:02x}", static_cast<uint8_t>(byte));
    return "x'" + digits + "'";
}

std::string characterOf(const Value& value, Environment& environment) {
    if (value.kind == Text) return *value.text;
    const int64_t code = toInteger(value, environment);
    if (code < 0 || code > 0x7f) throw AssemblyError{"'%c' takes a string or an ASCII code"};
    return {static_cast<char>(code)};
}

std::string formatOne(char conversion, std::string_view flags, int width, std::optional<int> precision,
                      const Value& value, Environment& environment) {
    const auto has = [&](char flag) { return flags.find(flag) != std::string_view::npos; };
    if (conversion == 'c' || conversion == 'r' || conversion == 's') {
        std::string text = conversion == 'c' ? characterOf(value, environment) : written(value, conversion == 'r');
        if (precision) text = text.substr(0, *precision);
        if (has('-')) return fmt::format("{:<{}}", text, width);
        return has('0') ? fmt::format("{:0>{}}", text, width) : fmt::format("{:>{}}", text, width);
    }

    // The precision of an integer is its least number of digits.
    const int64_t whole = conversion == 'f' ? 0 : toInteger(callFunction("int", {value}, environment), environment);
    const int digits = precision.value_or(0) + (whole < 0 ? 1 : 0);
    std::string text;
    switch (conversion) {
        case 'd': text = fmt::format("{:0{}d}", whole, digits); break;
        case 'x': text = fmt::format("{:0{}x}", whole, digits); break;
        case 'X': text = fmt::format("{:0{}X}", whole, digits); break;
        case 'b': text = fmt::format("{:0{}b}", whole, digits); break;
        case 'f': text = fmt::format("{:.{}f}", toReal(value, environment), precision.value_or(6)); break;
        default: throw AssemblyError{fmt::format("format() has no conversion '%{}'", conversion)};
    }

    std::string prefix = text.starts_with('-') ? "-" : has('+') ? "+" : has(' ') ? " " : "";
    if (prefix == "-") text.erase(0, 1);
    if (has('#')) prefix += conversion == 'b' ? "%" : conversion == 'x' || conversion == 'X' ? "$" : "";
    const size_t padding = std::max<size_t>(width, prefix.size() + text.size()) - prefix.size() - text.size();
    if (has('-')) return prefix + text + std::string(padding, ' ');
    return has('0') ? prefix + std::string(padding, '0') + text : std::string(padding, ' ') + prefix + text;
}

Value format(const Arguments& arguments, Environment& environment) {
    constexpr int kMaxWidth = 999;
    if (arguments[0].kind != Text) throw AssemblyError{"format() takes a string first"};
    const std::string& pattern = *arguments[0].text;
    std::string result;
    size_t used = 1;
    size_t at = 0;
    const auto readNumber = [&] {
        int number = 0;
        while (isDigit(pattern[at])) number = std::min((number * 10) + (pattern[at++] - '0'), kMaxWidth);
        return number;
    };
    for (; at < pattern.size(); ++at) {
        if (pattern[at] != '%' || pattern[++at] == '%') {
            result += pattern[at];
            continue;
        }
        const size_t flagsEnd = std::min(pattern.find_first_not_of("-+ 0#", at), pattern.size());
        const std::string_view flags = std::string_view(pattern).substr(at, flagsEnd - at);
        at = flagsEnd;
        const int width = readNumber();
        std::optional<int> precision;
        if (pattern[at] == '.') precision = (++at, readNumber());
        if (used == arguments.size() || at == pattern.size()) throw AssemblyError{"format() needs more arguments"};
        result += formatOne(pattern[at], flags, width, precision, arguments[used++], environment);
    }
    return stringValue(std::move(result));
}

// The number that a conversion is given, which has to fit in so many bits.
int64_t unsignedIn(int64_t width, const Value& value, Environment& environment) {
    const int64_t number = toInteger(value, environment);
    if (number < 0) throw AssemblyError{"this conversion takes no negative number"};
    if (static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(number))) > width)
        throw AssemblyError{fmt::format("{} does not fit in {} bits", number, width)};
    return number;
}

// bits(value) is as long as it must be, and bits(value, width) as it is told.
Value toBits(const Arguments& arguments, Environment& environment) {
    return mapOver(arguments[0], environment, [&](const Value& value) {
        const int64_t least = std::bit_width(static_cast<uint64_t>(toInteger(value, environment)));
        const int64_t width =
            arguments.size() > 1 ? toInteger(arguments[1], environment) : widthOf(value, environment).value_or(least);
        if (width < 0 || width > 64) throw AssemblyError{"a bit string has 0 to 64 bits"};
        return bitsValue(unsignedIn(width, value, environment), width);
    });
}

Value toBytes(const Arguments& arguments, Environment& environment) {
    return mapOver(arguments[0], environment, [&](const Value& value) {
        std::string bytes;
        if (value.isString())
            bytes = value.kind == Text ? environment.encodeText(*value.text) : *value.text;
        else
            bytes = bytesOfBits(toBits({value}, environment));
        if (arguments.size() == 1) return stringValue(std::move(bytes), Bytes);

        const int64_t count = toInteger(arguments[1], environment);
        const size_t needed = bytes.find_last_not_of('\0') + 1;
        if (count < static_cast<int64_t>(needed) || count > static_cast<int64_t>(kMaxListLength))
            throw AssemblyError{fmt::format("this value cannot be given {} bytes", count)};
        environment.spend(count / 8);
        bytes.resize(count);
        return stringValue(std::move(bytes), Bytes);
    });
}

template <int kCount>
Value toSize(const Arguments& arguments, Environment& environment) {
    return toBytes({arguments[0], integerValue(kCount)}, environment);
}

template <bool kQuotesText>
Value toText(const Arguments& arguments, Environment& environment) {
    return mapOver(arguments[0], environment,
                   [](const Value& value) { return stringValue(written(value, kQuotesText)); });
}

Value toTruth(const Arguments& arguments, Environment& environment) {
    return mapOver(arguments[0], environment, [](const Value& value) { return truthValue(isTrue(value)); });
}

Value absolute(const Arguments& arguments, Environment& environment) {
    return mapOver(arguments[0], environment, [&](const Value& number) {
        if (number.kind == Real) return realValue(std::abs(number.real));
        const Value plain = integerValue(toInteger(number, environment));
        return plain.integer < 0 ? applyUnary("-", plain, environment) : plain;
    });
}

Value sorted(const Arguments& arguments, Environment& environment) {
    std::vector<Value> list = elements(arguments[0]);
    environment.spend(list.size() * 4);
    if (std::ranges::all_of(list, &Value::isString))
        std::ranges::sort(list, {}, [](const Value& element) -> const std::string& { return *element.text; });
    else
        std::ranges::stable_sort(list, {}, [&](const Value& element) { return toReal(element, environment); });
    return listValue(std::move(list));
}

struct Function {
    std::string_view name;
    size_t least;
    size_t most;
    Value (*apply)(const Arguments&, Environment&);
};

constexpr Function kFunctions[] = {
    {"range", 1, 3, range},
    {"len", 1, 1, length},
    {"size", 1, 1, size},
    {"format", 1, 64, format},
    {"binary", 1, 3,
     [](const Arguments& given, Environment& environment) {
         return stringValue(partOfFile(given, environment), Bytes);
     }},
    {"abs", 1, 1, absolute},
    {"sort", 1, 1, sorted},
    {"str", 1, 1, toText<false>},
    {"repr", 1, 1, toText<true>},
    {"bool", 1, 1, toTruth},
    {"bits", 1, 2, toBits},
    {"bytes", 1, 2, toBytes},
    {"byte", 1, 1, toSize<1>},
    {"word", 1, 1, toSize<2>},
    {"long", 1, 1, toSize<3>},
    {"dword", 1, 1, toSize<4>},
    {"list", 1, 1, [](const Arguments& given, Environment&) { return listValue(elements(given[0])); }},
    {"all", 1, 1,
     [](const Arguments& given, Environment&) { return truthValue(std::ranges::all_of(elements(given[0]), isTrue)); }},
    {"any", 1, 1,
     [](const Arguments& given, Environment&) { return truthValue(std::ranges::any_of(elements(given[0]), isTrue)); }},
    {"pow", 2, 2,
     [](const Arguments& given, Environment& environment) {
         return applyBinary("**", applyBinary("*", given[0], realValue(1), environment), given[1], environment);
     }},
    {"hypot", 2, 2,
     [](const Arguments& given, Environment& environment) {
         return realValue(std::hypot(toReal(given[0], environment), toReal(given[1], environment)));
     }},
    {"atan2", 2, 2,
     [](const Arguments& given, Environment& environment) {
         return realValue(std::atan2(toReal(given[0], environment), toReal(given[1], environment)));
     }},
};

}  // namespace

std::string partOfFile(const Arguments& arguments, Environment& environment) {
    if (arguments[0].kind != Text) throw AssemblyError{"expected a file name"};
    const std::string bytes = environment.readFile(*arguments[0].text);
    const int64_t size = std::ssize(bytes);

    // A negative offset counts from the end.
    const int64_t offset = arguments.size() > 1 ? toInteger(arguments[1], environment) : 0;
    const int64_t length = arguments.size() > 2 ? toInteger(arguments[2], environment) : size;
    if (length < 0) throw AssemblyError{fmt::format("a length cannot be negative, but this is {}", length)};
    return bytes.substr(std::clamp<int64_t>(offset < 0 ? offset + size : offset, 0, size), length);
}

bool isFunction(std::string_view name) {
    return std::ranges::count(kFunctions, name, &Function::name) +
               std::ranges::count(kRealFunctions, name, &RealFunction::name) !=
           0;
}

Value callFunction(std::string_view name, const Arguments& arguments, Environment& environment) {
    const auto* general = std::ranges::find(kFunctions, name, &Function::name);
    const bool isGeneral = general != std::end(kFunctions);
    if (arguments.size() < (isGeneral ? general->least : 1) || arguments.size() > (isGeneral ? general->most : 1))
        throw AssemblyError{fmt::format("{}() cannot take {} arguments", name, arguments.size()), name};
    if (!std::ranges::all_of(arguments, &Value::known)) return {};
    for (const Value& argument : arguments) environment.spend(argument.weight / 4);
    if (isGeneral) return general->apply(arguments, environment);
    const RealFunction& function = *std::ranges::find(kRealFunctions, name, &RealFunction::name);
    return mapOver(arguments[0], environment, [&](const Value& number) {
        const Value result = realValue(function.apply(toReal(number, environment)));
        const bool isWhole =
            function.gives == Gives::Integer || (function.gives == Gives::SameKind && number.kind != Real);
        return isWhole ? integerValue(toInteger(result, environment)) : result;
    });
}

}  // namespace poly8::assembler
