// What a user reads when a running program is stopped.
#pragma once

#include "driver/pipeline/compilation.hpp"
#include "vm/run.hpp"

namespace poly8::driver {

// The message, the source line and the call trace. On a real CPU the outcome's trace holds addresses.
std::string describeFault(const Compilation& compilation, Outcome outcome);

// For the three numbers that the library's prog8_hosted_check hands over.
std::string checkMessage(uint32_t kind, uint32_t left, uint32_t right);

}  // namespace poly8::driver
