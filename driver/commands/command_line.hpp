#pragma once

#include <variant>

#include "driver/pipeline/options.hpp"

namespace poly8::driver {

// Reads poly8's own command line, or Prog8's if the first argument is no verb. Gives an exit status instead if all
// has been said: help, the version, or what is wrong.
std::variant<Options, int> readCommandLine(std::vector<std::string> arguments);

}  // namespace poly8::driver
