// Assignments of every form, and `return`, which assigns to a sub's results.
#include <algorithm>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

// `wide = 1 << n` shifts in the target's type, as in Prog8.
const Expression* widenShiftedConstant(Checker& checker, const Expression* value, const Type* target) {
    if (!value->is(ExpressionKind::Binary) || value->op != Operator::ShiftLeft) return value;
    const Expression* shifted = value->operands[0];
    if (!shifted->isConstant() || !target->isInteger() || !fits(shifted->integer, *target) ||
        target->scalarSize < value->type->scalarSize)
        return value;
    return checker.combine(Operator::ShiftLeft, target, checker.coerce(shifted, target), value->operands[1]);
}

// `@(address)` takes a byte of either sign, as `poke` does.
bool isRawByte(const Expression& place) {
    return place.is(ExpressionKind::Indirect) && place.type->is(TypeKind::Ubyte) &&
           place.operands[0]->type->is(TypeKind::Address);
}

// Each target gets one of the source's results, or all get its only one.
void unpack(Checker& checker, const Expressions& targets, const Expression* source, Span span, Statements& code) {
    const std::vector<const Type*> results = checker.resultsOf(*source);
    auto& statement = checker.newStatement<Unpack>(span);
    statement.source = source;
    for (size_t i = 0; i < targets.size(); i++) {
        if (targets[i] == nullptr) continue;
        const size_t index = results.size() == 1 ? 0 : i;
        Expression* result = checker.copy(checker.result(index, results[index], source->span));
        result->hasEitherSign = source->hasEitherSign;
        if (!checker.converts(result, targets[i]->type)) {
            checker.error(targets[i]->span, checker.excerpt(targets[i]->span) + " has type " + name(*targets[i]->type) +
                                                ", and cannot take a value of type " + name(*result->type));
            continue;
        }
        statement.targets.push_back(targets[i]);
        statement.values.push_back(checker.convert(result, targets[i]->type));
    }
    code.push_back(&statement);
}

void shareValue(Checker& checker, const Expressions& targets, const Expression* value, Span span, Statements& code) {
    if (isStatic(*value) || value->type->is(TypeKind::Array)) {
        for (const Expression* place : targets) code.push_back(checker.assignment(place, value, span));
    } else if (checker.requireScalar(value->type, value->span, "a value for several targets")) {
        unpack(checker, targets, value, span, code);
    }
}

// `a = b = e` stores e in b, and then what b holds in a.
void assignChain(Checker& checker, const ast::Assignment& written, Statements& code) {
    Expressions targets;
    for (const ast::Expression* target : written.targets) targets.push_back(checker.target(*target));
    std::ranges::reverse(targets);
    const Expression* value = checker.value(*written.values[0], targets[0]->type);
    if (value->isConstant()) return shareValue(checker, targets, value, written.span, code);
    value = checker.convert(value, targets[0]->type);
    if (!value->isError()) shareValue(checker, targets, value, written.span, code);
}

const Statement* assignInPlace(Checker& checker, const ast::Assignment& written) {
    const Expression* place = checker.target(*written.targets[0]);
    const Type* type = place->type;
    const bool isShift = written.op == Operator::ShiftLeft || written.op == Operator::ShiftRight;
    const Expression* operand = checker.settle(checker.openValue(*written.values[0]), {isShift ? nullptr : type});
    // A constant that is only declared wide does not widen the calculation.
    if (operand->is(ExpressionKind::Integer) && operand->type->isInteger() && type->isInteger() &&
        checker.converts(operand, type))
        operand = checker.coerce(operand, type);
    const Expression* previous = checker.node(ExpressionKind::Previous, type, place->span);
    return checker.assignment(place, checker.binary(written.op, previous, operand, written.span), written.span);
}

// The variable that a plain assignment names, if nothing has been assigned to it so far.
Variable* untouchedTarget(Checker& checker, const ast::Assignment& written) {
    const ast::Path path = written.targets.size() == 1 ? pathOf(*written.targets[0]) : ast::Path{};
    Symbol* symbol = path.empty() ? nullptr : checker.peek(path);
    if (symbol == nullptr || !symbol->is(SymbolKind::Variable)) return nullptr;
    auto& variable = symbol->as<Variable>();
    return variable.role == Variable::Role::Declared && !variable.isAssigned ? &variable : nullptr;
}

// `uword buffer` with a later `buffer = &cells` is as good as an initial value, until another assignment turns up.
void noteFirstAddress(Checker& checker, Variable& variable, const Statement& first) {
    const bool isLocal = variable.parent->is(SymbolKind::Sub);
    const bool startsAtZero =
        isLocal ? variable.isClearedOnEntry : variable.data.empty() && variable.initializer == nullptr;
    if (!startsAtZero || variable.startAddress != nullptr || first.kind != StatementKind::Assignment ||
        first.as<Assignment>().target->symbol != &variable)
        return;

    checker.noteStartValue(first);
    variable.isAssigned = variable.startAddress == nullptr;
}

}  // namespace

