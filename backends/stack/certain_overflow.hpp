// Finds an overflow of the stack that nothing can prevent once some block is reached, so that it is an error at compile
// time and not a stop at run time. Unlike counted_recursions.hpp, this sees through mutual recursion, counters in
// static variables, and loops that push. It proves only overflows, and never that a program fits.
#pragma once

#include <cstdint>
#include <optional>

#include "backends/stack/analysis.hpp"

namespace poly8::stack {

// The position of the call or push that begins it. `room` is the number of bytes that calls may take of the stack.
std::optional<Span> findCertainOverflow(const ir::Module& module, const Analysis& analysis, int32_t room);

}  // namespace poly8::stack
