// Programs print one character at a time, so output is left to stdio's buffer. That is flushed before an error is
// written, to keep the two streams in order, and before input is read, so that the user sees the prompt.
#include "support/host/console.hpp"

#include <cstdio>

namespace poly8 {

void StandardConsole::write(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

void StandardConsole::writeError(std::string_view text) {
    flush();
    std::fwrite(text.data(), 1, text.size(), stderr);
}

int StandardConsole::read() {
    flush();
    return std::getchar();
}

void StandardConsole::flush() { std::fflush(stdout); }

}  // namespace poly8
