// A loop that is tested at the top gets a copy of the test before it, and is then tested at the bottom.
#include "backends/opt/loops/rotate_loops.hpp"

#include "backends/ir/edit.hpp"
#include "backends/opt/loops/canonical_loops.hpp"
#include "backends/opt/rewrite/duplicator.hpp"
#include "backends/opt/scalar/edge_outcome.hpp"

namespace poly8::opt {
namespace {

constexpr int kLargestTest = 16;  // bytes

}  // namespace

bool rotateLoops(const Context& context, Function& function, const CanonicalLoops& shaped) {
    std::vector<std::pair<const Loop*, BlockId>> chosen;
    for (const Loop& loop : shaped.loops.all()) {
        const auto leaves = [&](BlockId block) {
            const std::vector<BlockId>& targets = function[block].successors;
            return function[function.terminator(block)].op == Op::Branch &&
                   shaped.loops.contains(loop, targets[0]) != shaped.loops.contains(loop, targets[1]);
        };
        if (!leaves(loop.header) || leaves(CanonicalLoops::latch(loop))) continue;
        const std::vector<BlockId>& targets = function[loop.header].successors;
        const BlockId body = targets[shaped.loops.contains(loop, targets[0]) ? 0 : 1];
        const int size = sizeWithoutTest(context.policy, function, loop.header);
        if (size > (context.policy.mayGrow ? kLargestTest : 0) || function[body].predecessors.size() != 1) continue;
        const BlockId first = outcomeFrom(function, shaped.ranges(), shaped.preheader(loop), loop.header);
        if (first != BlockId::None || context.policy.mayGrow) chosen.emplace_back(&loop, first);
    }
    Duplicator duplicator(function);
    for (const auto& [loop, first] : chosen) {
        duplicator.duplicate(std::span(&loop->header, 1), {shaped.preheader(*loop)});
        if (first != BlockId::None) makeJump(function, duplicator.copyOf(loop->header), first);
    }
    return duplicator.finish();
}

}  // namespace poly8::opt