const Statement* Checker::assignment(const Expression* place, const Expression* newValue, Span span) {
    auto& statement = newStatement<Assignment>(span);
    statement.target = place;
    if (isRawByte(*place) && newValue->type->is(TypeKind::Byte)) newValue = coerce(newValue, place->type);
    statement.value = convert(widenShiftedConstant(*this, newValue, place->type), place->type);
    return &statement;
}

// A null target is `void`.
void Checker::assignEach(const Expressions& targets, const ast::Expressions& values, Span span, Statements& code) {
    const bool skips = std::ranges::find(targets, nullptr) != targets.end();
    if (values.size() == targets.size() && !skips) {
        for (size_t i = 0; i < targets.size(); i++)
            code.push_back(assignment(targets[i], value(*values[i], targets[i]->type), span));
        return;
    }
    const bool isCall = values.size() == 1 && values[0]->kind == ast::ExpressionKind::Call;
    if (values.size() != 1 || (skips && !isCall)) {
        error(span, skips ? "'void' only skips a result of a call"
                          : counted(targets.size(), "target") + " cannot take " + counted(values.size(), "value"));
        return;
    }

    Receivers receivers;
    for (const Expression* each : targets) receivers.push_back(each != nullptr ? each->type : nullptr);
    const Expression* source = isCall ? checkCall(*values[0], receivers) : value(*values[0], targets[0]->type);
    if (source->isError()) return;
    const size_t count = resultsOf(*source).size();
    if (count == targets.size())
        unpack(*this, targets, source, span, code);
    else if (count == 1 && !skips && !source->is(ExpressionKind::Call))
        shareValue(*this, targets, source, span, code);
    else
        error(span, excerpt(values[0]->operands[0]->span) + " returns " + counted(count, "value") +
                        ", but here there " + (targets.size() == 1 ? "is " : "are ") +
                        counted(targets.size(), "target"));
}

void Checker::checkAssignment(const ast::Assignment& written, Statements& code) {
    const ast::Expressions values = listItems(written.values);
    if ((written.chained || written.op != Operator::None) && values.size() != 1) {
        error(written.span, "this assignment takes one value");
    } else if (written.op != Operator::None) {
        if (written.targets.size() == 1)
            code.push_back(assignInPlace(*this, written));
        else
            error(written.span, inQuotes(std::string(spelling(written.op)) + "=") + " takes one target");
    } else if (written.chained) {
        assignChain(*this, written, code);
    } else if (written.targets.size() > 1 && values.size() == 1 && values[0]->kind != ast::ExpressionKind::Call) {
        error(written.span,
              counted(written.targets.size(), "target") + " cannot take 1 value; 'a = b = value' shares one");
    } else {
        Variable* untouched = untouchedTarget(*this, written);
        const size_t before = code.size();
        Expressions targets;
        for (const ast::Expression* each : written.targets)
            targets.push_back(each->kind == ast::ExpressionKind::Void ? nullptr : target(*each));
        assignEach(targets, values, written.span, code);
        if (untouched != nullptr && code.size() == before + 1) noteFirstAddress(*this, *untouched, *code.back());
    }
}

void Checker::checkReturn(const ast::Return& written, Statements& code) {
    const Sub& sub = context.scope->as<Sub>();
    const ast::Expressions values = listItems(written.values);
    auto& statement = newStatement<Return>(written.span);
    code.push_back(&statement);
    size_t count = values.size();
    if (count == 1 && sub.results.size() != 1 && values[0]->kind == ast::ExpressionKind::Call) {
        Receivers receivers;
        for (const SubResult& each : sub.results) receivers.push_back(each.type);
        statement.source = checkCall(*values[0], receivers);
        if (statement.source->isError()) return;
        const std::vector<const Type*> results = resultsOf(*statement.source);
        count = results.size();
        for (size_t i = 0; i < count && count == sub.results.size(); i++)
            statement.values.push_back(convert(result(i, results[i], values[0]->span), sub.results[i].type));
    } else if (count == sub.results.size()) {
        for (size_t i = 0; i < count; i++) statement.values.push_back(converted(*values[i], sub.results[i].type));
    }
    if (count != sub.results.size())
        error(written.span, inQuotes(sources.text(sub.span)) + " returns " + counted(sub.results.size(), "value") +
                                ", but this gives " + (count == 0 ? "none" : std::to_string(count)));
    if (statement.source == nullptr || count != 0) return;
    // `return f()` where neither gives anything.
    code.pop_back();
    addCall(std::exchange(statement.source, nullptr), written.span, code);
    code.push_back(&statement);
}

}  // namespace poly8::sema
