// Inserts by cutting the block's code in two, appending to the first part, and joining the parts again.
#include "backends/lower/insertion.hpp"

#include <algorithm>

namespace poly8::lower {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

Insertion::Insertion(ir::Module& whole, ir::Function& edited, BlockId where, size_t position) : Builder(whole, edited) {
    block = where;
    std::vector<ValueId>& code = function[block].code;
    rest.assign(code.begin() + static_cast<ptrdiff_t>(position), code.end());
    code.resize(position);
    if (!rest.empty()) span = function[rest.front()].span;
}

Insertion::~Insertion() {
    std::vector<ValueId>& code = function[block].code;
    code.insert(code.end(), rest.begin(), rest.end());
}

Insertion Insertion::before(ir::Module& module, ir::Function& function, ValueId instruction) {
    return {module, function, function[instruction].block, positionOf(function, instruction)};
}

Insertion Insertion::beforeTerminator(ir::Module& module, ir::Function& function, BlockId block) {
    return {module, function, block, function[block].code.size() - 1};
}

Insertion Insertion::after(ir::Module& module, ir::Function& function, BlockId block, ValueId instruction) {
    return {module, function, block, positionAfter(function, block, instruction)};
}

Insertion Insertion::atEntry(ir::Module& module, ir::Function& function) {
    return after(module, function, BlockId::Entry, ValueId::None);
}

void Insertion::turnIntoCall(ValueId operation, ir::FunctionId callee, std::vector<ValueId> arguments) {
    const ValueId call = emit(Op::Call, ir::Type::Void, std::move(arguments));
    function[call].symbol = module[callee].symbol;
    function[operation].op = Op::Result;
    function[operation].operands = {call};
}

size_t positionOf(const ir::Function& function, ValueId instruction) {
    const std::vector<ValueId>& code = function[function[instruction].block].code;
    return std::ranges::find(code, instruction) - code.begin();
}

size_t positionAfter(const ir::Function& function, BlockId block, ValueId instruction) {
    const std::vector<ValueId>& code = function[block].code;
    size_t position = instruction == ValueId::None ? 0 : std::ranges::find(code, instruction) - code.begin() + 1;

    // The block's terminator ends this loop.
    const auto hasFixedPlace = [](Op op) {
        return op == Op::Phi || op == Op::Param || op == Op::Result || op == Op::Flag;
    };
    while (hasFixedPlace(function[code[position]].op)) ++position;
    return position;
}

}  // namespace poly8::lower
