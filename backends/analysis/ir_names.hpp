// The analyses speak of little but the IR, so they use the IR's names unqualified.
#pragma once

#include "backends/ir/module.hpp"

namespace poly8::analysis {

using namespace ir;

}  // namespace poly8::analysis
