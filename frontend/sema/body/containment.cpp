// `x in a to b`, `x in [1, 2]` and `x in array`.
#include <algorithm>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

// A longer list of constants is searched as an array.
constexpr size_t kLongestComparedList = 8;

const Expression* inRange(Checker& checker, const Expression* needle, const ast::Expression& range, Span span) {
    std::optional<int64_t> step = range.kind == ast::ExpressionKind::Range ? 1 : -1;
    if (range.operands.size() > 2) step = checker.constantInteger(*range.operands[2], "the step of this range");
    Expressions operands =
        checker.settleTogether({needle, checker.openValue(*range.operands[0]), checker.openValue(*range.operands[1])});
    for (const Expression*& operand : operands)
        if (!operand->type->is(TypeKind::Float)) operand = checker.toInteger(operand, "a value in a range");
    if (!step || std::ranges::any_of(operands, &Expression::isError)) return checker.faulty(span);
    const bool isReversed = *step < 0;
    if (std::ranges::all_of(operands, [](const Expression* each) { return each->is(ExpressionKind::Integer); })) {
        const int64_t value = operands[0]->integer;
        const bool holds =
            operands[isReversed ? 2 : 1]->integer <= value && value <= operands[isReversed ? 1 : 2]->integer;
        return checker.integer(holds ? 1 : 0, checker.types.boolean(), span);
    }
    const Type* type = checker.commonType(operands);
    if (type == nullptr)
        return checker.fail(span, "no type holds both the " + name(*needle->type) + " and the bounds of this range");
    for (const Expression*& operand : operands) operand = checker.coerce(operand, type);
    Expression* made = checker.node(ExpressionKind::InRange, checker.types.boolean(), span, std::move(operands));
    made->isReversed = isReversed;
    return made;
}

bool isUnitRange(Checker& checker, const ast::Expression& written) {
    if (written.kind != ast::ExpressionKind::Range && written.kind != ast::ExpressionKind::RangeDown) return false;
    return written.operands.size() == 2 ||
           std::abs(checker.constantInteger(*written.operands[2], "the step of this range").value_or(1)) == 1;
}

const Expression* inArray(Checker& checker, const Expression* needle, const Expression* array, Span span) {
    if (needle->isError() || array->isError()) return checker.faulty(span);
    if (!array->type->isAnyArray())
        return checker.fail(array->span, "'in' needs an array, a string or a range, not " + name(*array->type));
    if (needle->type->is(TypeKind::Bool) && array->type->element->isInteger())
        needle = checker.coerce(needle, checker.types.ubyte());
    needle = checker.convert(needle, array->type->element);
    if (needle->isError()) return needle;
    return checker.node(ExpressionKind::InArray, checker.types.boolean(), span, {needle, array});
}

const Expression* inList(Checker& checker, const Expression* needle, const ast::Expression& list, Span span) {
    if (needle->open != nullptr) {
        const Type* element = nullptr;
        checker.arrayElements(list, element);
        needle = checker.settle(needle, {element});
    }

    needle = checker.decay(needle);
    if (needle->type->is(TypeKind::Bool) && list.kind == ast::ExpressionKind::Array && !list.operands.empty() &&
        list.operands[0]->kind == ast::ExpressionKind::Integer)
        needle = checker.coerce(needle, checker.types.ubyte());
    if (needle->isError() || !checker.requireScalar(needle->type, needle->span, "a value in a list"))
        return checker.faulty(span);
    const Type* type = needle->isConstant() && needle->type->isInteger() ? checker.types.longInteger() : needle->type;
    Expressions operands = checker.arrayElements(list, type);
    if (type->isError() || std::ranges::any_of(operands, &Expression::isError)) return checker.faulty(span);
    const bool allIntegers =
        std::ranges::all_of(operands, [](const Expression* each) { return each->is(ExpressionKind::Integer); });
    if (allIntegers && needle->isConstant()) {
        const bool holds = std::ranges::find(operands, needle->integer, &Expression::integer) != operands.end();
        return checker.integer(holds ? 1 : 0, checker.types.boolean(), span);
    }
    if (!allIntegers || operands.empty() || operands.size() > kLongestComparedList)
        return inArray(checker, needle, checker.arrayLiteral(list, checker.types.slice(type, false)), span);
    operands.insert(operands.begin(), needle);
    return checker.node(ExpressionKind::InList, checker.types.boolean(), span, std::move(operands));
}

}  // namespace

const Type* Checker::commonType(Expressions operands) {
    // Constants adapt to what the others have settled.
    std::ranges::stable_partition(operands, [](const Expression* operand) { return !operand->isConstant(); });
    const Type* type = operands[0]->type;
    for (size_t i = 1; i < operands.size() && type != nullptr; i++)
        type = commonType(result(0, type, operands[i]->span), operands[i]);
    return type;
}

const Expression* Checker::checkContainment(const ast::Expression& written) {
    const Expression* needle = openValue(*written.operands[0]);
    const ast::Expression& container = *written.operands[1];
    if (isUnitRange(*this, container)) return inRange(*this, needle, container, written.span);
    if (isArrayLiteral(container)) return inList(*this, needle, container, written.span);

    const Expression* array = value(container);
    return inArray(*this, settle(needle, {array->type->element}), array, written.span);
}

}  // namespace poly8::sema
