// The first stage of parsing: text goes in and tokens come out, without spaces and comments. A token's kind says only
// how it is spelled; token_roles.hpp decides what it is for.
#pragma once

#include "frontend/syntax/token.hpp"
#include "support/diagnostics.hpp"

namespace poly8::syntax {

// Of one file. This bounds memory, since the trees take up to 600 bytes a token. A longer file is an error.
constexpr size_t kMaxTokens = 750'000;

// Reported for one file by the scanner, and as many again by the parser. Later ones are dropped, so that a file that is
// not Prog8 at all does not bury its first error.
constexpr size_t kMaxSyntaxErrors = 50;

enum class SubBodies : uint8_t {
    Scan,
    Skip,  // each becomes one SkippedBody token, to be scanned if the program needs the sub
};

// Text that makes no token is reported, and becomes an Invalid one. Line ends in a row give one Newline.
Tokens scan(Span region, SubBodies bodies, const Sources& sources, Diagnostics& diagnostics);

}  // namespace poly8::syntax
