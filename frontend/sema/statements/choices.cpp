// A choice is converted to the type of the tested value. A `when` on an enum tests its number, so it takes what `==`
// does: any number, but no member of another enum.
#include "frontend/sema/statements/choices.hpp"

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/array_literals.hpp"
#include "frontend/sema/declarations/enums.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"

namespace poly8::sema {
namespace {

// In the warning, to keep it readable. The rest are only counted.
constexpr size_t kMostListedMembers = 8;

// A constant becomes 32 bits wide, or `when 5 { 300 -> ... }` would be refused because 300 is no ubyte.
const Expression* toTestedNumber(Checker& checker, const Expression* value) {
    if (value->type->is(TypeKind::Distinct) && value->type->base()->isInteger()) return value;

    value = toInteger(checker, value, "the value of a 'when'");
    const bool widens = value->isConstant() && value->type->scalarSize < 4;
    return widens ? coerce(checker, value, checker.types.longInteger()) : value;
}

}  // namespace

Choices::Choices(Checker& owner, const ast::Expression& tested)
    : checker(owner), original(checkValue(owner, tested)), number(toTestedNumber(owner, original)) {}

// A constant, or a list or a range of them.
Expressions Choices::checkValues(const ast::Expression& written) {
    const ScopedContext folding = checker.enter(checker.context().forConstant());
    if (!requireSameEnum(checker, *original, written)) return {checker.nodes().poison(written.span)};

    if (isArrayLiteral(written)) return checkElements(checker, written, number->type).values;
    return {checkConverted(checker, written, number->type)};
}

std::vector<int64_t> Choices::add(const ast::Expressions& written) {
    const size_t failuresBefore = checker.report().failureCount();
    std::vector<int64_t> values;
    for (const ast::Expression* each : written) {
        for (const Expression* value : checkValues(*each)) {
            if (value->isError()) break;

            // `knownValue` also takes the address of a memory-mapped variable, which is a number already.
            const std::optional<int64_t> known = knownValue(*value);
            if (!known)
                checker.report().error(each->span, "a choice must be a constant");
            else if (!taken.insert(*known).second)
                checker.report().error(each->span,
                                       "an earlier choice has the value " + std::to_string(*known) + " too");
            else
                values.push_back(*known);
        }
    }
    isFaulty |= checker.report().failureCount() != failuresBefore;
    return values;
}

void Choices::warnOfMissingMembers() {
    if (isFaulty || !original->type->is(TypeKind::Enum)) return;

    std::vector<const Constant*> missing = membersOf(*original->type);
    std::erase_if(missing, [&](const Constant* member) { return taken.contains(member->value->integer); });
    if (missing.empty()) return;

    const size_t listed = std::min(missing.size(), kMostListedMembers);
    std::string names;
    for (size_t i = 0; i < listed; i++) names += (i == 0 ? "" : ", ") + std::string(missing[i]->name);
    if (listed < missing.size()) names += " and " + std::to_string(missing.size() - listed) + " more";
    checker.report().warning(original->span, "this 'when' misses " + names + "; add " +
                                                 (missing.size() == 1 ? "a choice" : "choices") + ", or an 'else'");
}

}  // namespace poly8::sema
