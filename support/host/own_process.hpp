// The settings of poly8's own process: its stack, its signals and its terminal.
#pragma once

#include <cstddef>
#include <string_view>

namespace poly8 {

// Lets the main thread's stack grow to that size, or as far as the system allows. It never lowers the limit.
void allowStackOf(size_t bytes);

// A write beyond the user's limit on file size then fails, as on a full disk, instead of killing the process.
void failWritesOverSizeLimit();

// Whether something, such as a sanitizer, has already installed a handler for bad memory accesses.
bool hasCrashHandler();

// Has `handler` called on a crash, even one that comes from a full stack. It must end by calling `dieSaying`.
void setCrashHandler(void (*handler)(int signal));

// Writes to stderr and exits at once, in a way that is safe in a signal handler.
[[noreturn]] void dieSaying(std::string_view message, int status);

bool outputIsTerminal();

// Whether stderr is a terminal, and the user has not set NO_COLOR.
bool errorsMayHaveColour();

}  // namespace poly8
