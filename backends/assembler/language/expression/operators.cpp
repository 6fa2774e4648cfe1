// An operator is chosen by its spelling and by the kinds of its operands. applyBinary(), at the end, goes from the most
// special case to the most general, which converts both sides to integers.
//
// 64tass has integers of any size. Here they have 64 bits, and a result beyond those is an error, never a wrong number.
//
// Besides its number, string or list, a Value has these fields, which the operators pass on:
// - `width`: a number written with `$` or `%` is a "bit string" of as many bits as its digits, by which `.text $0012`
//   stores two bytes. Any other number has no width.
// - `origin`: the same number as a symbol plus an addend, such as `table+1`, which printed assembly shows in its place.
// - `weight`: how many numbers and characters it holds at any depth, but at least 1.
// A value is not `known` while it depends on a label that no pass has reached. Another pass then follows.
#include "backends/assembler/language/expression/operators.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "backends/assembler/language/expression/bit_strings.hpp"

namespace poly8::assembler {
namespace {

using enum Value::Kind;

// `spend` counts work in steps, each about one operation on numbers, and ends the assembly with an error at a limit, so
// that no loop of macros runs for ever. These are what things cost, in rough proportion to the time that they take.
constexpr size_t kOperandElementsPerStep = 8;
constexpr size_t kCopiedElementsPerStep = 2;

// The two dialects differ in how they divide, and in the value of a comparison that holds.
enum class Dialect : uint8_t { Tass64, Motorola };

// ---- Comparisons

// Null if the operator is no comparison.
std::optional<bool> compare(std::string_view spelling, std::partial_ordering order) {
    if (spelling == "==" || spelling == "=") return std::is_eq(order);
    if (spelling == "!=" || spelling == "<>") return std::is_neq(order);
    if (spelling == "<") return std::is_lt(order);
    if (spelling == "<=") return std::is_lteq(order);
    if (spelling == ">") return std::is_gt(order);
    if (spelling == ">=") return std::is_gteq(order);
    return std::nullopt;
}

bool isComparison(std::string_view spelling) {
    return compare(spelling, std::partial_ordering::equivalent).has_value();
}

// The value of `<=>`.
int64_t signOf(std::partial_ordering order) {
    if (std::is_lt(order)) return -1;
    return std::is_gt(order) ? 1 : 0;
}

// ---- Integers

int64_t add(int64_t left, int64_t right) {
    int64_t result = 0;
    if (__builtin_add_overflow(left, right, &result)) throwOverflow();
    return result;
}

int64_t subtract(int64_t left, int64_t right) {
    int64_t result = 0;
    if (__builtin_sub_overflow(left, right, &result)) throwOverflow();
    return result;
}

int64_t multiply(int64_t left, int64_t right) {
    int64_t result = 0;
    if (__builtin_mul_overflow(left, right, &result)) throwOverflow();
    return result;
}

// By repeated squaring. The last square is left out, since it is not needed and might overflow.
int64_t power(int64_t base, int64_t exponent) {
    int64_t result = 1;
    for (; exponent > 0; exponent >>= 1) {
        if ((exponent & 1) != 0) result = multiply(result, base);
        if (exponent > 1) base = multiply(base, base);
    }
    return result;
}

// `<<` or `>>`. A negative count shifts the other way.
int64_t shift(std::string_view spelling, int64_t value, int64_t count) {
    // A longer shift has the same outcome: only the sign is left, or the result overflows.
    constexpr int64_t kLongestShift = 63;
    count = std::clamp(count, -kLongestShift, kLongestShift);

    const int64_t leftwards = spelling == "<<" ? count : -count;
    if (leftwards <= 0) return value >> -leftwards;

    // A product is checked for overflow, as a shift is not. It takes two steps, since 2 ** 63 overflows by itself.
    return multiply(multiply(value, power(2, leftwards - 1)), 2);
}

// `/` or `%`. 64tass rounds a quotient down, so -7 / 2 is -4, remainder 1. Motorola's assemblers round towards zero, as
// C++ does, and get -3, remainder -1.
int64_t divide(std::string_view spelling, int64_t left, int64_t right, Dialect dialect) {
    if (right == 0) throw AssemblyError{"division by zero"};

    // The lowest integer divided by -1 would trap on the host.
    if (right == -1) return spelling == "%" ? 0 : multiply(left, -1);

    int64_t quotient = left / right;
    int64_t remainder = left % right;
    const bool wasRoundedUp = remainder != 0 && (left < 0) != (right < 0);
    if (dialect == Dialect::Tass64 && wasRoundedUp) {
        --quotient;
        remainder += right;
    }
    return spelling == "%" ? remainder : quotient;
}

int64_t onIntegers(std::string_view spelling, int64_t left, int64_t right, Dialect dialect) {
    if (spelling == "+") return add(left, right);
    if (spelling == "-") return subtract(left, right);
    if (spelling == "*") return multiply(left, right);
    if (spelling == "/" || spelling == "%") return divide(spelling, left, right, dialect);
    if (spelling == "**") return power(left, right);

    if (spelling == "&") return left & right;
    if (spelling == "|") return left | right;
    if (spelling == "^") return left ^ right;
    if (spelling == "<<" || spelling == ">>") return shift(spelling, left, right);

    if (spelling == "<?") return std::min(left, right);
    if (spelling == ">?") return std::max(left, right);
    if (spelling == "<=>") return signOf(left <=> right);

    // In Motorola syntax a comparison that holds has all bits set, so that `&` and `|` can combine
    // conditions. Every other truth in this file comes from truthValue(), and is 1 in both dialects.
    const std::optional<bool> holds = compare(spelling, left <=> right);
    if (!holds.has_value()) throw AssemblyError{fmt::format("'{}' is not an operator on numbers", spelling)};
    if (!*holds) return 0;
    return dialect == Dialect::Motorola ? -1 : 1;
}

// ---- Reals

// `&`, `|` and `^` take reals as fixed-point numbers: 1.5 | 0.25 is 1.75. The whole parts are combined by themselves,
// and so are the leading bits of the fractions.
double onBitsOfReals(std::string_view spelling, double left, double right) {
    constexpr int kFractionBits = 32;
    if (std::max(std::abs(left), std::abs(right)) > kMaxWholeReal) throwOverflow();

    const auto combine = [&](double one, double other) {
        return static_cast<double>(
            onIntegers(spelling, static_cast<int64_t>(one), static_cast<int64_t>(other), Dialect::Tass64));
    };
    const auto fractionBits = [](double real) { return std::ldexp(real - std::floor(real), kFractionBits); };

    const double whole = combine(std::floor(left), std::floor(right));
    return whole + std::ldexp(combine(fractionBits(left), fractionBits(right)), -kFractionBits);
}

// Null if reals have no such operator.
std::optional<Value> onReals(std::string_view spelling, double left, double right) {
    if (spelling == "+") return realValue(left + right);
    if (spelling == "-") return realValue(left - right);
    if (spelling == "*") return realValue(left * right);
    if (spelling == "**") return realValue(std::pow(left, right));

    // The remainder is that of a quotient that is rounded down, as with 64tass's integers. Motorola syntax cannot write
    // a real, so this function has no rules of its own for that dialect.
    if (spelling == "/" || spelling == "%") {
        if (right == 0) throw AssemblyError{"division by zero"};
        return realValue(spelling == "/" ? left / right : left - (std::floor(left / right) * right));
    }

    if (spelling == "<<") return realValue(left * std::exp2(right));
    if (spelling == ">>") return realValue(left * std::exp2(-right));
    if (spelling == "&" || spelling == "|" || spelling == "^") return realValue(onBitsOfReals(spelling, left, right));

    if (spelling == "<?") return realValue(std::min(left, right));
    if (spelling == ">?") return realValue(std::max(left, right));
    if (spelling == "<=>") return integerValue(signOf(left <=> right));
    if (const std::optional<bool> holds = compare(spelling, left <=> right)) return truthValue(*holds);
    return std::nullopt;
}

// ---- Keeping names in results

// Whether more can be added to it. `(<table) + 1` has no form as an Expression, which takes its byte last.
bool isAddress(const Expression& origin) { return origin.symbol != SymbolId::None && origin.part == Part::Whole; }

// `label + 4` and `label - other` stay symbolic, so that printed assembly keeps their names. For anything else this is
// empty, and the result is a plain number, which is just as right.
Expression combinedOrigin(std::string_view spelling, const Value& left, const Value& right) {
    const bool adds = spelling == "+";
    if (!adds && spelling != "-") return {};

    // 4 + label  ->  label + 4
    if (adds && !isAddress(left.origin) && isAddress(right.origin)) return combinedOrigin(spelling, right, left);
    if (!isAddress(left.origin)) return {};

    // (last + 1) - (first + 2)  ->  last - first - 1. An Expression can subtract only one symbol.
    Expression origin = left.origin;
    int64_t offset = right.integer;
    if (!adds && isAddress(right.origin) && origin.minus == SymbolId::None && right.origin.minus == SymbolId::None) {
        origin.minus = right.origin.symbol;
        offset = right.origin.addend;
    }

    // This spans the 68000's 16 MB, and keeps the sum well within the 32 bits of an addend.
    constexpr int64_t kMaxAddend = 1 << 24;
    if (offset > kMaxAddend || offset < -kMaxAddend || std::abs(origin.addend) > kMaxAddend) return {};
    origin.addend += static_cast<int32_t>(adds ? offset : -offset);
    return origin;
}

// ---- Sequences as a whole

// [1] .. [2]          "ab" .. "c"          $12 .. $34
Value concatenate(const Value& left, const Value& right, Environment& environment) {
    if (left.kind == List && right.kind == List) {
        std::vector<Value> joined = *left.list;
        joined.insert(joined.end(), right.list->begin(), right.list->end());
        return listValue(std::move(joined));
    }
    if (left.width && right.width) return joinBits(left, right);
    if (!left.isString() || !right.isString())
        throw AssemblyError{"'..' joins two strings, two bit strings or two lists"};

    // A string is either Text, characters that get their codes from the encoding in force where they are used, or
    // Bytes, whose codes are final. So Text that is joined to Bytes has to be encoded at once.
    if (left.kind == right.kind) return stringValue(*left.text + *right.text, left.kind);
    return stringValue(bytesOfString(left, environment) + bytesOfString(right, environment), Bytes);
}

// [1, 2] x 3          "ab" x 3          %10 x 3
Value repeat(const Value& sequence, int64_t count) {
    // The size is checked first, so that a huge count takes neither time nor memory. A weight is never 0, since even an
    // empty string or list weighs 1. A bit string always weighs 1, so this bounds only its count, and joinBits refuses
    // one that grows too wide.
    if (count > static_cast<int64_t>(kMaxListLength / sequence.weight)) throwTooLong();

    if (sequence.width) {
        Value bits = bitsValue(0, 0);
        for (int64_t done = 0; done < count && sequence.width != 0; ++done) bits = joinBits(bits, sequence);
        return bits;
    }

    if (sequence.isString()) {
        std::string text;
        for (int64_t done = 0; done < count; ++done) text += *sequence.text;
        return stringValue(std::move(text), sequence.kind);
    }

    if (sequence.kind != List) throw AssemblyError{"'x' repeats a string, a bit string or a list"};
    std::vector<Value> list;
    for (int64_t done = 0; done < count; ++done) list.insert(list.end(), sequence.list->begin(), sequence.list->end());
    return listValue(std::move(list));
}

// `2 in [1, 2]` looks for an element, and `"bc" in "abcd"` for a part of a string.
bool isIn(const Value& element, const Value& sequence, Environment& environment) {
    if (sequence.isString() && element.isString()) {
        if (sequence.kind != element.kind) throw AssemblyError{"'in' cannot compare text with encoded bytes"};
        return sequence.text->find(*element.text) != std::string::npos;
    }
    return std::ranges::any_of(elements(sequence),
                               [&](const Value& each) { return areEqual(each, element, environment); });
}

// `..`, `x` or `in`.
Value onSequences(std::string_view spelling, const Value& left, const Value& right, Environment& environment) {
    if (!left.known() || !right.known()) return {};
    if (spelling == "in") return truthValue(isIn(left, right, environment));

    Value result =
        spelling == "x" ? repeat(left, toInteger(right, environment)) : concatenate(left, right, environment);
    environment.spend(result.weight / kCopiedElementsPerStep);
    return result;
}

// ---- The rest

// [1, 2] + [10, 20] is [11, 22]. A single value, or a list of one, is paired with each element of the other side.
Value onEachElement(std::string_view spelling, const Value& left, const Value& right, Environment& environment) {
    const size_t leftCount = left.kind == List ? left.list->size() : 1;
    const size_t rightCount = right.kind == List ? right.list->size() : 1;
    if (leftCount != rightCount && leftCount != 1 && rightCount != 1)
        throw AssemblyError{fmt::format("these lists have {} and {} elements", leftCount, rightCount)};

    const auto elementOf = [](const Value& side, size_t index) -> const Value& {
        if (side.kind != List) return side;
        return (*side.list)[side.list->size() == 1 ? 0 : index];
    };
    const size_t count = leftCount == 1 ? rightCount : leftCount;
    std::vector<Value> result;
    for (size_t index = 0; index < count; ++index)
        result.push_back(applyBinary(spelling, elementOf(left, index), elementOf(right, index), environment));
    return listValue(std::move(result));
}

// Neither side is a list, and both are known.
Value onScalars(std::string_view spelling, const Value& left, const Value& right, Environment& environment) {
    // Like `&&` and `||`, the exclusive or gives the operand that decides.
    if (spelling == "^^") {
        if (isTrue(left) == isTrue(right)) return truthValue(false);
        return isTrue(left) ? left : right;
    }

    // Two strings are compared as text. For every other operator they are numbers: "a" + 1.
    if (left.isString() && left.kind == right.kind) {
        const std::strong_ordering order = *left.text <=> *right.text;
        if (spelling == "<=>") return integerValue(signOf(order));
        if (const std::optional<bool> holds = compare(spelling, order))
            return environment.isMotorola() ? integerValue(*holds ? -1 : 0) : truthValue(*holds);
    }

    // 2 ** -1 is 0.5, although both sides are integers.
    if (left.kind == Real || right.kind == Real || (spelling == "**" && right.integer < 0)) {
        if (auto result = onReals(spelling, toReal(left, environment), toReal(right, environment))) return *result;
    }

    const Dialect dialect = environment.isMotorola() ? Dialect::Motorola : Dialect::Tass64;
    const int64_t number = onIntegers(spelling, toInteger(left, environment), toInteger(right, environment), dialect);

    // Besides its value, an integer may have a width and a symbol.
    const std::optional<int> width = resultWidth(spelling, left, right, environment);
    Value result = width ? bitsValue(number, *width) : integerValue(number);

    // `isTruth` makes a 1 or 0 one of 64tass's booleans, which str() and messages show as `true` or `false`, and which
    // `===` tells from a number. Motorola syntax has no booleans: its comparisons give plain numbers.
    result.isTruth = dialect == Dialect::Tass64 && isComparison(spelling);
    if (left.kind == Integer && right.kind == Integer) result.origin = combinedOrigin(spelling, left, right);
    return result;
}

// After `red = #2`, `lda red + 1` and `lda 1 + red` still have an immediate operand. As in 64tass, a comparison and the
// difference of two such values are plain numbers.
bool staysImmediate(std::string_view spelling, const Value& left, const Value& right) {
    const bool cancels = spelling == "-" && left.immediate && right.immediate;
    return (left.immediate || right.immediate) && !cancels && !isComparison(spelling);
}

// Of $123456:     <  is $56       >  is $34        `  is $12
//                 <> is $3456     >< is $5634      >` is $1234
Value selectBytes(std::string_view spelling, const Value& operand, Environment& environment) {
    const int64_t number = toInteger(operand, environment);
    const int64_t low = number & 0xff;
    const int64_t high = (number >> 8) & 0xff;
    const int64_t bank = (number >> 16) & 0xff;
    if (spelling == "`") return bitsValue(bank, 8);
    if (spelling == "<>") return bitsValue((high << 8) | low, 16);
    if (spelling == "><") return bitsValue((low << 8) | high, 16);
    if (spelling == ">`") return bitsValue((bank << 8) | high, 16);

    // `<table` and `>table` keep their name in printed assembly, since 64tass and ca65 have these operators too. The
    // 68000's assemblers do not, so there the result is a plain number.
    const bool isLow = spelling == "<";
    Value result = bitsValue(isLow ? low : high, 8);
    if (isAddress(operand.origin) && !environment.isMotorola()) {
        result.origin = operand.origin;
        result.origin.part = isLow ? Part::Low : Part::High;
    }
    return result;
}

// `-`, `~` and the operators that select bytes.
Value onNumber(std::string_view spelling, const Value& operand, Environment& environment) {
    if (spelling != "-" && spelling != "~") return selectBytes(spelling, operand, environment);
    if (spelling == "-" && operand.kind == Real) return realValue(-operand.real);

    // Both keep the width of a bit string, as in 64tass. The value is not cut to it: -$01 is -1, with a width of 8, and
    // so is stored as the one byte $ff.
    const int64_t number = toInteger(operand, environment);
    const int64_t result = spelling == "-" ? subtract(0, number) : ~number;
    const std::optional<int> width = widthOf(operand, environment);
    return width ? bitsValue(result, *width) : integerValue(result);
}

}  // namespace

Value applyUnary(std::string_view spelling, const Value& operand, Environment& environment) {
    if (operand.kind == List) {
        environment.spend(operand.list->size());
        std::vector<Value> result;
        for (const Value& element : *operand.list) result.push_back(applyUnary(spelling, element, environment));
        return listValue(std::move(result));
    }

    // A Gap is the value `?`: room without contents, as in `.byte ?`. A struct that is given no arguments is measured
    // with `?` for each parameter, such as `\1`, its first. A gap stays a gap here, so that the field `.byte <\1` can
    // be measured. applyBinary has no such case, and arithmetic on a gap is an error there.
    if (!operand.known() || operand.kind == Gap || spelling == "+") return operand;
    if (spelling == "!") return truthValue(!isTrue(operand));

    Value result = onNumber(spelling, operand, environment);
    result.immediate = operand.immediate;  // after `table = #$1234`, `lda <table` is `lda #$34`
    return result;
}

Value applyBinary(std::string_view spelling, const Value& left, const Value& right, Environment& environment) {
    environment.spend(1 + ((left.weight + right.weight) / kOperandElementsPerStep));

    // As in Python, these give the operand that decides. If that is the left one, the right may even be unknown.
    if (left.known() && left.kind != List) {
        if (spelling == "&&") return isTrue(left) ? right : left;
        if (spelling == "||") return isTrue(left) ? left : right;
    }

    // An unknown operand makes the result unknown. Beside a list it makes a list of unknowns, so that
    // `.word table + range(4)` has its right size from the first pass on.
    if (!left.known() && right.kind != List) return left;
    if (!right.known() && left.kind != List) return right;

    // These three and the next two take a list as a whole, and all others take its elements.
    if (spelling == ".." || spelling == "x" || spelling == "in") return onSequences(spelling, left, right, environment);

    // An unknown beside a list gets here, and counts as different from it. That answer is provisional, as is all of a
    // pass that met an unknown name: the next pass has the name's value.
    if (spelling == "===") return truthValue(identical(left, right));
    if (spelling == "!==") return truthValue(!identical(left, right));

    if (left.kind == List || right.kind == List) return onEachElement(spelling, left, right, environment);

    // In 64tass `#5` and `5` are different values.
    if (left.immediate != right.immediate && (spelling == "==" || spelling == "!="))
        return truthValue(spelling == "!=");

    Value result = onScalars(spelling, left, right, environment);
    result.immediate = staysImmediate(spelling, left, right);
    return result;
}

}  // namespace poly8::assembler
