// The clean-up that follows most passes: algebraic simplification and value numbering, removal of dead code, and
// simplification of the control flow.
#pragma once

#include "backends/opt/context.hpp"

namespace poly8::opt {

// How much the simplifier finds out about the ranges of values. Each level costs more compile time.
enum class Effort : uint8_t {
    Quick,            // only what a value's own instruction shows
    WithRanges,       // the range analysis of the whole function
    WithByteGuesses,  // that, and its search for words in loops that never exceed a byte
};

// Safe on a Pinned function. It may renumber the values and blocks.
void simplifyFunction(const Context& context, Function& function, Effort effort = Effort::Quick);

}  // namespace poly8::opt
