// The optimizer speaks of little but the IR and its analyses, so it uses their names unqualified.
#pragma once

#include "backends/analysis/ir_names.hpp"

namespace poly8::opt {

using namespace analysis;

}  // namespace poly8::opt
