// Each way to make an Inserter finds a position that keeps the IR's rules of order: phis and parameters open a block,
// a call's Result and Flag instructions follow it at once, and the terminator comes last.
#include "backends/opt/rewrite/inserter.hpp"

#include <algorithm>
#include <utility>

#include "backends/ir/edit.hpp"

namespace poly8::opt {

Inserter Inserter::atStart(Function& function, BlockId block) {
    const std::vector<ValueId>& code = function[block].code;
    const auto first = std::ranges::find_if(
        code, [&](ValueId id) { return function[id].op != Op::Phi && function[id].op != Op::Param; });
    return {function, block, static_cast<size_t>(first - code.begin())};
}

Inserter Inserter::atEnd(Function& function, BlockId block) {
    return {function, block, function[block].code.size() - 1};
}

Inserter Inserter::before(Function& function, ValueId instruction) {
    const BlockId block = function[instruction].block;
    const std::vector<ValueId>& code = function[block].code;
    return {function, block, static_cast<size_t>(std::ranges::find(code, instruction) - code.begin())};
}

Inserter Inserter::after(Function& function, ValueId instruction) {
    Inserter inserter = before(function, instruction);
    const std::vector<ValueId>& code = function[inserter.block].code;
    const auto belongsToCall = [&](ValueId id) { return function[id].op == Op::Result || function[id].op == Op::Flag; };

    ++inserter.position;
    while (belongsToCall(code[inserter.position])) ++inserter.position;
    return inserter;
}

// Walks back from the terminator over a chain such as  next = i + 1;  more = next != n;  branch more.
Inserter Inserter::beforeTest(Function& function, BlockId block) {
    Inserter inserter = atEnd(function, block);
    const std::vector<ValueId>& code = function[block].code;
    for (; inserter.position != 0; --inserter.position) {
        const ValueId previous = code[inserter.position - 1];
        const bool isStepOrTest = function[previous].op == Op::Add || has(function[previous].op, Compares);
        const bool feedsNext = std::ranges::count(function[code[inserter.position]].operands, previous) != 0;
        if (!isStepOrTest || !feedsNext) break;
    }
    return inserter;
}

ValueId Inserter::add(Instruction instruction) {
    const Instruction& next = function[function[block].code[position]];
    instruction.span = next.span;
    instruction.inlinedAt = next.inlinedAt;
    return insert(function, block, position++, std::move(instruction));
}

ValueId Inserter::add(Op op, Type type, std::vector<ValueId> operands) {
    return add({.op = op, .type = type, .operands = std::move(operands)});
}

ValueId Inserter::binary(Op op, ValueId left, ValueId right) { return add(op, function[left].type, {left, right}); }

ValueId Inserter::plus(ValueId value, int64_t constant) {
    const Type type = function[value].type;
    if (function.isConstant(value)) return function.constant(type, function.constantOf(value) + constant);
    return constant == 0 ? value : binary(Op::Add, value, function.constant(type, constant));
}

ValueId Inserter::resize(ValueId value, Type type) {
    if (function[value].type == type) return value;
    if (function.isConstant(value)) return function.constant(type, function.constantOf(value));
    return add(bitsOf(type) < bitsOf(function[value].type) ? Op::Trunc : Op::ZExt, type, {value});
}

}  // namespace poly8::opt
