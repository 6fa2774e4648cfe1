// A loop over a range or an array keeps its form, as a ForRange or a ForEach, since the code generators have good code
// for those. A loop over a linked list is rewritten here to a `while`.
//
// Terms:
// - A *poisoned* expression has the error type: its mistake has been reported, and must cause no second message.
// - `convert` is the implicit conversion, which may refuse; `converts` asks whether it would succeed; `coerce` converts
//   with no check.
// - `peekField` gives a field of the struct that a type points to, or null with no error. A Slice is an array
//   parameter.
#include "frontend/sema/statements/loops.hpp"

#include <algorithm>
#include <cstdlib>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/constant_expressions.hpp"
#include "frontend/sema/declarations/structs.hpp"
#include "frontend/sema/declarations/type_rules.hpp"
#include "frontend/sema/expressions/binary_operations.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"
#include "frontend/sema/expressions/operand_types.hpp"
#include "frontend/sema/expressions/places.hpp"
#include "frontend/sema/references/reference_loops.hpp"
#include "frontend/sema/references/reference_table.hpp"
#include "frontend/sema/references/slices.hpp"
#include "frontend/sema/statements/assignments.hpp"
#include "frontend/sema/statements/statements.hpp"

namespace poly8::sema {
namespace {

// ---- Linked lists
//
// Prog8 knows the doubly linked list of the Amiga's operating system, and recognizes it by the names of its fields. The
// list is a pointer to a header with `Head`, `Tail` and `TailPred`, and each node has `Succ` and `Pred`, or `Next` and
// `Prev`. `Tail` is always null. The header overlaps two sentinel nodes, one before the first real node and one after
// the last, and `Tail` is the outward link of both.

struct Links {
    std::string_view forward;
    std::string_view backward;
};

constexpr Links kLinkNames[] = {{"Succ", "Pred"}, {"Next", "Prev"}};

struct LinkedList {
    const Type* node = nullptr;  // the pointer to one
    Links links;
};

std::optional<LinkedList> asLinkedList(Checker& checker, const Type* header) {
    const Field* first = peekField(checker, header, "Head");
    const Field* last = peekField(checker, header, "TailPred");
    const bool hasBothEnds = first != nullptr && last != nullptr && last->type == first->type;
    if (!hasBothEnds || peekField(checker, header, "Tail") == nullptr) return std::nullopt;

    const Type* node = first->type;
    for (const Links& links : kLinkNames)
        if (peekField(checker, node, links.forward) != nullptr && peekField(checker, node, links.backward) != nullptr)
            return LinkedList{node, links};
    return std::nullopt;
}

// for node in list { body }   ->   node = list.Head
//                                  while node.Succ != 0 { body } step { node = node.Succ }
//
// The node whose link is null is the sentinel, so the body does not run for it.
void checkListLoop(Checker& checker, const ast::For& written, const Expression* variable, const Expression* header,
                   Direction direction, Statements& code) {
    const Links links = asLinkedList(checker, header->type)->links;
    const bool isForward = direction == Direction::Forward;
    const Expression* link = selectField(checker, variable, isForward ? links.forward : links.backward, variable->span);
    const Expression* start = selectField(checker, header, isForward ? "Head" : "TailPred", header->span);
    code.push_back(makeAssignment(checker, variable, start, written.span));

    auto& loop = checker.nodes().newStatement<While>(written.span);
    loop.condition = applyBinary(checker, Operator::NotEqual, link, checker.nodes().literal(0, link->span), link->span);
    loop.body = checkLoopBody(checker, written.body);
    loop.step = {makeAssignment(checker, variable, link, written.span)};
    code.push_back(&loop);
}

// ---- The variable

// What each round gives the variable, in a loop that is not over a range.
const Type* itemType(Checker& checker, const Expression* over) {
    if (over->isError()) return over->type;
    if (over->type->isAnyArray()) return over->type->element;
    if (const std::optional<LinkedList> list = asLinkedList(checker, over->type)) return list->node;

    return checker.failType(over->span,
                            "'for' needs a range, an array, a str variable or a linked list, not " + name(*over->type));
}

// The type of an undeclared loop variable. For constant ends it is the smallest that holds both: a ubyte for `1 to 3`,
// and a byte for `-1 to 1`. An end that is a Plain literal, a number as such, counts by its value alone. Any other also
// asks for the width of its type, so `0 to $00ff` counts in a uword.
const Type* rangeType(Checker& checker, const ast::Expression& range) {
    const Expression* first = toInteger(checker, checkValue(checker, *range.operands[0]), "the start of a range");
    const Expression* last = toInteger(checker, checkValue(checker, *range.operands[1]), "the end of a range");
    if (first->isError() || last->isError()) return checker.types.error();

    const Type* type = nullptr;
    if (first->isConstant() && last->isConstant()) {
        const auto width = [](const Expression* end) {
            return end->literal == Literal::Plain ? 1 : end->type->scalarSize;
        };
        type = typeForConstants(checker.types, *first, *last, std::max(width(first), width(last)));
    } else {
        type = commonType(checker.types, first, last);
    }
    return type != nullptr ? type : checker.failType(range.span, "no type holds both ends of this range");
}

const Expression* checkLoopVariable(Checker& checker, const ast::For& written) {
    const Expression* variable = checkTarget(checker, *written.variable);
    if (variable->isError()) return variable;
    if (!variable->is(ExpressionKind::Variable) || variable->reference != nullptr)
        return checker.fail(variable->span, std::string("a loop counts with a plain variable") +
                                                (variable->reference != nullptr ? ", not a ref" : ""));
    if (written.type == nullptr) return variable;

    // `for ubyte i` declares i. It may share the variable with an earlier loop of the same type, but with nothing else.
    const Symbol& symbol = *variable->symbol;
    const Type* type = valueType(checker, *written.type, "a loop's variable");
    // A variable's `syntax` is the statement that declared it.
    const bool isOfSameLoopType = symbol.syntax->kind == ast::StatementKind::For && type == variable->type;
    if (isOfSameLoopType || type->isError()) return variable;

    checker.report()
        .error(variable->span, checker.report().excerpt(variable->span) + " is already declared as " +
                                   name(*variable->type) +
                                   "; leave out the type to count with it, or choose another name")
        .note(symbol.span, "it is declared here");
    return checker.nodes().poison(variable->span);
}

// ---- Ranges

// In `for i in 0 to 9 step 2` the parser gives the step to the range, and in `for i in (0 to 9) step 2` to the loop. A
// constant step becomes a long, since it may be negative although the variable is unsigned.
const Expression* checkRangeStep(Checker& checker, const ast::For& written, const Type* variableType) {
    const ast::Expression& range = *written.over;
    const ast::Expression* ofRange = writtenStep(range);
    if (ofRange != nullptr && written.step != nullptr)
        checker.report().error(written.step->span, "this range has a step already");

    const ast::Expression* given = ofRange != nullptr ? ofRange : written.step;
    const Expression* step = given != nullptr ? toInteger(checker, checkValue(checker, *given, variableType), "a step")
                                              : checker.nodes().literal(defaultStep(range), range.span);
    if (step->isConstant() && step->integer > INT32_MAX) return checker.fail(step->span, "a step must fit a long");
    return step->isConstant() ? coerce(checker, step, checker.types.longInteger()) : step;
}

const Statement* checkRangeLoop(Checker& checker, const ast::For& written, const Expression* variable) {
    // A typed pointer is refused, since its step could count either bytes or elements.
    const Type* type = variable->type;
    if (!type->isError() && !type->isInteger() && !type->is(TypeKind::Address))
        type = checker.failType(variable->span, "a loop over a range needs an integer variable, not " + name(*type));

    const ast::Expression& range = *written.over;
    auto& loop = checker.nodes().newStatement<ForRange>(written.span);
    loop.variable = variable;
    loop.first = checkConverted(checker, *range.operands[0], type);
    loop.last = checkConverted(checker, *range.operands[1], type);
    loop.step = checkRangeStep(checker, written, type);

    // With run-time ends, a range that points the wrong way is only empty. With constant ones it is a mistake.
    if (loop.step->isConstant()) {
        if (loop.step->integer == 0)
            checker.report().error(loop.step->span, "a step cannot be 0");
        else if (loop.first->isConstant() && loop.last->isConstant())
            requireDirection(checker, loop.first->integer, loop.last->integer, loop.step->integer, range.span);
    }

    loop.body = checkLoopBody(checker, written.body);
    return &loop;
}

// ---- Arrays and lists

void checkItemLoop(Checker& checker, const ast::For& written, const Expression* variable, Statements& code) {
    const Expression* over = checkItems(checker, written, variable->type);
    const Type* type = itemType(checker, over);
    const Direction direction = checkDirection(checker, written);

    // A Result node stands for the current item. The items have no text of their own, so a mismatch is reported at the
    // variable.
    const Expression* item = checker.nodes().result(0, type, over->span);
    if (!converts(checker, item, variable->type))
        item = checker.fail(variable->span, checker.report().excerpt(variable->span) + " has type " +
                                                name(*variable->type) + ", and cannot take the values of type " +
                                                name(*type) + " that this loop gives");

    // What is neither faulty nor an array is a linked list, as itemType has found. A faulty loop of either kind goes on
    // as a ForEach, so that its body is checked.
    if (!item->isError() && !over->type->isAnyArray())
        return checkListLoop(checker, written, variable, over, direction, code);

    if (!variable->isError()) checker.references().lostStores.noteLoop(*variable->symbol, written);

    auto& loop = checker.nodes().newStatement<ForEach>(written.span);
    loop.variable = variable;
    loop.array = over;
    loop.value = convert(checker, item, variable->type);
    loop.isReversed = direction == Direction::Backward;
    loop.body = checkLoopBody(checker, written.body);
    code.push_back(&loop);
}

}  // namespace

Direction checkDirection(Checker& checker, const ast::For& written) {
    if (written.step == nullptr) return Direction::Forward;

    const int64_t step = constantInteger(checker, *written.step, "this step").value_or(1);
    if (std::abs(step) != 1)
        checker.report().error(written.step->span, "only a range can have a step other than 1 or -1");
    return step < 0 ? Direction::Backward : Direction::Forward;
}

const Expression* checkItems(Checker& checker, const ast::For& written, const Type* item) {
    allowSlice(checker, *written.over);
    return checkValue(checker, *written.over, item != nullptr ? checker.types.slice(item) : nullptr);
}

void checkFor(Checker& checker, const ast::For& written, Statements& code) {
    if (written.passing != ast::Passing::Value) return checkReferenceLoop(checker, written, code);
    checkLoopOfValues(checker, written, checkLoopVariable(checker, written), code);
}

void checkLoopOfValues(Checker& checker, const ast::For& written, const Expression* variable, Statements& code) {
    if (isRange(*written.over))
        code.push_back(checkRangeLoop(checker, written, variable));
    else
        checkItemLoop(checker, written, variable, code);
}

const Type* loopVariableType(Checker& checker, const ast::For& written) {
    if (written.type != nullptr) return valueType(checker, *written.type, "a loop's variable");
    if (isRange(*written.over)) return rangeType(checker, *written.over);
    return itemType(checker, checkItems(checker, written, nullptr));
}

}  // namespace poly8::sema
