// A literal is first flattened into one item for each element, with the repetitions and ranges expanded. Then each item
// is checked, the element type is inferred if none is given, and each value is converted to it.
//
// Terms:
// - A *static* value is a constant, or an address that is fixed once the program is laid out, so it can be data in the
//   image.
// - A *poisoned* expression has the error type: its mistake has been reported, and must cause no second message.
// - A *literal* is a constant whose type the program did not choose, so it can take that of its neighbour. `Literal` is
//   Plain for `2`, Wide for `$0002` (at least a word), Untyped for a `const` without a type (always the smallest type
//   for its value), and No for all else.
// - In the context `forConstant`, calls are run at once.
// - `canMakeValues` charges work to the limit on a program's size, and past it reports an error and gives false.
#include "frontend/sema/constants/array_literals.hpp"

#include <algorithm>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/cases/operator_cases.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/comprehensions.hpp"
#include "frontend/sema/constants/constant_data.hpp"
#include "frontend/sema/constants/list_items.hpp"
#include "frontend/sema/constants/struct_literals.hpp"
#include "frontend/sema/declarations/structs.hpp"
#include "frontend/sema/declarations/type_rules.hpp"
#include "frontend/sema/expressions/comparisons_in_lists.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"
#include "frontend/sema/expressions/operand_types.hpp"

