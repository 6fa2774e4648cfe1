// Lowers conditions to branches, given the two blocks to go to. A condition becomes a value only where something stores
// or passes it.
//
//     if a < b and not done  A  else  B          %0 = ult %a, %b
//                                                branch %0 -> second, B
//                                            second:
//                                                branch %done -> B, A          `not` only swaps the targets
#include <map>

#include "backends/lower/body/body.hpp"
#include "backends/lower/statement_queries.hpp"

namespace poly8::lower {

using sema::ExpressionKind;
using sema::Operator;

// Terminates the current block. The caller starts `yes` and `no`.
void Body::branchOn(const Expression& condition, BlockId yes, BlockId no) {
    const SpanScope at(span, condition.span);
    switch (condition.kind) {
        // `compute` would do for a constant too, but a jump leaves the other target without an edge, so that its code
        // is seen to be dead.
        case ExpressionKind::Integer: return jump(condition.integer != 0 ? yes : no);
        case ExpressionKind::InArray: return branchOnMember(condition, yes, no);
        case ExpressionKind::InList: return branchOnList(condition, yes, no);
        case ExpressionKind::InRange: return branchOnRange(condition, yes, no);
        case ExpressionKind::Unary:
            if (condition.op == Operator::Not) return branchOn(*condition.operands[0], no, yes);
            break;
        case ExpressionKind::Binary:
            if (condition.op == Operator::And || condition.op == Operator::Or) return branchOnLogic(condition, yes, no);
            if (!comparesStructs(condition)) break;
            if (condition.op == Operator::NotEqual) std::swap(yes, no);
            return branchOnEqualStructs(condition, yes, no);
        default: break;
    }

    // Any other condition is computed as a bool. That cannot come back here with the same expression, since `compute`
    // does so only for the kinds above.
    branch(compute(condition), yes, no);
}

// `and` and `or` evaluate their second operand only if the first does not decide.
void Body::branchOnLogic(const Expression& test, BlockId yes, BlockId no) {
    const BlockId second = function.addBlock();
    if (test.op == Operator::And)
        branchOn(*test.operands[0], second, no);
    else
        branchOn(*test.operands[0], yes, second);

    startBlock(second);
    branchOn(*test.operands[1], yes, no);
}

// key in [13, 27, 32]  ->  switch %key, 13, 27, 32 -> no, yes, yes, yes
void Body::branchOnList(const Expression& test, BlockId yes, BlockId no) {
    const ValueId subject = value(*test.operands[0]);
    const auto choices = std::span(test.operands).subspan(1);

    // A Switch takes only integers, so floats are compared one by one.
    if (isFloat(subject)) {
        for (const Expression* choice : choices) continueIf(notEqual(subject, value(*choice)), yes);
        return jump(no);
    }

    // The list may repeat a value, which a Switch may not.
    std::map<uint64_t, BlockId> cases;
    for (const Expression* choice : choices) cases[choice->integer & ir::maskOf(typeOf(subject))] = yes;
    switchOn(subject, std::vector<std::pair<uint64_t, BlockId>>(cases.begin(), cases.end()), no);
}

// x in a to b  ->  a <= x and x <= b, with each of the three evaluated once, and before either comparison
void Body::branchOnRange(const Expression& test, BlockId yes, BlockId no) {
    const ValueId subject = value(*test.operands[0]);
    ValueId lower = value(*test.operands[1]);
    ValueId upper = value(*test.operands[2]);
    if (test.isReversed) std::swap(lower, upper);  // `downto`

    const bool isSigned = test.operands[0]->type->isSigned;
    continueIf(lessOrEqual(lower, subject, isSigned), no);
    branch(lessOrEqual(subject, upper, isSigned), yes, no);
}

// `if c then a else b`, of which only the chosen arm is evaluated.
ValueId Body::conditional(const Expression& expression) {
    const std::array<BlockId, 2> arms{function.addBlock(), function.addBlock()};
    const BlockId join = function.addBlock();
    branchOn(*expression.operands[0], arms[0], arms[1]);

    Incoming incoming;
    for (size_t at = 0; at < arms.size(); ++at) {
        startBlock(arms[at]);
        const ValueId result = value(*expression.operands[at + 1]);
        incoming.emplace_back(block, result);  // the arm may have ended in another block than it began in
        jump(join);
    }
    return startJoin(join, incoming);
}

// A condition that needs branches, as the value 1 or 0.
ValueId Body::truthOf(const Expression& expression) {
    return truthOf([&](BlockId yes, BlockId no) { branchOn(expression, yes, no); });
}

ValueId Body::truthOf(const std::function<void(BlockId, BlockId)>& branchTo) {
    const BlockId yes = function.addBlock();
    const BlockId no = function.addBlock();
    const BlockId join = function.addBlock();
    branchTo(yes, no);

    for (const BlockId arm : {yes, no}) {
        startBlock(arm);
        jump(join);
    }
    return startJoin(join, {{yes, constant(Type::I8, 1)}, {no, constant(Type::I8, 0)}});
}

}  // namespace poly8::lower
