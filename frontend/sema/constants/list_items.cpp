// A literal is a list, a range, or a sum or repetition of literals. Each is expanded in turn into one vector.
#include "frontend/sema/constants/list_items.hpp"

#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/comprehensions.hpp"
#include "frontend/sema/constants/constant_expressions.hpp"
#include "frontend/sema/expressions/comparisons_in_lists.hpp"
#include "frontend/sema/expressions/expressions.hpp"

namespace poly8::sema {
namespace {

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
    // The literal is a list, a comprehension, a range, a `+` of two literals, or else a `*` of a literal and a count.
    bool isSound = true;
    if (literal.kind == ast::ExpressionKind::Array) {
        for (const ast::Expression* each : listItems(checker, literal.operands))
            items.push_back({.written = each, .span = each->span, .original = items.size()});
    } else if (literal.kind == ast::ExpressionKind::Comprehension) {
        const ast::Expression* list = expandComprehension(checker, literal);
        isSound = list != nullptr && appendItems(checker, *list, items);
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

}  // namespace

// Once the program is past its limit on values, no more literals are expanded; a count of 0 asks about that without
// charging anything.
std::optional<Items> itemsOf(Checker& checker, const ast::Expression& literal) {
    Items items;
    if (!checker.canMakeValues(0, literal.span) || !appendItems(checker, literal, items)) return std::nullopt;
    return items;
}

const Expression* checkItem(Checker& checker, const Item& item, const Type* wanted) {
    if (item.isOfRange()) return checker.nodes().literal(item.rangeValue, item.span);
    return checkArgument(checker, *item.written, wanted);
}

}  // namespace poly8::sema
