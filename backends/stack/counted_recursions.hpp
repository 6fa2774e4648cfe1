// Recursions whose depth follows from one argument of the outermost call. They need no guard at each level:
//
//   sum(50)     The argument is a constant, so the depth is known, and the program either fits or is refused.
//   hanoi(n)    The argument is a byte in a 6502's register, so one test of it before that call is enough.
//
// Only subs that call themselves directly are considered.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "backends/ir/module.hpp"
#include "backends/stack/analysis.hpp"
#include "backends/stack/guards.hpp"

namespace poly8::stack {

struct CountedRecursions {
    // A call with a constant argument that is sure to overflow the stack.
    struct Overflow {
        Span call;
        std::string sub;
        int32_t leastBytes = 0;  // from the program's start
        int32_t levelBytes = 0;
    };

    std::optional<Overflow> overflow;
    int32_t deepest = 0;                // in bytes from the program's start, among those that are Bounded
    std::map<NodeId, Protection> subs;  // by entry: Bounded or Guarded
    Guards guards;                      // the tests of arguments, for those that are Guarded
};

// `room` is the number of bytes that calls may take of the stack.
CountedRecursions findCountedRecursions(const ir::Module& module, const Analysis& analysis, int32_t room);

}  // namespace poly8::stack
