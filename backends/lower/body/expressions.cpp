// Values and conditions. A condition becomes branches, and a value only where something stores or passes it.
#include "backends/lower/body/body.hpp"
#include "support/internal_error.hpp"

namespace poly8::lower {
namespace {

using sema::ExpressionKind;
using sema::Operator;

std::string_view floatRoutine(Op op) {
    switch (op) {
        case Op::FAdd: return "add";
        case Op::FSub: return "subtract";
        case Op::FMul: return "multiply";
        case Op::FDiv: return "divide";
        case Op::FNeg: return "negate";
        case Op::FEq: return "equal";
        case Op::FLt: return "less";
        case Op::IntToFloat: return "from_long";
        default: return "to_long";
    }
}

// An integer that is not made from an address.
bool isNumber(const sema::Expression& expression) {
    if (expression.is(ExpressionKind::AddressOf) || expression.is(ExpressionKind::SymbolAddress)) return false;
    if (expression.is(ExpressionKind::Convert) && expression.operands[0]->is(ExpressionKind::AddressOf)) return false;
    const sema::Type& type = *expression.type->base();
    if (!type.isInteger() || type.is(sema::TypeKind::Address)) return false;
    return !expression.is(ExpressionKind::Binary) || !expression.operands[0]->is(ExpressionKind::AddressOf);
}

}  // namespace

ValueId Body::value(const Expression& expression) {
    lowering.alignment.noteValue(expression);
    return operandValue(expression);
}

// The operands of pointer arithmetic have the pointer's type, but are no pointers.
ValueId Body::operandValue(const Expression& expression) {
    const At at(span, expression.span);
    return compute(expression);
}

ValueId Body::compute(const Expression& expression) {
    const Type type = lowering.typeOf(*expression.type);
    switch (expression.kind) {
        case ExpressionKind::Integer: return constant(type, expression.integer);
        case ExpressionKind::Real: return constant(type, lowering.floatBits(expression.real));
        case ExpressionKind::Variable: return read(variableAccess(expression));
        case ExpressionKind::Element:
        case ExpressionKind::Indirect: return read(access(expression));
        case ExpressionKind::AddressOf: return resize(addressOf(expression), type, false);
        case ExpressionKind::SymbolAddress: return resize(address(lowering.addressOf(*expression.symbol)), type, false);
        case ExpressionKind::Convert: {
            const Expression& operand = *expression.operands[0];
            if (type == Type::I8 && !expression.type->base()->is(sema::TypeKind::Bool) &&
                lowering.typeOf(*operand.type) != Type::Float && operand.type->scalarSize > 1)
                return readByte(operand, 0);
            return convert(value(operand), *operand.type->base(), *expression.type->base());
        }
        case ExpressionKind::Unary: {
            const ValueId operand = value(*expression.operands[0]);
            if (expression.op == Operator::Negate) return negate(operand);
            return expression.op == Operator::Not ? invert(operand) : binary(Op::Xor, operand, like(operand, -1));
        }
        case ExpressionKind::Binary:
            return expression.op == Operator::And || expression.op == Operator::Or ? truthOf(expression)
                                                                                   : arithmetic(expression);
        case ExpressionKind::InArray:
        case ExpressionKind::InList:
        case ExpressionKind::InRange: return truthOf(expression);
        case ExpressionKind::If: return conditional(expression);
        case ExpressionKind::FlagTest: return testFlag(expression.flag);
        case ExpressionKind::Call:
        case ExpressionKind::Builtin: return values(expression).at(0);
        case ExpressionKind::Previous: return read(*assigned);
        case ExpressionKind::Result: return results.at(expression.integer);
        case ExpressionKind::Error:
        case ExpressionKind::Slice: break;
    }
    internalError("an expression has no value", span);
}

Body::Values Body::values(const Expression& expression, bool isUsed) {
    const At at(span, expression.span);
    if (expression.is(ExpressionKind::Call)) return lowerCall(expression);
    if (expression.is(ExpressionKind::Builtin)) return builtin(expression, isUsed);
    return {value(expression)};
}

ValueId Body::convert(ValueId operand, const sema::Type& from, const sema::Type& to) {
    const Type type = lowering.typeOf(to);
    if (to.is(sema::TypeKind::Bool) && !from.is(sema::TypeKind::Bool))
        return typeOf(operand) == Type::Float ? invert(equal(operand, like(operand, 0)))
                                              : binary(Op::Ne, operand, like(operand, 0));
    if (type == typeOf(operand)) return operand;
    if (type == Type::Float) return floatOperation(Op::IntToFloat, type, {resize(operand, Type::I32, from.isSigned)});
    if (typeOf(operand) == Type::Float) operand = floatOperation(Op::FloatToInt, Type::I32, {operand});
    return resize(operand, type, from.isSigned);
}

ValueId Body::floatOperation(Op op, Type result, Values operands) {
    if (lowering.onVm()) return emit(op, result, std::move(operands));
    if (op == Op::FLe) return invert(floatOperation(Op::FLt, result, {operands[1], operands[0]}));
    return callHelper("prog8_float", floatRoutine(op), std::move(operands), result);
}

ValueId Body::negate(ValueId operand) {
    if (typeOf(operand) == Type::Float) return floatOperation(Op::FNeg, Type::Float, {operand});
    return binary(Op::Sub, like(operand, 0), operand);
}

ValueId Body::less(ValueId left, ValueId right, bool isSigned, bool orEqual) {
    if (typeOf(left) == Type::Float) return floatOperation(orEqual ? Op::FLe : Op::FLt, Type::I8, {left, right});
    return binary(isSigned ? (orEqual ? Op::SLe : Op::SLt) : (orEqual ? Op::ULe : Op::ULt), left, right);
}

ValueId Body::equal(ValueId left, ValueId right) {
    return typeOf(left) == Type::Float ? floatOperation(Op::FEq, Type::I8, {left, right}) : binary(Op::Eq, left, right);
}

ValueId Body::multiply(ValueId left, ValueId right) {
    const bool isOwnWordProduct = typeOf(left) == Type::I16 && !function.is(ir::FromLibrary);
    if (isOwnWordProduct && blockOf(scope)->veraMultiplies && !function.isConstant(left) &&
        !function.isConstant(right) && lowering.find("verafx", "muls16") != nullptr)
        return callHelper("verafx", "muls16", {left, right}, Type::I16);
    const ValueId product = binary(Op::Mul, left, right);
    if (isOwnWordProduct) routine.wordProducts.push_back(product);
    return product;
}

ValueId Body::arithmetic(const Expression& expression) {
    const ValueId left = operandValue(*expression.operands[0]);
    const ValueId right = operandValue(*expression.operands[1]);
    const bool isSigned = expression.operands[0]->type->isSigned;
    const bool isFloat = typeOf(left) == Type::Float;
    const auto either = [&](Op integer, Op real) {
        return isFloat ? floatOperation(real, Type::Float, {left, right}) : binary(integer, left, right);
    };
    if (expression.op == Operator::Divide || expression.op == Operator::Remainder) checkDivisor(right);
    switch (expression.op) {
        case Operator::Add:
        case Operator::Subtract: {
            const ValueId sum = expression.op == Operator::Add ? either(Op::Add, Op::FAdd) : either(Op::Sub, Op::FSub);
            if (isNumber(expression) && !function.is(ir::FromLibrary)) routine.flags.sums.push_back(sum);
            return sum;
        }
        case Operator::Multiply: return isFloat ? either(Op::Mul, Op::FMul) : multiply(left, right);
        case Operator::Divide: return either(isSigned ? Op::SDiv : Op::UDiv, Op::FDiv);
        case Operator::Remainder: return binary(isSigned ? Op::SRem : Op::URem, left, right);
        case Operator::ShiftLeft: return binary(Op::Shl, left, right);
        case Operator::ShiftRight: return binary(isSigned ? Op::AShr : Op::LShr, left, right);
        case Operator::BitAnd: return binary(Op::And, left, right);
        case Operator::BitOr: return binary(Op::Or, left, right);
        case Operator::BitXor:
        case Operator::Xor: return binary(Op::Xor, left, right);
        case Operator::Less: return less(left, right, isSigned);
        case Operator::Greater: return less(right, left, isSigned);
        case Operator::LessEqual: return less(left, right, isSigned, true);
        case Operator::GreaterEqual: return less(right, left, isSigned, true);
        case Operator::Equal: return equal(left, right);
        case Operator::NotEqual: return isFloat ? invert(equal(left, right)) : binary(Op::Ne, left, right);
        default: internalError("an operator is not binary", span);
    }
}

ValueId Body::conditional(const Expression& expression) {
    const std::array<BlockId, 2> arms{function.addBlock(), function.addBlock()};
    const BlockId join = function.addBlock();
    branchOn(*expression.operands[0], arms[0], arms[1]);
    Incoming incoming;
    for (size_t at = 0; at < arms.size(); ++at) {
        start(arms[at]);
        const ValueId result = value(*expression.operands[at + 1]);
        incoming.emplace_back(block, result);
        jump(join);
    }
    return merge(join, incoming);
}

ValueId Body::truthOf(const Expression& expression) {
    const BlockId yes = function.addBlock();
    const BlockId no = function.addBlock();
    const BlockId join = function.addBlock();
    branchOn(expression, yes, no);
    for (const BlockId arm : {yes, no}) {
        start(arm);
        jump(join);
    }
    return merge(join, {{yes, constant(Type::I8, 1)}, {no, constant(Type::I8, 0)}});
}

void Body::branchOn(const Expression& condition, BlockId yes, BlockId no) {
    const At at(span, condition.span);
    const sema::Expressions& operands = condition.operands;
    if (condition.is(ExpressionKind::Integer)) return jump(condition.integer != 0 ? yes : no);
    if (condition.is(ExpressionKind::Unary) && condition.op == Operator::Not) return branchOn(*operands[0], no, yes);
    if (condition.is(ExpressionKind::InArray)) return branchOnMember(condition, yes, no);
    if (condition.is(ExpressionKind::InRange)) return branchOnRange(condition, yes, no);
    if (condition.is(ExpressionKind::InList)) {
        const ValueId subject = value(*operands[0]);
        if (typeOf(subject) == Type::Float) {
            for (size_t each = 1; each < operands.size(); ++each)
                enterIf(invert(equal(subject, value(*operands[each]))), yes);
            return jump(no);
        }
        std::map<uint64_t, BlockId> cases;
        for (size_t each = 1; each < operands.size(); ++each)
            cases[operands[each]->integer & ir::maskOf(typeOf(subject))] = yes;
        return switchOn(subject, std::vector<std::pair<uint64_t, BlockId>>(cases.begin(), cases.end()), no);
    }
    if (!condition.is(ExpressionKind::Binary) || (condition.op != Operator::And && condition.op != Operator::Or))
        return branch(compute(condition), yes, no);
    const BlockId second = function.addBlock();
    branchOn(*operands[0], condition.op == Operator::And ? second : yes, condition.op == Operator::And ? no : second);
    start(second);
    branchOn(*operands[1], yes, no);
}

void Body::branchOnRange(const Expression& test, BlockId yes, BlockId no) {
    const ValueId subject = value(*test.operands[0]);
    ValueId lower = value(*test.operands[1]);
    ValueId upper = value(*test.operands[2]);
    if (test.isReversed) std::swap(lower, upper);
    const bool isSigned = test.operands[0]->type->isSigned;
    enterIf(less(lower, subject, isSigned, true), no);
    branch(less(subject, upper, isSigned, true), yes, no);
}

}  // namespace poly8::lower
