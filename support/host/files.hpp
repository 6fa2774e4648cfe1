// Reads the files that a program is made from. A failure is one error at `where`, the place that asked for the file.
// Each file that is read is noted among the inputs of `sources`, so that no output replaces it.
#pragma once

#include <optional>
#include <string>

#include "support/diagnostics.hpp"

namespace poly8 {

// A larger file is refused, as docs/limits.md says. Reading stops at the limit, so /dev/zero is refused quickly too.
constexpr size_t kMaxSourceBytes = size_t{8} << 20;
constexpr size_t kMaxBinaryBytes = size_t{64} << 20;

// Unicode's replacement character, which stands in a source text for each byte that is not UTF-8. Such a byte is
// harmless in a comment, so it is reported only by whoever meets it elsewhere.
constexpr char32_t kNotUtf8 = 0xfffd;

std::optional<std::string> readBinary(const std::string& path, Span where, Sources& sources, Diagnostics& diagnostics);

// Adds the file to `sources`, normalized.
std::optional<FileId> readSource(const std::string& path, Span where, Sources& sources, Diagnostics& diagnostics);

// Text as an editor saved it, made into what SourceFile holds: no byte order mark, '\n' line ends, valid UTF-8.
std::string normalizeText(std::string_view saved);

}  // namespace poly8
