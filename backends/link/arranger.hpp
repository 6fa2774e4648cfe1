// Decides what lies where in memory.
#pragma once

#include "backends/link/builder.hpp"

namespace poly8::link {

// Fills the builder's program with regions and segments, and places the linker symbols.
void arrange(Builder& builder, Frame frame);

}  // namespace poly8::link
