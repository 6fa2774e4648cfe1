// The note of progress is the compiler's only global state. It has to be global, because a signal handler reads it.
#include "support/internal_error.hpp"

namespace poly8 {
namespace {

thread_local Span lastReached;

}  // namespace

void internalError(std::string_view message, Span span) { throw InternalError(std::string(message), span); }

void noteProgress(Span span) { lastReached = span; }

Span progress() { return lastReached; }

}  // namespace poly8
