// Evaluates an expression straight from its text, by precedence climbing. There are no tokens and no tree: each
// function of the parser consumes some text and gives its value. So both sides of `&&`, `||` and `?:` are evaluated.
//
//     conditional  =  binary [ "?" conditional ":" conditional ]
//     binary       =  unary { operator unary }
//     unary        =  prefix binary  |  anonymous label  |  primary { "[" subscript "]" }
//     primary      =  number  |  string  |  name  |  call  |  "*"  |  "?"  |  "(" list ")"  |  "[" list "]"
//
// There are two dialects: 64tass's for the 6502, and Motorola's for the 68000. A value is not `known` while it depends
// on a label that no pass has reached, and what is computed from it is then unknown too. A "bit string" is a number
// that keeps the `width` in which it was written. `spend` counts work against a limit, which ends endless loops.
#include "backends/assembler/language/expression/evaluate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <numbers>

#include "backends/assembler/language/expression/bit_strings.hpp"
#include "backends/assembler/language/expression/functions.hpp"
#include "backends/assembler/language/expression/operators.hpp"
#include "backends/assembler/language/scanning.hpp"

namespace poly8::assembler {
namespace {

using enum Value::Kind;

// The parser recurses on the host's stack. Deeper nesting is an error.
constexpr int kMaxNesting = 200;

// What reading an expression costs against the limit on steps.
constexpr size_t kCharactersPerStep = 16;

// Levels of precedence: a higher one binds tighter. Only `**` is above the signs, so -2**2 is -4.
constexpr int kAbsent = 0;
constexpr int kLowestLevel = 1;
constexpr int kSignLevel = 20;

struct BinaryOperator {
    std::string_view spelling;
    int tass64;  // its level in that dialect
    int motorola;
};

// The first that matches is taken, so a spelling comes before those that it starts with. The dialects differ in
// earnest: `1 << 2 + 1` is 8 in 64tass, and 5 in Motorola syntax, where shifts and bit operators bind tightest.
// clang-format off
constexpr BinaryOperator kOperators[] = {
    {"+",   12, 6},
    {"-",   12, 6},
    {"**",  21, kAbsent},  // power
    {"*",   13, 7},
    {"/",   13, 7},
    {"%",   13, 7},
    {"<=>",  6, kAbsent},  // -1, 0 or 1
    {"===",  6, kAbsent},  // the same in kind as well as in value
    {"!==",  6, kAbsent},
    {"<<",  11, 11},
    {">>",  11, 11},
    {"<=",   6, 5},
    {">=",   6, 5},
    {"==",   6, 4},
    {"!=",   6, 4},
    {"<>",   6, 4},        // not equal
    {"<?",   7, kAbsent},  // the smaller
    {">?",   7, kAbsent},  // the greater
    {"&&",   5, 3},
    {"||",   3, 2},
    {"^^",   4, kAbsent},  // logical exclusive or
    {"..",  14, kAbsent},  // joins
    {"<",    6, 5},
    {">",    6, 5},
    {"=",    6, 4},        // equal
    {"&",   10, 10},
    {"^",    9, 9},
    {"|",    8, 8},
    {"x",   15, kAbsent},  // repeats
    {"in",   6, kAbsent},
};
// clang-format on

// ---- Subscripts and conditions

// What stands in the brackets of `list[start:end:step]`, where any part may be left out, or of `list[start]`.
struct Subscript {
    std::optional<int64_t> start;
    std::optional<int64_t> end;
    std::optional<int64_t> step;
    bool isSlice = false;  // it has a colon
    bool known = true;
};

// A sequence of the same kind as `model`, from elements such as that has.
Value sequenceLike(const Value& model, std::vector<Value> parts) {
    if (model.kind == List) return listValue(std::move(parts));

    // The elements of a bit string come lowest first.
    if (model.width) {
        Value bits = bitsValue(0, 0);
        for (const Value& bit : parts) bits = joinBits(bit, bits);
        return bits;
    }

    std::string text;
    for (const Value& part : parts) text += *part.text;
    return stringValue(std::move(text), model.kind);
}

// As in Python: negative positions count from the end, those outside are clipped, and "abc"[::-1] is "cba".
Value slice(const Value& sequence, const Subscript& subscript) {
    const std::vector<Value> all = elements(sequence);
    const auto count = static_cast<int64_t>(all.size());

    // A longer step picks the same one element, and could overflow the position.
    const int64_t step = std::clamp<int64_t>(subscript.step.value_or(1), -count - 1, count + 1);
    if (step == 0) throw AssemblyError{"the step of a slice cannot be zero"};

    // Going forwards the positions run from 0 to `count`, and going backwards from `count - 1` to -1.
    const bool forwards = step > 0;
    const int64_t lowest = forwards ? 0 : -1;
    const int64_t highest = forwards ? count : count - 1;
    const auto clip = [&](std::optional<int64_t> position, int64_t otherwise) {
        if (!position) return otherwise;
        return std::clamp(*position < 0 ? *position + count : *position, lowest, highest);
    };
    const int64_t start = clip(subscript.start, forwards ? lowest : highest);
    const int64_t end = clip(subscript.end, forwards ? highest : lowest);

    std::vector<Value> picked;
    for (int64_t at = start; forwards ? at < end : at > end; at += step) picked.push_back(all[at]);
    return sequenceLike(sequence, std::move(picked));
}

// `list[-1]` is the last element. `list[]` has no index, and is refused like one that is too large.
Value elementAt(const Value& sequence, std::optional<int64_t> position) {
    const Value all = sequence.kind == List ? sequence : listValue(elements(sequence));
    const auto length = static_cast<int64_t>(all.list->size());
    const int64_t index = position.value_or(length);
    if (index >= length || index < -length)
        throw AssemblyError{fmt::format("the index {} is outside a list of {} elements", index, length)};
    return (*all.list)[index < 0 ? index + length : index];
}

Value applySubscript(const Value& sequence, const Subscript& subscript, Environment& environment) {
    if (!sequence.known() || !subscript.known) return {};

    // Only an index into a list takes constant time. The others take the whole sequence apart.
    if (subscript.isSlice || sequence.kind != List) environment.spend(sequence.weight);

    // For `table[1]` 64tass gives the data at the label. Here it would be a bit of the address, which nobody means.
    if (environment.isLabel(sequence.origin.symbol) && sequence.origin.part == Part::Whole)
        throw AssemblyError{"a label cannot be indexed; add the offset to it"};

    return subscript.isSlice ? slice(sequence, subscript) : elementAt(sequence, subscript.start);
}

// `condition ? whenTrue : whenFalse`. A list of conditions chooses for each element: [1, 0] ? [5, 6] : 9 is [5, 9].
Value choose(const Value& condition, const Value& whenTrue, const Value& whenFalse) {
    if (!condition.known()) return condition;
    if (condition.kind != List) return isTrue(condition) ? whenTrue : whenFalse;

    const std::vector<Value>& conditions = *condition.list;
    const auto elementOf = [&](const Value& side, size_t index) -> const Value& {
        const bool isAsLong = side.kind == List && side.list->size() == conditions.size();
        return isAsLong ? (*side.list)[index] : side;
    };
    std::vector<Value> result;
    for (size_t index = 0; index < conditions.size(); ++index)
        result.push_back(choose(conditions[index], elementOf(whenTrue, index), elementOf(whenFalse, index)));
    return listValue(std::move(result));
}

// ---- Strings with a prefix

// x"0c ff"
std::string hexadecimalBytes(const std::string& text, Environment& environment) {
    std::string bytes;
    for (size_t at = text.find_first_not_of(' '); at < text.size(); at = text.find_first_not_of(' ', at + 2)) {
        const std::string digits = text.substr(at, 2);
        if (digits.size() != 2) throw AssemblyError{"x\"\" takes pairs of hexadecimal digits"};
        bytes += static_cast<char>(toInteger(evaluate("$" + digits, environment), environment));
    }
    return bytes;
}

// b"hi" is encoded at once. n"hi", p"hi" and s"hi" are also marked, as by `.null`, `.ptext` and `.shift`.
std::string prefixedBytes(char prefix, const std::string& text, Environment& environment) {
    if (prefix == 'x') return hexadecimalBytes(text, environment);

    std::string bytes = environment.encodeText(text);
    switch (prefix) {
        case 'b': return bytes;
        case 'n': return bytes + '\0';
        case 'p':
            if (bytes.size() > UINT8_MAX) throw AssemblyError{"a counted string may have at most 255 characters"};
            return static_cast<char>(bytes.size()) + bytes;
        case 's':
            if (std::ranges::any_of(bytes, [](char byte) { return (byte & 0x80) != 0; }))
                throw AssemblyError{"s\"\" takes characters of 7 bits"};
            if (!bytes.empty()) bytes.back() = static_cast<char>(bytes.back() | 0x80);
            return bytes;
        default: throw AssemblyError{fmt::format("the string prefix '{}' is not supported", prefix)};
    }
}

class Parser {
public:
    Parser(std::string_view text, Environment& around)
        : rest(text), environment(around), isMotorola(around.isMotorola()) {}

