// Nearly every name in an analysis is one of the IR's, so this header lets the analyses use those without `ir::`.
#pragma once

#include "backends/ir/module.hpp"

namespace poly8::analysis {

using namespace ir;

}  // namespace poly8::analysis
