// Recognizes a program that has stopped itself because a guard found its stack nearly full (see docs/stack.md). On the
// real machine it would only hang or reset; a simulator ends the run there, with a message and a call trace.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace poly8::simulator {

constexpr std::string_view kGuardMessage = "stack overflow: calls are nested too deeply, or too much was pushed";

// Where such a program goes: to one routine, or round in a branch to itself.
struct OverflowStops {
    std::optional<uint32_t> routine;
    std::vector<uint32_t> branches;

    // Whether the instruction at `from`, which went on to `to`, stopped the program so. A guard's branch runs on every
    // pass, and counts only when it is taken.
    bool isReached(uint32_t from, uint32_t to) const {
        return to == routine || (to == from && std::ranges::count(branches, to) != 0);
    }
};

}  // namespace poly8::simulator
