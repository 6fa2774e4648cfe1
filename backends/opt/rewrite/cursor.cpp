#include "backends/opt/rewrite/cursor.hpp"

#include <algorithm>
#include <utility>

#include "backends/ir/edit.hpp"

namespace poly8::opt {

Cursor Cursor::atStart(Function& function, BlockId block) {
    const std::vector<ValueId>& code = function[block].code;
    const auto first = std::ranges::find_if(
        code, [&](ValueId id) { return function[id].op != Op::Phi && function[id].op != Op::Param; });
    return {function, block, static_cast<size_t>(first - code.begin())};
}

Cursor Cursor::atEnd(Function& function, BlockId block) { return {function, block, function[block].code.size() - 1}; }

Cursor Cursor::before(Function& function, ValueId instruction) {
    const BlockId block = function[instruction].block;
    const std::vector<ValueId>& code = function[block].code;
    return {function, block, static_cast<size_t>(std::ranges::find(code, instruction) - code.begin())};
}

Cursor Cursor::after(Function& function, ValueId instruction) {
    Cursor cursor = before(function, instruction);
    const auto opAt = [&](size_t at) { return function[function[cursor.block].code[at]].op; };
    do ++cursor.position;
    while (opAt(cursor.position) == Op::Result || opAt(cursor.position) == Op::Flag);
    return cursor;
}

Cursor Cursor::beforeTest(Function& function, BlockId block) {
    Cursor cursor = atEnd(function, block);
    const std::vector<ValueId>& code = function[block].code;
    for (; cursor.position != 0; --cursor.position) {
        const ValueId previous = code[cursor.position - 1];
        const Op op = function[previous].op;
        if ((!has(op, Compares) && op != Op::Add) ||
            std::ranges::count(function[code[cursor.position]].operands, previous) == 0)
            break;
    }
    return cursor;
}

ValueId Cursor::add(Instruction instruction) {
    const Instruction& next = function[function[block].code[position]];
    instruction.span = next.span;
    instruction.inlinedAt = next.inlinedAt;
    return insert(function, block, position++, std::move(instruction));
}

ValueId Cursor::add(Op op, Type type, std::vector<ValueId> operands) {
    return add({.op = op, .type = type, .operands = std::move(operands)});
}

ValueId Cursor::binary(Op op, ValueId left, ValueId right) { return add(op, function[left].type, {left, right}); }

ValueId Cursor::plus(ValueId value, int64_t constant) {
    const Type type = function[value].type;
    if (function.isConstant(value)) return function.constant(type, function.constantOf(value) + constant);
    return constant == 0 ? value : binary(Op::Add, value, function.constant(type, constant));
}

ValueId Cursor::resize(ValueId value, Type type) {
    if (function[value].type == type) return value;
    if (function.isConstant(value)) return function.constant(type, function.constantOf(value));
    return add(type < function[value].type ? Op::Trunc : Op::ZExt, type, {value});
}

ValueId import(Function& function, const Instruction& floating) {
    if (floating.op == Op::Const) return function.constant(floating.type, floating.immediate);
    return function.address(floating.type, floating.symbol, floating.immediate);
}

ValueId addPhi(Function& function, BlockId block, Type type) {
    const Instruction& first = function[function[block].code.front()];
    return insert(function, block, 0,
                  {.op = Op::Phi,
                   .type = type,
                   .inlinedAt = first.inlinedAt,
                   .span = first.span,
                   .operands = std::vector(function[block].predecessors.size(), ValueId::None)});
}

BlockId addJumpBlock(Function& function, ValueId like) {
    const BlockId block = function.addBlock();
    insert(function, block, 0, {.op = Op::Jump, .inlinedAt = function[like].inlinedAt, .span = function[like].span});
    return block;
}

BlockId splitPredecessors(Function& function, BlockId target, const std::vector<BlockId>& sources) {
    if (sources.size() == 1) return splitEdge(function, sources[0], target);
    const BlockId middle = addJumpBlock(function, function[target].code.front());
    const std::vector<BlockId> old = std::exchange(function[target].predecessors, {});
    std::vector<bool> moves(old.size());
    for (const BlockId source : sources) std::ranges::replace(function[source].successors, target, middle);
    for (size_t at = 0; at < old.size(); ++at) {
        moves[at] = std::ranges::find(function[old[at]].successors, middle) != function[old[at]].successors.end();
        function[moves[at] ? middle : target].predecessors.push_back(old[at]);
    }
    function[target].predecessors.push_back(middle);
    function[middle].successors = {target};
    for (size_t number = 0, count = phiCount(function, target); number < count; ++number) {
        const ValueId phi = function[target].code[number];
        std::vector<ValueId> moved;
        std::vector<ValueId> kept;
        for (size_t at = 0; at < old.size(); ++at) (moves[at] ? moved : kept).push_back(function[phi].operands[at]);
        kept.push_back(moved[0]);
        if (std::ranges::count(moved, moved[0]) != std::ssize(moved)) {
            kept.back() = addPhi(function, middle, function[phi].type);
            function[kept.back()].operands = std::move(moved);
        }
        function[phi].operands = std::move(kept);
    }
    return middle;
}

void moveToEnd(Function& function, ValueId instruction, BlockId block) {
    function[instruction].block = block;
    function[block].code.insert(function[block].code.end() - 1, instruction);
}

void Replacements::replace(ValueId old, ValueId with) {
    if (index(old) >= table.size()) table.resize(function.values.size(), ValueId::None);
    table[index(old)] = resolve(with);
    markRemoved(function, old);
}

ValueId Replacements::resolve(ValueId value) const {
    while (index(value) < table.size() && table[index(value)] != ValueId::None) value = table[index(value)];
    return value;
}

bool Replacements::apply() {
    if (table.empty()) return false;
    sweep(function);
    replaceUses(function, table);
    table.clear();
    return true;
}

}  // namespace poly8::opt
