// Starts other programs. poly8 does so only to run an emulator: making an image needs none.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace poly8 {

// Runs the program `command[0]` with the other words as its arguments, and waits for it. No shell is involved, and it
// shares this process's standard streams. Gives its exit status, or null if there is no such program.
std::optional<int> runProcess(std::vector<std::string> command);

}  // namespace poly8
