// The implicit conversions are these:
//
//     an integer          to a wider one that holds all its values (ubyte to word, but not byte to uword), and to float
//     a constant          to any type that holds its value, or for a mask such as `~TOP` all its cleared bits
//     an integer          to a pointer that is no narrower, if it is unsigned or a long
//     a `pointer`         as the unsigned integer of its width, so also to any typed pointer
//     a typed pointer     to `pointer` and to an integer that holds an address, but to no other typed pointer
//     an array            to its address, and to an array parameter of its element type
//     an enum's value     as its integer type
//     an enum's member    to that enum, as well as like any constant
//     a literal           to a distinct type or a struct that has a case of `literal`
//
// Bools, distinct types and structs never convert implicitly. Three conversions may change a value: a long may be
// rounded to a 4-byte float, a long and a 32-bit pointer read the top bit differently, and a result with
// `hasEitherSign` is reinterpreted.
//
// A cast allows any two scalars, but for a pointer with a float, a constant that would lose bits, and most pairs with a
// distinct type.
//
// Terms:
// - The type `pointer` (TypeKind::Address) is an untyped address, and `^^T` (TypeKind::Pointer) a typed one.
// - `hasEitherSign` marks a result such as `w & 15`, which may be assigned without a cast to both the signed and the
//   unsigned type of its width.
// - A *distinct* type, `type hour = ubyte`, is stored as its base but has none of its conversions or operators.
// - A *split* array of words has all its low bytes first, and then all its high bytes.
// - A *Slice* is an array parameter: the address and the length of the caller's array.
// - A *place* is an expression that can be assigned to. A *literal* is a constant whose type the program did not
//   choose, such as `2`, and which therefore takes the type of the operand beside it; `Literal::No` marks all else.
// - `isDeclaredLong` marks a use of a `const long`, which calculates in the smallest type for its value.
#include "frontend/sema/expressions/conversions.hpp"

#include <fmt/core.h>

#include <cmath>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/cases/distinct_advice.hpp"
#include "frontend/sema/cases/literal_cases.hpp"
#include "frontend/sema/cases/operator_cases.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/declarations/enums.hpp"
#include "frontend/sema/declarations/type_rules.hpp"
#include "frontend/sema/expressions/operand_types.hpp"
#include "frontend/sema/expressions/places.hpp"
#include "frontend/sema/warnings/arithmetic.hpp"

