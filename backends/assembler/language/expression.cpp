// Evaluates an expression straight from its text, by precedence climbing.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <numbers>

#include "backends/assembler/language/bit_strings.hpp"
#include "backends/assembler/language/statement.hpp"
#include "backends/assembler/language/value.hpp"

namespace poly8::assembler {
namespace {

using enum Value::Kind;

constexpr int kMaxNesting = 200;
constexpr int kUnaryLevel = 20;

struct BinaryOperator {
    std::string_view spelling;
    int tass64;  // higher binds tighter; 0 if the dialect lacks it
    int motorola;
};

// Longer spellings come first.
// clang-format off
constexpr BinaryOperator kOperators[] = {
    {"+", 12, 6}, {"-", 12, 6}, {"**", 21, 0}, {"*", 13, 7}, {"/", 13, 7}, {"%", 13, 7}, {"<=>", 6, 0}, {"===", 6, 0},
    {"!==", 6, 0}, {"<<", 11, 11}, {">>", 11, 11}, {"<=", 6, 5}, {">=", 6, 5}, {"==", 6, 4}, {"!=", 6, 4},
    {"<>", 6, 4}, {"<?", 7, 0}, {">?", 7, 0}, {"&&", 5, 3}, {"||", 3, 2}, {"^^", 4, 0}, {"..", 14, 0}, {"<", 6, 5},
    {">", 6, 5}, {"=", 6, 4}, {"&", 10, 10}, {"^", 9, 9}, {"|", 8, 8}, {"x", 15, 0}, {"in", 6, 0},
};
// clang-format on

// Python's slices: negative positions count from the end, and those outside are clipped.
Value slice(const Value& sequence, const std::array<std::optional<int64_t>, 3>& bounds) {
    const std::vector<Value> all = elements(sequence);
    const auto count = static_cast<int64_t>(all.size());
    const int64_t step = std::clamp<int64_t>(bounds[2].value_or(1), -count - 1, count + 1);
    if (step == 0) throw AssemblyError{"the step of a slice cannot be zero"};
    const auto clip = [&](std::optional<int64_t> bound, int64_t otherwise) {
        if (!bound) return otherwise;
        return std::clamp<int64_t>(*bound < 0 ? *bound + count : *bound, step > 0 ? 0 : -1,
                                   step > 0 ? count : count - 1);
    };
    const int64_t end = clip(bounds[1], step > 0 ? count : -1);
    std::vector<Value> picked;
    for (int64_t at = clip(bounds[0], step > 0 ? 0 : count - 1); step > 0 ? at < end : at > end; at += step)
        picked.push_back(all[at]);
    if (sequence.kind == List) return listValue(std::move(picked));
    if (sequence.width) {
        Value bits = bitsValue(0, 0);
        for (const Value& bit : picked) bits = joinBits(bit, bits);
        return bits;
    }

    std::string text;
    for (const Value& piece : picked) text += *piece.text;
    return stringValue(std::move(text), sequence.kind);
}

class Parser {
public:
    Parser(std::string_view text, Environment& around)
        : rest(text), environment(around), motorola(around.isMotorola()) {}

    Value whole() {
        Value result = conditional();
        if (peek() != '\0' || !rest.empty()) fail("expected an operator or the end of the expression");
        return result;
    }

private:
    [[noreturn]] void fail(std::string message) const { throw AssemblyError{std::move(message), rest}; }

    char peek() {
        while (!rest.empty() && isBlank(rest[0])) rest.remove_prefix(1);
        return rest.empty() ? '\0' : rest[0];
    }

    std::string_view take(size_t length) {
        const std::string_view taken = rest.substr(0, length);
        rest.remove_prefix(length);
        return taken;
    }

    bool accept(char expected) { return peek() == expected && !take(1).empty(); }

    void expect(char expected) {
        if (!accept(expected)) fail(fmt::format("expected '{}'", expected));
    }

    Value conditional() {
        Value condition = binary(1);
        if (!accept('?')) return condition;
        enter();
        const Value whenTrue = conditional();
        expect(':');
        const Value whenFalse = conditional();
        --nesting;
        return choose(condition, whenTrue, whenFalse);
    }

