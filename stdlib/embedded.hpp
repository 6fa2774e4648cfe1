// The library's modules and machine descriptions, as they are built into the binary.
#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace poly8 {

struct EmbeddedFile {
    std::string_view path;  // relative to stdlib/, such as "c64/textio.p8"
    std::string_view text;
};

// Sorted by path.
std::span<const EmbeddedFile> embeddedFiles();

std::optional<std::string_view> embeddedFile(std::string_view path);

}  // namespace poly8
