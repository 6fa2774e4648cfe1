// What a user reads when a running program is stopped. It is the same on every target:
//
//     demo.p8:9:12: error: index 9 is out of bounds for length 4
//         return table[at]
//       in main.look_up (demo.p8:9:12)
//       called from main.start (demo.p8:4:9)
#pragma once

#include "driver/pipeline/compilation.hpp"
#include "support/run.hpp"

namespace poly8::driver {

std::string describeFault(const Compilation& compilation, Outcome outcome);

// The message for a check that failed on a real CPU, from the three numbers that the library hands over. `kind` is a
// vm::Fault.
std::string checkMessage(uint32_t kind, uint32_t left, uint32_t right);

}  // namespace poly8::driver