    Value whole() {
        Value result = conditional();
        skipBlanks();
        if (!rest.empty()) fail("expected an operator or the end of the expression");
        return result;
    }

private:
    // ---- Reading characters

    [[noreturn]] void fail(std::string message) const { throw AssemblyError{std::move(message), rest}; }

    void skipBlanks() {
        while (!rest.empty() && isBlank(rest[0])) rest.remove_prefix(1);
    }

    // The next character that is not blank, or '\0' at the end.
    char peek() {
        skipBlanks();
        return rest.empty() ? '\0' : rest[0];
    }

    std::string_view take(size_t length) {
        const std::string_view taken = rest.substr(0, length);
        rest.remove_prefix(length);
        return taken;
    }

    bool accept(char expected) {
        if (peek() != expected) return false;
        take(1);
        return true;
    }

    void expect(char expected) {
        if (!accept(expected)) fail(fmt::format("expected '{}'", expected));
    }

    // Every cycle of recursion in the parser passes through one of the two callers of these.
    void enterNesting() {
        if (++nesting > kMaxNesting) fail(fmt::format("an expression may be nested at most {} deep", kMaxNesting));
    }
    void leaveNesting() { --nesting; }

    // ---- Operators

    Value conditional() {
        Value condition = binary(kLowestLevel);
        if (!accept('?')) return condition;

        enterNesting();
        const Value whenTrue = conditional();
        expect(':');
        const Value whenFalse = conditional();
        leaveNesting();
        return choose(condition, whenTrue, whenFalse);
    }

