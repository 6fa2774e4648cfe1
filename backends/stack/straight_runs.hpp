// Finds an overflow that nothing can prevent once some block is reached, by running the IR from there for as long as
// constants decide each branch. This sees through mutual recursion, static variables, and loops that push.
#pragma once

#include <cstdint>
#include <optional>

#include "backends/stack/analysis.hpp"

namespace poly8::stack {

// The call or push that begins it. `room` is what the calls may take of the stack.
std::optional<Span> findCertainOverflow(const ir::Module& module, const Analysis& analysis, int32_t room);

}  // namespace poly8::stack
