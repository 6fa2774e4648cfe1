// A file is read in chunks until it ends, without asking for its size first, so that a pipe can be read too.
#include "support/host/files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "support/text.hpp"

namespace poly8 {
namespace {

constexpr size_t kChunkBytes = 16384;
constexpr size_t kMegabyte = size_t{1} << 20;

// Text in UTF-16 has a zero among its first bytes, with or without a byte order mark, and so has nearly every image.
// A zero further on is left to the scanner, which can point at it.
constexpr size_t kBytesSearchedForZero = 20;

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr std::string_view kNotUtf8Encoded = "\xef\xbf\xbd";

std::optional<std::string> readUpTo(size_t limit, const std::string& path, Span where, Sources& sources,
                                    Diagnostics& diagnostics) {
    const auto close = [](std::FILE* file) { std::fclose(file); };
    const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"), close);
    std::string bytes;
    char chunk[kChunkBytes];
    while (file && bytes.size() <= limit) {
        const size_t count = std::fread(chunk, 1, sizeof chunk, file.get());
        if (count == 0) break;
        bytes.append(chunk, count);
    }

    // A folder opens like a file, and fails only when it is read.
    if (!file || std::ferror(file.get()) != 0) {
        const char* reason = errno == EISDIR ? "it is a folder" : std::strerror(errno);
        diagnostics.error(where, fmt::format("cannot read '{}': {}", path, lowercase(reason)));
        return std::nullopt;
    }
    if (bytes.size() > limit) {
        diagnostics.error(where, fmt::format("'{}' is larger than the limit of {} MB", path, limit / kMegabyte));
        return std::nullopt;
    }

    sources.noteInput(path);
    return bytes;
}

}  // namespace

std::optional<std::string> readBinary(const std::string& path, Span where, Sources& sources, Diagnostics& diagnostics) {
    return readUpTo(kMaxBinaryBytes, path, where, sources, diagnostics);
}

std::optional<FileId> readSource(const std::string& path, Span where, Sources& sources, Diagnostics& diagnostics) {
    const auto bytes = readUpTo(kMaxSourceBytes, path, where, sources, diagnostics);
    if (!bytes) return std::nullopt;

    if (std::string_view(*bytes).substr(0, kBytesSearchedForZero).find('\0') != std::string_view::npos) {
        // The file is added without its text, so that the error names it but shows none of its bytes.
        diagnostics.error({sources.add(path, ""), 0, 0}, "this file is UTF-16, or is not text; save it as UTF-8");
        return std::nullopt;
    }
    return sources.add(path, normalizeText(*bytes));
}

std::string normalizeText(std::string_view saved) {
    if (saved.starts_with(kByteOrderMark)) saved.remove_prefix(kByteOrderMark.size());

    std::string text;
    text.reserve(saved.size());
    while (true) {
        // Nearly all of a source is plain ASCII, which is copied in runs.
        const auto special = std::ranges::find_if(saved, [](char byte) { return byte == '\r' || (byte & 0x80) != 0; });
        text.append(saved.begin(), special);
        saved.remove_prefix(special - saved.begin());
        if (saved.empty()) return text;

        if (saved[0] == '\r') {
            // Windows ends a line with CR LF, and the old Macintosh and Commodore's machines with CR alone.
            text += '\n';
            saved.remove_prefix(saved.starts_with("\r\n") ? 2 : 1);
        } else if (const auto character = firstCharacter(saved)) {
            text += saved.substr(0, character->size);
            saved.remove_prefix(character->size);
        } else {
            text += kNotUtf8Encoded;
            saved.remove_prefix(1);
        }
    }
}

}  // namespace poly8