    int levelOf(const BinaryOperator& candidate) const { return isMotorola ? candidate.motorola : candidate.tass64; }

    // The binary operator that comes next, if any. It is not consumed.
    const BinaryOperator* peekOperator() {
        // Most operands end in one of these, and need no search.
        const char first = peek();
        if (first == '\0' || first == ')' || first == ',') return nullptr;

        for (const BinaryOperator& candidate : kOperators) {
            if (levelOf(candidate) == kAbsent || !rest.starts_with(candidate.spelling)) continue;

            // `x` and `in` are no operators at the start of `xpos` or `index`, but `"ab"x3` is fine.
            const size_t length = candidate.spelling.size();
            const bool startsLongerName = startsName(first) && length < rest.size() && startsName(rest[length]);
            if (!startsLongerName) return &candidate;
        }
        return nullptr;
    }

    // An operand, and all operators after it that have at least this level.
    Value binary(int leastLevel) {
        enterNesting();
        Value left = unary();
        for (const auto* next = peekOperator(); next != nullptr && levelOf(*next) >= leastLevel;
             next = peekOperator()) {
            take(next->spelling.size());

            // Operators of one level group to the left, but 2 ** 3 ** 2 is 2 ** 9.
            const bool groupsRight = next->spelling == "**";
            const Value right = binary(groupsRight ? levelOf(*next) : levelOf(*next) + 1);
            left = applyBinary(next->spelling, left, right, environment);
        }
        leaveNesting();
        return left;
    }

    // A run of signs with no operand after it names an anonymous label: `bne ++`, `lda (-),y`. Otherwise this is 0.
    size_t anonymousLabelLength() const {
        const size_t signs = std::min(rest.find_first_not_of(rest[0]), rest.size());
        const size_t next = rest.find_first_not_of(" \t", signs);
        const bool endsOperand =
            next == std::string_view::npos || std::string_view("),]:").find(rest[next]) != std::string_view::npos;
        return endsOperand ? signs : 0;
    }

    Value unary() {
        const char first = peek();
        const bool isSign = first == '+' || first == '-';
        if (isSign && anonymousLabelLength() != 0) return environment.lookUp(take(anonymousLabelLength()));

        if (isSign || first == '~' || first == '!') {
            const std::string_view spelling = take(1);
            return applyUnary(spelling, binary(kSignLevel), environment);
        }

        // In 64tass `#` is part of the value, so a constant can carry it: `red = #2`.
        if (!isMotorola && accept('#')) {
            Value operand = binary(kLowestLevel);
            operand.immediate = true;
            return operand;
        }

        // The operators that select bytes take all that follows: `<label+1` is `<(label+1)`.
        if (first == '<' || first == '>' || first == '`') {
            const bool selectsWord = rest.starts_with("<>") || rest.starts_with("><") || rest.starts_with(">`");
            const std::string_view spelling = take(selectsWord ? 2 : 1);
            return applyUnary(spelling, binary(kLowestLevel), environment);
        }

        Value result = primary();
        while (accept('[')) result = applySubscript(result, subscript(), environment);
        return result;
    }

    // After the `[`, up to and including the `]`.
    Subscript subscript() {
        Subscript result;
        const auto part = [&]() -> std::optional<int64_t> {
            if (peek() == ':' || peek() == ']') return std::nullopt;
            const Value value = conditional();
            result.known &= value.known();
            return toInteger(value, environment);
        };

        result.start = part();
        result.isSlice = accept(':');
        if (result.isSlice) {
            result.end = part();
            if (accept(':')) result.step = part();
        }
        expect(']');
        return result;
    }

