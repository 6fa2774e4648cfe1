// A function that ends by calling itself jumps back to its start instead.
#include "backends/opt/scalar/tail_recursion.hpp"

#include <algorithm>

#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/blocks.hpp"

namespace poly8::opt {
namespace {

// The block's call of the function itself, if only that call's results are returned after it.
ValueId tailCallIn(const Function& function, BlockId block) {
    const std::vector<ValueId>& code = function[block].code;
    auto call = code.rbegin() + 1;
    while (call != code.rend() && function[*call].op == Op::Result) ++call;
    if (call == code.rend() || function[*call].op != Op::Call || function[*call].symbol != function.symbol)
        return ValueId::None;
    BlockId last = block;
    if (function[code.back()].op == Op::Jump) last = function[block].successors[0];
    const Instruction& exit = function[function.terminator(last)];
    if (exit.op != Op::Return || (last != block && phiCount(function, last) + 1 != function[last].code.size()))
        return ValueId::None;
    for (size_t at = 0; at < exit.operands.size(); ++at) {
        ValueId value = exit.operands[at];
        if (last != block && function[value].block == last) value = incoming(function, value, block);
        const Instruction& result = function[value];
        if (result.op != Op::Result || result.operands[0] != *call || result.immediate != static_cast<int64_t>(at))
            return ValueId::None;
    }
    return *call;
}

}  // namespace

bool removeTailRecursion(const Context&, Function& function) {
    std::vector<ValueId> calls;
    for (const BlockId block : function.blockIds())
        if (const ValueId call = tailCallIn(function, block); call != ValueId::None) calls.push_back(call);
    const auto usesStack = [](const Instruction& each) { return has(each.op, Ordered); };
    if (calls.empty() || std::ranges::any_of(function.values, usesStack)) return false;
    std::vector<ValueId> parameters = function[BlockId::Entry].code;
    std::erase_if(parameters, [&](ValueId id) { return function[id].op != Op::Param; });
    const BlockId top = splitBlock(function, BlockId::Entry, parameters.size());
    std::vector<ValueId> substitutes(function.values.size(), ValueId::None);
    for (const ValueId parameter : parameters)
        substitutes[index(parameter)] = addPhi(function, top, function[parameter].type);
    for (const ValueId call : calls) {
        const BlockId block = function[call].block;
        makeJump(function, block, top);
        for (const ValueId parameter : parameters)
            function[substitutes[index(parameter)]].operands.back() =
                function[call].operands[function[parameter].immediate];
        for (auto id = function[block].code.rbegin() + 1; function[call].block == block; ++id)
            markRemoved(function, *id);
    }
    sweep(function);
    replaceUses(function, substitutes);
    for (const ValueId parameter : parameters) function[substitutes[index(parameter)]].operands.front() = parameter;
    removeUnreachableBlocks(function);
    return true;
}

}  // namespace poly8::opt
