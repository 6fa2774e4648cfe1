// If-conversion for one pattern: a branch whose arms meet again at once, with one phi, which gets n on one side and
// n + 1 on the other. A comparison gives 0 or 1, so it can supply that bit itself:
//
//     if c  x = 1  else  x = 0       ->  x = c
//     x <<= 1;  if y < 0  x++        ->  x = (x << 1) | (y < 0)
//
// The second is the inner step of long division and of bitwise unpacking, where y is shifted left too. On the 6502 it
// becomes one shift of the word that has x as its high byte and y as its low: `asl y / rol x`.
//
// The arms hold nothing but the addition, so nothing is run that was not run before.
//
// In the Policy, `eightBit` means the 6502, `interpreted` the VM, and neither of them the 68000. concat(low, high)
// joins two bytes, and Relation::Less is the signed <. A Condition without a right side is a test of a byte against 0.
#include "backends/opt/scalar/convert_branches.hpp"

#include <optional>
#include <vector>

#include "backends/analysis/function/condition.hpp"
#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/inserter.hpp"
#include "backends/opt/rewrite/replacements.hpp"

namespace poly8::opt {
namespace {

// phi = condition ? lower + 1 : lower
struct Choice {
    ValueId phi;
    ValueId lower;
    Condition condition;
};

class BranchConverter {
public:
    BranchConverter(const Policy& policy, Function& function)
        : policy(policy), function(function), replacements(function) {}

    bool run() {
        for (const BlockId block : function.blockIds())
            if (const std::optional<Choice> choice = choiceAt(block)) convert(block, *choice);
        return replacements.apply();
    }

private:
    // Where an arm leads, if it belongs to this branch alone and has nothing but its jump and at most one Add or Or.
    // Any other block stands for itself, which also covers an `if` without `else`, where one arm is the join.
    BlockId skipArm(BlockId arm) const {
        const std::vector<ValueId>& code = function[arm].code;
        if (function[arm].predecessors.size() != 1 || function[code.back()].op != Op::Jump) return arm;

        const Op first = function[code[0]].op;
        const bool isEmpty = code.size() == 1;
        const bool onlyAdds = code.size() == 2 && (first == Op::Add || first == Op::Or);
        return isEmpty || onlyAdds ? function[arm].successors[0] : arm;
    }

    bool isShiftByOne(ValueId value) const {
        return function[value].op == Op::Shl && function.isConstant(function[value].operands[1], 1);
    }

    // Its lowest bit is plainly 0, so that or-ing a bit in is the same as adding it.
    bool isEven(ValueId value) const { return function.isConstant(value, 0) || isShiftByOne(value); }

    bool isOneMore(ValueId higher, ValueId lower) const {
        if (function.isConstant(higher, 1) && function.isConstant(lower, 0)) return true;

        const Instruction& sum = function[higher];
        const bool adds = sum.op == Op::Add || (sum.op == Op::Or && isEven(lower));
        return adds && sum.operands[0] == lower && function.isConstant(sum.operands[1], 1);
    }

    std::optional<Choice> choiceAt(BlockId block) const {
        const std::vector<BlockId>& arms = function[block].successors;
        if (function[function.terminator(block)].op != Op::Branch || arms[0] == arms[1]) return std::nullopt;

        // With another phi or another way in, the branch would still be needed.
        const BlockId join = skipArm(arms[0]);
        if (join != skipArm(arms[1])) return std::nullopt;
        if (function[join].predecessors.size() != 2 || phiCount(function, join) != 1) return std::nullopt;

        // Each block is looked at once, but the phi may have been replaced for an earlier one, which takes it out of
        // its block.
        const ValueId phi = function[join].code[0];
        const bool isReplacedAlready = function[phi].block == BlockId::None;
        if (isReplacedAlready || !isInteger(function[phi].type)) return std::nullopt;

        const auto valueFrom = [&](BlockId arm) { return incoming(function, phi, arm == join ? block : arm); };

        // If the first arm does not bring the higher value, the second must.
        const bool firstIsHigher = isOneMore(valueFrom(arms[0]), valueFrom(arms[1]));
        const BlockId higherArm = arms[firstIsHigher ? 0 : 1];
        const BlockId lowerArm = arms[firstIsHigher ? 1 : 0];
        const ValueId lower = valueFrom(lowerArm);
        if (!isOneMore(valueFrom(higherArm), lower)) return std::nullopt;

        // The new code stands before the branch, so `lower` must not be computed in its arm. And a branch on a plain
        // byte takes any value but 0 for true, where only a comparison is sure to give 1.
        const Condition condition = *conditionOnEdge(function, block, higherArm);
        const bool isComparison = condition.right != ValueId::None;
        if (function[lower].block == lowerArm || !isComparison) return std::nullopt;
        return Choice{phi, lower, condition};
    }

