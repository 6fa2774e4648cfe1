// The targets are checked before the values, whose lists and open values take their types from them.
//
// Terms:
// - An *open* value is one such as the generic call `factorial(6)`, whose integer type is still to be chosen by its
//   *receiver*, the place that takes it; `finalize` tells it that type and gives the real node.
// - A *static* value is a constant, or an address that is fixed once the program is laid out, so it can be data in the
//   image.
// - `convert` is the implicit conversion, which may refuse; `converts` asks whether it would succeed; `coerce` converts
//   with no check.
// - In a checked statement, the node Previous is what the target held, and a Result is one of the results of the
//   statement's `source`, which is evaluated once.
#include "frontend/sema/statements/assignments.hpp"

#include <algorithm>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/cases/operator_cases.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/declarations/type_rules.hpp"
#include "frontend/sema/expressions/binary_operations.hpp"
#include "frontend/sema/expressions/calls.hpp"
#include "frontend/sema/expressions/comparisons_in_lists.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"
#include "frontend/sema/expressions/places.hpp"
#include "frontend/sema/statements/call_statements.hpp"

namespace poly8::sema {
namespace {

bool isOneCall(const ast::Expressions& values) {
    return values.size() == 1 && values[0]->kind == ast::ExpressionKind::Call;
}

// ---- One target

// wide = 1 << n  ->  wide = (1 as uword) << n
// This is Prog8's one exception to the rule that a calculation ignores its receiver. It holds only where the shift is
// the whole right side of an assignment, and not for an argument or a returned value.
const Expression* widenShiftedConstant(Checker& checker, const Expression* value, const Type* target) {
    if (!value->is(ExpressionKind::Binary) || value->op != Operator::ShiftLeft) return value;

    const Expression* shifted = value->operands[0];
    const bool targetIsAsWide = target->isInteger() && target->scalarSize >= value->type->scalarSize;
    // A narrower target, or a constant that does not fit in it, keeps the shift as it was written, for `convert` to
    // judge.
    if (!shifted->isConstant() || !targetIsAsWide || !fits(shifted->integer, *target)) return value;
    return checker.nodes().binary(Operator::ShiftLeft, target, coerce(checker, shifted, target), value->operands[1]);
}

// `@(address)`, as opposed to the byte behind a `^^ubyte`.
bool isUntypedByte(const Expression& place) {
    return place.is(ExpressionKind::Indirect) && place.type->is(TypeKind::Ubyte) &&
           place.operands[0]->type->is(TypeKind::Address);
}

// `a += e` is `a = a + e`, except that the target's index or pointer is evaluated once.
const Statement* checkCompoundAssignment(Checker& checker, const ast::Assignment& written) {
    const Expression* target = checkTarget(checker, *written.targets[0]);
    const Type* type = target->type;

    // The count of a shift does not take the target's type.
    const Type* expected = isShift(written.op) ? nullptr : type;

    // Where the sign plays no part, a number may stand for a long's bits, as in `crc ^= 3988292384`.
    const ast::Expression& value = *written.values[0];
    const bool givesBits = value.kind == ast::ExpressionKind::Integer && !isDivision(written.op);
    const Type* wanted = givesBits || type->isError() ? expected : nullptr;
    if (isListOrChoiceOfLists(value)) wanted = structBeside(checker, written.op, *type, OperandSide::Left);

    const Expression* operand = checkOpenValue(checker, value, wanted);
    operand = finalize(checker, finalizeBeside(checker, written.op, operand, *type, OperandSide::Left), {expected});

    // With `const uword STEP = 2`, `small + STEP` is a uword, which could not go back into a ubyte. So a constant that
    // fits takes the target's type.
    const bool isIntegerConstant = operand->is(ExpressionKind::Integer) && operand->type->isInteger();
    if (isIntegerConstant && type->isInteger() && converts(checker, operand, type))
        operand = coerce(checker, operand, type);

    const Expression* previous = checker.nodes().node(ExpressionKind::Previous, type, target->span);
    return makeAssignment(checker, target, applyBinary(checker, written.op, previous, operand, written.span),
                          written.span);
}

// ---- Several targets

// Each target gets one of the source's results, or all get its only one.
void appendUnpack(Checker& checker, const Expressions& targets, const Expression* source, Span span, Statements& code) {
    const std::vector<const Type*> results = resultsOf(checker, *source);
    auto& statement = checker.nodes().newStatement<Unpack>(span);
    statement.source = source;

    for (size_t i = 0; i < targets.size(); i++) {
        const Expression* target = targets[i];

        // A null target is a `void`, which skips its result.
        if (target == nullptr) continue;

        const size_t index = results.size() == 1 ? 0 : i;
        Expression* result = checker.nodes().result(index, results[index], source->span);
        // A shared value such as `w & 15` converts to either sign of its width, and must do so for each target.
        result->hasEitherSign = source->hasEitherSign;
        result->memberOf = source->memberOf;

        // The source has no text for each result, so a mismatch is reported at the target.
        if (!converts(checker, result, target->type)) {
            checker.report().error(target->span, checker.report().excerpt(target->span) + " has type " +
                                                     name(*target->type) + ", and cannot take a value of type " +
                                                     name(*result->type));
            continue;
        }
        statement.targets.push_back(target);
        statement.values.push_back(convert(checker, result, target->type));
    }
    code.push_back(&statement);
}

// The value must be evaluated only once. A static one, or an array that stands for its address, has nothing to
// evaluate, so each target gets an assignment of its own, in which a constant adapts to that target.
void shareValue(Checker& checker, const Expressions& targets, const Expression* value, Span span, Statements& code) {
    if (isStatic(*value) || value->type->is(TypeKind::Array)) {
        for (const Expression* target : targets) code.push_back(makeAssignment(checker, target, value, span));
    } else if (requireValue(checker, value->type, value->span, "a value for several targets")) {
        appendUnpack(checker, targets, value, span, code);
    }
}

// `a = b = e` stores e in b, and then in a what b has got. So with a ubyte `small` and a uword `wide`,
// `small = wide = n` is an error even for a ubyte n. Only a constant goes to each target as it is.
void checkChain(Checker& checker, const ast::Assignment& written, Statements& code) {
    Expressions targets;
    for (const ast::Expression* target : written.targets) targets.push_back(checkTarget(checker, *target));

    // The last target, which the value goes to first, comes to the front.
    std::ranges::reverse(targets);

    const Type* firstType = targets[0]->type;
    const Expression* value = checkValue(checker, *written.values[0], firstType);
    if (!value->isConstant()) value = convert(checker, value, firstType);
    if (!value->isError()) shareValue(checker, targets, value, written.span, code);
}

// `a, void = f()`, or the declaration `ubyte a, b = e`.
void assignFromOneValue(Checker& checker, const Expressions& targets, const ast::Expression& written, Span span,
                        Statements& code) {
    Receivers receivers;
    for (const Expression* target : targets) receivers.push_back(target != nullptr ? target->type : nullptr);

    const bool isCall = written.kind == ast::ExpressionKind::Call;
    const Expression* source =
        isCall ? checkCall(checker, written, receivers) : checkValue(checker, written, receivers[0]);
    if (source->isError()) return;

    const size_t count = resultsOf(checker, *source).size();
    if (count == targets.size()) return appendUnpack(checker, targets, source, span, code);

    // A sub must have a result for each target. A builtin function such as `len(table)` is a value like any other, and
    // so is an operator that becomes the call of a case.
    const bool hasVoid = std::ranges::find(targets, nullptr) != targets.end();
    const bool callsSub = isCall && source->is(ExpressionKind::Call);
    if (count == 1 && !hasVoid && !callsSub) return shareValue(checker, targets, source, span, code);

    checker.report().error(span, checker.report().excerpt(written.operands[0]->span) + " returns " +
                                     counted(count, "value") + ", but here there " +
                                     (targets.size() == 1 ? "is " : "are ") + counted(targets.size(), "target"));
}

// The variable that an assignment has for its one target, if nothing has been assigned to it so far. If this stays its
// only assignment and stores an address, lowering knows what storage the variable points to. A parameter or a
// memory-mapped variable has a value from elsewhere, and so does not qualify.
Variable* unassignedTarget(Checker& checker, const ast::Assignment& written) {
    Symbol* symbol = written.targets.size() == 1 ? checker.names().peek(*written.targets[0]) : nullptr;
    if (symbol == nullptr || !symbol->is(SymbolKind::Variable)) return nullptr;

    auto& variable = symbol->as<Variable>();
    return variable.role == Variable::Role::Declared && !variable.isAssigned ? &variable : nullptr;
}

// `a = e`, `a, b = 1, 2` and `a, void = f()`.
void checkPlainAssignment(Checker& checker, const ast::Assignment& written, const ast::Expressions& values,
                          Statements& code) {
    // Only a declaration may share a value in this way.
    if (written.targets.size() > 1 && values.size() == 1 && !isOneCall(values)) {
        checker.report().error(written.span, counted(written.targets.size(), "target") +
                                                 " cannot take 1 value; 'a = b = value' shares one");
        return;
    }

    if (written.targets.size() == 1 && written.targets[0]->kind == ast::ExpressionKind::Void) {
        checker.report().error(written.span, "'void' cannot be assigned to; 'void f()' drops a call's result");
        return;
    }

    // This is asked first, because checking a target marks it as assigned.
    Variable* unassigned = unassignedTarget(checker, written);

    Expressions targets;
    for (const ast::Expression* target : written.targets)
        targets.push_back(target->kind == ast::ExpressionKind::Void ? nullptr : checkTarget(checker, *target));

    const size_t sizeBefore = code.size();
    assignEach(checker, targets, values, written.span, code);
    // After an error there may be no new statement. Otherwise there is exactly one, since there is one target.
    if (unassigned != nullptr && code.size() == sizeBefore + 1)
        checker.startAddresses().noteFirstAssignment(*unassigned, *code.back());
}

// ---- return

// False after an error. The name is taken from the source, since a specialization's own is made up.
bool requireResultCount(Checker& checker, const Sub& sub, size_t given, Span span) {
    if (given == sub.results.size()) return true;
    checker.report().error(span, inQuotes(checker.sources().text(sub.span)) + " returns " +
                                     counted(sub.results.size(), "value") + ", but this gives " +
                                     (given == 0 ? "none" : std::to_string(given)));
    return false;
}

// `return f()` in a sub that has several results, or none, passes on those of f.
void forwardResults(Checker& checker, const Sub& sub, const ast::Expression& written, Return& statement,
                    Statements& code) {
    Receivers receivers;
    for (const SubResult& each : sub.results) receivers.push_back(each.type);
    const Expression* call = checkCall(checker, written, receivers);
    if (call->isError()) return;

    // With nothing to pass on, it is a call and then a plain `return`.
    const std::vector<const Type*> results = resultsOf(checker, *call);
    const bool countsAgree = requireResultCount(checker, sub, results.size(), statement.span);
    if (results.empty()) return appendCall(checker, call, statement.span, code);
    if (!countsAgree) return;

    statement.source = call;
    for (size_t i = 0; i < results.size(); i++)
        statement.values.push_back(convert(checker, checker.nodes().result(i, results[i], written.span), receivers[i]));
}

}  // namespace

void checkAssignment(Checker& checker, const ast::Assignment& written, Statements& code) {
    const ast::Expressions values = listItems(checker, written.values);
    const bool isCompound = written.op != Operator::None;
    if (!isCompound && !written.chained) return checkPlainAssignment(checker, written, values, code);

    if (values.size() != 1)
        checker.report().error(written.span, "this assignment takes one value");
    else if (!isCompound)
        checkChain(checker, written, code);
    else if (written.targets.size() != 1)
        checker.report().error(written.span, inQuotes(std::string(spelling(written.op)) + "=") + " takes one target");
    else
        code.push_back(checkCompoundAssignment(checker, written));
}

void assignEach(Checker& checker, const Expressions& targets, const ast::Expressions& values, Span span,
                Statements& code) {
    // A null target is a `void`. With a value for each target they are assigned one after the other, from the left.
    const bool hasVoid = std::ranges::find(targets, nullptr) != targets.end();
    if (hasVoid && !isOneCall(values)) {
        checker.report().error(span, "'void' only skips a result of a call");
    } else if (!hasVoid && values.size() == targets.size()) {
        for (size_t i = 0; i < targets.size(); i++)
            code.push_back(
                makeAssignment(checker, targets[i], checkValue(checker, *values[i], targets[i]->type), span));
    } else if (values.size() == 1) {
        assignFromOneValue(checker, targets, *values[0], span, code);
    } else {
        checker.report().error(span,
                               counted(targets.size(), "target") + " cannot take " + counted(values.size(), "value"));
    }
}

const Statement* makeAssignment(Checker& checker, const Expression* target, const Expression* value, Span span) {
    // Untyped memory takes a byte of either sign, as `poke` does.
    if (isUntypedByte(*target) && value->type->is(TypeKind::Byte)) value = coerce(checker, value, target->type);

    auto& statement = checker.nodes().newStatement<Assignment>(span);
    statement.target = target;
    statement.value = convert(checker, widenShiftedConstant(checker, value, target->type), target->type);
    return &statement;
}

// The statement is added even if it is faulty, so that what follows it is still known to be unreachable.
void checkReturn(Checker& checker, const ast::Return& written, Statements& code) {
    const Sub& sub = checker.context().scope->as<Sub>();
    const ast::Expressions values = listItems(checker, written.values);
    auto& statement = checker.nodes().newStatement<Return>(written.span);

    // With one result, a call is an ordinary value.
    if (isOneCall(values) && sub.results.size() != 1) {
        forwardResults(checker, sub, *values[0], statement, code);
    } else if (requireResultCount(checker, sub, values.size(), written.span)) {
        for (size_t i = 0; i < values.size(); i++)
            statement.values.push_back(checkConverted(checker, *values[i], sub.results[i].type));
    }
    code.push_back(&statement);
}

}  // namespace poly8::sema
