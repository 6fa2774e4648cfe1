// The built-in functions are in two tables. kRealFunctions has those from one real to another, and kFunctions the rest.
// callBuiltInFunction() checks the number of arguments and deals with unknown ones, so the functions need not.
//
// Terms. A "bit string" is a number that keeps the `width` in which it was written, as `$0012` has 16 bits. Text is a
// string that has yet to be encoded, and Bytes one whose codes are final. A value's `weight` is how many numbers and
// characters it holds. `spend` counts work in steps against a limit, which ends endless loops.
#include "backends/assembler/language/expression/functions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "backends/assembler/language/expression/bit_strings.hpp"
#include "backends/assembler/language/expression/format.hpp"
#include "backends/assembler/language/expression/operators.hpp"

namespace poly8::assembler {
namespace {

using enum Value::Kind;
using Arguments = std::vector<Value>;

// What things cost against the limit on steps, in rough proportion to the time that they take.
constexpr size_t kArgumentElementsPerStep = 4;
constexpr size_t kStepsPerSortedElement = 4;
constexpr size_t kPaddedBytesPerStep = 8;

// Applies a function of one value to the argument, or if that is a list to each element, at any depth.
template <typename Apply>
Value mapOver(const Value& argument, Environment& environment, const Apply& apply) {
    if (!argument.known()) return argument;
    if (argument.kind != List) return apply(argument);

    environment.spend(argument.list->size());
    std::vector<Value> result;
    for (const Value& element : *argument.list) result.push_back(mapOver(element, environment, apply));
    return listValue(std::move(result));
}

// ---- Functions of one real

// The kind of the result. By SameKind, floor(2.5) is the real 2.0, and floor(2) the integer 2.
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

Value applyRealFunction(const RealFunction& function, const Value& argument, Environment& environment) {
    return mapOver(argument, environment, [&](const Value& number) {
        const double argumentAsReal = toReal(number, environment);
        const Value result = realValue(function.apply(argumentAsReal));
        const bool givesInteger =
            function.gives == Gives::Integer || (function.gives == Gives::SameKind && number.kind != Real);

        // A real keeps 53 bits, so an integer that the function leaves as it is must not be taken from one.
        if (givesInteger && number.kind == Integer && result.real == argumentAsReal)
            return integerValue(number.integer);
        return givesInteger ? integerValue(toInteger(result, environment)) : result;
    });
}

// ---- Other functions of numbers

// This is not among the functions of reals, which would round a large integer. applyUnary checks the negation for
// overflow.
Value absolute(const Arguments& arguments, Environment& environment) {
    return mapOver(arguments[0], environment, [&](const Value& number) {
        if (number.kind == Real) return realValue(std::abs(number.real));
        const Value plain = integerValue(toInteger(number, environment));
        return plain.integer < 0 ? applyUnary("-", plain, environment) : plain;
    });
}

// pow() always gives a real, where `**` keeps integers. The product with 1.0 converts a whole list at once.
Value realPower(const Arguments& arguments, Environment& environment) {
    const Value base = applyBinary("*", arguments[0], realValue(1), environment);
    return applyBinary("**", base, arguments[1], environment);
}

Value hypotenuse(const Arguments& arguments, Environment& environment) {
    return realValue(std::hypot(toReal(arguments[0], environment), toReal(arguments[1], environment)));
}

Value angle(const Arguments& arguments, Environment& environment) {
    return realValue(std::atan2(toReal(arguments[0], environment), toReal(arguments[1], environment)));
}

// ---- Sequences

// range(end), range(first, end) or range(first, end, step). As in Python, the end is left out.
Value range(const Arguments& arguments, Environment& environment) {
    const bool hasFirst = arguments.size() > 1;
    const int64_t first = hasFirst ? toInteger(arguments[0], environment) : 0;
    const int64_t end = toInteger(arguments[hasFirst ? 1 : 0], environment);
    const int64_t step = arguments.size() > 2 ? toInteger(arguments[2], environment) : 1;
    if (step == 0) throw AssemblyError{"the step of a range cannot be zero"};

    // One element beyond the limit is enough for listValue() to refuse the list.
    const auto isBeforeEnd = [&](int64_t at) { return step > 0 ? at < end : at > end; };
    std::vector<Value> list;
    for (int64_t at = first; isBeforeEnd(at) && list.size() <= kMaxListLength;) {
        list.push_back(integerValue(at));
        if (__builtin_add_overflow(at, step, &at)) break;
    }

    environment.spend(list.size());
    return listValue(std::move(list));
}

// len([1, 2]), len("ab") and len(%01) are 2. So is len(table) after `table .word 1, 2`.
Value length(const Arguments& arguments, Environment& environment) {
    const Value& operand = arguments[0];
    if (operand.kind == List) return integerValue(std::ssize(*operand.list));

    // `origin` gives the name that the number came from, if any, and its part is Whole unless `<` or `>` took a byte of
    // it. A label is a bit string too, but its data is meant, and so is that of any name without a width. Only a
    // constant such as `mask = %01` is measured in bits.
    const SymbolId symbol = operand.origin.symbol;
    const bool isNamed = operand.kind == Integer && symbol != SymbolId::None && operand.origin.part == Part::Whole;
    if (isNamed && (environment.isLabel(symbol) || !operand.width))
        return environment.sizeOf(symbol, SizeUnit::Elements);
    return integerValue(std::ssize(elements(operand)));
}

// size(table) is the number of bytes on the line, or in the block, that has that label.
Value size(const Arguments& arguments, Environment& environment) {
    const Expression& origin = arguments[0].origin;
    const bool isBareName = isRealSymbol(origin.symbol) && origin == address(origin.symbol);
    if (!isBareName) throw AssemblyError{"size() takes a label, a variable or a struct"};
    return environment.sizeOf(origin.symbol, SizeUnit::Bytes);
}

Value sorted(const Arguments& arguments, Environment& environment) {
    std::vector<Value> list = elements(arguments[0]);
    environment.spend(list.size() * kStepsPerSortedElement);

    // Equal numbers can still be told apart, as 1 and $01 can, so their order is kept. Strings are sorted by their
    // text, and anything else by its value as a number.
    if (std::ranges::all_of(list, &Value::isString))
        std::ranges::sort(list, {}, [](const Value& element) -> const std::string& { return *element.text; });
    else
        std::ranges::stable_sort(list, {}, [&](const Value& element) { return toReal(element, environment); });
    return listValue(std::move(list));
}

Value allTrue(const Arguments& arguments, Environment& /*environment*/) {
    return truthValue(std::ranges::all_of(elements(arguments[0]), isTrue));
}

Value anyTrue(const Arguments& arguments, Environment& /*environment*/) {
    return truthValue(std::ranges::any_of(elements(arguments[0]), isTrue));
}

Value fileBytes(const Arguments& arguments, Environment& environment) {
    return stringValue(partOfFile(arguments, environment), Bytes);
}

// ---- Conversions

// The number that a conversion is given, which has to fit in so many bits.
int64_t unsignedIn(int64_t width, const Value& value, Environment& environment) {
    const int64_t number = toInteger(value, environment);
    if (number < 0) throw AssemblyError{"this conversion takes no negative number"};
    if (static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(number))) > width)
        throw AssemblyError{fmt::format("{} does not fit in {} bits", number, width)};
    return number;
}

