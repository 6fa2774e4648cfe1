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

void emitByteCopy(ir::Builder& builder, ir::Place target, ir::Place source, uint32_t size) {
    const ir::Type type = size <= UINT8_MAX ? ir::Type::I8 : ir::Type::I16;
    const std::pair start(builder.block, builder.constant(type, 0));
    const ir::BlockId loop = builder.function.addBlock();
    const ir::BlockId exit = builder.function.addBlock();
    builder.jump(loop);

    builder.block = loop;
    const ir::ValueId at = builder.phi(type, {&start, 1});
    target.index = source.index = at;
    builder.store(target, builder.load(ir::Type::I8, source));
    const ir::ValueId next = builder.binary(ir::Op::Add, at, builder.constant(type, 1));
    builder.branch(builder.binary(ir::Op::Ne, next, builder.constant(type, size)), loop, exit);
    builder.function[at].operands.back() = next;
    builder.block = exit;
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
