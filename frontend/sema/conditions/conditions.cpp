// A condition is an ordinary constant expression, once its comparisons of types and of texts are replaced by their
// results:
//
//     T == float and N > 2   ->   false and N > 2
#include "frontend/sema/conditions/conditions.hpp"

#include <algorithm>

#include "frontend/sema/checker.hpp"
#include "frontend/sema/conditions/configuration.hpp"
#include "frontend/sema/conditions/outside_subs.hpp"
#include "frontend/sema/constants/evaluation.hpp"
#include "frontend/sema/declarations/module_directives.hpp"
#include "frontend/sema/declarations/type_names.hpp"
#include "frontend/sema/expressions/expressions.hpp"
#include "frontend/sema/services.hpp"
#include "frontend/syntax/outer_conditions.hpp"

namespace poly8::sema {
namespace {

using Kind = ast::ExpressionKind;

// `T == float`, or `T in [ubyte, byte]`. Null if no operand is a type.
const Expression* compareTypes(Checker& checker, const ast::Expression& written) {
    if (written.kind != Kind::Binary) return nullptr;
    const bool hasList =
        (written.op == Operator::In || written.op == Operator::NotIn) && written.operands[1]->kind == Kind::Array;
    if (!hasList && !isComparison(written.op)) return nullptr;

    std::vector<const Type*> types = {typeSpelledBy(checker, *written.operands[0])};
    for (const ast::Expression* other :
         hasList ? std::span(written.operands[1]->operands) : std::span(written.operands).last(1))
        types.push_back(typeSpelledBy(checker, *other));

    // Where only some are types, the others may be unknown names, which the ordinary check reports.
    if (std::ranges::count(types, nullptr) != 0) return nullptr;
    if (std::ranges::any_of(types, &Type::isError)) return checker.nodes().poison(written.span);
    if (!hasList && !isEquality(written.op))
        return checker.fail(written.span, "types have no order; compare them with '==', or compare their 'sizeof'");

    const bool isAmong = std::ranges::count(types, types[0]) > 1;
    return checker.nodes().boolean(isAmong == (written.op == Operator::Equal || written.op == Operator::In),
                                   written.span);
}

// The written nodes may be shared with other specializations, so those above a result are copied.
const ast::Expression* withResults(Checker& checker, const ast::Expression& written) {
    const Expression* result = compareTypes(checker, written);
    if (result == nullptr) result = compareKnownTexts(checker, written, /*foldsLiterals=*/true);
    if (result != nullptr)
        return checker.arena().make<ast::Expression>(ast::Expression{
            .kind = result->isError() ? Kind::Error : Kind::Boolean, .span = written.span, .integer = result->integer});

    // The name that a comprehension binds is not known yet.
    if (written.kind == Kind::Comprehension) return &written;

    ast::Expression* copy = nullptr;
    for (size_t i = 0; i < written.operands.size(); i++) {
        const ast::Expression* operand = withResults(checker, *written.operands[i]);
        if (operand == written.operands[i]) continue;
        if (copy == nullptr) copy = checker.arena().make<ast::Expression>(written);
        copy->operands[i] = const_cast<ast::Expression*>(operand);
    }
    return copy != nullptr ? copy : &written;
}

std::optional<bool> requireConstant(Checker& checker, const Expression& value, std::string_view advice) {
    if (value.isError()) return std::nullopt;
    if (value.isConstant()) return value.integer != 0;

    checker.report().error(value.span, "this condition must be a constant, but " +
                                           checker.report().excerpt(value.span) + " is known only at run time" +
                                           std::string(advice));
    return std::nullopt;
}

std::optional<bool> valueOfCondition(Checker& checker, const ast::Expression& condition, std::string_view advice) {
    const ScopedContext folding = checker.enter(checker.context().forConstant());
    const Expression* value = checkCondition(checker, *withResults(checker, condition));
    return requireConstant(checker, value->isError() ? *value : *evaluateIfKnown(checker, value), advice);
}

void mention(Checker& checker, const ast::Statements& statements) {
    for (const ast::Statement* statement : statements)
        if (!checker.inLibrary(statement->span))
            checker.mentions().addAssembly(checker.sources().text(statement->span));
}

}  // namespace

// A checker of its own, with no blocks, gives such a condition the rules of any other constant.
std::optional<bool> decideOutsideSubs(const ast::Expression& condition, const CheckInputs& inputs) {
    Checker checker(inputs, [](const CheckerServices& /*services*/) { return nullptr; }, nullptr);
    checker.options().ofModule(condition.span.file).encoding = machineEncoding(checker);
    checker.options().enableFloats();
    return requireConstant(checker, *checkCondition(checker, *withResults(checker, condition)), "");
}

std::optional<bool> decide(Checker& checker, const ast::Expression& condition) {
    return valueOfCondition(checker, condition, "; write 'if' for a choice at run time");
}

const ast::Statements* takenArm(Checker& checker, const ast::Conditional& conditional) {
    const auto found = checker.conditions.find({checker.context().scope, &conditional});
    if (found == checker.conditions.end()) return nullptr;
    return found->second ? &conditional.body : &conditional.otherwise;
}

std::vector<const ast::Statements*> takenBodies(Checker& checker, const ast::Statement& statement) {
    if (statement.kind != ast::StatementKind::Conditional) return nestedBodies(statement);
    if (const ast::Statements* arm = takenArm(checker, statement.as<ast::Conditional>())) return {arm};
    return {};
}

void checkStaticAssertion(Checker& checker, const ast::Directive& directive) {
    const ast::Expressions& arguments = directive.arguments;
    if (arguments.size() != 2 || arguments[1]->kind != Kind::String) {
        checker.report().error(directive.span,
                               R"(%assert takes a condition and a text: %assert N > 0, "N is too small")");
        return;
    }

    if (valueOfCondition(checker, *arguments[0], "; write assert(...) for a test at run time") == false)
        checker.report().error(directive.span, syntax::failureOf(directive));
}

void checkAssertionsOfModules(Checker& checker) {
    for (const ast::Module* module : checker.syntax().modules)
        for (const ast::Statement* item : module->items)
            if (item->kind == ast::StatementKind::Directive && item->as<ast::Directive>().name.text == "assert")
                checkStaticAssertion(checker, item->as<ast::Directive>());
}

void mentionUntakenArms(Checker& checker) {
    for (const ast::Module* module : checker.syntax().modules) mention(checker, module->untaken);

    // Each specialization has its own entry, for the same text.
    std::set<std::tuple<FileId, uint32_t, bool>> seen;
    for (const auto& [place, holds] : checker.conditions) {
        const ast::Conditional& conditional = *place.second;
        if (seen.emplace(conditional.span.file, conditional.span.begin, holds).second)
            mention(checker, holds ? conditional.otherwise : conditional.body);
    }
}

}  // namespace poly8::sema
