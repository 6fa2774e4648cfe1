// On the 6502 an indexed load takes a cycle more when it crosses a page, so the arrays that are read most are aligned.
// Only those without initial data are, whose padding takes no room in the image.
#pragma once

#include <vector>

#include "backends/opt/names.hpp"

namespace poly8::opt {

// `calls` is by index(FunctionId): estimated calls in one run of the program.
void alignArrays(Module& module, const std::vector<double>& calls);

}  // namespace poly8::opt
