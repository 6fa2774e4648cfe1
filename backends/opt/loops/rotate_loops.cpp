// Loop rotation:
//
//     while (c) { body }    ->    if (c) do { body } while (c)
//
// The header is copied for the edge from the preheader. The original is then reached only from the latch, and so is the
// loop's new bottom. Each trip saves a jump, the counter's step comes to stand beside its test, and the body is sure to
// run once the loop is entered, which makes hoisting its loads safe.
//
// Often the first test is known to pass, as in `for i in 0 to 9`, and then the copy costs nothing.
//
// The preheader is the only block that leads into the loop, and the latch the only one that goes back to its header.
// `policy.mayGrow` is -O2 with leave to make the program larger. Without it, a loop is rotated only if the copy comes
// to nothing: the header holds only its test, and the first outcome of that is known.
#include "backends/opt/loops/rotate_loops.hpp"

#include <vector>

#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/duplicator.hpp"
#include "backends/opt/scalar/edge_outcome.hpp"

namespace poly8::opt {
namespace {

// The bytes that a header may take besides its test, if bytes may be spent on speed: enough to load and compute the
// test's operands. A loop with a larger one keeps its test at the top.
constexpr int kLargestHeader = 16;

struct Rotation {
    const Loop* loop;
    BlockId firstTarget;  // where the first test is known to go, or None
};

bool isExitBranch(const Function& function, const Loops& loops, const Loop& loop, BlockId block) {
    if (function[function.terminator(block)].op != Op::Branch) return false;
    const std::vector<BlockId>& targets = function[block].successors;
    return loops.contains(loop, targets[0]) != loops.contains(loop, targets[1]);
}

bool canRotate(const Policy& policy, const Function& function, const Loops& loops, const Loop& loop) {
    // A loop that already ends in a test has no jump to save.
    if (!isExitBranch(function, loops, loop, loop.header)) return false;
    if (isExitBranch(function, loops, loop, CanonicalLoops::latch(loop))) return false;

    // The first block of the body becomes the header. If it is an inner loop's header too, the two loops would fuse.
    const std::vector<BlockId>& targets = function[loop.header].successors;
    const BlockId body = targets[loops.contains(loop, targets[0]) ? 0 : 1];
    if (function[body].predecessors.size() != 1) return false;

    return sizeWithoutTest(policy, function, loop.header) <= (policy.mayGrow ? kLargestHeader : 0);
}

}  // namespace

bool rotateLoops(const Context& context, Function& function, const CanonicalLoops& canonical) {
    // All are chosen first, since the first copy outdates the analyses.
    std::vector<Rotation> rotations;
    for (const Loop& loop : canonical.loops.all()) {
        if (!canRotate(context.policy, function, canonical.loops, loop)) continue;

        // A first test that must really be made takes bytes.
        const BlockId firstTarget = outcomeFrom(function, canonical.ranges(), canonical.preheader(loop), loop.header);
        if (firstTarget != BlockId::None || context.policy.mayGrow) rotations.push_back({&loop, firstTarget});
    }

    Duplicator duplicator(function);
    for (const auto& [loop, firstTarget] : rotations) {
        duplicator.duplicate(std::span(&loop->header, 1), {canonical.preheader(*loop)});
        if (firstTarget != BlockId::None) makeJump(function, duplicator.copyOf(loop->header), firstTarget);
    }
    return duplicator.finish();
}

}  // namespace poly8::opt
