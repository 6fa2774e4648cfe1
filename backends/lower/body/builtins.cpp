// The builtin functions.
#include "backends/lower/body/body.hpp"
#include "support/internal_error.hpp"

namespace poly8::lower {
namespace {

using sema::Builtin;
using Kind = FlagDefinition::Kind;

}  // namespace

Body::Values Body::builtin(const Expression& expression, bool isUsed) {
    const sema::Expressions& given = expression.operands;
    lowering.alignment.noteCall(expression);
    switch (expression.builtin) {
        case Builtin::Msb: return {readByte(*given[0], given[0]->type->scalarSize - 1)};
        case Builtin::Length: return {resize(array(*given[0]).length, Type::I16, false)};
        case Builtin::Rol:
        case Builtin::Ror:
        case Builtin::Rol2:
        case Builtin::Ror2: rotate(expression); return {};
        case Builtin::SetLsb:
        case Builtin::SetMsb: setByte(expression); return {};
        case Builtin::Swap: {
            const Access first = access(*given[0]);
            const Access second = access(*given[1]);
            const ValueId held = read(first);
            write(first, read(second));
            write(second, held);
            return {};
        }
        case Builtin::Pokemon: {
            const ir::Place place = pointee(*given[0]);
            const ValueId stored = value(*given[1]);
            const ValueId held = load(Type::I8, place);
            store(place, stored);
            return {held};
        }
        default: break;
    }
    const Values operands = arguments(expression);
    switch (expression.builtin) {
        case Builtin::DivMod: {
            const bool isSigned = given[0]->type->isSigned;
            checkDivisor(operands[1]);
            return {binary(isSigned ? Op::SDiv : Op::UDiv, operands[0], operands[1]),
                    binary(isSigned ? Op::SRem : Op::URem, operands[0], operands[1])};
        }
        case Builtin::Lmh: {
            const ValueId low = emit(Op::Trunc, Type::I16, {operands[0]});
            const ValueId high = emit(Op::High, Type::I16, {operands[0]});
            return {emit(Op::Trunc, Type::I8, {low}), emit(Op::High, Type::I8, {low}),
                    emit(Op::Trunc, Type::I8, {high})};
        }
        case Builtin::Push:
            pushedBytes += module.sizeOf(typeOf(operands[0]));
            emit(Op::Push, Type::Void, operands);
            return {};
        case Builtin::Compare: compare(operands[0], operands[1]); return {};
        case Builtin::Call: return callAddress(operands[0], {}, {}, isUsed);
        case Builtin::CallFar:
        case Builtin::CallFar2: return callFar(operands, isUsed);
        case Builtin::SaveRegisters:
        case Builtin::RestoreRegisters: moveRegisters(expression.builtin == Builtin::SaveRegisters); return {};
        case Builtin::Bounded: checkBounds(operands[0], {expression.type, {}, operands[1]}); return {operands[0]};
        case Builtin::Assert: require(operands[0], ir::TrapKind::Assert); return {};
        case Builtin::AssertEqual: assertEqual(expression, operands); return {};
        default: return {calculate(expression, operands)};
    }
}

ValueId Body::calculate(const Expression& expression, const Values& operands) {
    const Type type = lowering.typeOf(*expression.type);
    const bool isSigned = !operands.empty() && expression.operands[0]->type->isSigned;
    const auto smaller = [&](ValueId a, ValueId b) { return choose(less(b, a, isSigned), b, a); };
    const auto larger = [&](ValueId a, ValueId b) { return choose(less(a, b, isSigned), b, a); };
    switch (expression.builtin) {
        case Builtin::Abs: return absolute(operands[0], isSigned);
        case Builtin::Sign: return sign(operands[0], isSigned);
        case Builtin::Sqrt: return squareRoot(operands[0], type);
        case Builtin::Min: return smaller(operands[0], operands[1]);
        case Builtin::Max: return larger(operands[0], operands[1]);
        case Builtin::Clamp: return larger(smaller(operands[0], operands[2]), operands[1]);
        case Builtin::Msw: return emit(Op::High, type, operands);
        case Builtin::MakeWord:
        case Builtin::MakeLong2: return binary(Op::Concat, operands[1], operands[0]);
        case Builtin::MakeLong: {
            const ValueId low = binary(Op::Concat, operands[3], operands[2]);
            return binary(Op::Concat, low, binary(Op::Concat, operands[1], operands[0]));
        }
        case Builtin::Pop:
            pushedBytes -= module.sizeOf(type);
            if (pushedBytes < 0) pin();
            return emit(Op::Pop, type);
        case Builtin::CompareText: return callHelper("prog8_lib", "compare_text", operands, type);
        default: internalError("a builtin has no value", span);
    }
}

ValueId Body::absolute(ValueId operand, bool isSigned) {
    if (!isSigned && typeOf(operand) != Type::Float) return operand;
    const ValueId isNegative = less(operand, like(operand, 0), true);
    const BlockId before = block;
    const BlockId join = function.addBlock();
    enterIf(isNegative, join);
    const ValueId negated = negate(operand);
    const BlockId after = block;
    jump(join);
    return merge(join, {{before, operand}, {after, negated}});
}

ValueId Body::sign(ValueId operand, bool isSigned) {
    const ValueId zero = like(operand, 0);
    const bool isFloat = typeOf(operand) == Type::Float;
    const ValueId isPositive = isFloat ? less(zero, operand, true) : binary(Op::Ne, operand, zero);
    if (!isSigned && !isFloat) return isPositive;
    return choose(less(operand, zero, true), constant(Type::I8, UINT8_MAX), isPositive);
}

ValueId Body::squareRoot(ValueId operand, Type result) {
    if (result == Type::Float)
        return callHelper(lowering.onVm() ? "prog8_host" : "prog8_float", "square_root", {operand}, result);
    if (typeOf(operand) == Type::I32) return callHelper("prog8_lib", "square_root_long", {operand}, result);
    return callHelper("prog8_lib", "square_root_word", {resize(operand, Type::I16, false)}, result);
}

// The carry is read first, so that evaluating the place cannot change it.
void Body::rotate(const Expression& expression) {
    const bool goesLeft = expression.builtin == Builtin::Rol || expression.builtin == Builtin::Rol2;
    const bool throughCarry = expression.builtin == Builtin::Rol || expression.builtin == Builtin::Ror;
    const ValueId carry = throughCarry ? readFlag(StatusFlag::Carry, false) : ValueId::None;
    const Access place = access(*expression.operands[0]);
    const ValueId old = read(place);
    const ValueId one = constant(Type::I8, 1);
    const ValueId top = constant(Type::I8, ir::bitsOf(place.type) - 1);
    ValueId entering = throughCarry ? resize(carry, place.type, false) : old;
    if (!goesLeft)
        entering = binary(Op::Shl, entering, top);
    else if (!throughCarry)
        entering = binary(Op::LShr, entering, top);
    const ValueId result = binary(Op::Or, binary(goesLeft ? Op::Shl : Op::LShr, old, one), entering);
    write(place, result);
    defineFlags({Kind::Value, result}, {StatusFlag::Zero, StatusFlag::Negative});
    defineFlags({goesLeft ? Kind::ShiftLeft : Kind::ShiftRight, result, old, one}, {StatusFlag::Carry});
}

// A variable is stored whole, so that it can live in a register. Anything else may be a device.
void Body::setByte(const Expression& expression) {
    const bool isHigh = expression.builtin == Builtin::SetMsb;
    const Expression& target = *expression.operands[0];
    const Access place = access(target);
    const ValueId byte = value(*expression.operands[1]);

    // A local is written whole, so that it can leave memory. Elsewhere a handler may be using the other byte.
    const bool isLocal = target.is(sema::ExpressionKind::Variable) &&
                         target.symbol->parent->is(sema::SymbolKind::Sub) &&
                         target.symbol->as<sema::Variable>().role != sema::Variable::Role::Mapped;
    if (!isLocal) return write(byteOf(place, isHigh ? module.sizeOf(place.type) - 1 : 0), byte);
    const std::function<ValueId(ValueId)> replaced = [&](ValueId whole) {
        if (typeOf(whole) == Type::I8) return byte;
        const Type half = typeOf(whole) == Type::I32 ? Type::I16 : Type::I8;
        const ValueId low = emit(Op::Trunc, half, {whole});
        const ValueId high = emit(Op::High, half, {whole});
        return isHigh ? binary(Op::Concat, low, replaced(high)) : binary(Op::Concat, replaced(low), high);
    };
    write(place, replaced(read(place)));
}

void Body::compare(ValueId left, ValueId right) {
    const ValueId difference = binary(Op::Sub, left, right);
    defineFlags({Kind::Value, difference}, {StatusFlag::Negative});
    defineFlags({Kind::Given, binary(Op::Eq, left, right)}, {StatusFlag::Zero});
    defineFlags({Kind::Subtract, difference, left, right, true}, {StatusFlag::Carry, StatusFlag::Overflow});
}

void Body::moveRegisters(bool saves) {
    if (lowering.onVm()) return;
    pin();
    const char* mos6502 = saves ? " php\n pha\n txa\n pha\n tya\n pha\n" : " pla\n tay\n pla\n tax\n pla\n plp\n";
    const char* m68000 =
        saves ? " move.w sr,-(sp)\n movem.l d0-d7/a0-a6,-(sp)\n" : " movem.l (sp)+,d0-d7/a0-a6\n move.w (sp)+,ccr\n";
    call(lowering.pastedAssembly(saves ? "rsave" : "rrestore", lowering.machine.is6502() ? mos6502 : m68000), {});
}

}  // namespace poly8::lower
