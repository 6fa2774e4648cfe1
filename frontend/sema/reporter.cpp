// A message is a repeat if an earlier one has the same text and starts at the same byte of the same file.
#include "frontend/sema/reporter.hpp"

#include <algorithm>

namespace poly8::sema {
namespace {

// In bytes of source. A longer excerpt is cut, since the diagnostic shows the whole line below its message anyway.
constexpr size_t kLongestExcerpt = 40;

// In failures. Without a limit, a large file in which every name is unknown would take quadratic time.
constexpr size_t kMostSuggestions = 100;

bool continuesUtf8Character(char byte) { return (byte & 0xc0) == 0x80; }

}  // namespace

Diagnostic& Reporter::error(Span span, std::string message) {
    return isMuted(span) ? drop() : limitError(span, std::move(message));
}

Diagnostic& Reporter::limitError(Span span, std::string message) {
    failures++;
    return record(Severity::Error, span, std::move(message));
}

Diagnostic& Reporter::warning(Span span, std::string message) {
    if (options.inLibrary(span)) return drop();  // the user could do nothing about it
    if (isMuted(span)) return drop();
    return record(Severity::Warning, span, std::move(message));
}

Diagnostic& Reporter::record(Severity severity, Span span, std::string message) {
    const bool isAnyMessageRepeat = severity == Severity::Error && isRepeatedText && isRepeatedText(span);
    const bool isNew = reported.insert({span.file, span.begin, isAnyMessageRepeat ? "" : message}).second;
    if (!isNew) return drop();

    // Explaining may move it from the library to the user's call, where others may have come already.
    Diagnostic diagnostic{severity, span, std::move(message)};
    explain(diagnostic);
    const Span shown = diagnostic.span;
    if (shown != span && !reported.insert({shown.file, shown.begin, diagnostic.message}).second) return drop();

    diagnostics.add(std::move(diagnostic));
    return lastRecorded();
}

bool Reporter::isMuted(Span span) const {
    return muted.valid() && span.file == muted.file && muted.begin <= span.begin && span.end <= muted.end;
}

Diagnostic& Reporter::drop() {
    dropped = {};
    return dropped;
}

std::string Reporter::excerpt(Span span) const {
    const std::string_view text = sources.text(span);
    size_t end = std::min(text.find('\n'), kLongestExcerpt);
    if (end >= text.size()) return inQuotes(text);

    while (end > 0 && continuesUtf8Character(text[end])) end--;
    return inQuotes(std::string(text.substr(0, end)) + "...");
}

bool Reporter::makesSuggestions() const { return failures < kMostSuggestions; }

}  // namespace poly8::sema
