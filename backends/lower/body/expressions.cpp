// Lowers expressions to values. The checker has written out every conversion and folded every constant, so each
// operator maps to an instruction or two. The IR's integers have no sign, so the sign of the operands picks the
// operation. Only the VM has float instructions; for a real CPU each is a call of the library.
//
//     a / b        %2 = udiv %a, %b      or sdiv, or  call prog8_float.divide %a, %b
//     a > b        %2 = ult %b, %a       the IR has only "less", so the operands change places once both are evaluated
//     -a           %1 = sub 0, %a
//     not a        %1 = xor %a, 1        a bool is 0 or 1
//
// conditions.cpp has the expressions that need branches, and rom_arithmetic.cpp those on the BASIC ROM's floats.
//
// Terms: the `base()` of a distinct type, such as `type hour = ubyte`, is the type that it is stored as. *Decimal mode*
// is the program's request that its sums be in BCD; they are listed here, and rewritten by flags/decimal_mode.cpp.
#include "backends/lower/body/body.hpp"
#include "backends/lower/statement_queries.hpp"
#include "frontend/program/operators.hpp"
#include "stdlib/names.hpp"
#include "support/internal_error.hpp"

namespace poly8::lower {
namespace {

using sema::ExpressionKind;
using sema::Operator;
using sema::TypeKind;

std::string_view floatRoutine(Op op) {
    switch (op) {
        case Op::FAdd: return library::kFloatAdd;
        case Op::FSub: return library::kFloatSubtract;
        case Op::FMul: return library::kFloatMultiply;
        case Op::FDiv: return library::kFloatDivide;
        case Op::FNeg: return library::kFloatNegate;
        case Op::FEq: return library::kFloatEqual;
        case Op::FLt: return library::kFloatLess;
        case Op::IntToFloat: return library::kFloatFromLong;
        // FloatToInt. FLe has been rewritten by floatOperation.
        default: return library::kFloatToLong;
    }
}

// Whether decimal mode applies to a sum or a difference. It does to integers. The sum `&table + 10` is an address, and
// has a pointer type, so the second test is only a safeguard. A cast makes an address an integer like any other, and so
// `(&table as uword) + n` is decimal.
bool mayBeDecimal(const sema::Expression& sum) {
    return sum.type->base()->isInteger() && !sum.operands[0]->is(ExpressionKind::AddressOf);
}

}  // namespace

// A value that the program stores, passes or returns. The 68000 cannot read a word at an odd address, so lowering
// guesses that all pointers of a type are even. noteValue withdraws the guess if this value is such a pointer and may
// be odd.
ValueId Body::value(const Expression& expression) {
    lowering.alignment.noteValue(expression);
    return operandValue(expression);
}

// An operand of arithmetic says nothing of that kind: in `p + 3` the 3 has the pointer's type, but is no pointer.
ValueId Body::operandValue(const Expression& expression) {
    const SpanScope at(span, expression.span);
    return usesRom(*expression.type) ? romValue(expression) : compute(expression);
}

ValueId Body::compute(const Expression& expression) {
    const Type type = lowering.typeOf(*expression.type);
    switch (expression.kind) {
        case ExpressionKind::Integer: return constant(type, expression.integer);
        case ExpressionKind::Real: return constant(type, lowering.bitsOfFloat(expression.real));

        case ExpressionKind::Variable: return read(variableAccess(expression));
        case ExpressionKind::Element:
        case ExpressionKind::Indirect: return read(access(expression));
        case ExpressionKind::Field: return scalarOf(partOf(datum(*expression.operands[0]), expression.integer));
        case ExpressionKind::AddressOf: return resizeUnsigned(addressOf(expression), type);
        case ExpressionKind::SymbolAddress:
            return resizeUnsigned(address(lowering.addressOf(*expression.symbol)), type);

        case ExpressionKind::Convert: return conversion(expression);
        case ExpressionKind::Unary: return unary(expression);
        case ExpressionKind::Binary: {
            const bool shortCircuits = expression.op == Operator::And || expression.op == Operator::Or;
            return shortCircuits || comparesStructs(expression) ? truthOf(expression) : arithmetic(expression);
        }

        case ExpressionKind::InArray:
        case ExpressionKind::InList:
        case ExpressionKind::InRange: return truthOf(expression);
        case ExpressionKind::If: return conditional(expression);
        case ExpressionKind::FlagTest: return testFlag(expression.flag);

        case ExpressionKind::Call:
        case ExpressionKind::Builtin: return values(expression).at(0);

        // Placeholders for what the enclosing statement has evaluated already.
        case ExpressionKind::Previous: return read(*assignmentTarget);
        case ExpressionKind::Result: return scalarOf(sourceResults.at(expression.integer));

        case ExpressionKind::Error:
        case ExpressionKind::Compound:
        case ExpressionKind::Slice: break;
    }
    internalError("an expression has no value", span);
}

// For an expression that may have no result, or several.
Body::Values Body::values(const Expression& expression, ResultUse use) {
    const SpanScope at(span, expression.span);
    if (expression.is(ExpressionKind::Call)) return lowerCall(expression);
    if (expression.is(ExpressionKind::Builtin)) return builtin(expression, use);
    if (expression.type->isScalar()) return {value(expression)};

    // A struct comes here only to be dropped.
    datum(expression);
    return {};
}

ValueId Body::conversion(const Expression& expression) {
    const Expression& source = *expression.operands[0];
    const sema::Type& from = *source.type->base();
    const sema::Type& to = *expression.type->base();
    const Type type = lowering.typeOf(to);

    // `lsb(x)` arrives as a conversion too. It must read only that byte if `x` may be a device's register, since
    // reading the other may have an effect. A conversion to bool is left out, since it looks at every byte.
    const bool isFromWideInteger = !from.is(TypeKind::Float) && from.scalarSize > 1;
    if (type == Type::I8 && !to.is(TypeKind::Bool) && isFromWideInteger) return readByte(source, 0);

    ValueId operand = value(source);
    if (to.is(TypeKind::Bool) && !from.is(TypeKind::Bool)) return isNonZero(operand);

    // A change of sign, or one between a pointer and an integer of its width, changes no bits.
    if (type == typeOf(operand)) return operand;

    if (from.is(TypeKind::Ulong) && type == Type::Float) return floatOfUlong(operand);
    if (usesRom(from) && to.is(TypeKind::Ulong)) return romToUlong(operand);
    if (usesRom(to)) return romFromInteger(operand, from.isSigned);
    if (usesRom(from)) return romToInteger(operand, type, to.isSigned);

    // Otherwise floats convert to and from longs only. A long holds every value of the narrower types, and a
    // float that is too large for one gives its low 32 bits, which is right for a ulong.
    if (type == Type::Float) return floatOperation(Op::IntToFloat, type, {resize(operand, Type::I32, from.isSigned)});
    if (isFloat(operand)) operand = floatOperation(Op::FloatToInt, Type::I32, {operand});
    return resize(operand, type, from.isSigned);
}

// The float routines take a long, as which a ulong from 2^31 on is negative. Where a float holds 32 bits, adding 2^32
// puts that right. A narrower float would be rounded twice by that, so there half of the value is converted, with its
// lowest bit kept for the rounding, and doubled.
ValueId Body::floatOfUlong(ValueId integer) {
    constexpr double kLongValues = 4294967296.0;
    const bool isRom = lowering.settings.romFloats;
    const auto convert = [&](ValueId number) {
        return isRom ? romFromInteger(number, /*isSigned=*/true)
                     : floatOperation(Op::IntToFloat, Type::Float, {number});
    };
    const auto add = [&](ValueId left, ValueId right) {
        return isRom ? callHelper(library::kRomAdd, {left, right}, Type::Float)
                     : floatOperation(Op::FAdd, Type::Float, {left, right});
    };

    const auto convertLarge = [&] {
        if (module.sizeOf(Type::Float) > module.sizeOf(Type::I32))
            return add(convert(integer), constant(Type::Float, lowering.bitsOfFloat(kLongValues)));

        const ValueId lowest = binary(Op::And, integer, constantLike(integer, 1));
        const ValueId half = convert(binary(Op::Or, binary(Op::LShr, integer, constant(Type::I8, 1)), lowest));
        return add(half, half);
    };
    return either(binary(Op::SLt, integer, constantLike(integer, 0)), convertLarge, [&] { return convert(integer); });
}

ValueId Body::unary(const Expression& expression) {
    const ValueId operand = value(*expression.operands[0]);
    if (expression.op == Operator::Negate) return negate(operand);
    if (expression.op == Operator::Not) return invert(operand);
    return binary(Op::Xor, operand, constantLike(operand, -1));  // ~x
}

// A binary operator that always evaluates both its operands.
ValueId Body::arithmetic(const Expression& expression) {
    if (usesRom(*expression.operands[0]->type)) return romComparison(expression);

    const ValueId left = operandValue(*expression.operands[0]);
    const ValueId right = operandValue(*expression.operands[1]);
    const bool isSigned = expression.operands[0]->type->isSigned;
    if (sema::isDivision(expression.op)) checkDivisor(right);

    switch (expression.op) {
        case Operator::Less: return less(left, right, isSigned);
        case Operator::Greater: return less(right, left, isSigned);
        case Operator::LessEqual: return lessOrEqual(left, right, isSigned);
        case Operator::GreaterEqual: return lessOrEqual(right, left, isSigned);
        case Operator::Equal: return equal(left, right);
        case Operator::NotEqual: return notEqual(left, right);
        default: break;
    }
    return isFloat(left) ? floatArithmetic(expression.op, left, right) : integerArithmetic(expression, left, right);
}

ValueId Body::integerArithmetic(const Expression& expression, ValueId left, ValueId right) {
    const bool isSigned = expression.operands[0]->type->isSigned;
    switch (expression.op) {
        case Operator::Add:
        case Operator::Subtract: {
            // Whether it runs in decimal mode is known only with the whole program. The library is always binary.
            const ValueId sum = binary(expression.op == Operator::Add ? Op::Add : Op::Sub, left, right);
            if (mayBeDecimal(expression) && !function.is(ir::FromLibrary)) routine.sourceSums.push_back(sum);
            return sum;
        }
        case Operator::Multiply: return multiply(left, right);
        case Operator::Divide: return binary(isSigned ? Op::SDiv : Op::UDiv, left, right);
        case Operator::Remainder: return binary(isSigned ? Op::SRem : Op::URem, left, right);

        case Operator::ShiftLeft: return binary(Op::Shl, left, right);
        case Operator::ShiftRight: return binary(isSigned ? Op::AShr : Op::LShr, left, right);
        case Operator::BitAnd: return binary(Op::And, left, right);
        case Operator::BitOr: return binary(Op::Or, left, right);
        case Operator::BitXor:
        case Operator::Xor: return binary(Op::Xor, left, right);
        default: internalError("an operator is not binary", span);
    }
}

ValueId Body::multiply(ValueId left, ValueId right) {
    // The two special cases below concern only products of words that the program itself writes.
    const bool isProgramsWordProduct = typeOf(left) == Type::I16 && !function.is(ir::FromLibrary);
    if (!isProgramsWordProduct) return binary(Op::Mul, left, right);

    // `%option verafxmuls` asks for the multiplier in the X16's video chip. A constant factor is left to the optimizer,
    // which turns it into shifts and sums.
    const bool hasConstantFactor = function.isConstant(left) || function.isConstant(right);
    if (blockOf(scope)->veraMultiplies && !hasConstantFactor && lowering.lookUp(library::kVeraFxMultiply) != nullptr)
        return callHelper(library::kVeraFxMultiply, {left, right}, Type::I16);

    // Prog8 programs may fetch the upper half of the last product from the library afterwards. If this one turns out
    // to, upper_products.cpp sends the listed products through the library's routine, which keeps that half.
    const ValueId product = binary(Op::Mul, left, right);
    routine.wordProducts.push_back(product);
    return product;
}

ValueId Body::floatArithmetic(Operator op, ValueId left, ValueId right) {
    switch (op) {
        case Operator::Add: return floatOperation(Op::FAdd, Type::Float, {left, right});
        case Operator::Subtract: return floatOperation(Op::FSub, Type::Float, {left, right});
        case Operator::Multiply: return floatOperation(Op::FMul, Type::Float, {left, right});
        case Operator::Divide: return floatOperation(Op::FDiv, Type::Float, {left, right});
        default: internalError("an operator does not apply to floats", span);
    }
}

ValueId Body::floatOperation(Op op, Type result, Values operands) {
    if (lowering.isInterpreted()) return emit(op, result, std::move(operands));

    // Only the comparisons that lowering makes up come here with the ROM's floats.
    if (lowering.settings.romFloats) {
        const Operator ordering = op == Op::FLt ? Operator::Less : Operator::LessEqual;
        return romCompare(op == Op::FEq ? Operator::Equal : ordering, operands[0], operands[1]);
    }

    // a <= b  ->  not (b < a), which spares the library a routine.
    if (op == Op::FLe) return invert(floatOperation(Op::FLt, result, {operands[1], operands[0]}));
    return callHelper(floatRoutine(op), std::move(operands), result);
}

// ---- Operations that take integers and floats alike

ValueId Body::negate(ValueId operand) {
    if (isFloat(operand)) return floatOperation(Op::FNeg, Type::Float, {operand});
    return binary(Op::Sub, constantLike(operand, 0), operand);
}

ValueId Body::less(ValueId left, ValueId right, bool isSigned) {
    if (isFloat(left)) return floatOperation(Op::FLt, Type::I8, {left, right});
    return binary(isSigned ? Op::SLt : Op::ULt, left, right);
}

ValueId Body::lessOrEqual(ValueId left, ValueId right, bool isSigned) {
    if (isFloat(left)) return floatOperation(Op::FLe, Type::I8, {left, right});
    return binary(isSigned ? Op::SLe : Op::ULe, left, right);
}

ValueId Body::equal(ValueId left, ValueId right) {
    return isFloat(left) ? floatOperation(Op::FEq, Type::I8, {left, right}) : binary(Op::Eq, left, right);
}

ValueId Body::notEqual(ValueId left, ValueId right) {
    return isFloat(left) ? invert(equal(left, right)) : binary(Op::Ne, left, right);
}

}  // namespace poly8::lower
