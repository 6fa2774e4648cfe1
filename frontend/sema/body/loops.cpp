// `for` over a range, an array, a string or a linked list.
#include <algorithm>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

bool isRange(const ast::Expression& written) {
    return written.kind == ast::ExpressionKind::Range || written.kind == ast::ExpressionKind::RangeDown;
}

const Field* fieldNamed(Checker& checker, const Type* pointer, std::string_view name) {
    if (!pointer->is(TypeKind::Pointer) || !pointer->element->is(TypeKind::Struct)) return nullptr;
    auto& declared = pointer->element->symbol->as<Struct>();
    checker.resolve(declared);
    return declared.field(name);
}

// A list's header overlaps a node before the first and one after the last, whose outward links are null.
struct LinkedList {
    const Type* node = nullptr;
    std::string_view forward;
    std::string_view backward;
};

std::optional<LinkedList> asLinkedList(Checker& checker, const Type* type) {
    const Field* head = fieldNamed(checker, type, "Head");
    const Field* last = fieldNamed(checker, type, "TailPred");
    if (head == nullptr || last == nullptr || last->type != head->type || fieldNamed(checker, type, "Tail") == nullptr)
        return std::nullopt;
    for (const LinkedList list : {LinkedList{head->type, "Succ", "Pred"}, LinkedList{head->type, "Next", "Prev"}})
        if (fieldNamed(checker, list.node, list.forward) != nullptr &&
            fieldNamed(checker, list.node, list.backward) != nullptr)
            return list;
    return std::nullopt;
}

const Type* itemType(Checker& checker, const Expression* over) {
    if (over->isError()) return over->type;
    if (over->type->isAnyArray()) return over->type->element;
    if (const std::optional<LinkedList> list = asLinkedList(checker, over->type)) return list->node;
    return checker
        .fail(over->span, "'for' needs a range, an array, a str variable or a linked list, not " + name(*over->type))
        ->type;
}

const Type* rangeType(Checker& checker, const ast::Expression& range) {
    const Expression* first = checker.toInteger(checker.value(*range.operands[0]), "the start of a range");
    const Expression* last = checker.toInteger(checker.value(*range.operands[1]), "the end of a range");
    if (first->isError() || last->isError()) return checker.types.error();
    if (first->isConstant() && last->isConstant()) {
        const auto sizeOfBound = [](const Expression* bound) {
            return bound->literal == Literal::Plain ? 1 : bound->type->scalarSize;
        };
        return smallestType(checker.types, std::min(first->integer, last->integer),
                            std::max(first->integer, last->integer), std::max(sizeOfBound(first), sizeOfBound(last)));
    }
    const Type* type = checker.commonType(first, last);
    return type != nullptr ? type : checker.fail(range.span, "no type holds both ends of this range")->type;
}

const Expression* loopVariable(Checker& checker, const ast::For& written) {
    const Expression* variable = checker.target(*written.variable);
    if (variable->isError()) return variable;
    if (!variable->is(ExpressionKind::Variable))
        return checker.fail(variable->span, "a loop counts with a plain variable");
    if (written.type == nullptr) return variable;

    const Symbol& symbol = *variable->symbol;
    const bool isOfLoop = symbol.syntax->kind == ast::StatementKind::For;
    const Type* type = checker.scalarType(*written.type, "a loop's variable");
    if ((isOfLoop && type == variable->type) || type->isError()) return variable;
    checker
        .error(variable->span, checker.excerpt(variable->span) + " is already declared as " + name(*variable->type) +
                                   "; leave out the type to count with it, or choose another name")
        .note(symbol.span, "it is declared here");
    return checker.faulty(variable->span);
}

