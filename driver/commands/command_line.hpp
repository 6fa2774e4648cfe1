// Turns a process's arguments into Options. There are two command lines: poly8's own, which starts with a verb, and
// that of Prog8's compiler, so that poly8 can stand in for it in a Makefile.
#pragma once

#include <variant>

#include "driver/commands/options.hpp"

namespace poly8::driver {

// Gives an exit status instead if nothing is left to do, because it has printed help, the version, or what is wrong.
std::variant<Options, int> readCommandLine(std::vector<std::string> arguments);

}  // namespace poly8::driver
