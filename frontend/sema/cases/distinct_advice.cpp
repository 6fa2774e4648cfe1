// The usual advice is to cast the number. But `as` gives a distinct type its raw bits, so for a type that takes
// literals that would lead to another value than the one that is meant: `1 as fixed.q8` is 1/256.
//
// Terms. A *distinct* type, `type hour = ubyte`, is stored as its base but has none of its conversions or operators.
#include "frontend/sema/cases/distinct_advice.hpp"

#include <fmt/core.h>

#include "frontend/sema/cases/literal_cases.hpp"
#include "frontend/sema/cases/operator_cases.hpp"
#include "frontend/sema/checker.hpp"
#include "stdlib/names.hpp"

namespace poly8::sema {
namespace {

bool isFixedPoint(const Type& type) {
    return takesCases(type) && type.symbol->isLibrary && type.symbol->parent->name == library::kFixedPointBlock;
}

std::string adviceForNumber(Checker& checker, const Expression& value, const Type& to) {
    const std::string spelled = spellingOf(checker, to);
    if (!takesLiterals(checker, to)) {
        if (to.base()->isNumber()) return "; cast it with 'as " + spelled + "'";
        return to.is(TypeKind::Struct) ? "; write its fields as a list" : "";
    }
    if (value.isConstant()) return "; only a literal converts, or a const that is declared without a type";
    if (!isFixedPoint(to)) return "; only a literal converts";

    // The library has `fixed.q8_of` and `fixed.q8_of_float` for run-time values.
    const bool hasFloatForm = value.type->is(TypeKind::Float) && to.is(TypeKind::Distinct);
    return fmt::format("; {}_of{}() converts it", spelled, hasFloatForm ? "_float" : "");
}

std::string adviceForFixedPoint(const Type& from, const Type& to) {
    if (to.is(TypeKind::Float)) return "; fixed.to_float() converts it";
    if (to.isInteger()) return "; fixed.floor() or fixed.round() makes it a word";

    const bool areQ8AndQ16 = isFixedPoint(to) && from.is(TypeKind::Distinct) && to.is(TypeKind::Distinct);
    if (!areQ8AndQ16) return "";
    return from.scalarSize < to.scalarSize ? "; fixed.widen() makes a q8 a q16" : "; fixed.narrow() makes a q16 a q8";
}

}  // namespace

std::string spellingOf(Checker& checker, const Type& declared) {
    if (declared.symbol == nullptr) return name(declared);

    // An instance of a generic struct is written with its arguments.
    const Symbol& symbol = *declared.symbol;
    const bool isInstance = symbol.is(SymbolKind::Struct) && symbol.as<Struct>().generic != nullptr;
    NameResolver& names = checker.names();
    const bool isInSight =
        (symbol.is(SymbolKind::Enum) ? names.lookUpEnum(symbol.name) : names.lookUp(symbol.name)) == &symbol;
    return isInstance || isInSight ? name(declared) : qualifiedName(symbol);
}

std::string adviceForValue(Checker& checker, const Expression& value, const Type& to) {
    const Type& from = *value.type;
    if (from.isNumber() && takesCases(to)) return adviceForNumber(checker, value, to);
    if (isFixedPoint(from)) return adviceForFixedPoint(from, to);
    if (!from.is(TypeKind::Distinct) || !from.base()->isNumber() || !to.base()->isNumber()) return "";

    const std::string cast = "'as " + name(*from.base()) + "'";
    if (takesLiterals(checker, from)) return "; " + cast + " gives its raw bits";
    return "; cast it with " + cast + (&to == from.base() ? "" : " first");
}

std::string adviceForCast(Checker& checker, const Expression& value, const Type& to) {
    if (!countsAsLiteral(value) || !takesLiterals(checker, to)) return adviceForValue(checker, value, to);
    return "; for the number itself leave the cast out, since " + spellingOf(checker, to) + " takes literals";
}

}  // namespace poly8::sema
