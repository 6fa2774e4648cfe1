// The optimizer speaks of little but the IR, so it uses the IR's names unqualified.
#pragma once

#include "backends/ir/module.hpp"

namespace poly8::opt {

using namespace ir;

}  // namespace poly8::opt
