// Recursions whose depth follows from one argument of the first call. They need no guard at each level:
//
// - with a constant argument the depth is known, and the program either fits or is refused;
// - with a byte in a 6502's register, one test of it before the first call is enough.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "backends/ir/module.hpp"
#include "backends/stack/guards.hpp"

namespace poly8::stack {

struct CountedRecursions {
    struct Overflow {
        Span call;
        std::string sub;
        int32_t bytes = 0;  // at least, from the program's start
        int32_t level = 0;
    };

    std::optional<Overflow> overflow;
    int32_t deepest = 0;           // of those that are bounded, from the program's start
    std::map<NodeId, Cover> subs;  // by entry
    Guards guards;
};

// `room` is what the calls may take of the stack.
CountedRecursions findCountedRecursions(const ir::Module& module, const assembler::Assembled& assembled,
                                        const Graph& graph, const Paths& paths, const Depths& depths, int32_t room);

}  // namespace poly8::stack
