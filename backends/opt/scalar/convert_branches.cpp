// Turns a branch whose arms only choose between two neighbouring numbers into arithmetic on its condition:
//     if c  x = 1 else x = 0         ->  x = c
//     x <<= 1  if y < 0  x++         ->  x = x << 1 | y >> 7, which is one shift of both if y moves up too
#include "backends/opt/scalar/convert_branches.hpp"

#include <algorithm>

#include "backends/analysis/function/condition.hpp"
#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/inserter.hpp"
#include "backends/opt/rewrite/replacements.hpp"

namespace poly8::opt {
namespace {

class Converter {
public:
    Converter(const Policy& policy, Function& function) : policy(policy), function(function), replacements(function) {}

    bool run() {
        for (const BlockId block : function.blockIds()) convert(block);
        return replacements.apply();
    }

private:
    // Where the arm leads, if it holds at most one instruction and belongs to this branch alone; else the arm.
    BlockId endOf(BlockId arm) const {
        const Block& block = function[arm];
        const bool isShort =
            block.predecessors.size() == 1 && block.code.size() <= 2 && function[block.code.back()].op == Op::Jump;
        return isShort && (block.code.size() == 1 || function[block.code[0]].op == Op::Add ||
                           function[block.code[0]].op == Op::Or)
                   ? block.successors[0]
                   : arm;
    }

    bool isEven(ValueId value) const {
        const Instruction& shift = function[value];
        return function.isConstant(value, 0) || (shift.op == Op::Shl && function.isConstant(shift.operands[1], 1));
    }

    bool isOneMore(ValueId more, ValueId less) const {
        if (function.isConstant(more, 1) && function.isConstant(less, 0)) return true;
        const Instruction& sum = function[more];
        return (sum.op == Op::Add || (sum.op == Op::Or && isEven(less))) && sum.operands[0] == less &&
               function.isConstant(sum.operands[1], 1);
    }

    void convert(BlockId block) {
        const std::vector<BlockId> arms = function[block].successors;
        if (function[function.terminator(block)].op != Op::Branch || arms[0] == arms[1]) return;
        const BlockId join = endOf(arms[0]);
        if (join != endOf(arms[1]) || function[join].predecessors.size() != 2 || phiCount(function, join) != 1) return;
        const ValueId phi = function[join].code[0];
        if (function[phi].block == BlockId::None || !isInteger(function[phi].type)) return;
        const auto valueFrom = [&](BlockId arm) { return incoming(function, phi, arm == join ? block : arm); };
        const size_t raised = isOneMore(valueFrom(arms[0]), valueFrom(arms[1])) ? 0 : 1;
        const ValueId less = valueFrom(arms[1 - raised]);
        const Condition condition = *conditionOnEdge(function, block, arms[raised]);
        if (!isOneMore(valueFrom(arms[raised]), less) || condition.right == ValueId::None ||
            function[less].block == arms[1 - raised])
            return;
        const bool testsSign = condition.relation == Relation::Less && function.isConstant(condition.right, 0);
        const Type type = function[phi].type;
        const bool shiftsIn =
            testsSign && isEven(less) && type == Type::I8 && function[condition.left].type == Type::I8;
        if (!shiftsIn && !(function.isConstant(less, 0) && (policy.interpreted || type == Type::I8))) return;
        Inserter inserter = Inserter::atEnd(function, block);
        ValueId result = ValueId::None;
        if (shiftsIn && policy.eightBit) {
            const ValueId high = function.isConstant(less) ? less : function[less].operands[0];
            const ValueId both = inserter.add(Op::Concat, Type::I16, {condition.left, high});
            const ValueId shifted = inserter.binary(Op::Shl, both, function.constant(Type::I8, 1));
            result = inserter.add(Op::High, Type::I8, {shifted});
            shareShift(join, condition.left, inserter.resize(shifted, Type::I8));
        } else if (shiftsIn && !policy.interpreted) {
            return;
        } else {
            result = inserter.binary(Op::Or, less, inserter.resize(inserter.add(comparisonFor(condition)), type));
        }
        replacements.replace(phi, result);
        const ValueId always = function.constant(Type::I8, 1);
        function[function.terminator(block)].operands = {always};
    }

    void shareShift(BlockId block, ValueId value, ValueId shifted) {
        for (const ValueId id : function[block].code)
            if (function[id].op == Op::Shl && function[id].operands[0] == value &&
                function.isConstant(function[id].operands[1], 1))
                return replacements.replace(id, shifted);
    }

    const Policy& policy;
    Function& function;
    Replacements replacements;
};

}  // namespace

bool convertBranches(const Context& context, Function& function) { return Converter(context.policy, function).run(); }

}  // namespace poly8::opt
