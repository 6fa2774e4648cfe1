#include "vm/console.hpp"

#include <cstdio>

namespace poly8::vm {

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

}  // namespace poly8::vm
