// The directives that make data. They come in three groups:
//
//     .word 1, table       numbers, each emitted by itself, so that a listing can show the name in it
//     .null "hi", 13       one string of bytes, whose length or end is marked
//     .fill 8, $ff         filler: so many bytes, padding up to a boundary, or a file's contents
//
// Wherever a value may stand, so may a list of them, as in `.byte range(8)`, or a `?`, which only reserves room.
//
// The directives are 64tass's for the 6502, and Motorola's for the 68000. A "bit string" is a number that keeps the
// width in which it was written, as `$0012` has 16 bits. `spend` counts work against a limit, which ends endless loops.
#include <fmt/core.h>

#include "backends/assembler/language/expression/bit_strings.hpp"
#include "backends/assembler/language/expression/functions.hpp"
#include "backends/assembler/language/expression/operators.hpp"
#include "backends/assembler/language/interpreter.hpp"

namespace poly8::assembler {
namespace {

using enum Operation;

// What things cost against the limit on steps, in rough proportion to the time that they take.
constexpr size_t kStringBytesPerStep = 16;
constexpr size_t kFilledBytesPerStep = 4;

// A bare `.align` goes to the next page of the 6502.
constexpr int64_t kDefaultAlignment = 256;

// In text and in patterns a number is one byte, but a bit string is as long as it is written: `.text $0012` has two.
bool isOneByte(const Value& number) { return !number.width || (number.width > 0 && number.width <= 8); }

// `.shift` marks the last character by setting its bit 7. `.shiftl` shifts every character left and marks the last in
// bit 0, so that the `lsr` that restores a character leaves the mark in the carry.
void markLastCharacter(const Statement& statement, std::string& bytes) {
    if (bytes.empty()) return;
    const bool shiftsLeft = statement.operation == ShiftLeftText;
    for (char& byte : bytes) {
        if ((byte & 0x80) != 0) throw AssemblyError{fmt::format("'{}' takes characters of 7 bits", statement.word)};
        if (shiftsLeft) byte = static_cast<char>(byte << 1);
    }
    bytes.back() = static_cast<char>(bytes.back() | (shiftsLeft ? 0x01 : 0x80));
}

// Most fillers take an amount, and perhaps a value to fill it with.
void checkArgumentCount(const Statement& statement, size_t count, bool isMotorola) {
    size_t least = 1;
    size_t most = 2;
    if (statement.operation == Cnop) least = 2;
    if (statement.operation == Operation::Align && !isMotorola) least = 0;
    if (statement.operation == Binary) most = 3;

    if (count < least || count > most)
        throw AssemblyError{fmt::format("'{}' cannot take {} arguments", statement.word, count), statement.word};
}

}  // namespace

// ---- Numbers

void Interpreter::emitNumbers(const Statement& statement) {
    // rts adds one to the address that it pulls, so `.rta` stores each less one.
    const uint32_t size = statement.operation == Text ? 1 : statement.size;
    const int32_t addend = statement.operation == ReturnAddresses ? -1 : 0;
    for (const std::string_view piece : splitOperands(statement.operands)) emitValue(valueOf(piece), size, addend);
}

// Emits each number in `item`, plus `addend`, in `size` bytes.
void Interpreter::emitValue(const Value& item, uint32_t size, int32_t addend) {
    spend(1);
    if (item.kind == Value::Kind::List) {
        for (const Value& element : *item.list) emitValue(element, size, addend);
        return;
    }
    if (item.kind == Value::Kind::Gap) return emitter.reserve(size);

    // `.byte "abc"` is three bytes, but in `.word "ab"` the string is one number.
    if (size == 1 && item.isString()) return emitter.bytes(bytesOfString(item, *this));

    // `.text $1234` is two bytes, where `.byte $1234` is an error.
    if (current->operation == Text && !isOneByte(item) && !isMotorola()) return emitter.bytes(bytesOfBits(item));

    // The addend goes through the operator, so that the result is still known as `handler-1`.
    const Value adjusted = addend == 0 ? item : applyBinary("+", item, integerValue(addend), *this);
    emitter.datum(adjusted.origin, toInteger(adjusted, *this), size);
}

// ---- Strings

void Interpreter::emitString(const Statement& statement) {
    std::string bytes;
    for (const Value& item : valuesOf(statement.operands)) appendBytes(item, bytes);

    if (statement.operation == NullText) {
        bytes += '\0';
    } else if (statement.operation == CountedText) {
        if (bytes.size() > UINT8_MAX) throw AssemblyError{"a counted string may have at most 255 characters"};
        bytes.insert(bytes.begin(), static_cast<char>(bytes.size()));
    } else {
        markLastCharacter(statement, bytes);
    }
    emitter.bytes(bytes);
}

// Adds the bytes that `.text item` would emit.
void Interpreter::appendBytes(const Value& item, std::string& bytes) {
    spend(1 + (item.weight / kStringBytesPerStep));
    if (item.kind == Value::Kind::List) {
        for (const Value& element : *item.list) appendBytes(element, bytes);
    } else if (item.isString()) {
        bytes += bytesOfString(item, *this);
    } else if (!isOneByte(item)) {
        bytes += bytesOfBits(item);
    } else {
        const int64_t code = item.kind == Value::Kind::Gap ? 0 : toInteger(item, *this);
        if (code < INT8_MIN || code > UINT8_MAX)
            fault({}, fmt::format("{} does not fit in a byte", code), FaultKind::FollowOnError);
        bytes += static_cast<char>(code);
    }
}

// ---- Filler

void Interpreter::emitFiller(const Statement& statement) {
    const Operation operation = statement.operation;
    const std::vector<Value> arguments = valuesOf(statement.operands);
    if (operation == Even) return emitter.align(2);
    checkArgumentCount(statement, arguments.size(), isMotorola());

    // While the amount is not known, the statement takes no room.
    if (!arguments.empty() && !arguments[0].known()) return;
    if (operation == Binary) return emitter.bytes(partOfFile(arguments, *this));

    // `.fill $1000 - *` turns negative when the code before it is too large, which may have an error of its own.
    const int64_t count = arguments.empty() ? kDefaultAlignment : toInteger(arguments[0], *this);
    if (count < 0 || count > INT32_MAX)
        return fault(statement.operands, fmt::format("{} is not a possible size", count), FaultKind::FollowOnError);

    if (operation == Fill) return fill(count, arguments);
    if (operation == Operation::Align) return emitAlignment(count, arguments);

    // `cnop 2, 4` goes to a multiple of 4, and then 2 bytes further.
    if (operation == Cnop) {
        emitter.align(toInteger(arguments[1], *this));
        return emitter.reserve(count);
    }

    // `ds.w 8` reserves eight words, and `dcb.w 8, $ff` gives each a value.
    if (arguments.size() == 1) return emitter.reserve(count * statement.size);
    for (int64_t done = 0; done < count; ++done) emitValue(arguments[1], statement.size);
}

void Interpreter::emitAlignment(int64_t operand, const std::vector<Value>& arguments) {
    // Motorola's `align 8` counts bits, so it is 64tass's `.align 256`. The shift is bounded at one that is refused.
    constexpr int64_t kAddressBits = 32;
    if (isMotorola()) return emitter.align(int64_t{1} << std::min(operand, kAddressBits));

    // `.align 256, $ea` pads with a pattern. A boundary of zero is left for the emitter to refuse.
    const int64_t boundary = operand;
    if (arguments.size() < 2 || boundary == 0) return emitter.align(boundary);
    fill((boundary - (emitter.position.address % boundary)) % boundary, arguments);
}

// Emits `count` bytes. The second argument, if any, is a pattern to repeat: `.fill 3, [1, 2]` is 1, 2, 1.
void Interpreter::fill(int64_t count, const std::vector<Value>& arguments) {
    std::string pattern;
    if (arguments.size() > 1) appendBytes(arguments[1], pattern);

    // Zeros are only reserved, which takes no time and is allowed in a section that is not stored.
    const bool isAllZeros = pattern.find_first_not_of('\0') == std::string::npos;
    if (isAllZeros) return emitter.reserve(count);

    // The steps are spent first, so that a huge count is refused before it takes any memory.
    spend(static_cast<size_t>(count) / kFilledBytesPerStep);
    std::string bytes;
    while (bytes.size() < static_cast<size_t>(count)) bytes += pattern;
    emitter.bytes(std::string_view(bytes).substr(0, count));
}

}  // namespace poly8::assembler
