// Jump threading:
//
//     a: jump c      b: jump c                         a: jump c'    c': jump yes
//     c: t = phi(a: 1, b: x)                    ->     b: jump c
//        branch t -> yes, no                           c: branch x -> yes, no
//
// Where an edge into a block already decides the block's branch, that edge gets a copy of the block that jumps to the
// known target. An edge that brings a comparison for the branch to test gets a copy too, with the branch: the copy then
// merges with the predecessor, and the comparison need not become a bool.
//
// Such blocks come from `and` and `or`, from flags, and from inlined subs that return a bool. `policy.mayGrow` is -O2
// with leave to make the program larger.
#include "backends/opt/scalar/thread_jumps.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/duplicator.hpp"
#include "backends/opt/scalar/edge_outcome.hpp"

namespace poly8::opt {
namespace {

// The bytes that a copy may take besides the test. The first is about what the bool and the jump that it saves would
// take. The second is for a block in a loop, if bytes may be spent on speed. Larger blocks are not threaded.
constexpr int kLargestCopy = 4;
constexpr int kLargestCopyInLoop = 20;

// A join with more predecessors is not threaded, since each of them is evaluated, and may get a copy.
constexpr size_t kMostPredecessors = 32;

// Each copy may give another phi to every value that lives across it, so one call stops looking after this many.
constexpr size_t kMostCopies = 48;

// A copy of `block` for the edges from `sources`.
struct PlannedCopy {
    BlockId block;
    BlockId target;  // where the copy jumps; None if it keeps the branch
    std::vector<BlockId> sources;
};

// Whether the block branches on a phi that is, along this edge, a comparison made just before. The predecessor must go
// nowhere else, or the copy could not merge with it.
bool bringsComparison(const Function& function, BlockId from, BlockId block) {
    const Instruction& branch = function[function.terminator(block)];
    if (branch.op != Op::Branch) return false;
    const ValueId test = branch.operands[0];
    if (function[test].op != Op::Phi || function[test].block != block) return false;

    const Instruction& brought = function[incoming(function, test, from)];
    return has(brought.op, Compares) && brought.block == from && function[from].successors.size() == 1;
}

// All copies are planned before any is made, since making one outdates the analyses.
class Planner {
public:
    Planner(const Context& context, const Function& function)
        : context(context),
          function(function),
          dominators(function),
          loops(function, dominators),
          isCopied(function.blocks.size()) {}

    std::vector<PlannedCopy> run() {
        for (const BlockId block : dominators.order()) {
            if (copies.size() >= kMostCopies) break;
            if (isCandidate(block)) planCopiesOf(block);
        }
        return std::move(copies);
    }

private:
    bool isCandidate(BlockId block) const {
        // With one predecessor, the simplifier knows as much as an edge could tell.
        const std::vector<BlockId>& sources = function[block].predecessors;
        if (function[block].successors.size() < 2) return false;
        if (sources.size() < 2 || sources.size() > kMostPredecessors) return false;

        const bool isHot = context.policy.mayGrow && loops.depth(block) != 0;
        const int largestCopy = isHot ? kLargestCopyInLoop : kLargestCopy;
        if (sizeWithoutTest(context.policy, function, block) > largestCopy) return false;

        // Threading past a loop's header could give the loop a second way in. Rotation handles headers. A position is a
        // block's place in reverse postorder.
        const auto isBackEdge = [&](BlockId from) { return dominators.position(from) >= dominators.position(block); };
        return std::ranges::none_of(sources, isBackEdge);
    }

    void planCopiesOf(BlockId block) {
        if (!ranges) ranges.emplace(context.module, function, dominators, loops);
        const size_t plannedBefore = copies.size();

        // Edges with the same outcome share one copy.
        std::map<BlockId, std::vector<BlockId>> sourcesByTarget;
        for (const BlockId from : function[block].predecessors) {
            // What is known along an edge may rest on the block that it leaves, which is about to change. Such an edge
            // waits for the next call.
            if (isCopied[index(from)]) continue;

            // The successor that the block's branch must take when it is entered from there, or None if that is open.
            const BlockId target = outcomeFrom(function, *ranges, from, block);
            if (target != BlockId::None)
                sourcesByTarget[target].push_back(from);
            else if (bringsComparison(function, from, block))
                copies.push_back({.block = block, .target = BlockId::None, .sources = {from}});
        }
        for (auto& [target, sources] : sourcesByTarget) copies.push_back({block, target, std::move(sources)});

        isCopied[index(block)] = copies.size() != plannedBefore;
    }

    const Context& context;
    const Function& function;
    const Dominators dominators;
    const Loops loops;
    std::optional<Ranges> ranges;  // costly, and many functions have no candidate
    std::vector<bool> isCopied;    // by block
    std::vector<PlannedCopy> copies;
};

}  // namespace

bool threadJumps(const Context& context, Function& function) {
    const std::vector<PlannedCopy> copies = Planner(context, function).run();

    // duplicate() copies the block and sends the sources' edges to the copy. finish() restores SSA form, since each
    // value of the block then has several definitions.
    Duplicator duplicator(function);
    for (const PlannedCopy& copy : copies) {
        duplicator.duplicate(std::span(&copy.block, 1), copy.sources);
        if (copy.target != BlockId::None) makeJump(function, duplicator.copyOf(copy.block), copy.target);
    }
    return duplicator.finish();
}

}  // namespace poly8::opt
