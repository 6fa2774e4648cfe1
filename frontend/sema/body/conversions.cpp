// Implicit conversions, which never lose anything, and casts.
#include <cmath>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

// Whether a constant's bits fit in the type, read with either sign.
bool fitsEitherSign(int64_t value, const Type& type) {
    const int64_t range = int64_t{1} << (8 * type.scalarSize);
    return -range / 2 <= value && value < range;
}

bool holdsAddresses(const Type& type, const Machine& machine) {
    return type.isAnyPointer() ||
           (type.isInteger() && type.scalarSize >= machine.pointerSize && !type.is(TypeKind::Word));
}

bool constantConverts(const Expression& from, const Type& to) {
    if (to.is(TypeKind::Float)) return true;
    if (!to.isInteger() && !to.isAnyPointer()) return false;
    if (from.is(ExpressionKind::Real))
        return to.isInteger() && std::abs(from.real) < 1e10 && from.real == std::trunc(from.real) &&
               fits(static_cast<int64_t>(from.real), to);
    // $ff000000 is a negative long, and an address too.
    const bool ignoresSign = (from.hasEitherSign && from.type->scalarSize == to.scalarSize) ||
                             (to.scalarSize == 4 && (to.isAnyPointer() || from.type->isAnyPointer()));
    return ignoresSign || fits(from.integer, to);
}

bool integerConverts(const Expression& from, const Type& to) {
    const Type& type = *from.type;
    if (to.is(TypeKind::Float)) return true;
    if (!to.isInteger() && !to.isAnyPointer()) return false;
    if (to.scalarSize == type.scalarSize)
        return from.hasEitherSign || to.isSigned == type.isSigned || to.scalarSize == 4;
    return to.scalarSize > type.scalarSize && (to.isSigned || !type.isSigned);
}

bool arrayConverts(const Type& array, const Type& to, const Machine& machine) {
    if (to.is(TypeKind::Slice)) return to.element == array.element && to.isSplit == array.isSplit;
    if (!to.is(TypeKind::Pointer)) return holdsAddresses(to, machine);
    return to.element->is(TypeKind::Ubyte) || (to.element == array.element && !array.isSplit);
}

// The array, if `address` is `&array` or `&array[i]` of a split one. `&<` says that the low bytes are meant.
const Expression* splitArrayAt(const Expression& address) {
    if (address.is(ExpressionKind::If)) {
        const Expression* first = splitArrayAt(*address.operands[1]);
        return first != nullptr ? first : splitArrayAt(*address.operands[2]);
    }
    if (address.is(ExpressionKind::Binary) && (address.op == Operator::Add || address.op == Operator::Subtract))
        return splitArrayAt(*address.operands[0]);
    if (!address.is(ExpressionKind::AddressOf) || address.op == Operator::LsbAddress ||
        address.op == Operator::MsbAddress)
        return nullptr;

    const Expression* place = address.operands[0];
    if (place->is(ExpressionKind::Element)) place = place->operands[0];
    return place->type->isSplit ? place : nullptr;
}

std::string mismatch(Checker& checker, const Expression& from, const Type& to) {
    const std::string wanted = name(to);
    if (from.is(ExpressionKind::Integer) && from.type->isInteger() && (to.isInteger() || to.isAnyPointer()))
        return "the value " + std::to_string(from.integer) + " does not fit in " + wanted;
    std::string message =
        checker.excerpt(from.span) + " has type " + name(*from.type) + ", but " + wanted + " is needed";
    if (from.type->isSplit && to.element == from.type->element) return message + "; declare the array @nosplit";
    if (to.is(TypeKind::Bool) && from.type->isNumber()) return message + "; compare it, as in '!= 0'";
    if (to.is(TypeKind::Distinct) && from.type->isNumber()) return message + checker.adviceForNumber(from, to);
    const bool areBothNumbers = from.type->base()->isNumber() && to.base()->isNumber();
    if (areBothNumbers || (from.type->is(TypeKind::Bool) && to.isNumber()))
        message += "; cast it with 'as " + wanted + "'";
    return message;
}

}  // namespace

bool Checker::converts(const Expression* from, const Type* to) {
    const Type* type = from->type;
    if (type == to || type->isError() || to->isError()) return true;
    if (type->isAnyArray()) return arrayConverts(*type, *to, machine);
    if (type->is(TypeKind::Pointer)) return !to->is(TypeKind::Pointer) && holdsAddresses(*to, machine);
    if (!type->isNumber() && !type->is(TypeKind::Address)) return false;
    if (from->isConstant()) return constantConverts(*from, *to);
    if (!type->is(TypeKind::Float) && integerConverts(*from, *to)) return true;
    if (type->is(TypeKind::Address) && to->isNumber() && from->hasEitherSign) return to->scalarSize >= type->scalarSize;
    // `byte b = if c then 1 else 2`
    return from->is(ExpressionKind::If) && converts(from->operands[1], to) && converts(from->operands[2], to);
}

