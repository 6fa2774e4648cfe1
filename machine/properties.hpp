// Java's .properties format: `key = value` lines, `#` and `!` comments, backslash escapes and continued lines.
#pragma once

#include <map>
#include <string>

#include "support/source.hpp"

namespace poly8 {

struct Property {
    std::string value;
    Span keySpan;
    Span valueSpan;
};

// A later line replaces an earlier one with the same key.
std::map<std::string, Property, std::less<>> readProperties(FileId file, const Sources& sources);

}  // namespace poly8
