// Lists the loop's stores and calls once, and tests each place against all of them.
#include "backends/opt/loops/loop_writes.hpp"

#include <algorithm>

namespace poly8::opt {
namespace {

// Stores and calls in one loop. A query takes time in proportion to them, so without a limit a large loop would take
// quadratic time. A loop that has more is taken to change everything.
constexpr size_t kMostWriters = 96;

}  // namespace

LoopWrites::LoopWrites(const Function& function, const Loop& loop) {
    for (const BlockId block : loop.blocks)
        for (const ValueId id : function[block].code) {
            if (!has(function[id].op, WritesMemory | Calls)) continue;
            if (writers.size() == kMostWriters) {
                hasTooMany = true;
                return;
            }
            writers.push_back(id);
        }
}

bool LoopWrites::mayChange(const Context& context, const Function& function, const Instruction& access) const {
    // Prog8 has no `volatile`. If assembly or hardware knows the place, the loop may be waiting for them to write it. A
    // private place is one that they do not know.
    if (hasTooMany || !context.isPrivate(access)) return true;

    return std::ranges::any_of(writers, [&](ValueId id) { return context.mayWrite(function, function[id], access); });
}

}  // namespace poly8::opt
