// Moves before a loop what gives the same value on every trip. Inner loops come first, so a value can leave several.
#include "backends/opt/loops/hoist_invariants.hpp"

#include <algorithm>

#include "backends/ir/edit.hpp"
#include "backends/opt/loops/canonical_loops.hpp"
#include "backends/opt/loops/loop_writes.hpp"
#include "backends/opt/rewrite/blocks.hpp"

namespace poly8::opt {
namespace {

constexpr double kLeastSaving = 1.5;  // runs of an instruction for each time that the loop is entered
constexpr int kDeepestTree = 4;       // of operands that are not worth moving for their own sake
constexpr uint32_t kDeepestLoop = 8;  // a value leaves no more loops than these, counted from the inside
constexpr int kMostHeldValues = 6;    // where they would take registers
constexpr uint32_t kPage = 256;

class Hoister {
public:
    Hoister(const Context& context, Function& function, const CanonicalLoops& shaped, const Loop& loop)
        : context(context),
          policy(context.policy),
          function(function),
          shaped(shaped),
          loop(loop),
          preheader(shaped.preheader(loop)),
          writes(function, loop) {}

    bool run() {
        bool changed = false;
        int held = 0;
        for (const BlockId block : loop.blocks) {
            isCertain = isCertain && shaped.runsOnEveryTrip(loop, block);
            if (isCertain) lastCertain = block;
            if (function[block].successors.size() > 1) isCertain = false;
            if (shaped.runsOf(block) < kLeastSaving * shaped.runsOf(preheader)) continue;
            for (const ValueId id : function[block].code) {
                if (function[id].block != block || !isWorthMoving(function[id]) || !canMove(id, kDeepestTree)) continue;
                const bool extendsTree = std::ranges::any_of(
                    function[id].operands, [&](ValueId operand) { return function[operand].block == preheader; });
                if (!policy.eightBit && !policy.interpreted && !extendsTree && ++held > kMostHeldValues &&
                    !isCostly(function[id]))
                    continue;
                move(id);
                changed = true;
            }
        }
        return changed;
    }

private:
    bool isCostly(const Instruction& instruction) const {
        return instruction.op >= Op::Mul && instruction.op <= Op::SRem;
    }

    bool isWorthMoving(const Instruction& instruction) const {
        if (has(instruction.op, Compares) || instruction.type == Type::Void) return false;
        if (policy.interpreted) return instruction.op != Op::ZExt;
        if (!policy.forSpeed) return isCostly(instruction);
        if (policy.eightBit && instruction.op == Op::Load) return !isDirect(function, instruction);
        return policy.sizeOf(function, instruction) > 0;
    }

    // A load that the program would not have made must not stray to a device, or to an odd address.
    bool isSafeEarly(const Instruction& load) const {
        if (shaped.dominators.dominates(load.block, lastCertain) || policy.interpreted || isDirect(function, load))
            return true;
        if (load.symbol == SymbolId::None || load.type != Type::I8 || !function.isConstant(load.operands[kBase], 0) ||
            function[load.operands[kIndex]].type != Type::I8)
            return false;

        // An array may lie just below a device, and the branch in front of the load may be what keeps the index inside.
        const AddressRanges& sensitive = context.module.machine.readSensitive;
        const bool followsRam = std::ranges::any_of(sensitive, [&](AddressRange device) {
            return device.first >= kPage && !contains(context.module.machine.ioRegions, device.first - kPage) &&
                   !contains(context.module.machine.ramMirrors, device.first - kPage);
        });
        if (!followsRam || !context.module.machine.is6502()) return true;
        return load.immediate + shaped.ranges().at(load.operands[kIndex], preheader).max <
               context.module[load.symbol].size;
    }

    bool canMove(ValueId id, int depth) {
        if (shaped.isInvariant(loop, id)) return true;
        const Instruction& instruction = function[id];
        const bool computes = isOperation(instruction.op);
        if (depth == 0 || (!computes && instruction.op != Op::Load)) return false;
        for (const ValueId operand : instruction.operands)
            if (!canMove(operand, depth - 1)) return false;
        return computes || (isSafeEarly(instruction) && !writes.mayChange(context, function, instruction));
    }

    void move(ValueId id) {
        if (shaped.isInvariant(loop, id)) return;
        for (const ValueId operand : function[id].operands) move(operand);

        // A profile must not charge a line that may never run.
        if (!shaped.dominators.dominates(function[id].block, lastCertain)) {
            function[id].span = function[function.terminator(preheader)].span;
            function[id].inlinedAt = function[function.terminator(preheader)].inlinedAt;
        }
        moveToEnd(function, id, preheader);
    }

    const Context& context;
    const Policy& policy;
    Function& function;
    const CanonicalLoops& shaped;
    const Loop& loop;
    const BlockId preheader;
    const LoopWrites writes;
    bool isCertain = true;
    BlockId lastCertain = BlockId::None;  // the last block that runs whenever the loop is entered
};

}  // namespace

bool hoistInvariants(const Context& context, Function& function, const CanonicalLoops& shaped) {
    const std::vector<Loop>& loops = shaped.loops.all();
    std::vector<uint32_t> heights(loops.size());
    bool changed = false;
    for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
        const uint32_t height = heights[index(loop->id)];
        if (loop->parent != LoopId::None)
            heights[index(loop->parent)] = std::max(heights[index(loop->parent)], height + 1);
        if (height < kDeepestLoop) changed |= Hoister(context, function, shaped, *loop).run();
    }
    if (changed) sweep(function);
    return changed;
}

}  // namespace poly8::opt
