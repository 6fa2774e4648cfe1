// The bytes that -O2 may add to make the program faster. Inlining, cloning, jamming and unrolling all draw on one
// budget for the whole program. Sizes and times are Policy's estimates.
#pragma once

#include <vector>

#include "backends/opt/policy.hpp"

namespace poly8::opt {

struct Budget {
    int bytes = 0;
    // The time that each added byte must save in one run of the program. It keeps cold code from using up the bytes.
    double leastGainPerByte = 0;

    // Takes `size` bytes, if they are there and `gain` is worth them. A change that shrinks the code is always
    // accepted, even by an empty budget, and gives its bytes back.
    bool spend(int size, double gain) {
        if (size > 0 && (size > bytes || gain < leastGainPerByte * size)) return false;
        bytes -= size;
        return true;
    }
};

// The budget for the module as it stands. `calls` is from callFrequencies().
Budget growthBudget(const Module& module, const Policy& policy, const std::vector<double>& calls);

}  // namespace poly8::opt
