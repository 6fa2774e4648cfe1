// How the characters of a string in assembly become bytes.
//
// One encoding is current at a time, and `.enc "name"` chooses it. Two are built in: "none", which is PETSCII on
// Commodore's machines and ASCII elsewhere, and "screen", which gives screen codes. Any other name starts out empty.
// The program can add to whichever is current:
//
//     .cdef "az", 1            the characters a to z are 1 to 26
//     .edef "{cr}", 13         an escape: this piece of text is the byte 13
//
// At each place in a string an escape comes first, then a defined character, and then the built-in code.
#include <fmt/core.h>

#include "backends/assembler/language/interpreter.hpp"
#include "backends/assembler/language/petscii.hpp"
#include "support/text.hpp"

namespace poly8::assembler {
namespace {

// What things cost against the limit on steps, in rough proportion to the time that they take.
constexpr size_t kCharactersPerStep = 8;
constexpr size_t kEscapesTriedPerStep = 8;

// Prog8 has 64tass convert to PETSCII only for the formats of Commodore's machines.
bool usesPetscii(const Program& program) {
    const OutputType type = program.settings.outputType;
    if (!program.machine.is6502() || type == OutputType::Raw) return false;
    return type == OutputType::Prg || type == OutputType::Library || program.machine.encoding == "petscii";
}

bool isBuiltIn(std::string_view encoding) { return encoding == "none" || encoding == "screen"; }

// A byte that is not valid UTF-8 counts as Unicode's replacement character, which no built-in encoding has.
Character leadingCharacter(std::string_view text) { return firstCharacter(text).value_or(Character{0xfffd, 1}); }

// The PETSCII code of the name in braces that the text starts with, such as "{clr}", if it does.
std::optional<uint8_t> leadingName(std::string_view text) {
    // Room for the longest name and its braces. Without a bound, a string of many `{` would take quadratic time.
    constexpr size_t kLongestName = 24;
    if (!text.starts_with('{')) return std::nullopt;

    const size_t end = text.substr(0, kLongestName).find('}');
    return end == std::string_view::npos ? std::nullopt : petsciiNamed(text.substr(1, end - 1));
}

struct EncodedCharacter {
    uint8_t code = 0;
    size_t length = 0;  // in bytes, of the text that stands for it
};

// The built-in code for the start of the text.
EncodedCharacter encodeBuiltIn(std::string_view text, std::string_view encoding, bool isPetscii) {
    const Character character = leadingCharacter(text);
    const bool isName = isPetscii && character.code == '{';
    const size_t length = isName ? std::min(text.find('}'), text.size() - 1) + 1 : character.size;

    std::optional<uint8_t> code;
    if (isPetscii)
        code = isName ? leadingName(text) : petsciiOf(character.code);
    else if (character.code < 0x80)
        code = character.code;

    // "{clr}" is a command to the KERNAL, and no character that the screen's memory could hold.
    const bool isScreen = encoding == "screen";
    if (!code || !isBuiltIn(encoding) || (isScreen && isName && isControlCode(*code)))
        throw AssemblyError{fmt::format("the encoding '{}' has no '{}'; write its code as a number, or define it",
                                        encoding, text.substr(0, length))};
    return {isScreen ? toScreenCode(*code) : *code, length};
}

}  // namespace

std::string Interpreter::encodeText(std::string_view text) {
    spend(text.size() / kCharactersPerStep);
    const CharacterSet& set = characterSets[encoding];
    const bool isPetscii = usesPetscii(program);
    const bool hasNamesInBraces = isPetscii && isBuiltIn(encoding);

    std::string bytes;
    while (!text.empty()) {
        // The escapes that match are prefixes of each other, so in the map's order the longest comes last.
        spend(set.escapes.size() / kEscapesTriedPerStep);
        auto longest = set.escapes.end();
        for (auto escape = set.escapes.begin(); escape != set.escapes.end(); ++escape)
            if (text.starts_with(escape->first)) longest = escape;
        if (longest != set.escapes.end()) {
            bytes += longest->second;
            text.remove_prefix(longest->first.size());
            continue;
        }

        // "{clr}" is a built-in escape, so it keeps its meaning even after `.cdef` has defined `{`.
        const Character character = leadingCharacter(text);
        const auto defined = set.characters.find(character.code);
        const bool isDefined = defined != set.characters.end() && !(hasNamesInBraces && leadingName(text));

        const EncodedCharacter encoded =
            isDefined ? EncodedCharacter{defined->second, character.size} : encodeBuiltIn(text, encoding, isPetscii);
        bytes += static_cast<char>(encoded.code);
        text.remove_prefix(encoded.length);
    }
    return bytes;
}

// .edef "{cr}", 13, "{crlf}", [13, 10]
void Interpreter::defineEscapes(const Statement& statement) {
    const std::vector<Value> arguments = valuesOf(statement.operands);
    CharacterSet& set = characterSets[encoding];

    for (size_t at = 0; at < arguments.size(); at += 2) {
        // An empty escape would match everywhere and consume nothing.
        const Value& escape = arguments[at];
        if (at + 1 == arguments.size() || escape.kind != Value::Kind::Text || escape.text->empty())
            throw AssemblyError{"expected a string and the bytes that it stands for"};

        std::string bytes;
        appendBytes(arguments[at + 1], bytes);
        set.escapes[*escape.text] = bytes;
    }
}

// .cdef "az", 1          .cdef 97, 122, 1          .cdef "az", 1, "09", $30
void Interpreter::defineCharacters(const Statement& statement) {
    // Here a string stands for the Unicode numbers of its characters, so every form is a list of triples.
    std::vector<int64_t> numbers;
    for (const Value& argument : valuesOf(statement.operands)) {
        if (argument.kind != Value::Kind::Text) {
            numbers.push_back(toInteger(argument, *this));
            continue;
        }
        for (const Value& each : elements(argument))
            numbers.push_back(firstCharacter(*each.text).value_or(Character{}).code);
    }
    if (numbers.size() % 3 != 0)
        throw AssemblyError{"expected a first and a last character, and the code of the first"};

    CharacterSet& set = characterSets[encoding];
    for (size_t at = 0; at < numbers.size(); at += 3) {
        const int64_t first = numbers[at];
        const int64_t last = numbers[at + 1];
        const int64_t firstCode = numbers[at + 2];
        if (first < 0 || last < first || firstCode < 0 || last - first > UINT8_MAX - firstCode)
            throw AssemblyError{"these codes do not fit in a byte"};

        spend(last - first);
        for (int64_t step = 0; step <= last - first; ++step)
            set.characters[static_cast<char32_t>(first + step)] = static_cast<uint8_t>(firstCode + step);
    }
}

}  // namespace poly8::assembler
