// What an error says when a plain number meets a distinct type. `as` gives such a type its raw bits, so for the
// library's fixed-point types the usual "cast it" would lead to another value than the one that is meant.
#include <fmt/core.h>

#include <cmath>

#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

bool isFixedPoint(const Type& distinct) {
    return distinct.symbol->isLibrary && distinct.symbol->parent->name == "fixed";
}

}  // namespace

std::string Checker::spellingOf(const Type& distinct) const {
    const Symbol& symbol = *distinct.symbol;
    return lookUp(symbol.name) == &symbol ? std::string(symbol.name) : qualifiedName(symbol);
}

std::string Checker::adviceForNumber(const Expression& value, const Type& distinct) const {
    if (!value.type->isNumber() || !distinct.base()->isNumber()) return "";
    const std::string type = spellingOf(distinct);
    if (!isFixedPoint(distinct)) return "; cast it with 'as " + type + "'";

    const bool isFloat = value.type->is(TypeKind::Float);
    if (!value.isConstant()) return fmt::format("; {}_of{}() converts it", type, isFloat ? "_float" : "");

    // Half of the bits are the fraction's.
    const int bits = 8 * static_cast<int>(distinct.scalarSize);
    const double number = isFloat ? value.real : static_cast<double>(value.integer);
    const double raw = std::round(std::ldexp(number, bits / 2));
    const double limit = std::ldexp(1, bits - 1);
    if (raw < -limit || raw >= limit) return fmt::format("; {} is beyond the range of {}", number, type);
    return fmt::format("; 'as' takes the raw bits, so {} is written '({} as {})'", number, static_cast<int64_t>(raw),
                       type);
}

}  // namespace poly8::sema
