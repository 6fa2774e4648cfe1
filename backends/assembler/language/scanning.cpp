// Each scan steps over strings, so that the comma of `.text ","` and the bracket of `lda #')'` are only characters.
// Mismatched brackets and open strings are not errors here: whoever evaluates the text reports them.
#include "backends/assembler/language/scanning.hpp"

#include <functional>

#include "support/text.hpp"

namespace poly8::assembler {

size_t endOfWord(std::string_view text, size_t from) {
    while (from < text.size() && continuesName(text[from])) ++from;
    return from;
}

size_t dottedNameLength(std::string_view text) {
    if (text.empty() || !startsName(text[0])) return 0;

    // A dot belongs to the name only if another name follows it, which leaves the operator in `head..tail` alone.
    size_t length = endOfWord(text, 0);
    while (length + 1 < text.size() && text[length] == '.' && startsName(text[length + 1]))
        length = endOfWord(text, length + 1);
    return length;
}

// There are no escapes with a backslash. A doubled quote, as in "a""b", scans as two strings in a row.
size_t quotedLength(std::string_view text) {
    const size_t end = text.find(text[0], 1);
    return end == std::string_view::npos ? text.size() : end + 1;
}

size_t closingBracket(std::string_view text) {
    int depth = 0;
    for (size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (isQuote(c)) at += quotedLength(text.substr(at)) - 1;
        if (c == '(' || c == '[') ++depth;
        if ((c == ')' || c == ']') && --depth == 0) return at;
    }
    return std::string_view::npos;
}

std::vector<std::string_view> splitOperands(std::string_view text) {
    std::vector<std::string_view> pieces;
    if (text.empty()) return pieces;

    // Empty pieces are kept: in `#draw 1,,3` the second argument takes its default.
    int depth = 0;
    size_t start = 0;
    for (size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (isQuote(c)) at += quotedLength(text.substr(at)) - 1;
        if (c == '(' || c == '[') ++depth;
        if (c == ')' || c == ']') --depth;
        if (c == ',' && depth == 0) {
            pieces.push_back(trim(text.substr(start, at - start)));
            start = at + 1;
        }
    }

    pieces.push_back(trim(text.substr(start)));
    return pieces;
}

bool isViewInto(std::string_view piece, std::string_view whole) {
    // The built-in `<=` is unspecified for pointers into different objects.
    const std::less_equal<> notAfter;
    return notAfter(whole.data(), piece.data()) && notAfter(piece.data() + piece.size(), whole.data() + whole.size());
}

}  // namespace poly8::assembler