const Expression* Checker::convert(const Expression* from, const Type* to) {
    if (!converts(from, to)) return fail(from->span, mismatch(*this, *from, *to));
    if (from->isError() || to->isError()) return faulty(from->span);

    const bool pointsToWideValues = to->is(TypeKind::Pointer) && to->element->scalarSize != 1;
    if (const Expression* array = pointsToWideValues ? splitArrayAt(*from) : nullptr)
        return fail(from->span, excerpt(array->span) + " is a split array, whose low and high bytes no " + name(*to) +
                                    " can reach together; declare it @nosplit");

    if (to->is(TypeKind::Slice) && from->type != to) return node(ExpressionKind::Slice, to, from->span, {from});
    warnIfWidenedLate(from, to);
    return coerce(from, to);
}

const Expression* Checker::coerce(const Expression* from, const Type* to) {
    if (from->type == to || from->isError()) return from;
    const Span span = from->span;
    if (from->type->isAnyArray()) {
        const Expression* address =
            node(ExpressionKind::AddressOf, to->isAnyPointer() ? to : types.address(), span, {from});
        return coerce(address, to);
    }
    const bool toFloat = to->base()->is(TypeKind::Float);
    if (!from->isConstant()) {
        if (toFloat) requireFloats(to, span);
        return node(ExpressionKind::Convert, to, span, {from});
    }
    if (toFloat) {
        Expression* made = node(ExpressionKind::Real, to, span);
        made->real = from->is(ExpressionKind::Real) ? from->real : static_cast<double>(from->integer);
        return made;
    }
    if (from->is(ExpressionKind::Integer)) return integer(from->integer, to, span);
    return integer(to->base()->is(TypeKind::Bool) ? from->real != 0 : static_cast<int64_t>(from->real), to, span);
}

const Expression* Checker::cast(const Expression* from, const Type* to, Span span) {
    if (from->isError() || to->isError()) return faulty(span);
    const Type* type = from->type;
    const auto refuse = [&](const std::string& hint) {
        return fail(span, "a value of type " + name(*type) + " cannot be cast to " + name(*to) + hint);
    };
    if (type->isAnyArray()) {
        if (!holdsAddresses(*to->base(), machine)) return refuse("");
    } else if (!type->isScalar()) {
        return refuse("");
    } else if (type != to && (type->is(TypeKind::Distinct) || to->is(TypeKind::Distinct))) {
        const Type* base = (type->is(TypeKind::Distinct) ? type : to)->base();
        // The raw bits of a fixed-point number are no float: `6.0 as fixed.q8` would be 6/256.
        if (type->is(TypeKind::Float) && to->symbol->isLibrary) return refuse(adviceForNumber(*from, *to));
        if (to != base && !converts(from, base)) {
            if (from->isConstant() && type->isNumber()) return convert(from, base);
            return refuse("; cast it to " + name(*base) + " first");
        }
    } else if ((type->isAnyPointer() && to->is(TypeKind::Float)) || (type->is(TypeKind::Float) && to->isAnyPointer())) {
        return refuse("");
    } else if (from->isConstant() && (to->isInteger() || to->isAnyPointer())) {
        const bool isReal = from->is(ExpressionKind::Real);
        if ((isReal && std::abs(from->real) > 1e10) ||
            !fitsEitherSign(isReal ? static_cast<int64_t>(from->real) : from->integer, *to))
            return fail(span, "the value of " + excerpt(from->span) + " does not fit in " + name(*to));
    }
    const Expression* value = coerce(from, to);
    const bool isUnchanged = value == from && !from->isConstant();
    Expression* made = isUnchanged ? node(ExpressionKind::Convert, to, span, {from}) : copy(value);
    made->span = span;
    made->literal = Literal::No;
    made->hasEitherSign = made->isDeclaredLong = false;
    return made;
}

const Expression* Checker::asDeclared(const Expression* from) {
    return from->isDeclaredLong ? integer(from->integer, types.longInteger(), from->span) : from;
}

const Expression* Checker::decay(const Expression* from) {
    if (!from->type->isAnyArray()) return from;
    return coerce(from, from->type->isString ? types.text() : types.address());
}

const Expression* Checker::toAddress(const Expression* from) {
    // A sum with a signed offset is signed, and still an address.
    if (from->type->isInteger() && !from->isConstant() && from->type->scalarSize == machine.pointerSize)
        return coerce(from, types.address());
    return convert(from, types.address());
}

const Expression* Checker::toInteger(const Expression* from, std::string_view role) {
    if (from->isError() || from->type->isInteger()) return from;
    if (from->type->isAnyPointer() || from->type->isAnyArray()) return coerce(from, addressInteger());
    if (from->is(ExpressionKind::Real) && converts(from, types.longInteger()))
        return number(static_cast<int64_t>(from->real), from->span);
    return fail(from->span, std::string(role) + " must be an integer, not " + name(*from->type));
}

}  // namespace poly8::sema
