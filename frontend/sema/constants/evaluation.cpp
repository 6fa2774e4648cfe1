// The evaluator is given an assignment, `result = square(20)`. So it needs to know nothing of how arguments and results
// are passed, and the value is read back from the variable's memory, one scalar at a time.
#include "frontend/sema/constants/evaluation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "frontend/program/float_functions.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/compile_time.hpp"
#include "frontend/sema/constants/runnable_bodies.hpp"
#include "frontend/sema/constants/text.hpp"
#include "frontend/sema/expressions/expressions.hpp"
#include "stdlib/names.hpp"

namespace poly8::sema {
namespace {

// Evaluations that wait for each other, as when a sub that gives a constant uses another such constant. Each has frames
// of the checker and of lowering on the compiler's own stack. Past it there is an error.
constexpr int kDeepestEvaluation = 100;

// What each evaluation may take once one has hit a limit. The program is refused anyway.
constexpr int64_t kStepsAfterLimit = 10'000;

bool isKnown(const Expression* value) {
    switch (value->kind) {
        case ExpressionKind::Variable: {
            const auto& variable = value->symbol->as<Variable>();
            return variable.isConstant || variable.role == Variable::Role::StringLiteral ||
                   variable.role == Variable::Role::ArrayLiteral || variable.role == Variable::Role::StructInstance;
        }
        case ExpressionKind::Error:
        case ExpressionKind::Indirect:
        case ExpressionKind::SymbolAddress:
        case ExpressionKind::FlagTest:
        case ExpressionKind::Previous:
        case ExpressionKind::Result: return false;
        default: return value->open == nullptr && std::ranges::all_of(value->operands, isKnown);
    }
}

// A program that may get the BASIC ROM's floats is to print Prog8's digits, and Prog8 calculates a constant such as
// `floats.sin(1.0)` in doubles. Null for any other expression or program.
const Expression* foldLikeProg8(Checker& checker, const Expression& call) {
    if (checker.settings().floats == FloatChoice::Own || checker.machine().romFloats == RomFloats::None) return nullptr;
    const bool callsFloats =
        call.is(ExpressionKind::Call) && call.symbol->isLibrary && call.symbol->parent->name == library::kFloatsBlock;
    if (!callsFloats || !std::ranges::all_of(call.operands, &Expression::isConstant)) return nullptr;

    std::vector<double> reals;
    for (const Expression* argument : call.operands) reals.push_back(argument->real);
    const std::optional<double> result = calculateFloatSub(call.symbol->name, reals, /*likeProg8=*/true);
    if (!result) return nullptr;

    if (std::isnan(*result)) return checker.fail(call.span, checker.report().excerpt(call.span) + " has no value");
    return checker.nodes().real(*result, call.span, Literal::No);
}

Variable& resultVariable(Checker& checker, const Type* type) {
    Variable*& result = checker.compileTime().results[type];
    if (result != nullptr) return *result;

    result = &checker.nodes().newSymbol<Variable>("result", {}, nullptr);
    result->role = Variable::Role::StructInstance;
    result->type = type;
    result->resolution = Progress::Done;
    result->isShared = result->isAddressTaken = true;
    return *result;
}

// A constant that needs itself is found when a sub that it calls is checked. That error gets the calls that led there.
void explainCycle(Checker& checker, Span span, const Failure& failure) {
    Diagnostic& last = checker.report().lastRecorded();
    if (failure.kind != Failure::Kind::Reported || !last.message.ends_with("its own value")) return;

    for (const Note& each : failure.trace) last.note(each.span, each.message);
    last.note(span, "for that, " + checker.report().excerpt(span) + " is run at compile time");
}

Outcome run(Checker& checker, const Expression* value, Floats floats) {
    CompileTime& state = checker.compileTime();
    Scope* scope = checker.context().scope;
    if (scope == nullptr || !checker.hasEvaluator())
        return {.failure = Failure{.reason = "nothing can run outside a block"}};
    if (state.depth == kDeepestEvaluation)
        return {.failure = Failure{.reason = fmt::format("more than {} such constants are waiting for each other; "
                                                         "declare constants before the subs that use them",
                                                         kDeepestEvaluation)}};
    if (checker.report().failureCount() != 0 && !isSound(*value))
        return {.failure = Failure{.kind = Failure::Kind::Reported}};

    Assignment code;
    code.span = value->span;
    code.target = checker.nodes().variable(resultVariable(checker, value->type), value->span);
    code.value = value;

    CompileTime::Allowance* shared = state.allowanceAt(value->span);
    int64_t steps = shared != nullptr ? shared->steps : kMostSteps;
    if (state.hasHitLimit) steps = std::min(steps, kStepsAfterLimit);

    const size_t errorsBefore = checker.report().recordedErrorCount();
    state.depth++;
    Outcome outcome = checker.evaluator().evaluate(checker, {code, *scope, floats, steps});
    state.depth--;

    // The allowance may have gone in the meantime, to that of a comprehension around it.
    shared = state.allowanceAt(value->span);
    if (shared != nullptr) shared->steps -= outcome.steps;

    if (outcome.failure && checker.report().recordedErrorCount() != errorsBefore)
        explainCycle(checker, value->span, *outcome.failure);
    for (Diagnostic& each : outcome.warnings)
        checker.report().warning(each.span, std::move(each.message)).notes = std::move(each.notes);
    if (outcome.failure && outcome.failure->kind == Failure::Kind::Limit && std::exchange(state.hasHitLimit, true))
        outcome.failure->kind = Failure::Kind::Reported;
    return outcome;
}

// The trace comes before the notes on how the checker got to a specialization.
const Expression* report(Checker& checker, Span span, std::string message, const Failure& failure) {
    if (failure.kind == Failure::Kind::Reported) {
        checker.report().addFailures(1);
    } else {
        const auto record = failure.kind == Failure::Kind::Limit ? &Reporter::limitError : &Reporter::error;
        std::vector<Note>& notes = (checker.report().*record)(span, std::move(message)).notes;
        notes.insert(notes.begin(), failure.trace.begin(), failure.trace.end());
    }
    return checker.nodes().poison(span);
}

const Expression* report(Checker& checker, Span span, const Failure& failure) {
    const std::string start = checker.report().excerpt(span) + " is not a constant that can be found at compile time: ";
    return report(checker, span, start + failure.reason, failure);
}

// Walks a type, and takes the next scalar of the result for each scalar in it.
class ConstantBuilder {
public:
    ConstantBuilder(Checker& owner, const Outcome& outcome, Span where)
        : checker(owner), nodes(owner.nodes()), next(outcome.scalars.begin()), span(where) {}

