// Code sinking:
//
//     t = x * y;  if c { use t }    ->    if c { t = x * y;  use t }
//
// An operation moves to the start of the nearest block that dominates all its uses, if that block runs less often. Its
// operands dominate its old place, and so the new one too. The blocks and their instructions are visited backwards, so
// each user has found its final place before its operands are looked at, and a whole expression sinks in one walk.
//
// An operation here is an instruction that computes its value from its operands alone. A load may sink too, if it is
// Plain: it reaches only RAM that no device or interrupt handler shares. A Floating value is a constant or a symbol's
// address, which stands in no block; it has nothing to do with floats.
#include "backends/opt/scalar/sink.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "backends/analysis/function/loops.hpp"
#include "backends/analysis/function/uses.hpp"
#include "backends/ir/edit.hpp"

namespace poly8::opt {
namespace {

// The new block may run at most this share as often as the old. Sinking lengthens the operands' live ranges, so it is
// not done for no gain; the margin also absorbs rounding in the estimates.
constexpr double kLargestShareOfRuns = 0.9;

// Stores and calls that a load may be moved past. Each takes an alias query, and a load with more behind it stays.
constexpr size_t kMostWritesPassed = 8;

// A phi uses its operand at the end of the predecessor. If that block branches, an operand that is needed along one of
// its edges only has nowhere to sink to. This gives such an edge a block, which may cost a jump:
//
//     t = x * y;  if c { t = 0 };  use t    ->    if c { t = 0 } else { t = x * y };  use t
bool splitEdgesToPhis(Function& function) {
    struct Edge {
        BlockId from;
        BlockId to;
    };
    std::vector<Edge> edges;
    const std::vector<uint32_t> uses = useCounts(function);
    std::vector<bool> isVisited(function.blocks.size());

    for (const BlockId block : reversePostorder(function)) {
        const std::vector<BlockId>& predecessors = function[block].predecessors;
        const std::span phis(function[block].code.data(), phiCount(function, block));
        for (size_t at = 0; at < predecessors.size(); ++at) {
            // A block on a back edge would add a jump to every trip. In reverse postorder, the source of a forward edge
            // has been visited. Only two-way branches are considered.
            const BlockId from = predecessors[at];
            const bool isForwardBranch = isVisited[index(from)] && function[from].successors.size() == 2;
            const auto isOnlyUser = [&](ValueId phi) {
                const ValueId operand = function[phi].operands[at];
                return uses[index(operand)] == 1 && isOperation(function[operand].op);
            };
            if (isForwardBranch && std::ranges::any_of(phis, isOnlyUser)) edges.push_back({from, block});
        }
        isVisited[index(block)] = true;
    }

    for (const Edge& edge : edges) splitEdge(function, edge.from, edge.to);
    return !edges.empty();
}

class Sinker {
public:
    Sinker(const Context& context, Function& function)
        : context(context),
          function(function),
          dominators(function),
          loops(function, dominators),
          runs(blockFrequencies(function, dominators, loops)),
          dominatorOfUses(function.values.size(), BlockId::None),
          arrivals(function.blocks.size()) {}

    bool run() {
        // Phis come first, since the backward walk would meet a loop's phis only after their operands.
        for (const BlockId block : dominators.order())
            for (const ValueId id : function[block].code) {
                if (function[id].op != Op::Phi) continue;
                for (size_t at = 0; at < function[id].operands.size(); ++at)
                    noteUse(function[id].operands[at], function[block].predecessors[at]);
            }

        bool changed = false;
        for (auto block = dominators.order().rbegin(); block != dominators.order().rend(); ++block)
            changed |= visit(*block);
        if (!changed) return false;

        // A moved instruction names its new block, and sweep() takes it off the old one's list. Users arrived before
        // their operands, so in reverse they are in a valid order.
        sweep(function);
        for (const BlockId block : dominators.order()) {
            std::vector<ValueId>& code = function[block].code;
            const auto afterPhis = code.begin() + static_cast<ptrdiff_t>(phiCount(function, block));
            code.insert(afterPhis, arrivals[index(block)].rbegin(), arrivals[index(block)].rend());
        }
        return true;
    }

private:
    void noteUse(ValueId value, BlockId block) {
        if (has(function[value].op, Floating)) return;

        // A value's own block dominates all its other uses, which saves climbing the tree.
        BlockId& common = dominatorOfUses[index(value)];
        if (common == BlockId::None || block == function[value].block)
            common = block;
        else if (!dominators.dominates(common, block))
            common = dominators.common(common, block);
    }

