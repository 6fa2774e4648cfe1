// The usual advice is to cast the number. But `as` gives a distinct type its raw bits, so for the library's fixed-point
// types that would lead to another value than the one that is meant: `1 as fixed.q8` is 1/256.
//
// Terms. A *distinct* type, `type hour = ubyte`, is stored as its base but has none of its conversions or operators.
#include "frontend/sema/expressions/distinct_advice.hpp"

#include <fmt/core.h>

#include <cmath>

#include "frontend/sema/checker.hpp"
#include "stdlib/names.hpp"

namespace poly8::sema {
namespace {

bool isFixedPoint(const Type& distinct) {
    return distinct.symbol->isLibrary && distinct.symbol->parent->name == library::kFixedPointBlock;
}

// For 1.5 and fixed.q8, the advice is `(384 as fixed.q8)`. These types are signed, and half of their bits are the
// fraction's.
std::string adviceForFixedPointConstant(double number, const Type& distinct, const std::string& spelled) {
    const int bits = 8 * static_cast<int>(distinct.scalarSize);
    const double raw = std::round(std::ldexp(number, bits / 2));
    const double limit = std::ldexp(1, bits - 1);
    if (raw < -limit || raw >= limit) return fmt::format("; {} is beyond the range of {}", number, spelled);

    return fmt::format("; 'as' takes the raw bits, so {} is written '({} as {})'", number, static_cast<int64_t>(raw),
                       spelled);
}

}  // namespace

std::string spellingOf(Checker& checker, const Type& distinct) {
    const Symbol& symbol = *distinct.symbol;
    return checker.names().lookUp(symbol.name) == &symbol ? std::string(symbol.name) : qualifiedName(symbol);
}

std::string adviceForNumber(Checker& checker, const Expression& value, const Type& distinct) {
    if (!value.type->isNumber() || !distinct.base()->isNumber()) return "";

    const std::string spelled = spellingOf(checker, distinct);
    if (!isFixedPoint(distinct)) return "; cast it with 'as " + spelled + "'";

    // The library has `fixed.q8_of` and `fixed.q8_of_float` for run-time values.
    const bool isFloat = value.type->is(TypeKind::Float);
    if (!value.isConstant()) return fmt::format("; {}_of{}() converts it", spelled, isFloat ? "_float" : "");

    return adviceForFixedPointConstant(isFloat ? value.real : static_cast<double>(value.integer), distinct, spelled);
}

}  // namespace poly8::sema
