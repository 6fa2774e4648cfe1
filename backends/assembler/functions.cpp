// The functions that 64tass expressions can call.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "backends/assembler/statement.hpp"
#include "backends/assembler/value.hpp"

namespace poly8::assembler {
namespace {

using enum Value::Kind;
using Arguments = std::vector<Value>;

struct RealFunction {
    std::string_view name;
    double (*apply)(double);
    bool givesInteger = false;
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
    {"floor", [](double x) { return std::floor(x); }},
    {"ceil", [](double x) { return std::ceil(x); }},
    {"round", [](double x) { return std::round(x); }},
    {"trunc", [](double x) { return std::trunc(x); }},
    {"int", [](double x) { return std::trunc(x); }, true},
    {"sign", [](double x) { return x < 0 ? -1.0 : static_cast<double>(x > 0); }, true},
    {"bool", [](double x) { return static_cast<double>(x != 0); }, true},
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
    if (operand.kind == Integer && operand.origin.symbol != SymbolId::None)
        return environment.sizeOf(operand.origin.symbol, true);
    return integerValue(static_cast<int64_t>(operand.kind == List ? operand.list->size() : elements(operand).size()));
}

Value size(const Arguments& arguments, Environment& environment) {
    const Expression& origin = arguments[0].origin;
    if (origin != address(origin.symbol) || origin.symbol >= SymbolId::Here)
        throw AssemblyError{"size() takes a label, a variable or a struct"};
    return environment.sizeOf(origin.symbol, false);
}

std::string formatOne(char conversion, std::string_view flags, int width, int precision, const Value& value,
                      Environment& environment) {
    const auto has = [&](char flag) { return flags.find(flag) != std::string_view::npos; };
    std::string text;
    switch (conversion) {
        case 'd': text = std::to_string(toInteger(value, environment)); break;
        case 'x': text = fmt::format("{:x}", toInteger(value, environment)); break;
        case 'X': text = fmt::format("{:X}", toInteger(value, environment)); break;
        case 'b': text = fmt::format("{:b}", toInteger(value, environment)); break;
        case 'f': text = fmt::format("{:.{}f}", toReal(value, environment), precision); break;
        case 'c': text = value.isString() ? *value.text : std::string(1, static_cast<char>(value.integer)); break;
        case 'r':
        case 's': text = describe(value); break;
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
        const int precision = pattern[at] == '.' ? (++at, readNumber()) : 6;
        if (used == arguments.size() || at == pattern.size()) throw AssemblyError{"format() needs more arguments"};
        result += formatOne(pattern[at], flags, width, precision, arguments[used++], environment);
    }
    return stringValue(std::move(result));
}

Value binary(const Arguments& arguments, Environment& environment) {
    if (arguments[0].kind != Text) throw AssemblyError{"binary() takes a file name"};
    const std::string bytes = environment.readFile(*arguments[0].text);
    const auto offset = static_cast<size_t>(arguments.size() > 1 ? toInteger(arguments[1], environment) : 0);
    const auto count = static_cast<size_t>(arguments.size() > 2 ? toInteger(arguments[2], environment) : -1);
    return stringValue(bytes.substr(std::min(offset, bytes.size()), count), Bytes);
}

Value absolute(const Arguments& arguments, Environment& environment) {
    return mapOver(arguments[0], environment, [&](const Value& number) {
        return toReal(number, environment) < 0 ? applyUnary("-", number, environment) : number;
    });
}

Value sorted(const Arguments& arguments, Environment& environment) {
    std::vector<Value> list = elements(arguments[0]);
    environment.spend(list.size() * 4);
    std::ranges::sort(list, {}, [&](const Value& element) { return toReal(element, environment); });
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
    {"binary", 1, 3, binary},
    {"abs", 1, 1, absolute},
    {"sort", 1, 1, sorted},
    {"str", 1, 1, [](const Arguments& given, Environment&) { return stringValue(describe(given[0])); }},
    {"repr", 1, 1, [](const Arguments& given, Environment&) { return stringValue(describe(given[0])); }},
    {"list", 1, 1, [](const Arguments& given, Environment&) { return listValue(elements(given[0])); }},
    {"all", 1, 1,
     [](const Arguments& given, Environment&) {
         return integerValue(std::ranges::all_of(elements(given[0]), isTrue) ? 1 : 0);
     }},
    {"any", 1, 1,
     [](const Arguments& given, Environment&) {
         return integerValue(std::ranges::any_of(elements(given[0]), isTrue) ? 1 : 0);
     }},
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
        return function.givesInteger ? integerValue(toInteger(result, environment)) : result;
    });
}

}  // namespace poly8::assembler
