// Assertions about the compiler's own state. They are checked in release builds too, because a wrong ROM is worse than
// none. A failure throws InternalError, which `main` reports with a source position before it exits with status 3.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "support/source.hpp"

namespace poly8 {

struct InternalError : std::logic_error {
    InternalError(const std::string& message, Span where) : std::logic_error(message), span(where) {}
    Span span;  // the source that was being compiled, if known
};

[[noreturn]] void internalError(std::string_view message, Span span = {});

// Each stage notes the piece of source that it is working on. An internal error or a crash with no position of its own
// is reported there, which tells the user what to rewrite in order to get around it. An invalid span clears the note.
void noteProgress(Span span);
Span progress();

inline void ensure(bool holds, const char* what, Span span = {}) {
    if (!holds) [[unlikely]]
        internalError(what, span);
}

}  // namespace poly8