// bits(5) is %101, as long as it must be. bits($05) stays $05, and bits(5, 4) is %0101.
Value toBits(const Arguments& arguments, Environment& environment) {
    return mapOver(arguments[0], environment, [&](const Value& value) {
        const int64_t least = std::bit_width(static_cast<uint64_t>(toInteger(value, environment)));
        const int64_t width =
            arguments.size() > 1 ? toInteger(arguments[1], environment) : widthOf(value, environment).value_or(least);
        if (width < 0 || width > kMaxBitStringWidth) throw AssemblyError{"a bit string has 0 to 64 bits"};
        return bitsValue(unsignedIn(width, value, environment), width);
    });
}

// bytes($1234) is x"34 12", and bytes($1234, 3) is x"34 12 00".
Value toBytes(const Arguments& arguments, Environment& environment) {
    return mapOver(arguments[0], environment, [&](const Value& value) {
        std::string bytes =
            value.isString() ? bytesOfString(value, environment) : bytesOfBits(toBits({value}, environment));
        if (arguments.size() == 1) return stringValue(std::move(bytes), Bytes);

        // Only zeros may be cut off. If all are zeros, npos + 1 makes `needed` 0.
        const int64_t count = toInteger(arguments[1], environment);
        const size_t needed = bytes.find_last_not_of('\0') + 1;
        if (count < static_cast<int64_t>(needed) || count > static_cast<int64_t>(kMaxListLength))
            throw AssemblyError{fmt::format("this value cannot be given {} bytes", count)};

        environment.spend(count / kPaddedBytesPerStep);
        bytes.resize(count);
        return stringValue(std::move(bytes), Bytes);
    });
}

