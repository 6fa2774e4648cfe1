// String and character literals. The source has Unicode, and the checked tree has the machine's bytes: `"Hi"` in the
// module's encoding, `iso:"Hi"` in the one that the prefix names.
#pragma once

#include <cstddef>
#include <string>

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

// In characters; a longer string is an error. Where addresses have 16 bits, the user's strings have a lower limit.
constexpr size_t kLongestString = 32767;

// A string gives a variable, which equal strings share, and a character gives a ubyte.
const Expression* checkTextLiteral(Checker& checker, const ast::Expression& literal);

// For characters that are already encoded, without a terminator.
const Expression* stringLiteral(Checker& checker, std::string characters, Span span);

// As opposed to a `str` variable, whose text may change.
bool isStringLiteral(const Expression& value);

}  // namespace poly8::sema
