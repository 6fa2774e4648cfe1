// Decides the order of a program's parts in memory. The assembler then gives them their addresses.
#pragma once

#include "backends/link/builder.hpp"

namespace poly8::link {

// Fills the builder's program with regions and segments, and places the linker symbols. All code must have been set.
void arrange(Builder& builder, Frame frame);

}  // namespace poly8::link
