// Predicts what constant propagation would do to a function if one of its parameters were known, without doing it. Each
// use of the parameter is credited with what it would save, and a use that would itself become a constant is followed
// in turn:
//
//     sub draw(ubyte mode) {
//         if mode & 1 != 0 { ... }        ; the `&` and the `!=` fold, and then the branch and one of its arms go
//     }
//
// The constant's value is not looked at, so one estimate serves every call. The fractions below are rough guesses. They
// only rank candidates for inlining and specialization, and a wrong one costs speed or size, never correctness.
//
// Policy is the optimizer's cost model for the CPU. Its sizes are bytes of code, and its unit of time is what one byte
// of straight-line code takes. A Saving is {size, time in one call}. Floating values are the constants and addresses.
#include "backends/opt/program/constant_gain.hpp"

#include <algorithm>

#include "backends/analysis/function/loops.hpp"
#include "backends/analysis/function/uses.hpp"
#include "backends/analysis/program/effects.hpp"

namespace poly8::opt {
namespace {

// How many folded operations in a row are followed from the parameter. The search keeps no record of what it has seen,
// so this bounds its time. Savings further on are not counted.
constexpr int kDeepestFolding = 4;

// On the 6502, with a known base, `lda (pointer),y` and its set-up become `lda table,y`. That takes this time, in
// Policy's unit of one for each byte of code. Next to no size is credited, since the new instruction is the longer of
// the two.
constexpr int kIndexedAccessTime = 3;
constexpr int kIndexedAccessBytesSaved = 1;

// On the 6502, a comparison of words with a known limit, such as an array's length, can usually be done on bytes. That
// saves Policy's size for comparing one byte. Twice that is credited in time, since the counter becomes a byte too.
constexpr int kNarrowComparisonBytesSaved = 3;
constexpr int kNarrowComparisonTimeSaved = 6;

class Estimator {
public:
    Estimator(const Policy& policy, const Function& function)
        : policy(policy),
          function(function),
          dominators(function),
          loops(function, dominators),
          runs(blockFrequencies(function, dominators, loops)),
          uses(function) {}

    // What is saved if the value is a constant. `depth` is how many more operations may be followed from its users.
    Saving ifKnown(ValueId value, int depth) const {
        Saving saving;
        for (const ValueId user : uses.of(value)) saving += atUse(value, user, depth);
        return saving;
    }

private:
    Saving atUse(ValueId known, ValueId user, int depth) const {
        const Instruction& instruction = function[user];
        const double frequency = runs[index(instruction.block)];
        const int size = policy.sizeOf(function, instruction);
        const double totalTime = frequency * policy.timeOf(function, instruction);

        // The branch goes, and so do the arms that are not taken. Which those are is not known, so half is credited.
        if (instruction.op == Op::Branch || instruction.op == Op::Switch)
            return {size + sizeOfArms(instruction.block) / 2, totalTime};

        // With all operands known it goes, and its own value is known.
        const auto isKnown = [&](ValueId id) { return id == known || has(function[id].op, Floating); };
        if (isIntegerOperation(instruction.op) && std::ranges::all_of(instruction.operands, isKnown)) {
            Saving saving{size, totalTime};
            if (depth != 0) saving += ifKnown(user, depth - 1);
            return saving;
        }

        // x * known  ->  shifts and additions, which are faster but no smaller.
        if (has(instruction.op, MultipliesOrDivides)) return {0, totalTime / 2};

        // x << known  needs no loop. Half its bytes are credited, and as much time as its bytes take to run once.
        if (has(instruction.op, Shifts) && instruction.operands[1] == known) return {size / 2, frequency * size};

        // call(known)  ->  a direct call, which may then be inlined.
        if (instruction.op == Op::CallIndirect && instruction.operands[0] == known)
            return {size / 2, frequency * policy.callTime()};

        // The other CPUs keep pointers and wide counters in registers, where a constant is no faster.
        if (!policy.eightBit) return {};
        return atUseOn6502(known, user, depth);
    }

    Saving atUseOn6502(ValueId known, ValueId user, int depth) const {
        const Instruction& instruction = function[user];
        const double frequency = runs[index(instruction.block)];

        // The access took the time of its own size, and will take kIndexedAccessTime.
        if (isAccess(instruction) && instruction.operands[kBase] == known)
            return {kIndexedAccessBytesSaved, frequency * (policy.sizeOf(function, instruction) - kIndexedAccessTime)};

        if (has(instruction.op, Compares) && function[known].type != Type::I8)
            return {kNarrowComparisonBytesSaved, frequency * kNarrowComparisonTimeSaved};

        // The rest is not constant itself, but may lead to the two cases above. It is followed for one step only, which
        // passing the depth 0 ensures.
        if (depth == 0) return {};

        // known + x is followed as if x were known too. The usual case is a split word array, which has all its low
        // bytes first. Its high bytes are at `address + length`, and a caller that passes a constant address passes a
        // constant length as well.
        if (instruction.op == Op::Add) return ifKnown(user, 0);

        // A pointer that a loop steps from a known address can often become that address and an index. That may fail,
        // so half the time is credited, and no size.
        if (instruction.op == Op::Phi && loops.isHeader(instruction.block)) return {0, ifKnown(user, 0).time / 2};
        return {};
    }

    // Of the successors that can be reached only through this block's branch.
    int sizeOfArms(BlockId block) const {
        int size = 0;
        for (const BlockId next : function[block].successors)
            if (function[next].predecessors.size() == 1) size += policy.sizeOf(function, next);
        return size;
    }

    const Policy& policy;
    const Function& function;
    const Dominators dominators;
    const Loops loops;
    const std::vector<double> runs;  // by index(BlockId), in one call
    const Uses uses;
};

}  // namespace

Saving ConstantGain::ofArgument(const Function& caller, const Instruction& call, size_t number) {
    if (!has(caller[call.operands[number]].op, Floating)) return {};

    // All of a callee's parameters are estimated at once, since they need the same analyses.
    const auto [entry, isNew] = savingsByCallee.try_emplace(call.symbol, call.operands.size());
    std::vector<Saving>& savings = entry->second;
    if (isNew) {
        const Function& callee = module.callee(call);
        const Estimator estimator(policy, callee);
        for (const ValueId id : callee[BlockId::Entry].code)
            if (callee[id].op == Op::Param) savings[callee[id].immediate] = estimator.ifKnown(id, kDeepestFolding);
    }
    return savings[number];
}

Saving ConstantGain::ofCall(const Function& caller, const Instruction& call) {
    Saving saving;
    for (size_t number = 0; number < call.operands.size(); ++number) saving += ofArgument(caller, call, number);
    return saving;
}

}  // namespace poly8::opt