    // ---- Operands

    struct CommaList {
        std::vector<Value> values;
        bool hasComma = false;
    };

    // After an opening bracket, up to and including `closer`. A comma may follow the last value.
    CommaList commaList(char closer) {
        CommaList list;
        while (peek() != closer) {
            list.values.push_back(conditional());
            if (!accept(',')) break;
            list.hasComma = true;
        }
        expect(closer);
        return list;
    }

    Value primary() {
        const char first = peek();
        if (accept('[')) return listValue(commaList(']').values);

        // `(1)` is a number, but `(1,)`, `(1, 2)` and `()` are lists.
        if (accept('(')) {
            CommaList list = commaList(')');
            return list.values.size() == 1 && !list.hasComma ? list.values[0] : listValue(std::move(list.values));
        }

        if (accept('$')) return integer(16);
        if (accept('%')) return integer(2);
        if (accept('?')) return {.kind = Gap};
        if (first == '*') return environment.lookUp(take(1));
        if (isQuote(first)) return stringValue(quoted());

        // Motorola syntax also has @17 for octal, 0x1f, and local labels such as `.loop` and `.1`.
        if (isMotorola) {
            if (accept('@')) return integer(8);
            if (first == '.') return environment.lookUp(take(endOfWord(rest, 1)));
            if (rest.starts_with("0x")) {
                take(2);
                return integer(16);
            }
        }

        if (isDigit(first) || (first == '.' && rest.size() > 1 && isDigit(rest[1]))) return decimal();
        if (!startsName(first)) fail("expected a value");
        return named(take(dottedNameLength(rest)));
    }

    // Whatever starts with a name, which has been consumed.
    Value named(std::string_view name) {
        if (name.size() == 1 && !rest.empty() && isQuote(rest[0]))
            return stringValue(prefixedBytes(name[0], quoted(), environment), Value::Kind::Bytes);

        // The program's own function hides a built-in one of its name.
        if (rest.starts_with('(')) {
            const bool isUsers = environment.isUsersFunction(name);
            if (isUsers || isBuiltInFunction(name)) {
                take(1);
                const std::vector<Value> arguments = commaList(')').values;
                return isUsers ? environment.call(name, arguments) : callBuiltInFunction(name, arguments, environment);
            }
        }

        if (name == "true" || name == "false") return truthValue(name == "true");
        if (name == "pi" && !environment.defines(name)) return realValue(std::numbers::pi);
        return environment.lookUp(name);
    }

    // The digits after any prefix. Underscores may part them: %1010_0101.
    Value integer(int base) {
        // The whole word is taken, so that `12a` is a bad number and not a 12 with something after it.
        const std::string_view written = take(endOfWord(rest, 0));
        std::string digits(written);
        std::erase(digits, '_');

        int64_t number = 0;
        const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
        if (error != std::errc() || end != digits.data() + digits.size())
            throw AssemblyError{fmt::format("'{}' is not a number in base {} that fits in 64 bits", written, base),
                                written};

        // In 64tass leading zeros count: $0012 is a bit string of 16 bits.
        if (isMotorola || base == 10) return integerValue(number);
        const int bitsPerDigit = base == 16 ? 4 : 1;
        return bitsValue(number, std::ssize(digits) * bitsPerDigit);
    }

    // 12, or in 64tass also 1.5, .5 and 1e3. The dots of `1..2` are an operator.
    Value decimal() {
        const std::string_view after = rest.substr(std::min(rest.find_first_not_of("0123456789_"), rest.size()));
        const bool hasFraction = after.starts_with('.') && !after.starts_with("..");
        const bool hasExponent = after.starts_with('e') || after.starts_with('E');
        if (isMotorola || (!hasFraction && !hasExponent)) return integer(10);

        double number = 0;
        const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
        if (error != std::errc()) fail("this number is out of range");
        take(end - rest.data());
        return realValue(number);
    }

    // The characters of a string. A doubled quote stands for itself: 'it''s'.
    std::string quoted() {
        const char quote = rest[0];
        std::string text;
        while (true) {
            const size_t end = rest.find(quote, 1);
            if (end == std::string_view::npos) fail("this string is not closed");
            text += take(end + 1).substr(1, end - 1);
            if (!rest.starts_with(quote)) return text;
            text += quote;
        }
    }

    std::string_view rest;  // what has not been read yet
    Environment& environment;
    bool isMotorola;
    int nesting = 0;
};

}  // namespace

Value evaluate(std::string_view text, Environment& environment) {
    environment.spend(1 + (text.size() / kCharactersPerStep));
    return Parser(text, environment).whole();
}

}  // namespace poly8::assembler
