// A user's mistakes are data: every stage records them here and goes on. Only the driver prints them.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "support/source.hpp"

namespace poly8 {

enum class Severity : uint8_t { Error, Warning };

struct Note {
    Span span;  // may be invalid, for a note with no place
    std::string message;
};

struct Diagnostic {
    Severity severity = Severity::Error;
    Span span;  // may be invalid, for a fault of the whole program
    std::string message;
    std::vector<Note> notes;

    Diagnostic& note(Span where, std::string text) {
        notes.push_back({where, std::move(text)});
        return *this;
    }
};

class Diagnostics {
public:
    // The result stays valid, so that notes can be added to it.
    Diagnostic& error(Span span, std::string message);
    Diagnostic& warning(Span span, std::string message);

    bool hasErrors() const { return errors != 0; }
    size_t errorCount() const { return errors; }
    std::deque<Diagnostic>& all() { return recorded; }
    const std::deque<Diagnostic>& all() const { return recorded; }

private:
    std::deque<Diagnostic> recorded;
    size_t errors = 0;
};

// `file:line:col: error: message`, the source line with the span underlined, and the same for each note.
std::string render(const Diagnostic& diagnostic, const Sources& sources, bool colour = false);

}  // namespace poly8
