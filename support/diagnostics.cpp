// Diagnostics are rendered in the form that GCC and Clang use, which editors know how to jump to:
//
//     demo.p8:3:9: error: there is no 'cuont'
//       x = cuont + 1
//           ^~~~~
#include "support/diagnostics.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace poly8 {
namespace {

struct Style {
    std::string_view label;
    std::string_view colour;  // an ANSI escape sequence
};

constexpr Style kError{"error", "\x1b[1;31m"};
constexpr Style kWarning{"warning", "\x1b[1;35m"};
constexpr Style kNote{"note", "\x1b[1;36m"};

// The bytes of a line that are shown on each side of a span's start; "..." stands for the rest. Without a limit, a
// generated file that is one long line would be printed whole with each of its errors.
constexpr size_t kContextBytes = 200;

std::string painted(std::string_view text, Style style, bool colour) {
    return colour ? fmt::format("{}{}\x1b[0m", style.colour, text) : std::string(text);
}

// The first offset from `at` on where the line can be cut without splitting a character.
size_t characterBoundary(std::string_view line, size_t at) {
    while (at < line.size() && isContinuationByte(line[at])) ++at;
    return std::min(at, line.size());
}

// The span's first line, and under it a line that marks the span.
std::string excerpt(Span span, Style style, const Sources& sources, bool colour) {
    const uint32_t number = sources.position(span).line;
    const std::string_view whole = sources.line(span.file, number);
    const size_t start = span.begin - sources.file(span.file).lineStarts[number - 1];

    const size_t from = characterBoundary(whole, start - std::min(start, kContextBytes));
    const size_t to = characterBoundary(whole, start + kContextBytes);
    const std::string before = (from == 0 ? "" : "...") + std::string(whole.substr(from, start - from));
    const std::string_view rest = whole.substr(start, to - start);
    std::string line = fmt::format("{}{}{}", before, rest, to == whole.size() ? "" : "...");

    // A tab would put the mark out of step with the text, and an escape character would command the terminal.
    std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' '; }, ' ');

    // An empty span, such as the place of a missing token, still gets its caret.
    const size_t width = std::max<size_t>(countCharacters(rest.substr(0, span.end - span.begin)), 1);
    return fmt::format("  {}\n  {}{}\n", line, std::string(countCharacters(before), ' '),
                       painted("^" + std::string(width - 1, '~'), style, colour));
}

std::string renderOne(Style style, Span span, std::string_view message, const Sources& sources, bool colour) {
    const std::string label = painted(style.label, style, colour);
    if (!span.valid()) return fmt::format("poly8: {}: {}\n", label, message);

    const Position at = sources.position(span);
    return fmt::format("{}:{}:{}: {}: {}\n{}", sources.file(span.file).name, at.line, at.column, label, message,
                       excerpt(span, style, sources, colour));
}

}  // namespace

Diagnostic& Diagnostics::error(Span span, std::string message) {
    ++errors;
    return recorded.emplace_back(Diagnostic{Severity::Error, span, std::move(message), {}});
}

Diagnostic& Diagnostics::warning(Span span, std::string message) {
    return recorded.emplace_back(Diagnostic{Severity::Warning, span, std::move(message), {}});
}

void Diagnostics::add(Diagnostic diagnostic) {
    if (diagnostic.severity == Severity::Error) ++errors;
    recorded.push_back(std::move(diagnostic));
}

std::string render(const Diagnostic& diagnostic, const Sources& sources, bool colour) {
    const Style style = diagnostic.severity == Severity::Error ? kError : kWarning;
    std::string text = renderOne(style, diagnostic.span, diagnostic.message, sources, colour);
    for (const Note& note : diagnostic.notes) text += renderOne(kNote, note.span, note.message, sources, colour);
    return text;
}

}  // namespace poly8