namespace poly8::sema {
namespace {

// `len([0] * 60000)` expands its list only to count it. That makes no nodes, but a program full of such calls must
// still come to an end. So this many counted elements are charged as one expression to the limit on a program's size.
// The ratio is a heuristic.
constexpr size_t kCountedElementsPerValue = 8;

// A mistake in a repeated item, or in a comprehension's value, may be met for each of thousands of elements. After this
// many failures the rest of a list is not checked.
constexpr size_t kMostFailuresInList = 20;

// The smallest type that holds all the values: `[1, 300]` has uwords. An element that is no plain number also asks for
// its own width, so `[$0001, 2]` has uwords too.
const Type* commonIntegerType(const Types& types, const Expressions& values) {
    int64_t lowest = 0;
    int64_t highest = 0;
    uint32_t size = 1;
    for (const Expression* value : values) {
        // An element such as `lsb(&table)` has no value yet. Its `integer` is 0, so only its width counts.
        if (value->literal != Literal::Plain) size = std::max(size, value->type->scalarSize);
        lowest = std::min(lowest, value->integer);
        highest = std::max(highest, value->integer);
    }

    const auto isUlong = [](const Expression* value) { return value->type->is(TypeKind::Ulong); };
    const auto fitsUlong = [&](const Expression* value) { return constantFits(*value, *types.ulong()); };
    if (std::ranges::any_of(values, isUlong) && std::ranges::all_of(values, fitsUlong)) return types.ulong();

    // A first element with a type of its own decides the sign, if it can: `[1 as byte, 2]` has bytes.
    const Type* first = values[0]->type;
    const bool firstDecides =
        values[0]->literal == Literal::No && first->scalarSize == size && fits(lowest, *first) && fits(highest, *first);
    return firstDecides ? first : smallestType(types, lowest, highest, size);
}

// For a list whose place expects no type, as in `var names = ["ada", "kim"]`.
const Type* inferElementType(Checker& checker, const Expressions& values, Span span) {
    Types& types = checker.types;
    if (anyPoisoned(values)) return types.error();
    if (values.empty()) return checker.failType(span, "an empty list has no type here");

    const auto all = [&](auto holds) {
        return std::ranges::all_of(values, [&](const Expression* value) { return holds(*value->type); });
    };
    if (all([](const Type& type) { return type.isInteger(); })) return commonIntegerType(types, values);
    if (all([](const Type& type) { return type.isNumber(); })) return types.real();
    if (all([](const Type& type) { return type.isString; })) return types.text();

    // Bools, or pointers, structs or distinct values of one type.
    const Type* first = values[0]->type;
    if (!first->isAnyArray() && all([&](const Type& type) { return &type == first; })) return first;

    // `[GRAVITY, 0.5]` and `[START, State::HOP]`: the items that have no such type of their own convert to it.
    const auto typed = std::ranges::find_if(
        values, [](const Expression* value) { return takesCases(*value->type) || value->type->is(TypeKind::Enum); });
    const auto joins = [&](const Expression* value) { return converts(checker, value, (*typed)->type); };
    if (typed != values.end() && std::ranges::all_of(values, joins)) return (*typed)->type;

    // A table of addresses, as in `[&table, "text", 0]`.
    if (all([](const Type& type) { return type.isInteger() || type.isAnyPointer() || type.isAnyArray(); }))
        return types.address();
    return checker.failType(span, "the values of this list have no common type");
}

// A number, or a struct of numbers.
bool holdsOnlyConstants(const Expression* value) {
    if (!value->is(ExpressionKind::Compound)) return value->isConstant();
    return std::ranges::all_of(value->operands, holdsOnlyConstants);
}

// A repeated constant is checked once, and its node is shared. Anything else is checked again for each copy, so that
// `[[0, 0]] * 4` makes four struct instances.
bool repeatsConstant(const Items& items, size_t position, const Expressions& values) {
    const size_t original = items[position].original;
    return original != position && holdsOnlyConstants(values[original]);
}

// A range may run through the bit patterns of a type of the other sign, as in `byte[] all = 0 to 255`, so its members
// are cast where they do not convert. The cast still refuses a value that needs more bits.
const Expression* toElement(Checker& checker, const Item& item, const Expression* value, const Type* type) {
    const bool changesSign = item.isOfRange() && type->isInteger() && !converts(checker, value, type);
    return changesSign ? cast(checker, value, type, item.span) : convert(checker, value, type);
}

// Checks the items and converts them to `type`, which is inferred if it is null.
Elements checkItems(Checker& checker, const Items& items, const Type* type, Span span) {
    if (!checker.canMakeValues(items.size(), span)) return {.type = checker.types.error()};

    const size_t failuresBefore = checker.report().failureCount();
    const auto isHopeless = [&] { return checker.report().failureCount() > failuresBefore + kMostFailuresInList; };

    Expressions values;
    for (size_t i = 0; i < items.size(); i++) {
        if (isHopeless()) return {.type = checker.types.error()};
        const bool isShared = repeatsConstant(items, i, values);
        values.push_back(isShared ? values[items[i].original] : checkItem(checker, items[i], type));

        // A shared struct still counts by its size, since each copy of it is visited from here on.
        const bool isSharedStruct = isShared && !values[i]->operands.empty();
        if (isSharedStruct && !checker.canMakeValues(sizeOf(*values[i]->type), span))
            return {.type = checker.types.error()};
    }

    // An original comes before its copies, so it has been converted when they share it.
    if (type == nullptr) type = inferElementType(checker, values, span);
    for (size_t i = 0; i < items.size(); i++) {
        if (isHopeless()) return {.type = checker.types.error()};
        const bool isShared = repeatsConstant(items, i, values);
        values[i] = isShared ? values[items[i].original] : toElement(checker, items[i], values[i], type);
    }
    return {std::move(values), type};
}

// ---- Rows

bool isList(const Item& item) { return !item.isOfRange() && isArrayLiteral(*item.written); }

// Whether `written` has the form of a value of the type. A list may be a struct, an instance of one, or the address of
// an array.
bool hasFormOf(Checker& checker, const ast::Expression& written, const Type* type) {
    if (type->is(TypeKind::Array)) return isArrayLiteral(written) || checkValue(checker, written)->type->isAnyArray();
    if (!isArrayLiteral(written)) return converts(checker, checkArgument(checker, written, type), type);

    const Type* holder = type->isPointerToStruct() ? type->element : type;
    if (!holder->is(TypeKind::Struct)) {
        const Expression* address = checker.nodes().result(0, checker.types.pointerTo(type), written.span);
        return type->isAnyPointer() || converts(checker, address, type);
    }
    const ast::Expression* list = isPlainList(written) ? expandComprehension(checker, written) : nullptr;
    if (list == nullptr) return false;

    requireLayout(checker, holder);
    const std::vector<Field>& fields = holder->symbol->as<Struct>().fields;
    const ast::Expressions parts = listItems(checker, list->operands);
    const auto fitsField = [&](const ast::Expression* part, const Field& field) {
        return hasFormOf(checker, *part, field.type);
    };
    return parts.empty() || std::ranges::equal(parts, fields, fitsField);
}

// Inner lists are rows, unless the list is valid read flat. The number of items tells which, except for rows of one
// element, and for a number that is wrong either way. There the first inner list decides.
bool isWrittenInRows(Checker& checker, const Items& items, const Type& array) {
    const auto list = std::ranges::find_if(items, isList);
    if (array.columns == 0 || list == items.end()) return false;

    const bool hasItemPerElement = items.size() == array.length;
    const bool hasItemPerRow = items.size() == array.length / array.columns;
    if (hasItemPerElement != hasItemPerRow) return hasItemPerRow;

    return !hasFormOf(checker, *list->written, array.element);
}

// False after an error.
bool requireCount(Checker& checker, const std::string& subject, size_t wanted, std::string_view noun, size_t given,
                  Span span) {
    if (given == wanted) return true;
    checker.report().error(span, subject + " has " + counted(wanted, noun) + ", but this gives " +
                                     counted(given, noun == "row" ? noun : "value"));
    return false;
}

Expressions checkRows(Checker& checker, const Items& rows, const Type& array, const std::string& subject) {
    const Type* rowType = checker.types.array(array.element, array.columns);
    Expressions values;
    for (const Item& row : rows) {
        if (!isList(row)) {
            checker.report().error(
                row.span, "each row of " + subject + " is a list, such as [0] * " + std::to_string(array.columns));
            return {};
        }

        const Expressions cells = checkArrayItems(checker, *row.written, rowType, "a row of " + subject);
        if (cells.empty()) return {};
        values.insert(values.end(), cells.begin(), cells.end());
    }
    return values;
}

// ---- Literals as values

// The element type that a place of the type `wanted` asks for, or null. A `str` place asks for none: programs pass any
// list there, as an address. The `element` of a distinct type is its base, and says nothing of a list.
const Type* wantedElement(Checker& checker, const Type* wanted) {
    if (wanted == nullptr || wanted->element == nullptr) return nullptr;
    if (wanted->base() != wanted || wanted == checker.types.text()) return nullptr;
    return wanted->isPointerToStruct() ? nullptr : wanted->element;
}

}  // namespace

std::optional<uint32_t> literalLength(Checker& checker, const ast::Expression& literal) {
    const std::optional<Items> items = itemsOf(checker, literal);
    if (!items) return std::nullopt;

    // The result is not needed: past the limit this has reported the error, and the length is right all the same.
    checker.canMakeValues(items->size() / kCountedElementsPerValue, literal.span);
    return items->size();
}

Elements checkElements(Checker& checker, const ast::Expression& literal, const Type* type) {
    const ScopedContext folding = checker.enter(checker.context().forConstant());
    const std::optional<Items> items = itemsOf(checker, literal);
    if (!items) return {.type = checker.types.error()};

    Elements elements = checkItems(checker, *items, type, literal.span);
    for (const Expression*& value : elements.values) value = staticData(checker, value);
    return elements;
}

Expressions checkArrayItems(Checker& checker, const ast::Expression& literal, const Type* array,
                            const std::string& subject) {
    const std::optional<Items> items = itemsOf(checker, literal);
    if (!items) return {};

    if (isWrittenInRows(checker, *items, *array)) {
        if (!requireCount(checker, subject, array->length / array->columns, "row", items->size(), literal.span))
            return {};
        return checkRows(checker, *items, *array, subject);
    }

    // The items are checked even if their number is wrong, so that their own errors are found in the same run.
    Expressions values = checkItems(checker, *items, array->element, literal.span).values;
    return requireCount(checker, subject, array->length, "element", items->size(), literal.span) ? values
                                                                                                 : Expressions{};
}

const Expression* checkArrayLiteral(Checker& checker, const ast::Expression& literal, const Type* wanted) {
    // The place is faulty and has had its error. Without a type the list could only cause another.
    if (wanted != nullptr && wanted->isError()) return checker.nodes().poison(literal.span);

    // Where a `^^Point` is wanted, `[1, 2]` gives the fields of one struct, and is no array.
    if (wanted != nullptr && wanted->isPointerToStruct() && isPlainList(literal))
        return checkStructLiteral(checker, literal, wanted);

    if (wanted != nullptr && wanted->is(TypeKind::Struct)) return checkStructValue(checker, literal, wanted);

    // The list is passed by its address, so its words are never split into a low and a high half.
    Elements elements = checkElements(checker, literal, wantedElement(checker, wanted));
    const Type* type = arrayType(checker, elements.type, {.length = std::ssize(elements.values)}, literal.span);
    if (type->isError() || anyPoisoned(elements.values)) return checker.nodes().poison(literal.span);
    requireFloats(checker, type, literal.span);

    // The list becomes a variable without a name, and the expression is a use of that.
    Variable& list = checker.literals().newList(type, literal.span, checker.context().scope);
    list.data = std::move(elements.values);
    return checker.nodes().variable(list, literal.span);
}

}  // namespace poly8::sema
