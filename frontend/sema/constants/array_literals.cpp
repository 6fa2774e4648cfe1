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
// - In the context `forConstant`, calls of the library's pure subs are folded too.
// - `canMakeValues` charges work to the limit on a program's size, and past it reports an error and gives false.
#include "frontend/sema/constants/array_literals.hpp"

#include <algorithm>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/constant_expressions.hpp"
#include "frontend/sema/constants/struct_literals.hpp"
#include "frontend/sema/declarations/type_rules.hpp"
#include "frontend/sema/expressions/comparisons_in_lists.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"

namespace poly8::sema {
namespace {

// `len([0] * 60000)` expands its list only to count it. That makes no nodes, but a program full of such calls must
// still come to an end. So this many counted elements are charged as one expression to the limit on a program's size.
// The ratio is a heuristic.
constexpr size_t kCountedElementsPerValue = 8;

// One element, not yet checked.
struct Item {
    const ast::Expression* written = nullptr;  // null for a member of a range
    int64_t rangeValue = 0;
    Span span;
    size_t original = 0;  // the position of the item that `* count` has repeated here, or else its own

    bool isOfRange() const { return written == nullptr; }
};

using Items = std::vector<Item>;

bool isTooLong(const Items& items) { return std::ssize(items) > kLongestLiteral; }

// Each `append` function returns false after an error.
bool appendItems(Checker& checker, const ast::Expression& literal, Items& items);

bool appendRange(Checker& checker, const ast::Expression& range, Items& items) {
    const std::optional<std::vector<int64_t>> values = constantRange(checker, range);
    if (!values) return false;

    for (const int64_t value : *values)
        items.push_back({.rangeValue = value, .span = range.span, .original = items.size()});
    return true;
}

// `[1, 2] * 3`. Copying stops just past the limit, which the caller reports, so nested repetitions cannot fill memory.
bool appendRepetition(Checker& checker, const ast::Expression& product, Items& items) {
    const size_t first = items.size();
    const auto times = constantInRange(checker, *product.operands[1], "a repeat count", 1, kLongestLiteral);
    if (!times || !appendItems(checker, *product.operands[0], items)) return false;

    // The loop reads on into the copies that it has made, so one index serves for all rounds. Each copy keeps the
    // `original` of the item that it repeats.
    const size_t copies = (items.size() - first) * static_cast<size_t>(*times - 1);
    for (size_t i = 0; i < copies && !isTooLong(items); i++) {
        const Item repeated = items[first + i];  // by value, since the vector may move
        items.push_back(repeated);
    }
    return true;
}

bool appendItems(Checker& checker, const ast::Expression& literal, Items& items) {
    // The literal is a list, a range, a `+` of two literals, or else a `*` of a literal and a count.
    bool isSound = true;
    if (literal.kind == ast::ExpressionKind::Array) {
        for (const ast::Expression* each : listItems(checker, literal.operands))
            items.push_back({.written = each, .span = each->span, .original = items.size()});
    } else if (isRange(literal)) {
        isSound = appendRange(checker, literal, items);
    } else if (literal.op == Operator::Add) {
        isSound =
            appendItems(checker, *literal.operands[0], items) && appendItems(checker, *literal.operands[1], items);
    } else {
        isSound = appendRepetition(checker, literal, items);
    }
    if (!isSound || !isTooLong(items)) return isSound;

    checker.report().error(literal.span, "an array literal may have at most " + counted(kLongestLiteral, "element"));
    return false;
}

// Nothing after an error. Once the program is past its limit on values, no more literals are expanded; a count of 0
// asks about that without charging anything.
std::optional<Items> flatten(Checker& checker, const ast::Expression& literal) {
    Items items;
    if (!checker.canMakeValues(0, literal.span) || !appendItems(checker, literal, items)) return std::nullopt;
    return items;
}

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

    // Bools, or pointers or distinct values of one type.
    const Type* first = values[0]->type;
    if (first->isScalar() && all([&](const Type& type) { return &type == first; })) return first;

    // A table of addresses, as in `[&table, "text", 0]`.
    if (all([](const Type& type) { return type.isInteger() || type.isAnyPointer() || type.isAnyArray(); }))
        return types.address();
    return checker.failType(span, "the values of this list have no common type");
}

// A repeated constant is checked once, and its node is shared. Anything else is checked again for each copy, so that
// `[[0, 0]] * 4` makes four struct instances.
bool repeatsConstant(const Items& items, size_t position, const Expressions& values) {
    const size_t original = items[position].original;
    return original != position && values[original]->isConstant();
}

// A range may run through the bit patterns of a type of the other sign, as in `byte[] all = 0 to 255`, so its members
// are cast where they do not convert. The cast still refuses a value that needs more bits.
const Expression* toElement(Checker& checker, const Item& item, const Expression* value, const Type* type) {
    const bool changesSign = item.isOfRange() && type->isInteger() && !converts(checker, value, type);
    return staticValue(checker, changesSign ? cast(checker, value, type, item.span) : convert(checker, value, type));
}

// The element type that a place of the type `wanted` asks for, or null. A `str` place asks for none: programs pass any
// list there, as an address. The `element` of a distinct type is its base, and says nothing of a list.
const Type* wantedElement(Checker& checker, const Type* wanted) {
    if (wanted == nullptr || wanted->element == nullptr) return nullptr;
    if (wanted->is(TypeKind::Distinct) || wanted == checker.types.text()) return nullptr;
    return wanted->element->isScalar() ? wanted->element : nullptr;
}

}  // namespace

std::optional<uint32_t> literalLength(Checker& checker, const ast::Expression& literal) {
    const std::optional<Items> items = flatten(checker, literal);
    if (!items) return std::nullopt;

    // The result is not needed: past the limit this has reported the error, and the length is right all the same.
    checker.canMakeValues(items->size() / kCountedElementsPerValue, literal.span);
    return items->size();
}

Elements checkElements(Checker& checker, const ast::Expression& literal, const Type* type) {
    const std::optional<Items> flat = flatten(checker, literal);
    if (!flat || !checker.canMakeValues(flat->size(), literal.span)) return {.type = checker.types.error()};
    const Items& items = *flat;

    const ScopedContext folding = checker.enter(checker.context().forConstant());
    Expressions values;
    for (size_t i = 0; i < items.size(); i++) {
        if (repeatsConstant(items, i, values))
            values.push_back(values[items[i].original]);
        else if (items[i].isOfRange())
            values.push_back(checker.nodes().literal(items[i].rangeValue, items[i].span));
        else
            values.push_back(checkArgument(checker, *items[i].written, type));
    }

    // An original comes before its copies, so it has been converted when they share it.
    if (type == nullptr) type = inferElementType(checker, values, literal.span);
    for (size_t i = 0; i < items.size(); i++) {
        const bool isShared = repeatsConstant(items, i, values);
        values[i] = isShared ? values[items[i].original] : toElement(checker, items[i], values[i], type);
    }
    return {std::move(values), type};
}

const Expression* checkArrayLiteral(Checker& checker, const ast::Expression& literal, const Type* wanted) {
    // The place is faulty and has had its error. Without a type the list could only cause another.
    if (wanted != nullptr && wanted->isError()) return checker.nodes().poison(literal.span);

    // Where a `^^Point` is wanted, `[1, 2]` gives the fields of one struct, and is no array.
    if (wanted != nullptr && wanted->isPointerToStruct() && literal.kind == ast::ExpressionKind::Array)
        return checkStructLiteral(checker, literal, wanted);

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
