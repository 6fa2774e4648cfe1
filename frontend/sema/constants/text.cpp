// A literal is encoded one character at a time. A character that the encoding lacks is an error, never a substitute.
//
// Terms. The *library* is the set of modules that comes with the compiler; all other code is the user's.
// `canMakeValues` charges work to the limit on a program's size, and past it reports an error and gives false.
#include "frontend/sema/constants/text.hpp"

#include <fmt/core.h>

#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

// With its terminator, such a string is within reach of an 8-bit index. The library is exempt.
constexpr size_t kLongestStringForByteIndex = 255;

// Towards the limit on a program's expressions, this many characters count as one. They take far less memory than
// nodes.
constexpr size_t kCharactersPerValue = 32;

// `'é' (U+00e9)`. A control character is not shown, since it would act on the terminal.
std::string describeCharacter(char32_t character) {
    const std::string shown = character < ' ' ? "" : inQuotes(toUtf8(character)) + " ";
    const int digits = character > 0xffff ? 6 : 4;
    return fmt::format("{}(U+{:0{}x})", shown, static_cast<uint32_t>(character), digits);
}

}  // namespace

const Expression* checkTextLiteral(Checker& checker, const ast::Expression& literal) {
    const std::string_view prefix = literal.text;
    const bool namesEncoding = !prefix.empty() && prefix != "default";
    const std::optional<TextEncoding> encoding =
        namesEncoding ? encodingNamed(prefix) : checker.options().at(literal.span).encoding;
    if (!encoding)
        return checker.fail(literal.span, "unknown encoding " + inQuotes(prefix) + "; there are " + encodingNames());

    // `\x41` is that byte in every encoding. The parser stores it as kRawByte + $41, beyond Unicode. The code for `\n`
    // is the machine's choice.
    const uint8_t newline = newlineCode(checker.machine());
    std::string bytes;
    for (const char32_t character : literal.characters) {
        if (character >= ast::kRawByte)
            bytes += static_cast<char>(character - ast::kRawByte);
        else if (!encodeCharacter(character, *encoding, newline, bytes))
            return checker.fail(literal.span,
                                "the character " + describeCharacter(character) + " is not in this text's encoding");
    }

    if (literal.kind == ast::ExpressionKind::String) return stringLiteral(checker, std::move(bytes), literal.span);
    if (bytes.size() != 1) return checker.fail(literal.span, "this character does not fit in one byte");
    return checker.nodes().integer(bytes[0], checker.types.ubyte(), literal.span);
}

const Expression* stringLiteral(Checker& checker, std::string characters, Span span) {
    const bool needsByteIndex = checker.has16BitAddresses() && !checker.inLibrary(span);
    const size_t longest = needsByteIndex ? kLongestStringForByteIndex : kLongestString;
    if (characters.size() > longest)
        return checker.fail(span, "a string may have at most " + counted(longest, "character") + " on this machine");
    if (!checker.canMakeValues(characters.size() / kCharactersPerValue, span)) return checker.nodes().poison(span);

    return checker.nodes().variable(checker.literals().sharedString(std::move(characters), span), span);
}

bool isStringLiteral(const Expression& value) {
    return value.is(ExpressionKind::Variable) && value.symbol->as<Variable>().role == Variable::Role::StringLiteral;
}

}  // namespace poly8::sema
