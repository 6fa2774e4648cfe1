// The container's form decides which node is made, so that the cheapest test is used:
//
//     x in a to b          InRange   two comparisons; the bounds may be run-time values
//     x in [1, 5, 9]       InList    a comparison with each constant, and no array in the image
//     x in table           InArray   a loop; also for a long list, and for a range with a step such as 2
//
// A constant needle in a constant range or list is folded.
//
// Terms:
// - An *open* value is one such as the generic call `factorial(6)`, whose integer type is still to be chosen by its
//   *receiver*, the place that takes it; `finalize` tells it that type and gives the real node.
// - A *poisoned* expression has the error type: its mistake has been reported, and must cause no second message.
// - A *Slice* is an array parameter: the address and the length of the caller's array.
// - `convert` is the implicit conversion, which may refuse; `converts` asks whether it would succeed; `coerce` converts
//   with no check.
#include "frontend/sema/expressions/containment.hpp"

#include <algorithm>
#include <cstdlib>

#include "frontend/sema/cases/operator_cases.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/array_literals.hpp"
#include "frontend/sema/constants/constant_expressions.hpp"
#include "frontend/sema/declarations/enums.hpp"
#include "frontend/sema/declarations/type_rules.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"
#include "frontend/sema/expressions/operand_types.hpp"
#include "frontend/sema/references/slices.hpp"