    const Expression* build(const Type* type) {
        if (type->isScalar()) return scalar(*next++, type);

        Expressions parts;
        if (type->is(TypeKind::Struct))
            for (const Field& field : type->symbol->as<Struct>().fields) parts.push_back(build(field.type));
        else
            for (uint32_t i = 0; i < type->length; i++) parts.push_back(build(type->element));
        if (anyPoisoned(parts) || !checker.canMakeValues(parts.size(), span)) return nodes.poison(span);
        return nodes.node(ExpressionKind::Compound, type, span, std::move(parts));
    }

private:
    const Expression* scalar(const Scalar& given, const Type* type) {
        if (given.text) return address(stringLiteral(checker, *given.text, span), 0, type);
        if (given.target != nullptr)
            return address(nodes.variable(const_cast<Variable&>(*given.target), span), given.integer, type);
        if (!type->base()->is(TypeKind::Float)) return nodes.integer(given.integer, type, span);

        // As for `floats.ln(-1)`.
        if (std::isnan(given.real)) return checker.fail(span, checker.report().excerpt(span) + " has no value");
        const Expression* real = nodes.real(given.real, span, Literal::No);
        if (real->isError() || real->type == type) return real;

        Expression* distinct = nodes.copy(real);
        distinct->type = type;
        return distinct;
    }

    const Expression* address(const Expression* data, int64_t offset, const Type* type) {
        if (data->isError()) return data;
        const Expression* start = nodes.node(ExpressionKind::AddressOf, type, span, {data});
        return offset == 0 ? start : nodes.binary(Operator::Add, type, start, nodes.integer(offset, type, span));
    }

    Checker& checker;
    NodeFactory& nodes;
    std::vector<Scalar>::const_iterator next;
    Span span;
};

}  // namespace

const Expression* evaluateIfKnown(Checker& checker, const Expression* value) {
    const bool isOneValue = value->type->isScalar() || value->type->is(TypeKind::Struct);
    if (!isOneValue || isStatic(*value) || !isKnown(value)) return value;
    if (const Expression* folded = foldLikeProg8(checker, *value)) return folded;

    const Outcome outcome = run(checker, value, Floats::OfMachine);
    if (outcome.failure) return report(checker, value->span, *outcome.failure);
    return ConstantBuilder(checker, outcome, value->span).build(value->type);
}

const Expression* checkUnusedOperand(Checker& checker, const ast::Expression& written, const Type* wanted) {
    Context withoutRunning = checker.context();
    withoutRunning.needsConstant = false;
    const ScopedContext inOperand = checker.enter(withoutRunning);
    if (checker.compileTime().allowanceAt(written.span) == nullptr) return checkValue(checker, written, wanted);

    const Span outer = checker.report().mute(written.span);
    const Expression* value = checkValue(checker, written, wanted);
    checker.report().mute(outer);
    return isSound(*value) ? value : nullptr;
}

const Expression* evaluateText(Checker& checker, const ast::Expression& written) {
    const ScopedContext running = checker.enter(checker.context().forConstant());
    const Expression* value = checkValue(checker, written);

    // A sub's `str` is a pointer, here to a literal or to constant data.
    const bool isPointer = value->is(ExpressionKind::AddressOf) && written.kind == ast::ExpressionKind::Call;
    return isPointer && value->operands[0]->type->isString ? value->operands[0] : value;
}

const Expression* evaluateLiteralCase(Checker& checker, Sub& literalCase, double value, const Type* type, Span literal,
                                      bool isTrial) {
    // Not NodeFactory::real, since the number need not fit the machine's floats.
    Expression* number = checker.nodes().node(ExpressionKind::Real, checker.types.real(), literal);
    number->real = value;
    Expression* call = checker.nodes().node(ExpressionKind::Call, type, literal, {number});
    call->symbol = &literalCase;

    Outcome outcome = run(checker, call, Floats::Doubles);
    if (!outcome.failure) return ConstantBuilder(checker, outcome, literal).build(type);
    if (outcome.failure->kind != Failure::Kind::Assertion) return report(checker, literal, *outcome.failure);

    if (isTrial) return nullptr;
    if (literalCase.isLibrary) outcome.failure->trace.clear();
    return report(checker, literal, fmt::format("the number {} does not fit in {}", value, name(*type)),
                  *outcome.failure);
}

}  // namespace poly8::sema
