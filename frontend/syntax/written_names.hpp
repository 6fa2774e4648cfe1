// The names in a piece of source, found without looking at its tree.
#pragma once

#include <string_view>
#include <vector>

#include "support/source.hpp"

namespace poly8::syntax {

struct WrittenName {
    std::string_view text;
    std::string_view qualifier;  // the token before its dot; empty if it follows none
};

// Errors in the text are left for the parser to report.
std::vector<WrittenName> namesWrittenIn(Span text, const Sources& sources);

}  // namespace poly8::syntax
