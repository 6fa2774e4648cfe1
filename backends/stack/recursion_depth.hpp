// Bounds on how deep a sub calls itself, for a given value of one parameter that counts the levels:
//
//   sub hanoi(ubyte n, ...) {
//       if n == 0  return
//       hanoi(n - 1, ...)
//       ...
//
// With 5 bytes a level, n = 10 gives 50 bytes for both bounds. If the sub could also return early on some other
// condition, the upper bound would still be 50, and the lower one 0.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "backends/ir/function.hpp"
#include "backends/stack/known_values.hpp"

namespace poly8::stack {

// By each call of a sub to itself: the bytes that the stack grows by, from one entry to the next.
using SelfCalls = std::map<ir::ValueId, int32_t>;

class RecursionDepth {
public:
    // Far enough from the type's limit to be added to.
    static constexpr int32_t kUnbounded = INT32_MAX / 2;

    // It keeps references to `function` and `selfCalls`. `parameter` is the number of the one that counts.
    RecursionDepth(const ir::Function& function, const SelfCalls& selfCalls, size_t parameter)
        : function(function), selfCalls(selfCalls), parameter(parameter) {}

    // The bytes from the first entry, with this value of the parameter, to the deepest one. Where nothing can be shown,
    // they are kUnbounded and 0. `level` is for their own recursion.
    int32_t atMost(uint64_t value, uint32_t level = 0);
    int32_t atLeast(uint64_t value, uint32_t level = 0);

private:
    struct Call {
        int32_t bytes = 0;
        std::optional<uint64_t> argument;  // for the parameter, if it is known
    };

    // What the paths through one level of the sub may do.
    struct Outcome {
        std::vector<Call> calls;
        bool mayEnd = false;  // some path leaves the sub before it is cut off
    };

    // How far each path is followed.
    enum class Until : uint8_t { FirstCall, End };

    std::optional<Outcome> explore(uint64_t value, Until until);
    bool runBlock(ir::BlockId block, uint64_t value, Until until, KnownValues& known, Outcome& outcome) const;

    const ir::Function& function;
    const SelfCalls& selfCalls;
    size_t parameter;
    std::map<uint64_t, int32_t> upperBounds;  // by the parameter's value
    std::map<uint64_t, int32_t> lowerBounds;
    size_t steps = 0;
};

}  // namespace poly8::stack