    static Value choose(const Value& condition, const Value& whenTrue, const Value& whenFalse) {
        if (!condition.known()) return condition;
        if (condition.kind != List) return isTrue(condition) ? whenTrue : whenFalse;
        std::vector<Value> result;
        for (size_t index = 0; index < condition.list->size(); ++index) {
            const auto pick = [&](const Value& side) {
                return side.kind == List && side.list->size() == condition.list->size() ? (*side.list)[index] : side;
            };
            result.push_back(choose((*condition.list)[index], pick(whenTrue), pick(whenFalse)));
        }
        return listValue(std::move(result));
    }

    const BinaryOperator* nextOperator() {
        const char first = peek();
        if (first == '\0' || first == ')' || first == ',') return nullptr;
        for (const BinaryOperator& candidate : kOperators) {
            const size_t length = candidate.spelling.size();
            if (level(candidate) == 0 || !rest.starts_with(candidate.spelling)) continue;
            if (!startsName(first) || length == rest.size() || !startsName(rest[length])) return &candidate;
        }
        return nullptr;
    }

    int level(const BinaryOperator& candidate) const { return motorola ? candidate.motorola : candidate.tass64; }

    void enter() {
        if (++nesting > kMaxNesting) fail(fmt::format("an expression may be nested at most {} deep", kMaxNesting));
    }

    Value binary(int least) {
        enter();
        Value left = unary();
        for (const auto* next = nextOperator(); next != nullptr && level(*next) >= least; next = nextOperator()) {
            take(next->spelling.size());
            const Value right = binary(next->spelling == "**" ? level(*next) : level(*next) + 1);
            left = applyBinary(next->spelling, left, right, environment);
        }
        --nesting;
        return left;
    }

    // A run of signs with no operand after it names an anonymous label.
    size_t anonymousLabelLength() const {
        const size_t run = std::min(rest.find_first_not_of(rest[0]), rest.size());
        const size_t next = rest.find_first_not_of(" \t", run);
        if (next == std::string_view::npos) return run;
        return std::string_view("),]:").find(rest[next]) != std::string_view::npos ? run : 0;
    }

    Value unary() {
        const char first = peek();
        if ((first == '+' || first == '-') && anonymousLabelLength() != 0)
            return environment.lookUp(take(anonymousLabelLength()));
        if (first == '+' || first == '-' || first == '~' || first == '!') {
            const std::string_view spelling = take(1);
            return applyUnary(spelling, binary(kUnaryLevel), environment);
        }
        if (!motorola && accept('#')) {
            Value operand = binary(1);
            operand.immediate = true;
            return operand;
        }
        // Byte selectors take all that follows: <label+1 is <(label+1).
        if (first == '<' || first == '>' || first == '`') {
            const bool isPair = rest.starts_with("<>") || rest.starts_with("><") || rest.starts_with(">`");
            const std::string_view spelling = take(isPair ? 2 : 1);
            return applyUnary(spelling, binary(1), environment);
        }
        Value result = primary();
        while (accept('[')) result = subscript(result);
        return result;
    }

    Value subscript(const Value& sequence) {
        std::array<std::optional<int64_t>, 3> bounds;
        bool known = sequence.known();
        size_t count = 0;
        do {
            if (peek() != ':' && peek() != ']') {
                const Value bound = conditional();
                known = known && bound.known();
                bounds[count] = toInteger(bound, environment);
            }
        } while (++count < bounds.size() && accept(':'));
        expect(']');
        if (!known) return {};
        if (count > 1 || sequence.kind != List) environment.spend(sequence.weight);
        // 64tass would give the data at the label, not the bits of its address.
        if (sequence.origin.symbol != SymbolId::None && environment.isLabel(sequence.origin.symbol) &&
            sequence.origin.part == Part::Whole)
            throw AssemblyError{"a label cannot be indexed; add the offset to it"};
        if (count > 1) return slice(sequence, bounds);
        const Value all = sequence.kind == List ? sequence : listValue(elements(sequence));
        const auto length = static_cast<int64_t>(all.list->size());
        const int64_t index = bounds[0].value_or(length);
        if (index >= length || index < -length)
            throw AssemblyError{fmt::format("the index {} is outside a list of {} elements", index, length)};
        return (*all.list)[index < 0 ? index + length : index];
    }

    // The elements up to `closer`, and whether there was a comma.
    std::pair<std::vector<Value>, bool> list(char closer) {
        std::vector<Value> values;
        bool comma = false;
        while (peek() != closer) {
            values.push_back(conditional());
            if (!accept(',')) break;
            comma = true;
        }
        expect(closer);
        return {std::move(values), comma};
    }

