// The simplifier's rules for transfers of control: branches, switches and indirect calls. They change the instruction
// in place. None adds or removes an edge, since the walk relies on the dominator tree: a decided branch only gets a
// constant operand, and simplifyControlFlow() then makes it a jump.
//
// A Branch goes to its first successor if its byte is not 0. A Switch's first operand is the selector, and the others
// are its cases. constantIn(v, op) is c if v is `x op c`, and a literal is a constant or a symbol's address. A function
// is pinned if it contains assembly or is entered at a label, so that control may arrive in it by ways that its edges
// do not show.
#include <utility>

#include "backends/opt/simplify/simplifier.hpp"

namespace poly8::opt {

void Simplifier::visitBranch(ValueId id) {
    ValueId condition = function[id].operands[0];

    // branch b ^ 1 -> x, y    ->  branch b -> y, x. Only if b is a bool: for 2, both 2 and 2 ^ 1 count as true.
    if (constantIn(condition, Op::Xor) == 1 && rangeOf(nodeOf(condition).left).max <= 1) {
        condition = nodeOf(condition).left;
        std::swap(function[block].successors[0], function[block].successors[1]);
    }

    const Range range = rangeOf(condition);
    const Node test = nodeOf(condition);
    if (range.min > 0) {
        condition = constant(Type::I8, 1);
    } else if (range.max == 0) {
        condition = constant(Type::I8, 0);
    } else if (has(test.op, Compares) && function[condition].block != block) {
        // A comparison from another block would have to be held as a bool. Rematerialized here, it only sets the CPU's
        // flags. That pays if the old one then dies. In a pinned function its operands may not live this far.
        if (hasOneUse(condition) && !function.is(Pinned)) condition = make(test.op, Type::I8, test.left, test.right);
    }

    changedInPlace |= function[id].operands[0] != condition;
    function[id].operands[0] = condition;
}

void Simplifier::visitSwitch(ValueId id) {
    const ValueId selector = function[id].operands[0];
    const Range range = rangeOf(selector);
    if (range.isConstant()) {
        // Reporting a change where there is none would cost another round of the simplifier.
        if (isLiteral(selector)) return;
        const ValueId known = constant(range.type, range.min);
        function[id].operands[0] = known;
        changedInPlace = true;
        return;
    }

    // switch zext(x)  ->  switch x, which compares fewer bytes. A case that does not fit x's type could only be
    // dropped, along with its edge, so it keeps the rule from applying.
    const Node extension = nodeOf(selector);
    if (extension.op != Op::ZExt) return;
    const Type type = typeOf(extension.left);
    const size_t operandCount = function[id].operands.size();
    for (size_t at = 1; at < operandCount; ++at)
        if (function.constantOf(function[id].operands[at]) > maskOf(type)) return;

    function[id].operands[0] = extension.left;
    for (size_t at = 1; at < operandCount; ++at) {
        const ValueId narrowCase = function.constant(type, function.constantOf(function[id].operands[at]));
        function[id].operands[at] = narrowCase;
    }
    changedInPlace = true;
}

// callind &f, arguments  ->  call f, arguments. A direct call is cheaper, has known effects, and can be inlined.
void Simplifier::visitIndirectCall(ValueId id) {
    Instruction& call = function[id];
    const Instruction& target = function[call.operands[0]];
    if (target.op != Op::Address || target.immediate != 0 || module[target.symbol].kind != SymbolKind::Function) return;

    // A program may call any address with any signature, but a Call must match its callee. Only compiled code is taken:
    // a Call of another kind of function may mean more than a jump to its address, such as pasting its assembly.
    const Function& callee = module[module[target.symbol].function];
    if (callee.kind != FunctionKind::Code || callee.signature != module.signatureOf(call)) return;

    call.op = Op::Call;
    call.symbol = target.symbol;
    call.immediate = 0;
    call.operands.erase(call.operands.begin());
    changedInPlace = true;
}

}  // namespace poly8::opt
