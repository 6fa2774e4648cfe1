// Loop-invariant code motion:
//
//     loop { ... t = a * b ... }    ->    t = a * b;  loop { ... }
//
// An operation has no effect and never traps, so it may run in the preheader even if the loop would not have reached
// it. A load also needs its place to stay the same throughout the loop, and must do no harm if it runs early.
//
// The price of hoisting is a value that stays live through the loop, so not everything is moved that could be. Inner
// loops come first, and what lands in their preheaders can then leave the loops around them.
//
// Terms: the preheader is the only block that leads into the loop, and it goes nowhere else. An access is a load or a
// store, and its address is symbol + offset + base + zext(index). The offset is its `immediate`, and a base or an index
// that it lacks is the constant 0. It is direct if it has neither. In the Policy, `eightBit` means the 6502,
// `interpreted` the VM, and neither of them the 68000. `forSpeed` is -O2. runsOf() is a block's estimated runs for one
// call.
//
// isInvariant() holds for a value that is defined outside the loop, and so also for one that has just been hoisted.
// `writes.mayChange()` says whether anything in the loop may write a load's place. It says so of every place that
// assembly, a device or an interrupt handler may know, so no such load is ever hoisted. What remains to be guarded
// against is an ordinary load that runs with an index which its test would have refused:
//
//     loop { if n < 10 { use a[n] } }    ->    t = a[n];  loop { if n < 10 { use t } }        ; n may be 200
#include "backends/opt/loops/hoist_invariants.hpp"

#include <algorithm>
#include <vector>

#include "backends/ir/edit.hpp"
#include "backends/opt/loops/loop_writes.hpp"
#include "backends/opt/rewrite/blocks.hpp"

namespace poly8::opt {
namespace {

// A block must run this often for each entry into the loop. From a rarer one, hoisting would save little or add work.
constexpr double kLeastRunsPerEntry = 1.5;

// An instruction takes along the operands that were not worth moving for their own sake, down to this depth.
constexpr int kDeepestOperandTree = 4;

// A loop with this many levels of loops inside it is left alone, since every level looks at all the blocks below it.
constexpr uint32_t kMostInnerLevels = 8;

// The 68000 has eight data registers. Once a loop holds this many hoisted values, one more would be spilled, and only
// multiplications and divisions are still worth that.
constexpr int kMostHeldValues = 6;

// The furthest that a byte index reaches.
constexpr uint32_t kIndexReach = 256;

// Whether a stray byte index into an array in RAM could reach a device that reacts to being read, as one whose flags a
// read clears. The index goes at most 255 bytes past the array's start, so this looks at the address 256 below each
// such device. If that is another device or a mirror of RAM, no array lies close enough. A device in zero page is not
// considered.
bool hasSensitiveDeviceAfterRam(const Machine& machine) {
    return std::ranges::any_of(machine.readSensitive, [&](AddressRange device) {
        if (device.first < kIndexReach) return false;
        const auto below = device.first - kIndexReach;
        return !contains(machine.ioRegions, below) && !contains(machine.ramMirrors, below);
    });
}

// Each entry into the loop is sure to run the header and what follows it, up to the first block that branches. This
// gives that block, so an instruction is certain to run if its block dominates this one. A later block that every trip
// passes does not count, since the branch may leave the loop before it. The blocks are in reverse postorder, and a call
// on the way is taken to return.
BlockId lastCertainBlockOf(const Function& function, const CanonicalLoops& canonical, const Loop& loop) {
    BlockId last = loop.header;
    for (const BlockId block : loop.blocks) {
        if (!canonical.runsOnEveryTrip(loop, block)) break;
        last = block;
        if (function[block].successors.size() > 1) break;
    }
    return last;
}

class InvariantHoister {
public:
    InvariantHoister(const Context& context, Function& function, const CanonicalLoops& canonical, const Loop& loop)
        : context(context),
          policy(context.policy),
          function(function),
          canonical(canonical),
          loop(loop),
          preheader(canonical.preheader(loop)),
          lastCertainBlock(lastCertainBlockOf(function, canonical, loop)),
          writes(function, loop) {}

    // In reverse postorder, so that operands are looked at before their users.
    bool run() {
        bool changed = false;
        for (const BlockId block : loop.blocks) {
            if (canonical.runsOf(block) < kLeastRunsPerEntry * canonical.runsOf(preheader)) continue;

            for (const ValueId id : function[block].code) {
                const bool hasMovedAlready = function[id].block != block;
                if (hasMovedAlready || !isWorthMoving(function[id]) || !canMove(id, kDeepestOperandTree)) continue;
                if (!claimRegister(function[id])) continue;
                move(id);
                changed = true;
            }
        }
        return changed;
    }

private:
    bool isWorthMoving(const Instruction& instruction) const {
        // A comparison costs less in the CPU's flags than as a bool that is held and tested.
        if (has(instruction.op, Compares) || instruction.type == Type::Void) return false;

        // The VM has registers enough, and a zero extension needs no instruction there.
        if (policy.interpreted) return instruction.op != Op::ZExt;

        // Holding a value takes bytes, which -Os spends only to get rid of something very slow.
        if (!policy.forSpeed) return has(instruction.op, MultipliesOrDivides);

        // The 6502 would hold it in memory, which is no quicker to read than the variable itself.
        if (policy.eightBit && instruction.op == Op::Load) return !isDirect(function, instruction);

        // What takes no code, such as a truncation, moves only along with a user.
        return policy.sizeOf(function, instruction) > 0;
    }