namespace poly8::sema {
namespace {

// In constants. Each comparison is quicker than a round of a loop, but takes more room than an element of an array. So
// a list that is longer than this becomes an array, and is searched.
constexpr size_t kLongestComparedList = 8;

// A range without gaps: its step is 1 or -1. A faulty step counts as 1, and `inRange` then poisons the result.
bool isContiguousRange(Checker& checker, const ast::Expression& written) {
    return isRange(written) && std::abs(constantStep(checker, written).value_or(1)) == 1;
}

const Expression* inRange(Checker& checker, const Expression* needle, const ast::Expression& range, Span span) {
    NodeFactory& nodes = checker.nodes();
    const std::optional<int64_t> step = constantStep(checker, range);

    // The needle, the first bound and the last.
    Expressions operands = finalizeTogether(
        checker, {needle, checkOpenValue(checker, *range.operands[0]), checkOpenValue(checker, *range.operands[1])});
    for (const Expression*& operand : operands)
        if (!operand->type->is(TypeKind::Float)) operand = toInteger(checker, operand, "a value in a range");
    if (!step || anyPoisoned(operands)) return nodes.poison(span);
    for (const Expression*& operand : operands) operand = besideUlong(checker, operand, *operands[0]->type);

    // `x in 9 downto 1` has its upper bound first.
    const bool isReversed = *step < 0;
    if (allIntegerConstants(operands)) {
        const int64_t value = operands[0]->integer;
        const int64_t lower = operands[isReversed ? 2 : 1]->integer;
        const int64_t upper = operands[isReversed ? 1 : 2]->integer;
        return nodes.boolean(lower <= value && value <= upper, span);
    }

    // All three are compared in one type, by the rules of `<=`. So a negative bound makes the test of a ubyte signed:
    // 255 is in `-1 to 5`.
    const Type* type = commonType(checker.types, operands);
    if (type == nullptr)
        return checker.fail(span, "no type holds both the " + name(*needle->type) + " and the bounds of this range");
    for (const Expression*& operand : operands) operand = coerce(checker, operand, type);

    Expression* made = nodes.node(ExpressionKind::InRange, checker.types.boolean(), span, std::move(operands));
    made->isReversed = isReversed;
    return made;
}

const Expression* inArray(Checker& checker, const Expression* needle, const Expression* array, Span span) {
    if (needle->isError() || array->isError()) return checker.nodes().poison(span);
    if (!array->type->isAnyArray())
        return checker.fail(array->span, "'in' needs an array, a string or a range, not " + name(*array->type));

    // A bool may be looked for among integers, as 0 or 1.
    const Type* element = array->type->element;
    if (needle->type->is(TypeKind::Bool) && element->isInteger())
        needle = coerce(checker, needle, checker.types.ubyte());

    // As with `==`, any number may be looked for among the values of an enum, unless it is of another.
    if (!requireSameEnum(checker, *needle, *checker.nodes().result(0, element, array->span), span))
        return checker.nodes().poison(span);
    const bool isNumberAmongEnums = element->is(TypeKind::Enum) && needle->type != element;
    needle = isNumberAmongEnums ? coerce(checker, convert(checker, needle, element->base()), element)
                                : convert(checker, needle, element);
    if (needle->isError()) return needle;

    findEqualities(checker, element, span);
    return checker.nodes().node(ExpressionKind::InArray, checker.types.boolean(), span, {needle, array});
}

// This looks at the syntax, because the list cannot be checked before the needle's type is decided.
bool startsWithNumber(const ast::Expression& list) {
    return list.kind == ast::ExpressionKind::Array && !list.operands.empty() &&
           list.operands[0]->kind == ast::ExpressionKind::Integer;
}

// The list's values take the needle's type, so the needle must have one first.
const Expression* needleForList(Checker& checker, const Expression* needle, const ast::Expression& list) {
    // An open needle has none, and takes the type that the list would have alone: a uword in
    // `factorial(6) in [1, 720]`.
    if (isOpen(needle)) needle = finalize(checker, needle, {checkElements(checker, list, nullptr).type});
    needle = plainInteger(checker, decay(checker, needle));

    // As for an array, a bool may be looked for among integers.
    if (needle->type->is(TypeKind::Bool) && startsWithNumber(list))
        return coerce(checker, needle, checker.types.ubyte());
    return needle;
}

const Expression* inList(Checker& checker, const Expression* written, const ast::Expression& list, Span span) {
    NodeFactory& nodes = checker.nodes();
    const Expression* needle = needleForList(checker, written, list);
    if (!requireValue(checker, needle->type, needle->span, "a value in a list")) return nodes.poison(span);

    // A constant needle has the type that its own value needs, and the list need not fit in that: `5 in [5, 300]`.
    const bool isConstantInteger = needle->isConstant() && needle->type->isInteger() && needle->type->scalarSize < 4;
    const Type* type = isConstantInteger ? checker.types.longInteger() : needle->type;
    Elements elements = checkElements(checker, list, type);
    Expressions& values = elements.values;
    if (elements.type->isError() || anyPoisoned(values)) return nodes.poison(span);

    // A case of `==` may find other values equal than their bits are.
    findEqualities(checker, type, span);
    const bool hasEquality = type->is(TypeKind::Distinct) && type->symbol->as<DistinctType>().equality != nullptr;
    const bool areAllNumbers = allIntegerConstants(values) && !hasEquality;
    if (areAllNumbers && needle->isConstant())
        return nodes.boolean(std::ranges::find(values, needle->integer, &Expression::integer) != values.end(), span);

    // The comparisons of an InList take only integer constants, so floats and addresses are searched in an array too.
    // An empty list gets its error where the array is made.
    if (!areAllNumbers || values.empty() || values.size() > kLongestComparedList) {
        const Expression* array = checkArrayLiteral(checker, list, checker.types.slice(type));
        return inArray(checker, needle, array, span);
    }

    // The needle is the node's first operand.
    values.insert(values.begin(), needle);
    return nodes.node(ExpressionKind::InList, checker.types.boolean(), span, std::move(values));
}

// In `2 in [LOW, HIGH]` and `[1, 2] in [ORIGIN, HOME]` only the items can tell the type. That of the first, if it is a
// constant of a distinct type or a struct, and otherwise null.
const Type* typeOfNamedItems(Checker& checker, const ast::Expression& list) {
    if (list.kind != ast::ExpressionKind::Array || list.operands.empty()) return nullptr;

    const Symbol* first = checker.names().peek(*list.operands[0]);
    const Expression* value =
        first != nullptr && first->is(SymbolKind::Constant) ? first->as<Constant>().value : nullptr;
    return value != nullptr && (value->type->is(TypeKind::Distinct) || value->type->is(TypeKind::Struct)) ? value->type
                                                                                                          : nullptr;
}

// `[1, 2] in walls`. Only the array can tell that the list is a struct.
const Expression* listInArray(Checker& checker, const ast::Expression& written) {
    const Expression* array = checkValue(checker, *written.operands[1]);
    if (array->isError()) return checker.nodes().poison(written.span);

    const bool holdsStructs = array->type->isAnyArray() && array->type->element->is(TypeKind::Struct);
    const Expression* needle = checkValue(checker, *written.operands[0], holdsStructs ? array->type->element : nullptr);
    return inArray(checker, needle, array, written.span);
}

}  // namespace

const Expression* checkContainment(Checker& checker, const ast::Expression& written) {
    const ast::Expression& container = *written.operands[1];
    allowSlice(checker, container);
    if (isArrayLiteral(*written.operands[0]) && !isArrayLiteral(container)) return listInArray(checker, written);

    if (const Type* type = typeOfNamedItems(checker, container))
        return inList(checker, checkConverted(checker, *written.operands[0], type), container, written.span);

    const Expression* needle = checkOpenValue(checker, *written.operands[0]);
    if (isArrayLiteral(container) && !requireSameEnum(checker, *needle, container))
        return checker.nodes().poison(written.span);
    if (isContiguousRange(checker, container)) return inRange(checker, needle, container, written.span);
    if (isArrayLiteral(container)) return inList(checker, needle, container, written.span);

    // The array goes first, since an open needle takes the type of its elements.
    const Expression* array = checkValue(checker, container);
    return inArray(checker, finalize(checker, needle, {array->type->element}), array, written.span);
}

}  // namespace poly8::sema
