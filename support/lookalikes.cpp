#include "support/lookalikes.hpp"

#include <fmt/core.h>

#include "support/host/files.hpp"
#include "support/text.hpp"

namespace poly8 {

std::optional<std::string> explainLookalike(char32_t code, std::string_view written) {
    const auto number = static_cast<uint32_t>(code);
    if (code == kNotUtf8) return "this byte is not UTF-8; save the file as UTF-8";
    if (code == 0xa0 || code == 0x202f) return fmt::format("non-breaking space (U+{:04X}); use a plain space", number);
    if (code >= 0x2018 && code <= 0x201f)
        return fmt::format("curly quote {} (U+{:04X}); use a plain {}", written, number, code < 0x201c ? '\'' : '"');
    return std::nullopt;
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
