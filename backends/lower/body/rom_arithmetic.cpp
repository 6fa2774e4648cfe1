// Lowers float expressions to calls of the BASIC ROM, such that every result has the bits that Prog8's code gets.
//
// An operation takes one operand, here called the *first*, in the accumulator FAC1, and the *other* from memory. FAC1
// has a *rounding byte* below its 32 bits. A result keeps that byte until it is stored, so it matters which operand is
// the first, and whether it is rounded on its way:
//
//     a + b, a * b      the first is a                 On the X16, Prog8 also rounds the first unless the other is a
//     a - b, a / b      the first is b                 constant, a variable or an array's element.
//
//     x * y - z / 3     %0 = call multiply %x, %y      The other comes first, since it can wait in memory.
//                       %1 = call divide_into 3, %z
//                       %2 = call subtract_from %1, %0
//
// Floats stay values here. mos6502/floats/rom_floats.cpp later adds the calls that load and store FAC1. A value that
// it has to store loses its rounding byte, so the first operand is always the last to be computed, or else that byte is
// kept apart.
#include "backends/lower/body/body.hpp"
#include "backends/lower/rom_floats/regrouping.hpp"
#include "stdlib/names.hpp"

namespace poly8::lower {
namespace {

using sema::Expression;
using sema::ExpressionKind;
using sema::Operator;

bool isFloatTyped(const Expression& expression) { return expression.type->base()->is(sema::TypeKind::Float); }
bool isNumber(const Expression& term, double value) { return term.is(ExpressionKind::Real) && term.real == value; }
bool isSum(Operator op) { return op == Operator::Add || op == Operator::Subtract; }
bool commutes(Operator op) { return op == Operator::Add || op == Operator::Multiply; }

// Whether an integer can be had without disturbing the ROM's accumulators.
bool leavesRomAlone(const Expression& integer) { return !hasSideEffects(integer) && !anyPart(integer, isFloatTyped); }

// Whether the float lies in memory, and finding it there leaves the accumulators alone.
bool isInMemory(const Expression& term) {
    const bool isStored = term.isPlace() || term.is(ExpressionKind::Previous) || term.is(ExpressionKind::Real);
    return isStored && std::ranges::all_of(term.operands, [](const Expression* part) { return leavesRomAlone(*part); });
}

// Whether it can be put into FAC1 while FAC2 holds something.
bool leavesFac2Alone(const Expression& term) {
    if (term.is(ExpressionKind::Unary)) return leavesFac2Alone(*term.operands[0]);
    return isInMemory(term) || (term.is(ExpressionKind::Convert) && leavesRomAlone(*term.operands[0]));
}

// Whether Prog8's code for the X16 loads it without first saving, and so rounding, FAC1.
bool isLoadedDirectly(const Expression& term) {
    if (!term.is(ExpressionKind::Element)) return isInMemory(term) && !term.is(ExpressionKind::Indirect);

    const Expression* subscript = term.operands[1];
    while (subscript->is(ExpressionKind::Convert)) subscript = subscript->operands[0];
    return subscript->isConstant() || subscript->is(ExpressionKind::Variable);
}

bool mayReadDevice(const Expression& part) {
    if (part.is(ExpressionKind::Indirect)) return !part.operands[0]->type->is(sema::TypeKind::Pointer);
    return part.is(ExpressionKind::Variable) && part.symbol->as<sema::Variable>().role == sema::Variable::Role::Mapped;
}

bool isRandom(const Expression& part) {
    return part.is(ExpressionKind::Call) && isLibraryMember(*part.symbol, library::kFloatRandom);
}

// Operands are evaluated from left to right wherever the program could tell. The exception is the order in which two
// random numbers are drawn, which is Prog8's.
bool evaluatesOtherFirst(const Machine& machine, const Expression& first, const Expression& other, bool otherIsLeft) {
    const bool bothReadDevices = anyPart(first, mayReadDevice) && anyPart(other, mayReadDevice);
    const bool orderShows = hasSideEffects(first) || hasSideEffects(other) || bothReadDevices;
    if (orderShows && !first.isConstant()) return otherIsLeft;
    return machine.romFloats != RomFloats::X16 || !anyPart(first, isRandom) || !anyPart(other, isRandom);
}

std::string routineFor(Operator op) {
    switch (op) {
        case Operator::Add: return library::kRomAdd;
        case Operator::Subtract: return library::kRomSubtract;
        case Operator::Multiply: return library::kRomMultiply;
        default: return library::kRomDivide;
    }
}

// a < b  ->  b > a
Operator mirrored(Operator op) {
    switch (op) {
        case Operator::Less: return Operator::Greater;
        case Operator::Greater: return Operator::Less;
        case Operator::LessEqual: return Operator::GreaterEqual;
        case Operator::GreaterEqual: return Operator::LessEqual;
        default: return op;
    }
}

// Whether the rounding byte of the value may be other than 0.
bool mayBeUnrounded(const ir::Module& module, const ir::Function& function, ValueId value) {
    const ir::Instruction& made = function[value];
    if (made.op == Op::Const) return false;

    // A parameter that stands for FAC1 is as its caller left it.
    if (made.op == Op::Load) return made.symbol != SymbolId::None && module[made.symbol].is(ir::Unrounded);
    if (made.op != Op::Result || function[made.operands[0]].op != Op::Call) return true;

    const ir::Instruction& call = function[made.operands[0]];
    const std::string& name = module[call.symbol].name;
    if (name == library::kRomNegate) return mayBeUnrounded(module, function, call.operands[0]);

    constexpr std::string_view kExact[] = {library::kRomRound,     library::kRomAbsolute, library::kRomFromByte,
                                           library::kRomFromUbyte, library::kRomFromWord, library::kRomFromUword,
                                           library::kRomFromLong};
    return std::ranges::count(kExact, name) == 0;
}

}  // namespace

bool Body::usesRom(const sema::Type& type) const {
    return lowering.settings.romFloats && type.base()->is(sema::TypeKind::Float);
}

ValueId Body::rounded(ValueId operand) {
    return mayBeUnrounded(module, function, operand) ? callHelper(library::kRomRound, {operand}, Type::Float) : operand;
}

// ---- Arithmetic

ValueId Body::romValue(const Expression& expression) { return romTerm(*FloatRegrouping(lowering).regroup(expression)); }

// A term is an expression that has been regrouped.
ValueId Body::romTerm(const Expression& term) {
    const SpanScope at(span, term.span);
    if (term.is(ExpressionKind::Binary)) return romBinary(term);
    if (term.is(ExpressionKind::Unary))
        return callHelper(library::kRomNegate, {romTerm(*term.operands[0])}, Type::Float);
    return compute(term);
}

ValueId Body::romBinary(const Expression& term) {
    const Expression& first = *term.operands[commutes(term.op) ? 0 : 1];
    const Expression& other = *term.operands[commutes(term.op) ? 1 : 0];
    const bool roundsFirst = lowering.machine.romFloats == RomFloats::X16 && !isLoadedDirectly(other);
    return romOperation(term.op, {first, other, commutes(term.op) == term.isReversed, roundsFirst});
}

ValueId Body::romOperation(Operator op, const RomOperands& operands) {
    const std::string name = routineFor(op);
    const bool onlyOtherIsComputed =
        !isInMemory(operands.other) && leavesFac2Alone(operands.first) &&
        evaluatesOtherFirst(lowering.machine, operands.first, operands.other, operands.otherIsLeft);

    // Then the other need not be stored. Commodore's sum of two rounded numbers is the same either way round, though
    // the X16's is not.
    const bool isSymmetric = op == Operator::Add && lowering.machine.romFloats == RomFloats::Commodore;
    if (onlyOtherIsComputed && isSymmetric && isInMemory(operands.first)) {
        const ValueId computed = rounded(romTerm(operands.other));
        return callHelper(name, {computed, romTerm(operands.first)}, Type::Float);
    }

    // For the rest it waits in FAC2, where the routine that rounds leaves a copy.
    if (onlyOtherIsComputed && lowering.lookUp(name + library::kRomSecondSuffix) != nullptr) {
        callHelper(library::kRomRound, {romTerm(operands.other)}, Type::Float);
        const ValueId first = romTerm(operands.first);
        if (op == Operator::Divide) checkDivisor(first);
        return callHelper(name + library::kRomSecondSuffix, {first}, Type::Float);
    }

    const auto [first, other] = romOperands(operands);
    if (op == Operator::Divide) checkDivisor(first);
    return callHelper(name, {first, other}, Type::Float);
}

// Gives the first and the other.
std::pair<ValueId, ValueId> Body::romOperands(const RomOperands& operands) {
    const bool otherGoesFirst =
        evaluatesOtherFirst(lowering.machine, operands.first, operands.other, operands.otherIsLeft);
    const ValueId early = otherGoesFirst ? romTerm(operands.other) : ValueId::None;
    ValueId first = romTerm(operands.first);
    if (operands.roundsFirst) first = rounded(first);
    if (otherGoesFirst) return {first, early};

    // If the other is computed, the first will be stored meanwhile.
    if (isInMemory(operands.other) || !mayBeUnrounded(module, function, first)) return {first, romTerm(operands.other)};

    const FunctionId splitter = lowering.reachHelper(library::kRomTakeRoundingByte, span);
    if (splitter == FunctionId::None) return {first, first};  // there was an error
    const Values parts = call(splitter, {first});
    const ValueId other = romTerm(operands.other);
    return {callHelper(library::kRomPutRoundingByte, parts, Type::Float), other};
}

// ---- Assignment

// Prog8 has code of its own for `x = x op y`, however the source spells that, and for `x = -y`.
void Body::romAssign(const sema::Assignment& node, const Access& target) {
    FloatRegrouping regrouping(lowering, node.target);
    const Expression& term = *regrouping.regroup(*node.value);
    const auto isTarget = [&](const Expression* part) {
        return part->is(ExpressionKind::Previous) || regrouping.areSame(part, node.target);
    };

    // Turning the sign bit round is quicker than the ROM. It can make a zero negative, which only printing shows.
    if (term.is(ExpressionKind::Unary) && node.target->is(ExpressionKind::Variable)) {
        constexpr int64_t kSignBit = 0x80;
        if (!isTarget(term.operands[0])) write(target, romTerm(*term.operands[0]));
        const Access signByte = byteOf(target, 1);
        return write(signByte, binary(Op::Xor, read(signByte), constant(Type::I8, kSignBit)));
    }

    if (!term.is(ExpressionKind::Binary)) return write(target, romTerm(term));
    const bool targetLeads = isTarget(term.operands[0]);
    if (!targetLeads && !(commutes(term.op) && isTarget(term.operands[1]))) return write(target, romTerm(term));
    const Expression& old = *term.operands[targetLeads ? 0 : 1];
    const Expression& operand = *term.operands[targetLeads ? 1 : 0];
    const bool oldIsLeft = targetLeads != term.isReversed;

    // x = x + (y - 3)  ->  x += y;  x -= 3
    const bool endsInConstant =
        operand.is(ExpressionKind::Binary) && isSum(operand.op) && operand.operands[1]->isConstant();
    if (!isSum(term.op) || !endsInConstant) return write(target, romInPlace(term.op, old, operand, oldIsLeft));

    write(target, romInPlace(term.op, old, *operand.operands[0], oldIsLeft));
    const Expression previous{.kind = ExpressionKind::Previous, .type = old.type};
    write(target,
          romInPlace(term.op == operand.op ? Operator::Add : Operator::Subtract, previous, *operand.operands[1], true));
}

ValueId Body::romInPlace(Operator op, const Expression& old, const Expression& operand, bool oldIsLeft) {
    constexpr double kHalf = 0.5;
    constexpr double kTen = 10;
    if (op == Operator::Add && isNumber(operand, kHalf))
        return callHelper(library::kRomAddHalf, {romTerm(old)}, Type::Float);
    if (op == Operator::Multiply && isNumber(operand, kTen))
        return callHelper(library::kRomTimesTen, {romTerm(old)}, Type::Float);

    const bool isName = operand.is(ExpressionKind::Variable) || operand.is(ExpressionKind::Real);
    if (commutes(op) && isName) return romOperation(op, {old, operand, !oldIsLeft});
    return romOperation(op, {operand, old, oldIsLeft});
}

// ---- Comparisons

ValueId Body::romComparison(const Expression& comparison) {
    FloatRegrouping regrouping(lowering);
    const Expression& left = *regrouping.regroup(*comparison.operands[0]);
    const Expression& right = *regrouping.regroup(*comparison.operands[1]);

    // An operand that is computed is in FAC1 already. Prog8 stores it if it does not exchange the two.
    const bool exchanges = left.isConstant() || (isInMemory(left) && !isInMemory(right));
    const RomOperands operands{exchanges ? right : left, exchanges ? left : right, exchanges,
                               exchanges && !isNumber(left, 0) && !simplerIsLeft(left, right)};
    const Operator op = exchanges ? mirrored(comparison.op) : comparison.op;

    // A float is zero if its first byte is.
    const bool testsEquality = op == Operator::Equal || op == Operator::NotEqual;
    if (testsEquality && isNumber(operands.other, 0) && operands.first.isPlace()) {
        const ValueId exponent = read(byteOf(access(operands.first), 0));
        return binary(op == Operator::Equal ? Op::Eq : Op::Ne, exponent, constant(Type::I8, 0));
    }

    const auto [first, other] = romOperands(operands);
    return romCompare(op, first, other);
}

ValueId Body::romCompare(Operator op, ValueId left, ValueId right) {
    if (op == Operator::Equal || op == Operator::NotEqual) {
        const ValueId areEqual = romEqualInMemory(left, right);
        if (areEqual != ValueId::None) return op == Operator::Equal ? areEqual : invert(areEqual);
    }

    // -1, 0 or 1.
    const ValueId order = function.isConstant(right, 0) ? callHelper(library::kRomSign, {left}, Type::I8)
                                                        : callHelper(library::kRomCompare, {left, right}, Type::I8);
    const ValueId zero = constant(Type::I8, 0);
    const ValueId one = constant(Type::I8, 1);
    switch (op) {
        case Operator::Equal: return binary(Op::Eq, order, zero);
        case Operator::NotEqual: return binary(Op::Ne, order, zero);
        case Operator::Less: return binary(Op::SLt, order, zero);
        case Operator::GreaterEqual: return binary(Op::SLe, zero, order);
        case Operator::Greater: return binary(Op::Eq, order, one);
        default: return binary(Op::Ne, order, one);
    }
}

// Where the five bytes of a constant or of a value that has been loaded lie, as a place that can take an index.
ir::Place Body::bytesOfFloat(ValueId value) {
    if (function.isConstant(value)) {
        std::string bytes;
        for (uint32_t at = 0; at < module.sizeOf(Type::Float); ++at)
            bytes += static_cast<char>(function.constantOf(value) >> (8 * at));
        return ir::Place{.symbol = lowering.internText(bytes)};
    }

    const ir::Instruction loaded = function[value];
    const ValueId base = loaded.operands[ir::kBase];
    const ValueId subscript = loaded.operands[ir::kIndex];
    if (function.isConstant(base, 0) && function.isConstant(subscript, 0))
        return ir::Place{.symbol = loaded.symbol, .offset = loaded.immediate};
    return ir::Place{.base = addressOf(ir::Place{loaded.symbol, loaded.immediate, base, subscript})};
}

// Two floats in memory are equal if their bytes are, or if both are zero, which only the first byte shows. A loop over
// the bytes is no larger than the ROM's comparison, and twice as quick. None if either is not in memory.
ValueId Body::romEqualInMemory(ValueId left, ValueId right) {
    // Values are numbered as they are made, so those after the load are all that can have changed the memory.
    const auto isInPlace = [&](ValueId value) {
        if (function.isConstant(value)) return !function.isConstant(value, 0);
        const auto writes = [](const ir::Instruction& later) { return has(later.op, ir::Calls | ir::WritesMemory); };
        return function[value].op == Op::Load && !mayBeUnrounded(module, function, value) &&
               std::ranges::none_of(std::span(function.values).subspan(index(value)), writes);
    };
    if (!isInPlace(left) || !isInPlace(right)) return ValueId::None;

    const ir::Place one = bytesOfFloat(left);
    const ir::Place other = bytesOfFloat(right);
    const auto byteAt = [&](ir::Place place, ValueId at) {
        place.index = at;
        return load(Type::I8, place);
    };
    const ValueId zero = constant(Type::I8, 0);
    const BlockId header = function.addBlock();
    const BlockId same = function.addBlock();
    const BlockId different = function.addBlock();
    const BlockId join = function.addBlock();

    const Held counter = enterCountedLoop(header, constant(Type::I8, module.sizeOf(Type::Float) - 1), Storage::Ssa);
    const ValueId ours = byteAt(one, counter.value);
    continueIf(binary(Op::Eq, ours, byteAt(other, counter.value)), different);
    const ValueId next = binary(Op::Sub, counter.value, constant(Type::I8, 1));
    closeCountedLoop(counter, next, binary(Op::SLe, zero, next), header, same);

    startBlock(same);
    jump(join);

    startBlock(different);
    ValueId areZero = zero;
    if (!function.isConstant(left) && !function.isConstant(right)) {
        const ValueId exponent = byteAt(one, zero);
        areZero = binary(Op::Eq, binary(Op::Or, exponent, byteAt(other, zero)), zero);
    }
    jump(join);
    return startJoin(join, {{same, constant(Type::I8, 1)}, {different, areZero}});
}

// ---- Conversions

ValueId Body::romFromInteger(ValueId integer, bool isSigned) {
    const auto convert = [&](std::string_view name, Values passed) {
        return callHelper(name, std::move(passed), Type::Float);
    };
    if (typeOf(integer) == Type::I32) return convert(library::kRomFromLong, {integer});

    if (typeOf(integer) == Type::I8) {
        if (isSigned) return convert(library::kRomFromByte, {integer});
        if (lowering.lookUp(library::kRomFromUbyte) != nullptr) return convert(library::kRomFromUbyte, {integer});
        return convert(library::kRomFromWord, {integer, constant(Type::I8, 0)});
    }

    if (!isSigned) return convert(library::kRomFromUword, {integer});
    return convert(library::kRomFromWord, {emit(Op::Trunc, Type::I8, {integer}), emit(Op::High, Type::I8, {integer})});
}

ValueId Body::romToInteger(ValueId operand, Type type, bool isSigned) {
    callHelper(isSigned ? library::kRomTruncate : library::kRomTruncatePositive, {operand}, Type::Void);
    if (type == Type::I8) return callHelper(library::kRomIntegerByte, {}, type);
    return callHelper(type == Type::I16 ? library::kRomIntegerWord : library::kRomIntegerLong, {}, type);
}

// The ROM converts only what fits a long, so from 2^31 on the top bit is taken off first, and put back afterwards.
ValueId Body::romToUlong(ValueId operand) {
    constexpr uint32_t kTopBit = 1U << 31;
    const Held number = hold(operand, Storage::Memory);
    const auto convertLarge = [&] {
        const ValueId lessTopBit = constant(Type::Float, lowering.bitsOfFloat(-static_cast<double>(kTopBit)));
        const ValueId rest = callHelper(library::kRomAdd, {reload(number), lessTopBit}, Type::Float);
        return binary(Op::Xor, romToInteger(rest, Type::I32, /*isSigned=*/true), constant(Type::I32, kTopBit));
    };
    const ValueId limit = constant(Type::Float, lowering.bitsOfFloat(kTopBit));
    return either(romCompare(Operator::GreaterEqual, reload(number), limit), convertLarge,
                  [&] { return romToInteger(reload(number), Type::I32, /*isSigned=*/true); });
}

}  // namespace poly8::lower
