// Our own mistakes are assertions. They are checked in every build, because a wrong ROM is worse than none.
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

// Each stage says which source it has reached, for an internal error or a crash that has no position of its own.
void noteProgress(Span span);
Span progress();

inline void ensure(bool holds, const char* what, Span span = {}) {
    if (!holds) [[unlikely]]
        internalError(what, span);
}

}  // namespace poly8
