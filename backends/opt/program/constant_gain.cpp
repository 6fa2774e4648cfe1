#include "backends/opt/program/constant_gain.hpp"

#include <algorithm>

#include "backends/analysis/function/loops.hpp"
#include "backends/analysis/function/uses.hpp"
#include "backends/analysis/program/effects.hpp"

namespace poly8::opt {
namespace {

constexpr int kDeepestUse = 4;

class Estimator {
public:
    Estimator(const Policy& policy, const Function& function)
        : policy(policy),
          function(function),
          dominators(function),
          loops(function, dominators),
          runs(blockFrequencies(function, dominators, loops)),
          uses(function) {}

    Saving of(ValueId value, int depth) const {
        Saving saving;
        for (const ValueId user : uses.of(value)) saving += ofUse(value, user, depth);
        return saving;
    }

private:
    Saving ofUse(ValueId value, ValueId user, int depth) const {
        const Instruction& instruction = function[user];
        const double often = runs[index(instruction.block)];
        const int size = policy.sizeOf(function, instruction);
        const bool folds = std::ranges::all_of(
            instruction.operands, [&](ValueId id) { return id == value || has(function[id].op, Floating); });
        if (instruction.op == Op::Branch || instruction.op == Op::Switch) {
            int arms = 0;
            for (const BlockId next : function[instruction.block].successors)
                if (function[next].predecessors.size() == 1) arms += policy.sizeOf(function, next);
            return {size + arms / 2, often * policy.timeOf(function, instruction)};
        }
        if (instruction.op >= Op::Add && instruction.op <= Op::Concat && folds) {
            Saving saving{size, often * policy.timeOf(function, instruction)};
            return depth == 0 ? saving : saving += of(user, depth - 1);
        }
        if (instruction.op >= Op::Mul && instruction.op <= Op::SRem)
            return {0, often * policy.timeOf(function, instruction) / 2};
        if (instruction.op >= Op::Shl && instruction.op <= Op::AShr && instruction.operands[1] == value)
            return {size / 2, often * size};
        if (instruction.op == Op::CallIndirect && instruction.operands[0] == value)
            return {size / 2, often * policy.callTime()};
        if (!policy.eightBit) return {};
        if (isAccess(instruction) && instruction.operands[kBase] == value) return {1, often * (size - 3)};
        // The other half of a split array, or a comparison with its length that bytes will do for.
        if (instruction.op == Op::Add && depth != 0) return of(user, 0);
        if (has(instruction.op, Compares) && function[value].type != Type::I8) return {3, often * 6};
        // A pointer that a loop steps from here.
        if (instruction.op == Op::Phi && loops.isHeader(instruction.block) && depth != 0)
            return {0, of(user, 0).time / 2};
        return {};
    }

    const Policy& policy;
    const Function& function;
    const Dominators dominators;
    const Loops loops;
    const std::vector<double> runs;
    const Uses uses;
};

}  // namespace

Saving ConstantGain::of(const Function& caller, const Instruction& call, size_t argument) {
    if (!has(caller[call.operands[argument]].op, Floating)) return {};
    const auto [entry, isNew] = byParameter.try_emplace(call.symbol, call.operands.size());
    if (isNew) {
        const Function& callee = module.callee(call);
        const Estimator estimator(policy, callee);
        for (const ValueId id : callee[BlockId::Entry].code)
            if (callee[id].op == Op::Param) entry->second[callee[id].immediate] = estimator.of(id, kDeepestUse);
    }
    return entry->second[argument];
}

}  // namespace poly8::opt