// word(5) is bytes(5, 2).
template <int kCount>
Value toFixedBytes(const Arguments& arguments, Environment& environment) {
    return toBytes({arguments[0], integerValue(kCount)}, environment);
}

Value toPlainText(const Arguments& arguments, Environment& environment) {
    return mapOver(arguments[0], environment, [](const Value& value) { return stringValue(plainText(value)); });
}

Value toSourceText(const Arguments& arguments, Environment& environment) {
    return mapOver(arguments[0], environment, [](const Value& value) { return stringValue(sourceText(value)); });
}

Value toTruth(const Arguments& arguments, Environment& environment) {
    return mapOver(arguments[0], environment, [](const Value& value) { return truthValue(isTrue(value)); });
}

Value toList(const Arguments& arguments, Environment& /*environment*/) { return listValue(elements(arguments[0])); }

// ---- The table

struct Function {
    std::string_view name;
    size_t leastArguments;
    size_t mostArguments;
    Value (*apply)(const Arguments&, Environment&);
};

// clang-format off
constexpr Function kFunctions[] = {
    {"range",  1, 3,  range},
    {"len",    1, 1,  length},
    {"size",   1, 1,  size},
    {"sort",   1, 1,  sorted},
    {"all",    1, 1,  allTrue},
    {"any",    1, 1,  anyTrue},
    {"binary", 1, 3,  fileBytes},

    {"abs",    1, 1,  absolute},
    {"pow",    2, 2,  realPower},
    {"hypot",  2, 2,  hypotenuse},
    {"atan2",  2, 2,  angle},

    {"format", 1, 64, formatValues},
    {"str",    1, 1,  toPlainText},
    {"repr",   1, 1,  toSourceText},
    {"bool",   1, 1,  toTruth},
    {"list",   1, 1,  toList},
    {"bits",   1, 2,  toBits},
    {"bytes",  1, 2,  toBytes},
    {"byte",   1, 1,  toFixedBytes<1>},
    {"word",   1, 1,  toFixedBytes<2>},
    {"long",   1, 1,  toFixedBytes<3>},
    {"dword",  1, 1,  toFixedBytes<4>},
};
// clang-format on

const Function* findFunction(std::string_view name) {
    const auto* found = std::ranges::find(kFunctions, name, &Function::name);
    return found == std::end(kFunctions) ? nullptr : found;
}

const RealFunction* findRealFunction(std::string_view name) {
    const auto* found = std::ranges::find(kRealFunctions, name, &RealFunction::name);
    return found == std::end(kRealFunctions) ? nullptr : found;
}

}  // namespace

bool isBuiltInFunction(std::string_view name) {
    return findFunction(name) != nullptr || findRealFunction(name) != nullptr;
}

Value callBuiltInFunction(std::string_view name, const Arguments& arguments, Environment& environment) {
    // A name that is not in the first table is that of a function of one real.
    const Function* function = findFunction(name);
    const size_t least = function != nullptr ? function->leastArguments : 1;
    const size_t most = function != nullptr ? function->mostArguments : 1;
    if (arguments.size() < least || arguments.size() > most)
        throw AssemblyError{fmt::format("{}() cannot take {} arguments", name, arguments.size()), name};

    // An argument that depends on a label which no pass has reached makes the result unknown, until a later pass.
    if (!std::ranges::all_of(arguments, &Value::known)) return {};
    for (const Value& argument : arguments) environment.spend(argument.weight / kArgumentElementsPerStep);

    if (function != nullptr) return function->apply(arguments, environment);
    return applyRealFunction(*findRealFunction(name), arguments[0], environment);
}

std::string partOfFile(const Arguments& arguments, Environment& environment) {
    if (arguments[0].kind != Text) throw AssemblyError{"expected a file name"};
    const std::string bytes = environment.readFile(*arguments[0].text);
    const int64_t size = std::ssize(bytes);

    const int64_t offset = arguments.size() > 1 ? toInteger(arguments[1], environment) : 0;
    const int64_t length = arguments.size() > 2 ? toInteger(arguments[2], environment) : size;
    if (length < 0) throw AssemblyError{fmt::format("a length cannot be negative, but this is {}", length)};

    // A negative offset counts from the end. What lies outside the file is left out, and is no error.
    const int64_t start = std::clamp<int64_t>(offset < 0 ? offset + size : offset, 0, size);
    return bytes.substr(start, length);
}

}  // namespace poly8::assembler
