#pragma once

#include "frontend/syntax/token.hpp"
#include "support/diagnostics.hpp"

namespace poly8::syntax {

constexpr size_t kMaxTokens = 750'000;   // in one file; the trees take up to 600 bytes for each
constexpr size_t kMaxSyntaxErrors = 50;  // reported for one file by the scanner, and again by the parser

// With `skipBodies`, each sub's body becomes one SkippedBody token.
Tokens scan(Span region, bool skipBodies, const Sources& sources, Diagnostics& diagnostics);

}  // namespace poly8::syntax
