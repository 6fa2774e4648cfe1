// Tail recursion elimination:
//
//     f(a): ...  return f(x)    ->    f(a0): top: a = phi(a0, x) ...  jump top
//
// Nothing of the old activation is needed after such a call, so the new one can take its place. That saves the call and
// its stack, which has only 256 bytes on the 6502. A function with no recursion left can also be inlined, and keep its
// variables in values.
//
// A call gives no value itself. Its Result instructions follow it at once, and their `immediate`, like a Param's, is
// the number of the result or parameter. Variables that are still in memory are static, and shared by all activations,
// so the loop treats them as the call did.
#include "backends/opt/scalar/tail_recursion.hpp"

#include <algorithm>
#include <vector>

#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/blocks.hpp"

namespace poly8::opt {
namespace {

// Whether the block ends by returning exactly the call's results, in their order. It may also jump to a shared exit
// that holds only phis and the Return.
bool returnsResultsOf(const Function& function, BlockId block, ValueId call) {
    const bool jumps = function[function.terminator(block)].op == Op::Jump;
    const BlockId exitBlock = jumps ? function[block].successors[0] : block;
    const Instruction& exit = function[function.terminator(exitBlock)];
    if (exit.op != Op::Return) return false;
    if (jumps && phiCount(function, exitBlock) + 1 != function[exitBlock].code.size()) return false;

    for (size_t at = 0; at < exit.operands.size(); ++at) {
        ValueId value = exit.operands[at];
        if (jumps && function[value].block == exitBlock) value = incoming(function, value, block);

        const Instruction& result = function[value];
        if (result.op != Op::Result || result.operands[0] != call) return false;
        if (result.immediate != static_cast<int64_t>(at)) return false;
    }
    return true;
}

// The function's call of itself with which the block ends, or None.
ValueId tailCallIn(const Function& function, BlockId block) {
    const std::vector<ValueId>& code = function[block].code;
    const auto last =
        std::find_if(code.rbegin() + 1, code.rend(), [&](ValueId id) { return function[id].op != Op::Result; });
    if (last == code.rend()) return ValueId::None;

    const bool callsItself = function[*last].op == Op::Call && function[*last].symbol == function.symbol;
    return callsItself && returnsResultsOf(function, block, *last) ? *last : ValueId::None;
}

void makeLoop(Function& function, const std::vector<ValueId>& calls) {
    // The entry block may have no predecessors, so it keeps only the parameters, and the rest becomes the loop.
    std::vector<ValueId> parameters = function[BlockId::Entry].code;
    std::erase_if(parameters, [&](ValueId id) { return function[id].op != Op::Param; });
    const BlockId top = splitBlock(function, BlockId::Entry, parameters.size());

    std::vector<ValueId> phiFor(function.values.size(), ValueId::None);  // by parameter
    for (const ValueId parameter : parameters)
        phiFor[index(parameter)] = addPhi(function, top, function[parameter].type);

    for (const ValueId call : calls) {
        // The new edge gives each phi a last operand, which is the argument.
        const BlockId block = function[call].block;
        makeJump(function, block, top);
        for (const ValueId parameter : parameters)
            function[phiFor[index(parameter)]].operands.back() = function[call].operands[function[parameter].immediate];

        // The call and its results are all that stands before the jump.
        const std::vector<ValueId>& code = function[block].code;
        for (auto id = std::ranges::find(code, call); id != code.end() - 1; ++id) markRemoved(function, *id);
    }
    sweep(function);

    // The phis get the parameters only after every other use has been replaced, or they would get themselves.
    replaceUses(function, phiFor);
    for (const ValueId parameter : parameters) function[phiFor[index(parameter)]].operands.front() = parameter;
    removeUnreachableBlocks(function);
}

}  // namespace

bool removeTailRecursion(const Context&, Function& function) {
    std::vector<ValueId> calls;
    for (const BlockId block : function.blockIds())
        if (const ValueId call = tailCallIn(function, block); call != ValueId::None) calls.push_back(call);
    if (calls.empty()) return false;

    // Prog8's push and pop, which are the Ordered instructions, use the CPU's stack. There the return addresses of
    // these calls would be missed.
    const auto usesStack = [](const Instruction& each) { return has(each.op, Ordered); };
    if (std::ranges::any_of(function.values, usesStack)) return false;

    makeLoop(function, calls);
    return true;
}

}  // namespace poly8::opt