const Statement* checkRangeLoop(Checker& checker, const ast::For& written, const Expression* variable) {
    const ast::Expression& range = *written.over;
    const Type* type = variable->type;
    if (!type->isError() && !type->isInteger() && !type->is(TypeKind::Address))
        type = checker.fail(variable->span, "a loop over a range needs an integer variable, not " + name(*type))->type;
    auto& loop = checker.newStatement<ForRange>(written.span);
    loop.variable = variable;
    loop.first = checker.converted(*range.operands[0], type);
    loop.last = checker.converted(*range.operands[1], type);
    const ast::Expression* step = range.operands.size() > 2 ? range.operands[2] : written.step;
    if (range.operands.size() > 2 && written.step != nullptr)
        checker.error(written.step->span, "this range has a step already");
    loop.step = step != nullptr ? checker.toInteger(checker.value(*step, type), "a step")
                                : checker.number(range.kind == ast::ExpressionKind::Range ? 1 : -1, range.span);
    if (loop.step->isConstant()) {
        loop.step = checker.coerce(loop.step, checker.types.longInteger());
        if (loop.step->integer == 0)
            checker.error(loop.step->span, "a step cannot be 0");
        else if (loop.first->isConstant() && loop.last->isConstant())
            checker.requireDirection(loop.first->integer, loop.last->integer, loop.step->integer, range.span);
    }
    loop.body = checker.checkLoopBody(written.body);
    return &loop;
}

void checkListLoop(Checker& checker, const ast::For& written, const Expression* variable, const Expression* header,
                   bool isReversed, Statements& code) {
    const LinkedList list = *asLinkedList(checker, header->type);
    const Span span = written.span;
    const Expression* link = checker.field(variable, isReversed ? list.backward : list.forward, variable->span);
    code.push_back(
        checker.assignment(variable, checker.field(header, isReversed ? "TailPred" : "Head", header->span), span));
    auto& loop = checker.newStatement<While>(span);
    loop.condition = checker.binary(Operator::NotEqual, link, checker.number(0, link->span), link->span);
    loop.body = checker.checkLoopBody(written.body);
    loop.step = {checker.assignment(variable, link, span)};
    code.push_back(&loop);
}

bool runsBackwards(Checker& checker, const ast::For& written) {
    if (written.step == nullptr) return false;
    const int64_t step = checker.constantInteger(*written.step, "this step").value_or(1);
    if (std::abs(step) != 1) checker.error(written.step->span, "only a range can have a step other than 1 or -1");
    return step < 0;
}

}  // namespace

const Type* Checker::loopVariableType(const ast::For& written) {
    if (written.type != nullptr) return scalarType(*written.type, "a loop's variable");
    return isRange(*written.over) ? rangeType(*this, *written.over) : itemType(*this, value(*written.over));
}

// A loop's variable belongs to the whole sub, but outside the loop a reader takes the name for the outer one.
void Checker::refuseOutsideItsLoops(const Symbol& named, Span use) {
    const auto found = hidingLoops.find(&named);
    if (found == hidingLoops.end()) return;

    const auto& [hidden, loops] = found->second;
    const auto loop = std::ranges::upper_bound(loops, use.begin, {}, &Span::end);
    if (loop != loops.end() && loop->begin <= use.begin) return;
    error(named.span, inQuotes(named.name) +
                          " is already declared, and the sub uses that name outside this loop too; "
                          "leave out the type to count with it, or choose another name")
        .note(use, "it is used here")
        .note(hidden->span, "it is declared here");
}

Statements Checker::checkLoopBody(const ast::Statements& written) {
    const Visit visit(*this, context);
    context.inLoop = true;
    return checkStatements(written);
}

void Checker::checkFor(const ast::For& written, Statements& code) {
    const Expression* variable = loopVariable(*this, written);
    if (isRange(*written.over)) return code.push_back(checkRangeLoop(*this, written, variable));
    const Expression* over = value(*written.over, types.slice(variable->type, false));
    const Type* item = itemType(*this, over);
    const bool isReversed = runsBackwards(*this, written);
    const Expression* each = result(0, item, over->span);
    if (!converts(each, variable->type))
        each =
            fail(variable->span, excerpt(variable->span) + " has type " + name(*variable->type) +
                                     ", and cannot take the values of type " + name(*item) + " that this loop gives");
    if (!each->isError() && !over->type->isAnyArray())
        return checkListLoop(*this, written, variable, over, isReversed, code);
    auto& loop = newStatement<ForEach>(written.span);
    loop.variable = variable;
    loop.array = over;
    loop.value = convert(each, variable->type);
    loop.isReversed = isReversed;
    loop.body = checkLoopBody(written.body);
    code.push_back(&loop);
}

}  // namespace poly8::sema