namespace poly8::sema {
namespace {

// No integer type reaches this magnitude, and int64_t does. A float beyond it is refused before C++ converts it, which
// could be undefined. No constant is a NaN, since NodeFactory::real refuses to make one.
constexpr double kBeyondAnyInteger = 1e10;

bool isIntegerOrPointer(const Type& type) { return type.isInteger() || type.isAnyPointer(); }

// A word is wide enough for a 16-bit address, but would make half of them negative. A long counts, since Prog8 has no
// unsigned type of its width.
bool holdsAddresses(const Type& type, const Machine& machine) {
    if (type.isAnyPointer()) return true;
    return type.isInteger() && type.scalarSize >= machine.pointerSize && !type.is(TypeKind::Word);
}

// ---- Implicit conversions

// A float constant converts to an integer type only if it is whole: `ubyte n = 2.0`.
bool isWholeAndFits(double value, const Type& to) {
    return std::abs(value) < kBeyondAnyInteger && value == std::trunc(value) && fits(static_cast<int64_t>(value), to);
}

// `&`, `|`, `^` and `~` on longs give a long, so that their mark never leads to a ulong.
bool hasEitherSign(const Expression& from, const Type& to) { return from.hasEitherSign && !to.is(TypeKind::Ulong); }

bool constantConverts(const Expression& from, const Type& to) {
    if (to.is(TypeKind::Float)) return true;
    if (from.is(ExpressionKind::Real)) return to.isInteger() && isWholeAndFits(from.real, to);
    if (!isIntegerOrPointer(to)) return false;

    // A mask such as `~4` fits either sign of its own width. To or from a 32-bit pointer no value is tested, because
    // $ff000000 is a negative long, and an address too.
    const bool isSameBits = hasEitherSign(from, to) && from.type->scalarSize == to.scalarSize;
    const bool isWideAddress = to.scalarSize == 4 && (to.isAnyPointer() || from.type->isAnyPointer());
    return isSameBits || isWideAddress || constantFits(from, to) || narrowsAsMask(from, to.scalarSize);
}

// For an integer or a `pointer` that is not constant.
bool integerConverts(const Expression& from, const Type& to) {
    if (to.is(TypeKind::Float)) return true;
    if (!isIntegerOrPointer(to)) return false;

    // At 32 bits, a pointer and an integer stand in for each other whatever their signs.
    const Type& type = *from.type;
    const bool isWideAddress = to.scalarSize == 4 && (to.isAnyPointer() || type.isAnyPointer());
    if (to.scalarSize == type.scalarSize)
        return hasEitherSign(from, to) || to.isSigned == type.isSigned || isWideAddress;

    // A widening must not lose the sign: a byte converts to a word, but not to a uword.
    const bool keepsNegatives = to.isSigned || !type.isSigned;
    return to.scalarSize > type.scalarSize && keepsNegatives;
}

bool arrayConverts(const Type& array, const Type& to, const Machine& machine) {
    // The sub is compiled for one layout, so that must agree as well as the elements.
    if (to.is(TypeKind::Slice)) return to.element == array.element && to.isSplit() == array.isSplit();
    if (!to.is(TypeKind::Pointer)) return holdsAddresses(to, machine);

    // `^^ubyte`, which is also what a `str` parameter is, may point to the bytes of any array. Any other typed pointer
    // steps through whole elements, which a split array does not have.
    return to.element->is(TypeKind::Ubyte) || (to.element == array.element && !array.isSplit());
}

// The array, if `address` points into a split one: `&words`, `&words[i] + 2`, or a choice with such a branch. `&<words`
// and `&>words` say that one half is meant, so they do not count. This is a first line of defence, and misses
// `2 + &words` and an address that is held in a variable. Lowering refuses an access through those where it can trace
// them.
const Expression* splitArrayAt(const Expression& address) {
    if (address.is(ExpressionKind::If)) {
        const Expression* first = splitArrayAt(*address.operands[1]);
        return first != nullptr ? first : splitArrayAt(*address.operands[2]);
    }
    if (address.is(ExpressionKind::Binary) && isAdditive(address.op)) return splitArrayAt(*address.operands[0]);

    const bool namesOneHalf = address.op == Operator::LsbAddress || address.op == Operator::MsbAddress;
    if (!address.is(ExpressionKind::AddressOf) || namesOneHalf) return nullptr;

    const Expression* place = address.operands[0];
    if (place->is(ExpressionKind::Element)) place = place->operands[0];
    return place->type->isSplit() ? place : nullptr;
}

// What the program could write instead; empty if there is no one answer.
std::string adviceForMismatch(Checker& checker, const Expression& from, const Type& to) {
    const Type& type = *from.type;
    if (type.isSplit() && to.element == type.element) return "; declare the array @nosplit";
    if (to.is(TypeKind::Bool) && type.isNumber()) return "; compare it, as in '!= 0'";
    if (to.is(TypeKind::Struct) && type.is(TypeKind::Pointer) && type.element == &to)
        return "; write '^^' after it for a copy";
    if (to.is(TypeKind::Pointer) && type.is(TypeKind::Struct) && to.element == &type)
        return "; take its address with '&&', or make the parameter a 'ref'";

    if (takesCases(to) || takesCases(type)) return adviceForValue(checker, from, to);

    const bool areBothNumbers = type.base()->isNumber() && to.base()->isNumber();
    if (areBothNumbers || (type.is(TypeKind::Bool) && to.isNumber())) return "; cast it with 'as " + name(to) + "'";
    return "";
}

// For `state = 1`, `state++` and `state = Kind::BAT`.
std::string describeEnumMismatch(Checker& checker, const Expression& from, const Type& to) {
    const Type* other = enumOf(from);
    const std::string what = other != nullptr ? "belongs to the enum " + name(*other) : "is a number";
    const std::vector<const Constant*> members = membersOf(to);
    return fmt::format("{} {}, but {} is needed; use a member such as {}, or cast it with 'as {}'",
                       checker.report().excerpt(from.span), what, name(to), members.front()->name,
                       spellingOf(checker, to));
}

std::string describeMismatch(Checker& checker, const Expression& from, const Type& to) {
    const bool isNumber = from.type->isNumber() || from.type->is(TypeKind::Enum);
    if (to.is(TypeKind::Enum) && isNumber && !membersOf(to).empty()) return describeEnumMismatch(checker, from, to);

    // The type of a number was not the program's choice, so the message speaks of its value.
    if (from.is(ExpressionKind::Integer) && from.type->isInteger() && isIntegerOrPointer(to))
        return "the value " + std::to_string(from.integer) + " does not fit in " + name(to);

    return checker.report().excerpt(from.span) + " has type " + name(*from.type) + ", but " + name(to) + " is needed" +
           adviceForMismatch(checker, from, to);
}

// ---- Casts. Each `refuse` function returns the poisoned result of a cast that is an error, and null for a valid one.

const Expression* cannotCast(Checker& checker, const Type& from, const Type& to, Span span,
                             const std::string& advice = "") {
    return checker.fail(span, "a value of type " + name(from) + " cannot be cast to " + name(to) + advice);
}

// A cast may change a constant's sign but not drop its bits: `200 as byte` and `-1 as uword` are valid, and
// `300 as ubyte` is not. A float loses its fraction first.
bool constantSurvivesCast(const Expression& constant, const Type& to) {
    if (narrowsAsMask(constant, to.scalarSize)) return true;

    const bool isReal = constant.is(ExpressionKind::Real);
    if (isReal && std::abs(constant.real) > kBeyondAnyInteger) return false;

    const int64_t value = isReal ? static_cast<int64_t>(constant.real) : constant.integer;
    const int64_t valueCount = int64_t{1} << (8 * to.scalarSize);
    return -valueCount / 2 <= value && value < valueCount;
}

// A distinct type is cast to its base, and from whatever converts to its base. Anything more takes a second cast.
const Expression* refuseDistinctCast(Checker& checker, const Expression* from, const Type* to, Span span) {
    const Type* type = from->type;

    // The first test is for a cast from the distinct type, and the second for one to it.
    const Type* base = (type->is(TypeKind::Distinct) ? type : to)->base();
    const bool isValid = to == base || converts(checker, from, base);

    // A cast gives the raw bits, so `6.0 as fixed.q8` is 6/256, and `0.25 as fixed.q8` is nothing.
    const bool looksLikeValue = type->is(TypeKind::Float) && !base->is(TypeKind::Float) && takesLiterals(checker, *to);
    if (looksLikeValue && !isValid) return cannotCast(checker, *type, *to, span, adviceForCast(checker, *from, *to));
    if (looksLikeValue)
        checker.report().warning(span, "this cast gives the raw bits" + adviceForCast(checker, *from, *to));
    if (isValid) return nullptr;

    // For `300 as hour`, the failing conversion has the better message: that 300 does not fit.
    if (from->isConstant() && type->isNumber()) return convert(checker, from, base);
    return cannotCast(checker, *type, *to, span, "; cast it to " + name(*base) + " first");
}

const Expression* refuseCast(Checker& checker, const Expression* from, const Type* to, Span span) {
    const Type* type = from->type;
    if (to->is(TypeKind::Struct)) return cannotCast(checker, *type, *to, span, adviceForCast(checker, *from, *to));

    // An array is cast as its address, which must not be cut short. This comes before the rule for distinct types and
    // agrees with it: with `type handle = uword`, `table as handle` is valid because an array converts to a uword.
    if (type->isAnyArray())
        return holdsAddresses(*to->base(), checker.machine()) ? nullptr : cannotCast(checker, *type, *to, span);
    if (!type->isScalar()) return cannotCast(checker, *type, *to, span, adviceForValue(checker, *from, *to));

    if (type != to && (type->is(TypeKind::Distinct) || to->is(TypeKind::Distinct)))
        return refuseDistinctCast(checker, from, to, span);

    // A cast between the two is refused in both directions. The implicit conversion is laxer in one case:
    // integerConverts treats a `pointer` as an unsigned integer, and so lets it become a float.
    const bool mixesPointerAndFloat =
        (type->isAnyPointer() && to->is(TypeKind::Float)) || (type->is(TypeKind::Float) && to->isAnyPointer());
    if (mixesPointerAndFloat) return cannotCast(checker, *type, *to, span);

    if (from->isConstant() && isIntegerOrPointer(*to) && !constantSurvivesCast(*from, *to))
        return checker.fail(span,
                            "the value of " + checker.report().excerpt(from->span) + " does not fit in " + name(*to));
    return nullptr;
}

// An integer wraps. A float is truncated towards zero, except that `0.5 as bool` looks at the whole value.
const Expression* coerceConstant(NodeFactory& nodes, const Expression& from, const Type* to) {
    const bool fromReal = from.is(ExpressionKind::Real);
    if (to->base()->is(TypeKind::Float)) {
        Expression* made = nodes.node(ExpressionKind::Real, to, from.span);
        made->real = fromReal ? from.real : static_cast<double>(from.integer);
        return made;
    }

    if (!fromReal) return nodes.integer(from.integer, to, from.span);
    if (to->base()->is(TypeKind::Bool)) return nodes.integer(from.real != 0 ? 1 : 0, to, from.span);
    return nodes.integer(static_cast<int64_t>(from.real), to, from.span);
}

}  // namespace

bool converts(Checker& checker, const Expression* from, const Type* to) {
    // What is poisoned has had its error, and must cause no other.
    const Type* type = from->type;
    if (type == to || type->isError() || to->isError()) return true;

    if (to->is(TypeKind::Enum)) return from->memberOf == to;
    if (takesCases(*to)) return countsAsLiteral(*from) && takesLiterals(checker, *to);
    if (type->is(TypeKind::Enum)) return converts(checker, plainInteger(checker, from), to);

    if (type->isAnyArray()) return arrayConverts(*type, *to, checker.machine());
    // Two typed pointers that are not the same type differ in their elements.
    if (type->is(TypeKind::Pointer)) return !to->is(TypeKind::Pointer) && holdsAddresses(*to, checker.machine());
    if (!type->isNumber() && !type->is(TypeKind::Address)) return false;

    if (from->isConstant()) return constantConverts(*from, *to);
    // A run-time float converts to nothing else, since it may have a fraction.
    if (!type->is(TypeKind::Float) && integerConverts(*from, *to)) return true;

    // In `byte b = if c then 1 else 2` the choice is a ubyte, but each of its values is a byte too.
    return from->is(ExpressionKind::If) && converts(checker, from->operands[1], to) &&
           converts(checker, from->operands[2], to);
}

const Expression* convert(Checker& checker, const Expression* from, const Type* to) {
    if (!converts(checker, from, to)) return checker.fail(from->span, describeMismatch(checker, *from, *to));
    if (from->isError() || to->isError()) return checker.nodes().poison(from->span);

    if (takesCases(*to) && from->type != to) return applyLiteralCase(checker, from, to);

    // `&words` is an untyped address, which converts to any pointer. But through a `^^uword` the program would read two
    // low bytes of a split array as one word. A struct counts as wide, since its `scalarSize` is 0.
    const bool pointsToWideValues = to->is(TypeKind::Pointer) && to->element->scalarSize != 1;
    if (const Expression* array = pointsToWideValues ? splitArrayAt(*from) : nullptr)
        return checker.fail(from->span, checker.report().excerpt(array->span) +
                                            " is a split array, whose low and high bytes no " + name(*to) +
                                            " can reach together; declare it @nosplit");

    // A Slice node pairs an array's address with its length. An array parameter that is passed on is that pair already,
    // and has the very type `to`.
    if (to->is(TypeKind::Slice) && from->type != to)
        return checker.nodes().node(ExpressionKind::Slice, to, from->span, {from});

    // With `ubyte n`, `uword w = n * 40` has wrapped at 8 bits before it is widened here, which earns a warning.
    warnIfWidenedLate(checker, from, to);
    return coerce(checker, from, to);
}

// Unlike `convert`, this does not search for a split array. `&words as ^^uword` is accepted as the program's own
// decision, as is a cast between any two pointer types.
const Expression* cast(Checker& checker, const Expression* from, const Type* to, Span span) {
    NodeFactory& nodes = checker.nodes();
    if (from->isError() || to->isError()) return nodes.poison(span);

    // A generic may cast its T to T, whatever that is. An enum is cast as its integer type, in both directions.
    if (from->type == to && to->is(TypeKind::Struct)) return from;
    if (from->type != to) from = plainInteger(checker, from);
    const bool entersEnum = to->is(TypeKind::Enum) && from->type != to;
    if (const Expression* refused = refuseCast(checker, from, entersEnum ? to->base() : to, span)) return refused;

    // Even a cast to the value's own type leaves a node. So `x as ubyte` is no place, and `(n * 2) as ubyte` is no
    // longer a product that widening would warn about. Any other result is copied, since it may be the operand itself,
    // and a node that others share must not be changed.
    const Expression* value = coerce(checker, from, to);
    const bool isUnchanged = value == from && !from->isConstant();
    Expression* made = isUnchanged ? nodes.conversion(from, to, span) : withOwnType(checker, value);
    made->span = span;
    return made;
}

Expression* withOwnType(Checker& checker, const Expression* value) {
    Expression* made = checker.nodes().copy(value);
    made->literal = Literal::No;
    made->hasEitherSign = false;
    made->isDeclaredLong = false;
    made->isAlsoUlong = false;
    made->choosesLiteral = false;
    made->memberOf = nullptr;
    return made;
}

const Expression* plainInteger(Checker& checker, const Expression* from) {
    if (from->type->is(TypeKind::Enum)) return coerce(checker, from, from->type->base());
    if (from->memberOf == nullptr) return from;

    Expression* number = checker.nodes().copy(from);
    number->memberOf = nullptr;
    return number;
}

const Expression* coerce(Checker& checker, const Expression* from, const Type* to) {
    if (from->type == to || from->isError()) return from;
    NodeFactory& nodes = checker.nodes();

    if (from->type->isAnyArray()) {
        // For an integer type the address is taken first, and then converted.
        const Type* pointer = to->isAnyPointer() ? to : checker.types.address();
        return coerce(checker, addressOfArray(checker, from, pointer), to);
    }
    if (from->isConstant()) return coerceConstant(nodes, *from, to);

    // Float constants fold without the float library, but a conversion at run time needs it.
    if (to->base()->is(TypeKind::Float)) requireFloats(checker, to, from->span);
    return nodes.conversion(from, to, from->span);
}

const Expression* decay(Checker& checker, const Expression* from) {
    if (!from->type->isAnyArray()) return from;
    return coerce(checker, from, from->type->isString ? checker.types.text() : checker.types.address());
}

const Expression* asDeclared(Checker& checker, const Expression* from) {
    if (!from->isDeclaredLong) return from;

    Expression* declared = checker.nodes().integer(from->integer, checker.types.longInteger(), from->span);
    declared->memberOf = from->memberOf;
    return declared;
}

const Expression* toAddress(Checker& checker, const Expression* from) {
    from = plainInteger(checker, from);

    // With `uword base` and `word offset`, `base + offset` is a word by the rules of arithmetic, and still an address.
    const bool hasAddressWidth = from->type->isInteger() && from->type->scalarSize == checker.machine().pointerSize;
    // A constant is left to `convert`, which can see whether its value is an address.
    if (hasAddressWidth && !from->isConstant()) return coerce(checker, from, checker.types.address());

    // Anything narrower or wider must convert without loss: a ubyte does, and a byte does not.
    return convert(checker, from, checker.types.address());
}

const Expression* toInteger(Checker& checker, const Expression* from, std::string_view role) {
    if (from->isError() || from->type->isInteger()) return from;
    if (from->type->is(TypeKind::Enum)) return plainInteger(checker, from);
    if (from->type->isAnyPointer() || from->type->isAnyArray())
        return coerce(checker, from, checker.types.addressInteger());
    if (from->is(ExpressionKind::Real) && converts(checker, from, checker.types.longInteger()))
        return checker.nodes().literal(static_cast<int64_t>(from->real), from->span);

    return checker.fail(from->span, std::string(role) + " must be an integer, not " + name(*from->type));
}

}  // namespace poly8::sema