    bool visit(BlockId block) {
        bool changed = false;
        std::vector<ValueId> laterWrites;
        const std::vector<ValueId>& code = function[block].code;
        for (auto id = code.rbegin(); id != code.rend() && function[*id].op != Op::Phi; ++id) {
            Instruction& instruction = function[*id];
            if (has(instruction.op, WritesMemory | Calls)) laterWrites.push_back(*id);

            // A value with no use has no target, and is left for dead code elimination.
            const BlockId target = dominatorOfUses[index(*id)];
            const bool isUsedOnlyBelow = target != BlockId::None && target != block;
            if (isUsedOnlyBelow && paysToMove(instruction, target) && canMove(instruction, target, laterWrites)) {
                instruction.block = target;
                arrivals[index(target)].push_back(*id);
                changed = true;
            }

            // From its final block, so that the operands can follow it.
            for (const ValueId operand : instruction.operands) noteUse(operand, instruction.block);
        }
        return changed;
    }

    bool paysToMove(const Instruction& instruction, BlockId target) const {
        // Never into a loop that does not hold the instruction already, whatever the estimates say: that would undo the
        // hoisting of invariants.
        const LoopId targetLoop = loops.loopOf(target);
        if (targetLoop != LoopId::None && !loops.contains(loops[targetLoop], instruction.block)) return false;

        // Two kinds gain even in a block that runs as often. A comparison beside its branch needs no bool. And a
        // counter's step is best taken after the last use of the old value, so that both can have one register.
        const bool isCounterStep = instruction.op == Op::Add && function.isConstant(instruction.operands[1]) &&
                                   function[instruction.operands[0]].op == Op::Phi;
        if (has(instruction.op, Compares) || isCounterStep) return true;

        return runs[index(target)] <= kLargestShareOfRuns * runs[index(instruction.block)];
    }

    bool canMove(const Instruction& instruction, BlockId target, const std::vector<ValueId>& laterWrites) const {
        if (isOperation(instruction.op)) return true;
        if (instruction.op != Op::Load || !isPlain(instruction)) return false;

        // A load must pass no write to its place. If it moves only to a block straight after its own, the rest of its
        // own block is all that it passes.
        const std::vector<BlockId>& predecessors = function[target].predecessors;
        if (predecessors.size() != 1 || predecessors[0] != instruction.block) return false;
        if (laterWrites.size() > kMostWritesPassed) return false;
        return std::ranges::none_of(laterWrites,
                                    [&](ValueId id) { return context.mayWrite(function, function[id], instruction); });
    }

    const Context& context;
    Function& function;
    const Dominators dominators;
    const Loops loops;
    const std::vector<double> runs;              // by block: estimated runs for one call
    std::vector<BlockId> dominatorOfUses;        // by value: the nearest that dominates the uses seen so far
    std::vector<std::vector<ValueId>> arrivals;  // by block: what sinks there, last first
};

}  // namespace

bool sinkInstructions(const Context& context, Function& function) {
    // The new jumps take bytes, which only -O2 spends.
    const bool split = context.policy.forSpeed && splitEdgesToPhis(function);
    const bool sunk = Sinker(context, function).run();
    return split || sunk;
}

}  // namespace poly8::opt
