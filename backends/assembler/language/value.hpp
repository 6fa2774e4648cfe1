// The values of assembly expressions, and 64tass's operators and functions on them. These throw AssemblyError.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backends/assembler/instruction_set.hpp"

namespace poly8::assembler {

constexpr size_t kMaxListLength = 131072;  // of a list or a string

struct Value {
    // Unknown is a number that depends on a symbol with no value yet. Text is still UTF-8, and Bytes are final.
    enum class Kind : uint8_t { Unknown, Integer, Real, Text, Bytes, List, Gap };

    Kind kind = Kind::Unknown;
    bool immediate = false;        // written `#value`, which makes it an immediate operand wherever it is used
    bool isTruth = false;          // it is shown as `true` or `false`
    std::optional<uint8_t> width;  // in bits, of an Integer that is a bit string
    int64_t integer = 0;
    double real = 0;
    Expression origin;  // if it has a symbol, the number written in terms of it
    std::shared_ptr<const std::string> text;
    std::shared_ptr<const std::vector<Value>> list;
    uint32_t weight = 1;  // how many numbers and characters it holds, at any depth
    uint32_t depth = 0;

    bool known() const { return kind != Kind::Unknown; }
    bool isString() const { return kind == Kind::Text || kind == Kind::Bytes; }
};

Value integerValue(int64_t integer);
Value truthValue(bool holds);
Value realValue(double real);
Value stringValue(std::string text, Value::Kind kind = Value::Kind::Text);
Value listValue(std::vector<Value> list);
bool identical(const Value& left, const Value& right);
std::string describe(const Value& value);

// What an expression needs from the assembler around it.
class Environment {
public:
    virtual ~Environment() = default;

    virtual bool isMotorola() const = 0;
    virtual Value lookUp(std::string_view name) = 0;  // also `*`, and runs of `+` or `-`
    virtual bool defines(std::string_view name) = 0;
    virtual bool hasFunction(std::string_view name) = 0;  // of the program's own
    virtual Value call(std::string_view name, const std::vector<Value>& arguments) = 0;
    virtual bool isLabel(SymbolId symbol) = 0;  // as against a constant
    virtual Value sizeOf(SymbolId symbol, bool inElements) = 0;
    virtual std::string encodeText(std::string_view text) = 0;
    virtual std::string readFile(std::string_view path) = 0;
    virtual void spend(size_t steps) = 0;  // ends the assembly when it has worked for too long
};

int64_t toInteger(const Value& value, Environment& environment);  // 0 if it is unknown
double toReal(const Value& value, Environment& environment);
bool isTrue(const Value& value);
bool areEqual(const Value& left, const Value& right, Environment& environment);  // whatever their kinds
std::vector<Value> elements(const Value& sequence);

// Operators go by their spelling, and apply to each element of a list.
Value applyUnary(std::string_view spelling, const Value& operand, Environment& environment);
Value applyBinary(std::string_view spelling, const Value& left, const Value& right, Environment& environment);
Value callFunction(std::string_view name, const std::vector<Value>& arguments, Environment& environment);
bool isFunction(std::string_view name);
std::string partOfFile(const std::vector<Value>& arguments, Environment& environment);  // name, offset, length

Value evaluate(std::string_view text, Environment& environment);

}  // namespace poly8::assembler
