// Conversions and operators. Integers have 64 bits, and a result beyond them is an error, never a wrong number.
#include "backends/assembler/language/value.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "backends/assembler/language/bit_strings.hpp"
#include "support/text.hpp"

namespace poly8::assembler {
namespace {

using enum Value::Kind;

constexpr uint32_t kMaxListDepth = 32;
constexpr double kMaxWholeReal = 9e18;  // that fits in 64 bits

[[noreturn]] void overflow() { throw AssemblyError{"this number does not fit in 64 bits"}; }

[[noreturn]] void tooLong() {
    throw AssemblyError{fmt::format("a list or string in assembly may have at most {} elements", kMaxListLength)};
}

int64_t multiply(int64_t left, int64_t right) {
    int64_t result = 0;
    if (__builtin_mul_overflow(left, right, &result)) overflow();
    return result;
}

int64_t power(int64_t base, int64_t exponent) {
    int64_t result = 1;
    for (; exponent > 0; exponent >>= 1) {
        if ((exponent & 1) != 0) result = multiply(result, base);
        if (exponent > 1) base = multiply(base, base);
    }
    return result;
}

int64_t shift(int64_t value, int64_t count, bool left) {
    count = std::clamp<int64_t>(count, -63, 63);
    if (count < 0) return shift(value, -count, !left);
    if (!left) return value >> count;
    return value == 0 ? 0 : multiply(value, power(2, count));
}

// 64tass rounds a quotient down, and Motorola assemblers towards zero.
int64_t divide(int64_t left, int64_t right, bool remainder, bool truncates) {
    if (right == 0) throw AssemblyError{"division by zero"};
    if (right == -1) return remainder ? 0 : multiply(left, -1);
    const bool adjusts = !truncates && left % right != 0 && (left < 0) != (right < 0);
    return remainder ? (left % right) + (adjusts ? right : 0) : (left / right) - (adjusts ? 1 : 0);
}

std::optional<bool> compare(std::string_view spelling, std::partial_ordering order) {
    if (spelling == "==" || spelling == "=") return std::is_eq(order);
    if (spelling == "!=" || spelling == "<>") return std::is_neq(order);
    if (spelling == "<") return std::is_lt(order);
    if (spelling == "<=") return std::is_lteq(order);
    if (spelling == ">") return std::is_gt(order);
    if (spelling == ">=") return std::is_gteq(order);
    return std::nullopt;
}

int64_t onIntegers(std::string_view spelling, int64_t left, int64_t right, bool motorola) {
    int64_t result = 0;
    if (spelling == "+" || spelling == "-") {
        if (spelling == "+" ? __builtin_add_overflow(left, right, &result)
                            : __builtin_sub_overflow(left, right, &result))
            overflow();
        return result;
    }
    if (spelling == "*") return multiply(left, right);
    if (spelling == "/" || spelling == "%") return divide(left, right, spelling == "%", motorola);
    if (spelling == "&") return left & right;
    if (spelling == "|") return left | right;
    if (spelling == "^") return left ^ right;
    if (spelling == "<<" || spelling == ">>") return shift(left, right, spelling == "<<");
    if (spelling == "**") return power(left, right);
    if (spelling == "<?") return std::min(left, right);
    if (spelling == ">?") return std::max(left, right);
    if (spelling == "<=>") return left < right ? -1 : static_cast<int64_t>(left > right);
    const auto holds = compare(spelling, left <=> right);
    if (!holds) throw AssemblyError{fmt::format("'{}' is not an operator on numbers", spelling)};
    return *holds ? (motorola ? -1 : 1) : 0;
}

// The whole parts and the first 32 bits of the fractions are combined, each by themselves.
double onBitsOfReals(std::string_view spelling, double left, double right) {
    if (std::max(std::abs(left), std::abs(right)) > kMaxWholeReal) overflow();
    const auto combined = [&](double one, double other) {
        return static_cast<double>(onIntegers(spelling, static_cast<int64_t>(one), static_cast<int64_t>(other), false));
    };
    const auto fraction = [](double real) { return std::ldexp(real - std::floor(real), 32); };
    return combined(std::floor(left), std::floor(right)) + std::ldexp(combined(fraction(left), fraction(right)), -32);
}

std::optional<Value> onReals(std::string_view spelling, double left, double right) {
    if (const auto holds = compare(spelling, left <=> right)) return truthValue(*holds);
    if (spelling == "+") return realValue(left + right);
    if (spelling == "-") return realValue(left - right);
    if (spelling == "*") return realValue(left * right);
    if (spelling == "**") return realValue(std::pow(left, right));
    if (spelling == "<?") return realValue(std::min(left, right));
    if (spelling == ">?") return realValue(std::max(left, right));
    if (spelling == "<=>") return integerValue(left < right ? -1 : static_cast<int64_t>(left > right));
    if (spelling == "<<" || spelling == ">>") return realValue(left * std::exp2(spelling == "<<" ? right : -right));
    if (spelling == "&" || spelling == "|" || spelling == "^") return realValue(onBitsOfReals(spelling, left, right));
    if (spelling != "/" && spelling != "%") return std::nullopt;
    if (right == 0) throw AssemblyError{"division by zero"};
    return realValue(spelling == "/" ? left / right : left - (std::floor(left / right) * right));
}

bool isAddress(const Expression& origin) { return origin.symbol != SymbolId::None && origin.part == Part::Whole; }

// label + 4 and label - other stay symbolic, so that printed assembly keeps their names.
Expression combinedOrigin(std::string_view spelling, const Value& left, const Value& right) {
    constexpr int64_t kMaxAddend = 1 << 24;
    const bool adds = spelling == "+";
    if (!adds && spelling != "-") return {};
    if (adds && !isAddress(left.origin) && isAddress(right.origin)) return combinedOrigin(spelling, right, left);
    if (!isAddress(left.origin)) return {};
    Expression origin = left.origin;
    int64_t step = right.integer;
    if (!adds && isAddress(right.origin) && origin.minus == SymbolId::None && right.origin.minus == SymbolId::None) {
        origin.minus = right.origin.symbol;
        step = right.origin.addend;
    }
    if (step > kMaxAddend || step < -kMaxAddend || std::abs(origin.addend) > kMaxAddend) return {};
    origin.addend += static_cast<int32_t>(adds ? step : -step);
    return origin;
}

Value concatenate(const Value& left, const Value& right, Environment& environment) {
    if (left.kind == List && right.kind == List) {
        std::vector<Value> joined = *left.list;
        joined.insert(joined.end(), right.list->begin(), right.list->end());
        return listValue(std::move(joined));
    }
    if (left.width && right.width) return joinBits(left, right);
    if (!left.isString() || !right.isString())
        throw AssemblyError{"'..' joins two strings, two bit strings or two lists"};
    if (left.kind == right.kind) return stringValue(*left.text + *right.text, left.kind);
    const auto bytes = [&](const Value& side) {
        return side.kind == Text ? environment.encodeText(*side.text) : *side.text;
    };
    return stringValue(bytes(left) + bytes(right), Bytes);
}

Value repeat(const Value& sequence, int64_t count) {
    if (count > static_cast<int64_t>(kMaxListLength / sequence.weight)) tooLong();
    if (sequence.width) {
        Value bits = bitsValue(0, 0);
        for (int64_t done = 0; done < count && sequence.width != 0; ++done) bits = joinBits(bits, sequence);
        return bits;
    }

    if (sequence.kind != List && !sequence.isString())
        throw AssemblyError{"'x' repeats a string, a bit string or a list"};
    std::string text;
    std::vector<Value> list;
    for (int64_t done = 0; done < count; ++done) {
        if (sequence.isString()) text += *sequence.text;
        if (sequence.kind == List) list.insert(list.end(), sequence.list->begin(), sequence.list->end());
    }
    return sequence.isString() ? stringValue(std::move(text), sequence.kind) : listValue(std::move(list));
}

bool holds(const Value& sequence, const Value& element, Environment& environment) {
    if (sequence.isString() && element.isString()) return sequence.text->find(*element.text) != std::string::npos;
    return std::ranges::any_of(elements(sequence),
                               [&](const Value& each) { return areEqual(each, element, environment); });
}

Value onLists(std::string_view spelling, const Value& left, const Value& right, Environment& environment) {
    const size_t leftCount = left.kind == List ? left.list->size() : 1;
    const size_t rightCount = right.kind == List ? right.list->size() : 1;
    if (leftCount != rightCount && leftCount != 1 && rightCount != 1)
        throw AssemblyError{fmt::format("these lists have {} and {} elements", leftCount, rightCount)};
    const auto at = [](const Value& side, size_t index) -> const Value& {
        return side.kind == List ? (*side.list)[side.list->size() == 1 ? 0 : index] : side;
    };
    std::vector<Value> result;
    for (size_t index = 0; index < (leftCount == 1 ? rightCount : leftCount); ++index)
        result.push_back(applyBinary(spelling, at(left, index), at(right, index), environment));
    return listValue(std::move(result));
}

std::string describeBits(const Value& bits, int width) {
    const int64_t shown = bits.integer < 0 ? ~bits.integer : bits.integer;
    const std::string digits =
        width % 4 == 0 ? fmt::format("${:0{}x}", shown, width / 4) : fmt::format("%{:0{}b}", shown, width);
    return (bits.integer < 0 ? "~" : "") + digits;
}

}  // namespace

Value integerValue(int64_t integer) { return {.kind = Integer, .integer = integer}; }

Value truthValue(bool holds) { return {.kind = Integer, .isTruth = true, .integer = holds ? 1 : 0}; }

Value realValue(double real) {
    if (!std::isfinite(real)) throw AssemblyError{"this has no finite value"};
    return {.kind = Real, .real = real};
}

Value stringValue(std::string text, Value::Kind kind) {
    if (text.size() > kMaxListLength) tooLong();
    const auto weight = static_cast<uint32_t>(std::max<size_t>(text.size(), 1));
    return {.kind = kind, .text = std::make_shared<const std::string>(std::move(text)), .weight = weight};
}

Value listValue(std::vector<Value> list) {
    size_t weight = 0;
    uint32_t depth = 0;
    for (const Value& element : list) {
        weight += element.weight;
        depth = std::max(depth, element.depth);
    }
    if (weight > kMaxListLength) tooLong();
    if (depth >= kMaxListDepth) throw AssemblyError{fmt::format("lists may be nested at most {} deep", kMaxListDepth)};
    return {.kind = List,
            .list = std::make_shared<const std::vector<Value>>(std::move(list)),
            .weight = static_cast<uint32_t>(std::max<size_t>(weight, 1)),
            .depth = depth + 1};
}

bool identical(const Value& left, const Value& right) {
    if (left.kind != right.kind) return false;
    if (left.kind == List) return std::ranges::equal(*left.list, *right.list, identical);
    if (left.isString()) return *left.text == *right.text;
    return left.integer == right.integer && left.real == right.real && left.width == right.width &&
           left.isTruth == right.isTruth;
}

std::string describe(const Value& value) {
    if (value.isString()) return *value.text;
    if (value.isTruth) return value.integer != 0 ? "true" : "false";
    if (value.width) return describeBits(value, *value.width);
    if (value.kind == Integer) return std::to_string(value.integer);
    if (value.kind == Real) {
        const std::string digits = fmt::format("{:.10g}", value.real);
        return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
    }
    if (value.kind != List) return "?";
    std::string text;
    for (const Value& element : *value.list) text += (text.empty() ? "" : ",") + describe(element);
    return "[" + text + "]";
}

int64_t toInteger(const Value& value, Environment& environment) {
    if (value.kind == Integer || value.kind == Unknown) return value.integer;
    if (value.kind == Real) {
        if (std::abs(value.real) > kMaxWholeReal) overflow();
        return static_cast<int64_t>(std::floor(value.real));
    }
    if (!value.isString())
        throw AssemblyError{value.kind == List ? "expected a number, not a list" : "expected a number, not '?'"};
    std::string bytes = value.kind == Text ? environment.encodeText(*value.text) : *value.text;
    if (bytes.empty() || bytes.size() > 4) throw AssemblyError{"only a string of 1 to 4 characters can be a number"};
    if (!environment.isMotorola()) std::ranges::reverse(bytes);
    int64_t result = 0;
    for (const char byte : bytes) result = (result << 8) | static_cast<uint8_t>(byte);
    return result;
}

double toReal(const Value& value, Environment& environment) {
    return value.kind == Real ? value.real : static_cast<double>(toInteger(value, environment));
}

bool isTrue(const Value& value) {
    if (value.kind == List) throw AssemblyError{"a list is neither true nor false; use all() or any()"};
    if (value.isString()) return value.text->find_first_not_of('\0') != std::string::npos;
    return value.integer != 0 || value.real != 0;
}

bool areEqual(const Value& left, const Value& right, Environment& environment) {
    if (left.kind == List && right.kind == List)
        return std::ranges::equal(*left.list, *right.list, [&](const Value& one, const Value& other) {
            return areEqual(one, other, environment);
        });

    // A longer string is no number.
    const auto isNumber = [](const Value& side) {
        return side.kind == Integer || side.kind == Real ||
               (side.isString() && !side.text->empty() && side.text->size() <= 4);
    };
    if (left.kind != right.kind && isNumber(left) && isNumber(right))
        return toReal(left, environment) == toReal(right, environment);
    return left.kind == Integer && right.kind == Integer ? left.integer == right.integer : identical(left, right);
}

std::vector<Value> elements(const Value& sequence) {
    if (sequence.kind == List) return *sequence.list;
    if (sequence.width) return separateBits(sequence);
    if (!sequence.isString()) throw AssemblyError{"expected a list, a string or a bit string"};
    std::vector<Value> result;
    for (std::string_view rest = *sequence.text; !rest.empty();) {
        const size_t size = sequence.kind == Text ? firstCharacter(rest).value_or(Character{0, 1}).size : 1;
        result.push_back(stringValue(std::string(rest.substr(0, size)), sequence.kind));
        rest.remove_prefix(size);
    }
    return result;
}

Value applyUnary(std::string_view spelling, const Value& operand, Environment& environment) {
    if (operand.kind == List) {
        environment.spend(operand.list->size());
        std::vector<Value> result;
        for (const Value& element : *operand.list) result.push_back(applyUnary(spelling, element, environment));
        return listValue(std::move(result));
    }
    if (!operand.known() || operand.kind == Gap || spelling == "+") return operand;
    if (spelling == "!") return truthValue(!isTrue(operand));
    if (spelling == "-" && operand.kind == Real) return realValue(-operand.real);
    const int64_t number = toInteger(operand, environment);
    if (spelling == "-" || spelling == "~") {
        const int64_t result = spelling == "-" ? multiply(number, -1) : ~number;
        const std::optional<int> width = widthOf(operand, environment);
        return width ? bitsValue(result, *width) : integerValue(result);
    }

    if (spelling == "`") return bitsValue((number >> 16) & 0xff, 8);
    if (spelling == "<>") return bitsValue(number & 0xffff, 16);
    if (spelling == ">`") return bitsValue((number >> 8) & 0xffff, 16);
    if (spelling == "><") return bitsValue(((number >> 8) & 0xff) | ((number & 0xff) << 8), 16);
    Value result = bitsValue((spelling == "<" ? number : number >> 8) & 0xff, 8);
    if (isAddress(operand.origin) && !environment.isMotorola()) {
        result.origin = operand.origin;
        result.origin.part = spelling == "<" ? Part::Low : Part::High;
    }
    return result;
}

Value applyBinary(std::string_view spelling, const Value& left, const Value& right, Environment& environment) {
    environment.spend(1 + ((left.weight + right.weight) / 8));
    const bool logical = spelling == "&&" || spelling == "||";
    if (logical && left.known() && left.kind != List) return isTrue(left) == (spelling == "&&") ? right : left;
    if (!left.known() && right.kind != List) return left;
    if (!right.known() && left.kind != List) return right;
    if (spelling == ".." || spelling == "x" || spelling == "in") {
        if (!left.known() || !right.known()) return {};
        if (spelling == "in") return truthValue(holds(right, left, environment));
        Value result =
            spelling == "x" ? repeat(left, toInteger(right, environment)) : concatenate(left, right, environment);
        environment.spend(result.weight / 2);
        return result;
    }
    if (spelling == "===" || spelling == "!==") return truthValue(identical(left, right) == (spelling == "==="));
    if (left.kind == List || right.kind == List) return onLists(spelling, left, right, environment);

    // Like `&&` and `||`, it gives the operand that decides.
    if (spelling == "^^") {
        if (isTrue(left) == isTrue(right)) return truthValue(false);
        return isTrue(left) ? left : right;
    }
    if (left.isString() && left.kind == right.kind) {
        if (spelling == "<=>") return integerValue(std::clamp(left.text->compare(*right.text), -1, 1));
        if (const auto result = compare(spelling, *left.text <=> *right.text)) return truthValue(*result);
    }
    if (left.kind == Real || right.kind == Real || (spelling == "**" && right.integer < 0)) {
        if (auto result = onReals(spelling, toReal(left, environment), toReal(right, environment))) return *result;
    }

    const int64_t number =
        onIntegers(spelling, toInteger(left, environment), toInteger(right, environment), environment.isMotorola());
    const std::optional<int> width = resultWidth(spelling, left, right, environment);
    Value result = width ? bitsValue(number, *width) : integerValue(number);
    result.isTruth = !environment.isMotorola() && compare(spelling, std::partial_ordering::equivalent).has_value();
    if (left.kind == Integer && right.kind == Integer) result.origin = combinedOrigin(spelling, left, right);
    result.immediate = left.immediate;
    return result;
}

}  // namespace poly8::assembler
