// How deep a sub calls itself, where one parameter counts the levels: `hanoi(n - 1)` until n is 0.
//
// The sub is run on that parameter alone. All that does not follow from it is unknown, and a branch on something
// unknown goes both ways.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "backends/ir/function.hpp"

namespace poly8::stack {

// By each call of the sub to itself: the bytes that the stack grows by, from one entry to the next.
using Levels = std::map<ir::ValueId, int32_t>;

class Descent {
public:
    static constexpr int32_t kUnbounded = INT32_MAX / 2;

    Descent(const ir::Function& sub, const Levels& calls, size_t counter)
        : function(sub), levels(calls), parameter(counter) {}

    // The bytes from the first entry, with this value of the parameter, to the deepest one.
    int32_t atMost(uint64_t value, uint32_t depth = 0);
    int32_t atLeast(uint64_t value, uint32_t depth = 0);

private:
    struct Call {
        int32_t bytes = 0;
        std::optional<uint64_t> argument;
    };

    struct Outcome {
        std::vector<Call> calls;
        bool mayEnd = false;
    };

    enum class Until : uint8_t { FirstCall, End };

    std::optional<Outcome> explore(uint64_t value, Until until);

    const ir::Function& function;
    const Levels& levels;
    size_t parameter;
    std::map<uint64_t, int32_t> most;
    std::map<uint64_t, int32_t> least;
    size_t steps = 0;
};

}  // namespace poly8::stack
