// The values of expressions in assembly, and the conversions between them. The types are those of 64tass, which are
// dynamic, much like Python's:
//
//     12   $0c   1.5   "text"   x"0c ff"   [1, 2]   ?
//
// Motorola syntax shares the same machinery, though it has no way to write reals or bit strings. Everything in this
// folder throws AssemblyError for a user's mistake.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backends/assembler/instruction_set.hpp"

namespace poly8::assembler {

// The most numbers and characters in one list or string, at any depth. It is twice the 6502's memory, so any table that
// fits there can be computed. More is an error.
constexpr size_t kMaxListLength = 131072;

// A round number just below 2^63. A real of a greater magnitude cannot be made an integer.
constexpr double kMaxWholeReal = 9e18;

// Values are immutable, and share their strings and lists, so they are cheap to copy.
struct Value {
    enum class Kind : uint8_t {
        Unknown,  // it depends on a symbol that has no value in this pass; so does whatever is computed from it
        Integer,
        Real,
        Text,   // characters in UTF-8, which get their codes from the encoding that is current where they are used
        Bytes,  // a string whose codes are final
        List,
        Gap,  // `?`: room without a value
    };

    Kind kind = Kind::Unknown;
    bool immediate = false;        // written `#value`, which makes it an immediate operand wherever it is used
    bool isTruth = false;          // an Integer that is shown as `true` or `false`
    std::optional<uint8_t> width;  // in bits, of an Integer that is a bit string: see bit_strings.hpp
    int64_t integer = 0;
    double real = 0;
    Expression origin;  // if it has a symbol, the same Integer in terms of that, such as `table+1`
    std::shared_ptr<const std::string> text;  // of Text and of Bytes
    std::shared_ptr<const std::vector<Value>> list;
    uint32_t weight = 1;  // how many numbers and characters it holds at any depth, but at least 1
    uint32_t depth = 0;   // how deep lists are nested in it

    bool known() const { return kind != Kind::Unknown; }
    bool isString() const { return kind == Kind::Text || kind == Kind::Bytes; }
};

enum class SizeUnit : uint8_t { Bytes, Elements };

// What an expression needs from the assembler around it.
class Environment {
public:
    virtual ~Environment() = default;

    virtual bool isMotorola() const = 0;

    // Names. lookUp() also takes `*`, and runs of `+` or `-`. For a name without a value it gives Unknown.
    virtual Value lookUp(std::string_view name) = 0;
    virtual bool defines(std::string_view name) = 0;
    virtual bool isLabel(SymbolId symbol) = 0;  // as against a constant
    virtual Value sizeOf(SymbolId symbol, SizeUnit unit) = 0;

    // Functions that are defined with `.function`.
    virtual bool isUsersFunction(std::string_view name) = 0;
    virtual Value call(std::string_view name, const std::vector<Value>& arguments) = 0;

    virtual std::string encodeText(std::string_view text) = 0;  // in the current encoding
    virtual std::string readFile(std::string_view path) = 0;

    // Counts work, and ends the assembly when there has been too much. A step is about one operation on numbers, and
    // whatever takes time in proportion to a list's length must spend in proportion too.
    virtual void spend(size_t steps) = 0;
};

// These check the limits above.
Value integerValue(int64_t integer);
Value truthValue(bool holds);
Value realValue(double real);
Value stringValue(std::string text, Value::Kind kind = Value::Kind::Text);
Value listValue(std::vector<Value> list);

[[noreturn]] void throwOverflow();
[[noreturn]] void throwTooLong();

// Conversions.
int64_t toInteger(const Value& value, Environment& environment);  // 0 if it is unknown
double toReal(const Value& value, Environment& environment);
bool isTrue(const Value& value);                                          // false if it is unknown
std::string bytesOfString(const Value& value, Environment& environment);  // of Text or Bytes
std::vector<Value> elements(const Value& sequence);                       // of a list, a string or a bit string
std::string describe(const Value& value);                                 // for `.error` and str()

// `identical` is strict, and is what `===` and the test for another pass use: 1, 1.0 and $01 all differ. By `areEqual`,
// which `.case` and `in` use, those are the same.
bool identical(const Value& left, const Value& right);
bool areEqual(const Value& left, const Value& right, Environment& environment);

}  // namespace poly8::assembler
