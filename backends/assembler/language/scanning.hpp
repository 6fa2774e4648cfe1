// The lexical rules of assembly: what a name is, and where strings and brackets end.
//
// There is no tokenizer, because a macro substitutes text and what a character means depends on its place: `*` is a
// product or the current address, and `%` a remainder or the start of a binary number. So every reader works on the
// text itself, with these functions.
#pragma once

#include <string_view>
#include <vector>

namespace poly8::assembler {

// Whether `c` is the letter `lower`, in either case. In ASCII the two differ by the bit $20.
inline bool isLetter(char c, char lower) { return (c | 0x20) == lower; }

inline bool isBlank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }
inline bool isDigit(char c) { return c >= '0' && c <= '9'; }
inline bool isQuote(char c) { return c == '"' || c == '\''; }

// Any byte beyond ASCII counts as a letter, so that names may be in UTF-8.
inline bool startsName(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c & 0x80) != 0;
}
inline bool continuesName(char c) { return startsName(c) || isDigit(c); }

// The position of the first character from `from` on that cannot be part of a name, or else the size of the text.
size_t endOfWord(std::string_view text, size_t from);

// Each of these measures the thing that the text starts with.
size_t dottedNameLength(std::string_view text);  // of a name such as `main.start.count`; 0 if there is none
size_t quotedLength(std::string_view text);      // of a string with its quotes; all of the text if it is not closed
size_t closingBracket(std::string_view text);    // the position of the matching `)` or `]`; npos if there is none

// Splits at the commas that are outside brackets and quotes, and trims each piece. Empty text has no pieces.
std::vector<std::string_view> splitOperands(std::string_view text);

// Whether `piece` points into `whole`, as against being a copy or having been made up.
bool isViewInto(std::string_view piece, std::string_view whole);

}  // namespace poly8::assembler
