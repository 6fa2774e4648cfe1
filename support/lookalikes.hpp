// Characters that word processors, web pages and old editors put where a plain one was meant.
#pragma once

#include <optional>
#include <string>

#include "support/diagnostics.hpp"

namespace poly8 {

// A message that names the character and the remedy. Null for any other character.
std::optional<std::string> explainLookalike(char32_t code, std::string_view written);

// Reports the first one in the span, if there is one.
bool reportLookalike(Span span, const Sources& sources, Diagnostics& diagnostics);

}  // namespace poly8
