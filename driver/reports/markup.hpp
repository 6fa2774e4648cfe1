// Makes any bytes, such as a source line or a program's output, fit to stand as text in XML or HTML.
#pragma once

#include <string>
#include <string_view>

namespace poly8::driver {

// The text with only the characters that XML 1.0 allows. It has no way at all to write the others, escaped or not. A
// control character becomes `?`, and any other, or a byte that is not UTF-8, becomes U+FFFD.
std::string withLegalCharacters(std::string_view text);

// That, and escaped for an HTML template, in an element or in an attribute between double quotes.
std::string escapeHtml(std::string_view text);

}  // namespace poly8::driver
