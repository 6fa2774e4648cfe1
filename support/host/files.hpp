// Reading a program's files. A failure is one error at `where`, the place that asked for the file.
#pragma once

#include <optional>
#include <string>

#include "support/diagnostics.hpp"

namespace poly8 {

constexpr size_t kMaxSourceBytes = size_t{8} << 20;
constexpr size_t kMaxBinaryBytes = size_t{64} << 20;

// What stands in a source text for each byte that is not UTF-8. It is harmless in a comment.
constexpr char32_t kNotUtf8 = 0xfffd;

std::optional<std::string> readBinary(const std::string& path, Span where, Sources& sources, Diagnostics& diagnostics);

std::optional<FileId> readSource(const std::string& path, Span where, Sources& sources, Diagnostics& diagnostics);

// Text as an editor saved it, made into what SourceFile holds: no byte order mark, '\n' line ends, valid UTF-8.
std::string normalizeText(std::string_view saved);

}  // namespace poly8
