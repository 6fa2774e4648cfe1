#include "frontend/base/diagnostics.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace poly8 {
namespace {

struct Style {
    std::string_view label;
    std::string_view colour;
};

constexpr Style kError{"error", "\x1b[1;31m"};
constexpr Style kWarning{"warning", "\x1b[1;35m"};
constexpr Style kNote{"note", "\x1b[1;36m"};

std::string painted(std::string_view text, Style style, bool colour) {
    return colour ? fmt::format("{}{}\x1b[0m", style.colour, text) : std::string(text);
}

std::string renderOne(Style style, Span span, std::string_view message, const Sources& sources, bool colour) {
    const std::string label = painted(style.label, style, colour);
    if (!span.valid()) return fmt::format("poly8: {}: {}\n", label, message);
    const Position at = sources.position(span);
    const SourceFile& file = sources.file(span.file);
    std::string line(sources.line(span.file, at.line));
    std::ranges::replace(line, '\t', ' ');
    const size_t start = span.begin - file.lineStarts[at.line - 1];
    const size_t width = countCharacters(std::string_view(line).substr(start, span.end - span.begin));
    const std::string underline = "^" + std::string(std::max<size_t>(width, 1) - 1, '~');
    return fmt::format("{}:{}:{}: {}: {}\n  {}\n  {}{}\n", file.name, at.line, at.column, label, message, line,
                       std::string(at.column - 1, ' '), painted(underline, style, colour));
}

}  // namespace

Diagnostic& Diagnostics::error(Span span, std::string message) {
    ++errors;
    return recorded.emplace_back(Diagnostic{Severity::Error, span, std::move(message), {}});
}

Diagnostic& Diagnostics::warning(Span span, std::string message) {
    return recorded.emplace_back(Diagnostic{Severity::Warning, span, std::move(message), {}});
}

std::string render(const Diagnostic& diagnostic, const Sources& sources, bool colour) {
    const Style style = diagnostic.severity == Severity::Error ? kError : kWarning;
    std::string text = renderOne(style, diagnostic.span, diagnostic.message, sources, colour);
    for (const Note& note : diagnostic.notes) text += renderOne(kNote, note.span, note.message, sources, colour);
    return text;
}

}  // namespace poly8
