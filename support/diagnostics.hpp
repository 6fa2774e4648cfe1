// Errors and warnings about the user's program.
//
// A stage that finds a mistake records it here and continues, so that one compilation reports many. Nothing is thrown
// or printed: the driver asks `hasErrors` between stages, and prints the list at the end. A mistake of the compiler's
// own is not a diagnostic; see internal_error.hpp.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "support/source.hpp"

namespace poly8 {

enum class Severity : uint8_t { Error, Warning };

// More about a diagnostic: a related place, or a remedy.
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
    // The reference stays valid while more are recorded, so that the caller can add notes to it later.
    Diagnostic& error(Span span, std::string message);
    Diagnostic& warning(Span span, std::string message);

    // Takes over a diagnostic that another list recorded.
    void add(Diagnostic diagnostic);

    bool hasErrors() const { return errors != 0; }
    size_t errorCount() const { return errors; }
    std::deque<Diagnostic>& all() { return recorded; }
    const std::deque<Diagnostic>& all() const { return recorded; }

private:
    std::deque<Diagnostic> recorded;  // a deque, because appending to one moves no element
    size_t errors = 0;
};

// `file:line:col: error: message`, the source line with the span underlined, and the same for each note.
std::string render(const Diagnostic& diagnostic, const Sources& sources, bool colour = false);

}  // namespace poly8
