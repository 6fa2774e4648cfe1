// The directives that make data, and the character sets of their strings.
#include <fmt/core.h>

#include "backends/assembler/language/bit_strings.hpp"
#include "backends/assembler/language/interpreter.hpp"
#include "backends/assembler/language/petscii.hpp"
#include "support/text.hpp"

namespace poly8::assembler {
namespace {

using enum Operation;

// Prog8 has 64tass convert to PETSCII only for the formats of Commodore's machines.
bool usesPetscii(const Program& program) {
    const OutputType type = program.settings.outputType;
    if (!program.machine.is6502() || type == OutputType::Raw) return false;
    return type == OutputType::Prg || type == OutputType::Library || program.machine.encoding == "petscii";
}

// The code of the name in braces that `text` starts with, if it does.
std::optional<uint8_t> leadingName(std::string_view text) {
    constexpr size_t kLongestName = 24;
    const size_t end = text.starts_with('{') ? text.substr(0, kLongestName).find('}') : std::string_view::npos;
    return end == std::string_view::npos ? std::nullopt : petsciiNamed(text.substr(1, end - 1));
}

// In text and in patterns a number is one byte, but a bit string is as long as it is written.
bool isOneByte(const Value& number) { return !number.width || (number.width > 0 && number.width <= 8); }

void expectArguments(const Statement& statement, size_t count, size_t least, size_t most) {
    if (count < least || count > most)
        throw AssemblyError{fmt::format("'{}' cannot take {} arguments", statement.word, count), statement.word};
}

}  // namespace

std::string Interpreter::encodeText(std::string_view text) {
    spend(text.size() / 8);
    const CharacterSet& set = characterSets[encoding];
    const bool builtIn = encoding == "none" || encoding == "screen";
    std::string bytes;
    while (!text.empty()) {
        const std::pair<const std::string, std::string>* longest = nullptr;
        for (const auto& escape : set.escapes)
            if (text.starts_with(escape.first)) longest = &escape;
        spend(set.escapes.size() / 8);
        const Character character = firstCharacter(text).value_or(Character{0xfffd, 1});
        const auto defined = set.characters.find(character.code);
        if (longest != nullptr) {
            bytes += longest->second;
            text.remove_prefix(longest->first.size());
        } else if (defined != set.characters.end() && !(builtIn && usesPetscii(program) && leadingName(text))) {
            bytes += static_cast<char>(defined->second);
            text.remove_prefix(character.size);
        } else {
            const auto [code, length] = encodeBuiltIn(text);
            bytes += static_cast<char>(code);
            text.remove_prefix(length);
        }
    }
    return bytes;
}

// The code that `text` starts with, and how many of its bytes stand for that.
std::pair<uint8_t, size_t> Interpreter::encodeBuiltIn(std::string_view text) const {
    const Character character = firstCharacter(text).value_or(Character{0xfffd, 1});
    const bool isScreen = encoding == "screen";
    const bool isName = usesPetscii(program) && character.code == '{';
    const size_t length = isName ? std::min(text.find('}'), text.size() - 1) + 1 : character.size;

    std::optional<uint8_t> code;
    if (usesPetscii(program))
        code = isName ? leadingName(text) : petsciiOf(character.code);
    else if (character.code < 0x80)
        code = character.code;

    if (!code || (encoding != "none" && !isScreen) || (isScreen && isName && isControlCode(*code)))
        throw AssemblyError{fmt::format("the encoding '{}' has no '{}'; write its code as a number, or define it",
                                        encoding, text.substr(0, length))};
    return {isScreen ? toScreenCode(*code) : *code, length};
}

void Interpreter::setEncoding(std::string name) { encoding = std::move(name); }

// .cdef "az", 1    .cdef 97, 122, 1    .edef "{cr}", 13
void Interpreter::defineCharacters(const Statement& statement) {
    std::vector<Value> arguments = values(statement.operands);
    CharacterSet& set = characterSets[encoding];
    if (statement.operation == DefineEscape) {
        for (size_t at = 0; at < arguments.size(); at += 2) {
            if (at + 1 == arguments.size() || arguments[at].kind != Value::Kind::Text || arguments[at].text->empty())
                throw AssemblyError{"expected a string and the bytes that it stands for"};
            std::string bytes;
            appendBytes(arguments[at + 1], bytes);
            set.escapes[*arguments[at].text] = bytes;
        }
        return;
    }
    std::vector<int64_t> numbers;
    for (const Value& argument : arguments) {
        if (argument.kind != Value::Kind::Text) numbers.push_back(toInteger(argument, *this));
        for (const Value& each : argument.kind == Value::Kind::Text ? elements(argument) : std::vector<Value>())
            numbers.push_back(firstCharacter(*each.text).value_or(Character{}).code);
    }
    if (numbers.size() % 3 != 0)
        throw AssemblyError{"expected a first and a last character, and the code of the first"};
    for (size_t at = 0; at < numbers.size(); at += 3) {
        const auto [first, last, code] = std::tie(numbers[at], numbers[at + 1], numbers[at + 2]);
        if (first < 0 || last < first || code < 0 || last - first > 255 - code)
            throw AssemblyError{"these codes do not fit in a byte"};
        spend(last - first);
        for (int64_t step = 0; step <= last - first; ++step)
            set.characters[static_cast<char32_t>(first + step)] = static_cast<uint8_t>(code + step);
    }
}

void Interpreter::emitValue(const Value& item, uint32_t size, int32_t addend) {
    spend(1);
    if (item.kind == Value::Kind::List) {
        for (const Value& element : *item.list) emitValue(element, size, addend);
    } else if (item.kind == Value::Kind::Gap) {
        emitter.reserve(size);
    } else if (size == 1 && item.isString()) {
        emitter.bytes(item.kind == Value::Kind::Text ? encodeText(*item.text) : *item.text);
    } else if (current->operation == Operation::Text && !isOneByte(item) && !isMotorola()) {
        emitter.bytes(bytesOfBits(item));
    } else {
        const Value adjusted = addend == 0 ? item : applyBinary("+", item, integerValue(addend), *this);
        emitter.datum(adjusted.origin, {toInteger(adjusted, *this)}, size);
    }
}

void Interpreter::appendBytes(const Value& item, std::string& bytes) {
    spend(1 + (item.weight / 16));
    if (item.kind == Value::Kind::List) {
        for (const Value& element : *item.list) appendBytes(element, bytes);
    } else if (item.isString()) {
        bytes += item.kind == Value::Kind::Text ? encodeText(*item.text) : *item.text;
    } else if (!isOneByte(item)) {
        bytes += bytesOfBits(item);
    } else {
        const int64_t code = item.kind == Value::Kind::Gap ? 0 : toInteger(item, *this);
        if (code < -128 || code > 255) fault({}, fmt::format("{} does not fit in a byte", code), true);
        bytes += static_cast<char>(code);
    }
}

void Interpreter::emitText(const Statement& statement) {
    const Operation operation = statement.operation;
    std::string bytes;
    for (const Value& item : values(statement.operands)) appendBytes(item, bytes);
    if (operation == NullText) {
        bytes += '\0';
    } else if (operation == CountedText) {
        if (bytes.size() > 255) throw AssemblyError{"a counted string may have at most 255 characters"};
        bytes.insert(bytes.begin(), static_cast<char>(bytes.size()));
    } else if (!bytes.empty()) {
        for (char& byte : bytes) {
            if ((byte & 0x80) != 0) throw AssemblyError{fmt::format("'{}' takes characters of 7 bits", statement.word)};
            if (operation == ShiftLeftText) byte = static_cast<char>(byte << 1);
        }
        bytes.back() = static_cast<char>(bytes.back() | (operation == ShiftText ? 0x80 : 1));
    }
    emitter.bytes(bytes);
}

// The second argument, if there is one, is the pattern to repeat.
void Interpreter::fill(int64_t count, const std::vector<Value>& arguments) {
    std::string pattern;
    if (arguments.size() > 1) appendBytes(arguments[1], pattern);
    if (count < 0 || pattern.find_first_not_of('\0') == std::string::npos) return emitter.reserve(count);
    spend(static_cast<size_t>(count) / 4);
    std::string bytes;
    while (bytes.size() < static_cast<size_t>(count)) bytes += pattern;
    emitter.bytes(std::string_view(bytes).substr(0, count));
}

void Interpreter::emitData(const Statement& statement) {
    const Operation operation = statement.operation;
    if (operation >= NullText && operation <= ShiftLeftText) return emitText(statement);
    if (operation <= Operation::Text) {
        for (const std::string_view piece : splitOperands(statement.operands))
            emitValue(value(piece), operation == Operation::Text ? 1 : statement.size,
                      operation == ReturnAddresses ? -1 : 0);
        return;
    }
    const std::vector<Value> arguments = values(statement.operands);
    if (operation == Even) return emitter.align(2);
    const bool hasDefault = operation == Operation::Align && !isMotorola();
    expectArguments(statement, arguments.size(),
                    operation == Cnop ? 2
                    : hasDefault      ? 0
                                      : 1,
                    operation == Binary ? 3 : 2);
    if (!arguments.empty() && !arguments[0].known()) return;
    if (operation == Binary) return emitter.bytes(partOfFile(arguments, *this));
    const int64_t count = arguments.empty() ? 256 : toInteger(arguments[0], *this);
    if (count < 0 || count > INT32_MAX)
        return fault(statement.operands, fmt::format("{} is not a possible size", count), true);
    if (operation == Fill) return fill(count, arguments);
    if (operation == Cnop) {
        emitter.align(toInteger(arguments[1], *this));
        return emitter.reserve(count);
    }
    if (operation == Operation::Align) {
        if (isMotorola()) return emitter.align(int64_t{1} << std::min<int64_t>(count, 32));
        if (arguments.size() < 2 || count == 0) return emitter.align(count);
        return fill((count - (emitter.position.address % count)) % count, arguments);
    }
    if (arguments.size() == 1) return emitter.reserve(count * statement.size);
    for (int64_t done = 0; done < count; ++done) emitValue(arguments[1], statement.size, 0);
}

}  // namespace poly8::assembler
