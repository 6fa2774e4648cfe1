// Lowers the builtin functions. The IR has no instruction for any of them, so each is spelled out in ordinary
// arithmetic, which the optimizer can fold and the code generators match where a CPU has something better. Only square
// roots and the comparison of strings call the library.
//
// The checker has already turned `len`, `sizeof`, `lsb`, `peek`, `poke` and their kin into constants, conversions and
// places. sema::Builtin lists the operands of the rest.
//
// Terms: a *place* is an expression that denotes memory. To *pin* the sub is to forbid inlining it, and to keep its
// variables in memory. The status flags are values in the IR: defineFlags only notes how a flag could be computed, in
// case a later `if_cs` or `rol` reads it (flag_definitions.cpp).
#include "backends/lower/body/body.hpp"
#include "backends/lower/statement_queries.hpp"
#include "stdlib/names.hpp"
#include "support/internal_error.hpp"

namespace poly8::lower {
namespace {

using sema::Builtin;
using Kind = FlagDefinition::Kind;

// `rsave()` pushes the flags and every register, and `rrestore()` pulls them.
constexpr const char* kSave6502 = " php\n pha\n txa\n pha\n tya\n pha\n";
constexpr const char* kRestore6502 = " pla\n tay\n pla\n tax\n pla\n plp\n";
constexpr const char* kSave68000 = " move.w sr,-(sp)\n movem.l d0-d7/a0-a6,-(sp)\n";
constexpr const char* kRestore68000 = " movem.l (sp)+,d0-d7/a0-a6\n move.w (sp)+,ccr\n";

}  // namespace

// The builtins here take a place or an array, and so evaluate their operands themselves. All others take values.
Body::Values Body::builtin(const Expression& expression, ResultUse use) {
    const sema::Expressions& given = expression.operands;

    // On the 68000, a builtin that writes to a place may leave a pointer there odd.
    lowering.alignment.noteCall(expression);

    switch (expression.builtin) {
        case Builtin::Msb: return {readByte(*given[0], given[0]->type->scalarSize - 1)};
        case Builtin::Length: return {resizeUnsigned(array(*given[0], Purpose::AddressOnly).length, Type::I16)};
        case Builtin::Keep: return {keep(*given[0], *given[1])};
        case Builtin::Pokemon: return {exchangeByte(expression)};

        case Builtin::Rol:
        case Builtin::Ror:
        case Builtin::Rol2:
        case Builtin::Ror2: rotate(expression); return {};
        case Builtin::SetLsb:
        case Builtin::SetMsb: setByte(expression); return {};
        case Builtin::Swap: swapPlaces(expression); return {};

        case Builtin::AssertEqual:
            if (given[0]->type->isScalar()) break;
            assertEqualStructs(expression);
            return {};
        default: break;
    }
    return builtinOfValues(expression, arguments(expression), use);
}

Body::Values Body::builtinOfValues(const Expression& expression, const Values& operands, ResultUse use) {
    const Type type = lowering.typeOf(*expression.type);
    const bool isSigned = !operands.empty() && expression.operands[0]->type->isSigned;

    // Prog8 hands the operand of these over in a variable, which rounds it.
    if (!operands.empty() && usesRom(*expression.operands[0]->type)) {
        if (expression.builtin == Builtin::Abs)
            return {callHelper(library::kRomAbsolute, {rounded(operands[0])}, type)};
        if (expression.builtin == Builtin::Sqrt)
            return {callHelper(library::kRomSquareRoot, {rounded(operands[0])}, type)};
        if (expression.builtin == Builtin::Sign) return {callHelper(library::kRomSign, operands, type)};
    }

    switch (expression.builtin) {
        // Arithmetic.
        case Builtin::Abs: return {absolute(operands[0], isSigned)};
        case Builtin::Sign: return {sign(operands[0], isSigned)};
        case Builtin::Sqrt: return {squareRoot(operands[0], type, isSigned)};
        case Builtin::Min: return {minimum(operands[0], operands[1], isSigned)};
        case Builtin::Max: return {maximum(operands[0], operands[1], isSigned)};
        // clamp(x, low, high)  ->  max(min(x, high), low), so `low` wins if the two cross
        case Builtin::Clamp: return {maximum(minimum(operands[0], operands[2], isSigned), operands[1], isSigned)};
        case Builtin::DivMod: return divideWithRemainder(operands[0], operands[1], isSigned);
        case Builtin::Compare: compare(operands[0], operands[1]); return {};
        case Builtin::CompareText: return {callHelper(library::kCompareText, operands, type)};

        // Parts of numbers. Prog8 writes the high part first, whereas Concat takes the low part first.
        case Builtin::Msw: return {emit(Op::High, type, operands)};
        case Builtin::Lmh: return lowThreeBytes(operands[0]);
        case Builtin::MakeWord:
        case Builtin::MakeLong2: return {binary(Op::Concat, operands[1], operands[0])};
        case Builtin::MakeLong: return {makeLong(operands)};

        // The CPU.
        case Builtin::Push: push(operands[0]); return {};
        case Builtin::Pop: return {pop(type)};
        case Builtin::Call: return callAddress(operands[0], {}, {}, use);
        case Builtin::CallFar:
        case Builtin::CallFar2: return callFar(operands, use);
        case Builtin::SaveRegisters:
        case Builtin::RestoreRegisters: saveOrRestoreRegisters(expression.builtin); return {};

        // Checks. Bounded is an index that has no array of its own, such as the column in a two-dimensional one. The
        // checker leaves assertions in the tree only if they are switched on.
        case Builtin::Bounded:
            if (checks()) checkBounds(operands[0], {.type = expression.type, .length = operands[1]});
            return {operands[0]};
        case Builtin::Fitting:
            if (checks()) checkSlice(operands[0], operands[1], operands[2]);
            return {operands[0]};
        case Builtin::Assert: require(operands[0], ir::TrapKind::Assert); return {};
        case Builtin::AssertEqual: assertEqual(expression, operands); return {};

        default: internalError("a builtin has no value", span);
    }
}

// ---- Arithmetic

ValueId Body::minimum(ValueId left, ValueId right, bool isSigned) {
    return select(less(right, left, isSigned), right, left);
}

ValueId Body::maximum(ValueId left, ValueId right, bool isSigned) {
    return select(less(left, right, isSigned), right, left);
}

// abs(x)  ->  if x < 0 then -x else x
//
// This does not use `select`, so that the negation, which is a call for a float, runs only when it is needed.
ValueId Body::absolute(ValueId operand, bool isSigned) {
    if (!isSigned && !isFloat(operand)) return operand;

    const ValueId isNegative = less(operand, constantLike(operand, 0), isSigned);
    const BlockId whenPositive = block;
    const BlockId join = function.addBlock();
    continueIf(isNegative, join);

    const ValueId negated = negate(operand);
    const BlockId whenNegative = block;
    jump(join);
    return startJoin(join, {{whenPositive, operand}, {whenNegative, negated}});
}

// sgn(x)  ->  if x < 0 then -1 else (x > 0)
//
// A bool is the 0 or 1 that is wanted. For an integer that is not negative, `x != 0` is the cheaper way to ask.
ValueId Body::sign(ValueId operand, bool isSigned) {
    const ValueId zero = constantLike(operand, 0);
    const ValueId isPositive = isFloat(operand) ? less(zero, operand, isSigned) : binary(Op::Ne, operand, zero);
    if (!isSigned && !isFloat(operand)) return isPositive;

    const ValueId isNegative = less(operand, zero, isSigned);
    return select(isNegative, constant(Type::I8, -1), isPositive);
}

// A byte shares the routine for words.
ValueId Body::squareRoot(ValueId operand, Type result, bool isSigned) {
    if (result == Type::Float && lowering.forEvaluator != nullptr &&
        lowering.forEvaluator->squareRoot != FunctionId::None)
        return call(lowering.forEvaluator->squareRoot, {operand})[0];
    if (result == Type::Float)
        return callHelper(lowering.onVm() ? library::kHostSquareRoot : library::kFloatSquareRoot, {operand}, result);
    if (typeOf(operand) == Type::I32)
        return callHelper(isSigned ? library::kSquareRootLong : library::kSquareRootUlong, {operand}, result);
    return callHelper(library::kSquareRootWord, {resizeUnsigned(operand, Type::I16)}, result);
}

// divmod(a, b)  ->  a / b, a % b
Body::Values Body::divideWithRemainder(ValueId dividend, ValueId divisor, bool isSigned) {
    checkDivisor(divisor);
    const ValueId quotient = binary(isSigned ? Op::SDiv : Op::UDiv, dividend, divisor);
    const ValueId remainder = binary(isSigned ? Op::SRem : Op::URem, dividend, divisor);
    return {quotient, remainder};
}

// `cmp(a, b)` sets the flags as the 6502's instruction of that name does: those of a - b, without keeping the
// difference. Unlike that instruction it sets the overflow too. Whichever of the instructions below no flag needs is
// removed as dead code. A definition of the kind Value takes the flag from a number, Given is the flag itself, and
// Subtract has the operands from which a borrow is computed.
void Body::compare(ValueId left, ValueId right) {
    const ValueId difference = binary(Op::Sub, left, right);
    defineFlags({Kind::Value, difference}, {StatusFlag::Negative});

    // The zero flag comes from `a == b`, which needs no subtraction.
    defineFlags({Kind::Given, binary(Op::Eq, left, right)}, {StatusFlag::Zero});

    // isExplicit says that the flags are the statement's purpose. They are then put into the CPU for assembly that
    // follows, and the carry is returned to callers that the IR does not show.
    defineFlags({.kind = Kind::Subtract, .result = difference, .left = left, .right = right, .isExplicit = true},
                {StatusFlag::Carry, StatusFlag::Overflow});
}

// ---- Parts of numbers

// lmh($11223344) gives $44, $33 and $22: the low, middle and high byte of a 24-bit number.
Body::Values Body::lowThreeBytes(ValueId whole) {
    const ValueId lowWord = emit(Op::Trunc, Type::I16, {whole});
    const ValueId highWord = emit(Op::High, Type::I16, {whole});

    const ValueId low = emit(Op::Trunc, Type::I8, {lowWord});
    const ValueId middle = emit(Op::High, Type::I8, {lowWord});
    const ValueId high = emit(Op::Trunc, Type::I8, {highWord});
    return {low, middle, high};
}

// mklong($11, $22, $33, $44) is $11223344.
ValueId Body::makeLong(const Values& bytes) {
    const ValueId lowWord = binary(Op::Concat, bytes[3], bytes[2]);
    const ValueId highWord = binary(Op::Concat, bytes[1], bytes[0]);
    return binary(Op::Concat, lowWord, highWord);
}

// ---- Builtins that change a place

// For a byte:
//
//     rol(x)     x = x << 1 | carry            ror(x)     x = x >> 1 | carry << 7
//     rol2(x)    x = x << 1 | x >> 7           ror2(x)    x = x >> 1 | x << 7
//
// All four leave in the carry the bit that was shifted out.
void Body::rotate(const Expression& expression) {
    const bool goesLeft = expression.builtin == Builtin::Rol || expression.builtin == Builtin::Rol2;
    const bool throughCarry = expression.builtin == Builtin::Rol || expression.builtin == Builtin::Ror;

    // The carry is read first, since a call in the place's index would change it.
    const ValueId carry = throughCarry ? readFlag(StatusFlag::Carry) : ValueId::None;
    const Access place = access(*expression.operands[0]);
    const ValueId old = read(place);
    const ValueId one = constant(Type::I8, 1);
    const ValueId topBit = constant(Type::I8, ir::bitsOf(place.type) - 1);

    // The bit that enters, moved to the end at which it enters. For `rol` the carry is there already.
    ValueId entering = throughCarry ? resizeUnsigned(carry, place.type) : old;
    if (!goesLeft)
        entering = binary(Op::Shl, entering, topBit);
    else if (!throughCarry)
        entering = binary(Op::LShr, entering, topBit);

    const ValueId shifted = binary(goesLeft ? Op::Shl : Op::LShr, old, one);
    const ValueId result = binary(Op::Or, shifted, entering);
    write(place, result);

    defineZeroAndNegative(result);
    defineFlags({goesLeft ? Kind::ShiftLeft : Kind::ShiftRight, result, old, one}, {StatusFlag::Carry});
}

// `setlsb(x, b)` and `setmsb(x, b)`.
void Body::setByte(const Expression& expression) {
    const Expression& target = *expression.operands[0];
    const Access place = access(target);
    const ValueId byte = value(*expression.operands[1]);

    // A sub's own variable is read and written whole, so that the optimizer can make an SSA value of it, which a store
    // to one of its bytes would prevent. A Mapped variable is a name for an address that the program gives, wherever it
    // is declared.
    const sema::Variable* variable = ordinaryVariableOf(target);
    const bool isLocal = variable != nullptr && variable->parent->is(sema::SymbolKind::Sub);
    if (isLocal) return write(place, withByte(read(place), byte, expression.builtin));

    // Anything else may be a device, or an interrupt handler may be using its other bytes, so they are not touched.
    const uint32_t number = expression.builtin == Builtin::SetMsb ? module.sizeOf(place.type) - 1 : 0;
    write(byteOf(place, number), byte);
}

// Replaces the lowest or the highest byte of a value, by splitting it into halves until that byte is left.
ValueId Body::withByte(ValueId whole, ValueId byte, Builtin which) {
    if (typeOf(whole) == Type::I8) return byte;

    const Type half = typeOf(whole) == Type::I32 ? Type::I16 : Type::I8;
    ValueId low = emit(Op::Trunc, half, {whole});
    ValueId high = emit(Op::High, half, {whole});
    if (which == Builtin::SetMsb)
        high = withByte(high, byte, which);
    else
        low = withByte(low, byte, which);
    return binary(Op::Concat, low, high);
}

// Both addresses are evaluated before either place changes, so `swap(i, table[i])` uses the old `i`.
void Body::swapPlaces(const Expression& expression) {
    const Datum first{.type = expression.operands[0]->type, .memory = access(*expression.operands[0])};
    const Datum second{.type = expression.operands[1]->type, .memory = access(*expression.operands[1])};
    exchange(first, second);
}

// The checker's way to evaluate the index or the pointer of a `ref` once.
ValueId Body::keep(const Expression& variable, const Expression& source) {
    lowering.alignment.noteStore(*variable.symbol, source);
    const size_t sumsBefore = routine.sourceSums.size();
    const ValueId kept = value(source);
    routine.sourceSums.resize(sumsBefore);  // the sums in an address stay binary in decimal mode
    write(variableAccess(variable), kept);
    return kept;
}

// `pokemon(address, value)` stores a byte, and gives the one that was there.
ValueId Body::exchangeByte(const Expression& expression) {
    const ir::Place place = pointee(*expression.operands[0]);
    const ValueId stored = value(*expression.operands[1]);

    const ValueId old = load(Type::I8, place);
    store(place, stored);
    return old;
}

// ---- The CPU's stack and registers

void Body::push(ValueId pushed) {
    pushedBytes += module.sizeOf(typeOf(pushed));
    emit(Op::Push, Type::Void, {pushed});
}

ValueId Body::pop(Type type) {
    // A sub that pops more than it has pushed takes its own return address, so it must really have been called.
    // `pushedBytes` counts in source order, and Body::finish also pins the sub if it does not end at 0.
    pushedBytes -= module.sizeOf(type);
    if (pushedBytes < 0) pin();
    return emit(Op::Pop, type);
}

// Interrupt handlers open with `rsave()`, to keep the registers of the code that they interrupt. The sub is pinned, so
// that it keeps no values of its own in the registers or on the stack across either. The VM has nothing to save.
void Body::saveOrRestoreRegisters(Builtin which) {
    if (lowering.onVm()) return;
    pin();

    const bool is6502 = lowering.machine.is6502();
    if (which == Builtin::SaveRegisters)
        call(lowering.syntheticAsmsub("rsave", is6502 ? kSave6502 : kSave68000), {});
    else
        call(lowering.syntheticAsmsub("rrestore", is6502 ? kRestore6502 : kRestore68000), {});
}

}  // namespace poly8::lower