    Value primary() {
        const char first = peek();
        if (accept('[')) return listValue(list(']').first);
        if (accept('(')) {
            auto [values, comma] = list(')');
            return values.size() == 1 && !comma ? values[0] : listValue(std::move(values));
        }
        if (accept('$')) return integer(16);
        if (accept('%')) return integer(2);
        if (motorola && accept('@')) return integer(8);
        if (accept('?')) return {.kind = Gap};
        if (first == '*') return environment.lookUp(take(1));
        if (first == '"' || first == '\'') return stringValue(quoted());
        if (motorola && rest.starts_with("0x")) return take(2), integer(16);
        if (motorola && first == '.') return environment.lookUp(take(wordLength(1)));
        if (isDigit(first) || (first == '.' && rest.size() > 1 && isDigit(rest[1]))) return decimal();
        if (!startsName(first)) fail("expected a value");
        return named(take(dottedNameLength(rest)));
    }

    size_t wordLength(size_t from) const {
        while (from < rest.size() && continuesName(rest[from])) ++from;
        return from;
    }

    Value named(std::string_view name) {
        if (name.size() == 1 && (rest.starts_with('"') || rest.starts_with('\''))) return prefixedString(name[0]);
        if (rest.starts_with('(') && environment.hasFunction(name)) {
            take(1);
            return environment.call(name, list(')').first);
        }
        if (rest.starts_with('(') && isFunction(name)) {
            take(1);
            return callFunction(name, list(')').first, environment);
        }
        if (name == "true" || name == "false") return truthValue(name == "true");
        if (name == "pi" && !environment.defines(name)) return realValue(std::numbers::pi);
        return environment.lookUp(name);
    }

    Value integer(int base) {
        const std::string_view written = take(wordLength(0));
        std::string digits(written);
        std::erase(digits, '_');
        int64_t number = 0;
        const auto [end, fault] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
        if (fault != std::errc() || end != digits.data() + digits.size())
            throw AssemblyError{fmt::format("'{}' is not a number in base {} that fits in 64 bits", written, base),
                                written};
        if (motorola || base == 10) return integerValue(number);
        return bitsValue(number, std::ssize(digits) * (base == 16 ? 4 : 1));
    }

    Value decimal() {
        const std::string_view after = rest.substr(std::min(rest.find_first_not_of("0123456789_"), rest.size()));
        const bool hasFraction = after.starts_with('.') && !after.starts_with("..");
        if (motorola || (!hasFraction && !after.starts_with('e') && !after.starts_with('E'))) return integer(10);
        double number = 0;
        const auto [end, fault] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
        if (fault != std::errc()) fail("this number is out of range");
        take(end - rest.data());
        return realValue(number);
    }

    // A doubled quote stands for itself.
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

    Value prefixedString(char prefix) {
        const std::string text = quoted();
        std::string bytes;
        if (prefix == 'x') {
            for (size_t at = text.find_first_not_of(' '); at < text.size(); at = text.find_first_not_of(' ', at + 2)) {
                const std::string pair = "$" + text.substr(at, 2);
                if (pair.size() != 3) throw AssemblyError{"x\"\" takes pairs of hexadecimal digits"};
                bytes += static_cast<char>(toInteger(evaluate(pair, environment), environment));
            }
        } else {
            bytes = environment.encodeText(text);
        }
        if (prefix == 'n') bytes += '\0';
        if (prefix == 'p') bytes.insert(bytes.begin(), static_cast<char>(bytes.size()));
        if (prefix == 's' && !bytes.empty()) bytes.back() = static_cast<char>(bytes.back() | 0x80);
        if (std::string_view("xbnps").find(prefix) == std::string_view::npos)
            throw AssemblyError{fmt::format("the string prefix '{}' is not supported", prefix)};
        return stringValue(std::move(bytes), Value::Kind::Bytes);
    }

    std::string_view rest;
    Environment& environment;
    bool motorola;
    int nesting = 0;
};

}  // namespace

Value evaluate(std::string_view text, Environment& environment) {
    environment.spend(1 + (text.size() / 16));
    return Parser(text, environment).whole();
}

}  // namespace poly8::assembler