    // False if the loop has no register left for the instruction's value. Only the 68000 counts them.
    bool claimRegister(const Instruction& instruction) {
        if (policy.eightBit || policy.interpreted) return true;

        // After `t = a * b` has been hoisted, hoisting `u = t + 1` usually leaves only u live in the loop. So a user of
        // a value from the preheader is not counted again.
        const auto isInPreheader = [&](ValueId operand) { return function[operand].block == preheader; };
        if (std::ranges::any_of(instruction.operands, isInPreheader)) return true;

        ++heldValues;
        return heldValues <= kMostHeldValues || has(instruction.op, MultipliesOrDivides);
    }

    bool isCertainToRun(const Instruction& instruction) const {
        return canonical.dominators.dominates(instruction.block, lastCertainBlock);
    }

    // A load that the program would not have made may have a wild address. It must not stray to a device, nor to an
    // odd address, where the 68000 traps on a word. The VM has neither, and a direct load has no address to go wrong.
    bool isSafeToSpeculate(const Instruction& load) const {
        if (policy.interpreted || isDirect(function, load)) return true;

        // A byte from symbol + a byte index is all that is allowed: it lands in its array, or just behind it.
        const ValueId offset = load.operands[kIndex];
        const bool isByteIndexed = load.symbol != SymbolId::None && function.isConstant(load.operands[kBase], 0) &&
                                   function[offset].type == Type::I8;
        if (!isByteIndexed || load.type != Type::I8) return false;

        // On a 6502 an array may lie just below a device, and the branch in front of the load may be what keeps the
        // index inside. There the index's range before the loop must prove that by itself. A 68000 machine is assumed
        // to have no such device within a byte's reach of its arrays.
        const Machine& machine = context.module.machine;
        if (!machine.is6502() || !hasSensitiveDeviceAfterRam(machine)) return true;
        return load.immediate + canonical.ranges().at(offset, preheader).max < context.module[load.symbol].size;
    }

    // Whether it can be computed in the preheader, with those of its operands that are still in the loop.
    bool canMove(ValueId id, int depth) const {
        if (canonical.isInvariant(loop, id)) return true;

        const Instruction& instruction = function[id];
        if (depth == 0 || (!isOperation(instruction.op) && instruction.op != Op::Load)) return false;
        for (const ValueId operand : instruction.operands)
            if (!canMove(operand, depth - 1)) return false;
        if (instruction.op != Op::Load) return true;
        if (context.isRomFloat(function, instruction)) return false;

        // The address is invariant. The load must also be harmless if it is new, and give the same on every trip.
        if (!isCertainToRun(instruction) && !isSafeToSpeculate(instruction)) return false;
        return !writes.mayChange(context, function, instruction);
    }

    void move(ValueId id) {
        if (canonical.isInvariant(loop, id)) return;
        for (const ValueId operand : function[id].operands) move(operand);

        // The instruction takes the preheader's source position, since a profile must not charge a line that may never
        // run.
        if (!isCertainToRun(function[id])) {
            function[id].span = function[function.terminator(preheader)].span;
            function[id].inlinedAt = function[function.terminator(preheader)].inlinedAt;
        }
        moveToEnd(function, id, preheader);
    }

    const Context& context;
    const Policy& policy;
    Function& function;
    const CanonicalLoops& canonical;
    const Loop& loop;
    const BlockId preheader;
    const BlockId lastCertainBlock;
    const LoopWrites writes;
    int heldValues = 0;
};

}  // namespace

bool hoistInvariants(const Context& context, Function& function, const CanonicalLoops& canonical) {
    // Each loop stands before those inside it, so backwards the inner ones come first.
    const std::vector<Loop>& loops = canonical.loops.all();
    std::vector<uint32_t> innerLevels(loops.size());
    bool changed = false;
    for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
        const uint32_t levels = innerLevels[index(loop->id)];
        if (loop->parent != LoopId::None)
            innerLevels[index(loop->parent)] = std::max(innerLevels[index(loop->parent)], levels + 1);
        if (levels < kMostInnerLevels) changed |= InvariantHoister(context, function, canonical, *loop).run();
    }

    // A moved instruction is still listed in its old block until here.
    if (changed) sweep(function);
    return changed;
}

}  // namespace poly8::opt
