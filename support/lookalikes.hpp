// Characters that word processors, web pages and old editors put where a plain one was meant: curly quotes,
// non-breaking spaces, and bytes that are not UTF-8. They look right on the screen, so "unexpected character" would not
// tell the user what is wrong.
#pragma once

#include <optional>
#include <string>

#include "support/diagnostics.hpp"

namespace poly8 {

// A message that names the character and the remedy, or null if `code` is not such a character. `written` is its UTF-8.
std::optional<std::string> explainLookalike(char32_t code, std::string_view written);

// Records an error for the first such character in the span. False if it has none.
bool reportLookalike(Span span, const Sources& sources, Diagnostics& diagnostics);

}  // namespace poly8
