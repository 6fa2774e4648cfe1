// Only the characters that editors and browsers substitute without being asked are listed, not every Unicode character
// that resembles an ASCII one.
#include "support/lookalikes.hpp"

#include <fmt/core.h>

#include "support/host/files.hpp"
#include "support/text.hpp"

namespace poly8 {
namespace {

constexpr char32_t kNoBreakSpace = 0xa0;
constexpr char32_t kNarrowNoBreakSpace = 0x202f;

// Unicode has four single quotation marks in a row, and then four double ones.
constexpr char32_t kFirstSingleQuote = 0x2018;
constexpr char32_t kFirstDoubleQuote = 0x201c;
constexpr char32_t kLastDoubleQuote = 0x201f;

}  // namespace

std::optional<std::string> explainLookalike(char32_t code, std::string_view written) {
    const auto number = static_cast<uint32_t>(code);
    if (code == kNotUtf8) return "this byte is not UTF-8; save the file as UTF-8";
    if (code == kNoBreakSpace || code == kNarrowNoBreakSpace)
        return fmt::format("non-breaking space (U+{:04X}); use a plain space", number);
    if (code < kFirstSingleQuote || code > kLastDoubleQuote) return std::nullopt;

    const char plain = code < kFirstDoubleQuote ? '\'' : '"';
    return fmt::format("curly quote {} (U+{:04X}); use a plain {}", written, number, plain);
}

bool reportLookalike(Span span, const Sources& sources, Diagnostics& diagnostics) {
    while (const auto character = firstCharacter(sources.text(span))) {
        const Span here{span.file, span.begin, static_cast<uint32_t>(span.begin + character->size)};
        if (auto message = explainLookalike(character->code, sources.text(here))) {
            diagnostics.error(here, std::move(*message));
            return true;
        }
        span.begin = here.end;
    }
    return false;
}

}  // namespace poly8