    // Whether the choice moves the top bit of one byte into the bottom of another.
    bool shiftsSignIn(const Choice& choice) const {
        const Condition& condition = choice.condition;
        const bool testsSign = condition.relation == Relation::Less && function.isConstant(condition.right, 0);
        const bool areBytes = function[choice.phi].type == Type::I8 && function[condition.left].type == Type::I8;
        return testsSign && areBytes && isEven(choice.lower);
    }

    // A real CPU needs instructions of its own to turn its flags into a number, so there it pays only for `x = c` with
    // a byte x. On the VM a comparison gives the number anyway, so both patterns pay. Each has an even `lower`, which
    // addBool() relies on; a plain `if c  x++` keeps its branch.
    bool paysToUseBool(const Choice& choice) const {
        if (shiftsSignIn(choice)) return policy.interpreted;
        return function.isConstant(choice.lower, 0) && (policy.interpreted || function[choice.phi].type == Type::I8);
    }

    void convert(BlockId block, const Choice& choice) {
        if (policy.eightBit && shiftsSignIn(choice))
            replacements.replace(choice.phi, addWordShift(block, choice));
        else if (paysToUseBool(choice))
            replacements.replace(choice.phi, addBool(block, choice));
        else
            return;

        // With the phi gone, either arm will do. The constant lets simplifyControlFlow() remove the branch.
        const ValueId always = function.constant(Type::I8, 1);
        function[function.terminator(block)].operands = {always};
    }

    // lower | zext(condition)
    ValueId addBool(BlockId block, const Choice& choice) {
        Inserter inserter = Inserter::atEnd(function, block);
        const ValueId holds = inserter.add(comparisonFor(choice.condition));
        return inserter.binary(Op::Or, choice.lower, inserter.resize(holds, function[choice.phi].type));
    }

    // high(concat(y, x) << 1), where `lower` is x << 1 or 0, and the condition is y < 0.
    ValueId addWordShift(BlockId block, const Choice& choice) {
        const ValueId low = choice.condition.left;
        const ValueId high = function.isConstant(choice.lower) ? choice.lower : function[choice.lower].operands[0];

        Inserter inserter = Inserter::atEnd(function, block);
        const ValueId word = inserter.add(Op::Concat, Type::I16, {low, high});
        const ValueId shifted = inserter.binary(Op::Shl, word, function.constant(Type::I8, 1));
        const ValueId shiftedHigh = inserter.add(Op::High, Type::I8, {shifted});
        const ValueId shiftedLow = inserter.resize(shifted, Type::I8);

        // If the program goes on to shift y in the join, that has just been done.
        for (const ValueId id : function[function[choice.phi].block].code)
            if (isShiftByOne(id) && function[id].operands[0] == low) {
                replacements.replace(id, shiftedLow);
                break;
            }
        return shiftedHigh;
    }

    const Policy& policy;
    Function& function;
    Replacements replacements;
};

}  // namespace

bool convertBranches(const Context& context, Function& function) {
    return BranchConverter(context.policy, function).run();
}

}  // namespace poly8::opt
