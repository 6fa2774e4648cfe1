#include "frontend/syntax/outer_conditions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "frontend/syntax/literals.hpp"

namespace poly8::syntax {
namespace {

using Kind = ast::ExpressionKind;

bool isName(const ast::Expression& written, std::string_view name) {
    return written.kind == Kind::Name && written.text == name;
}

bool isName(const ast::Expression& written) {
    return written.kind == Kind::Name || (written.kind == Kind::Member && isName(*written.operands[0]));
}

// The first part of a condition that is no literal, operator, `target.NAME` or `setting(...)`, or null.
const ast::Expression* findForeignPart(const ast::Expression& written) {
    std::span operands = written.operands;
    switch (written.kind) {
        case Kind::Member: return isName(*operands[0], "target") ? nullptr : &written;
        case Kind::Call:
            if (!isName(*operands[0], "setting") || !written.types.empty()) return operands[0];
            operands = operands.subspan(1);
            break;
        case Kind::Cast:
            if (written.types[0]->base == ast::BaseType::Named && written.types[0]->name[0].text != "ulong")
                return &written;
            break;

        case Kind::Error:
        case Kind::Integer:
        case Kind::Float:
        case Kind::Boolean:
        case Kind::Character:
        case Kind::String:
        case Kind::Prefix:
        case Kind::Binary:
        case Kind::Range:
        case Kind::RangeDown:
        case Kind::Array:
        case Kind::If: break;
        default: return &written;
    }

    for (const ast::Expression* operand : operands)
        if (const ast::Expression* foreign = findForeignPart(*operand)) return foreign;
    return nullptr;
}

// Any other member may be one of the program's own block `target`.
bool namesOnlyFacts(const ast::Expression& written) {
    if (written.kind == Kind::Member) return written.text == "name" || written.text == "cpu" || written.text == "rom";
    return std::ranges::all_of(written.operands, [](const ast::Expression* each) { return namesOnlyFacts(*each); });
}

bool isEarlyAssertion(const ast::Directive& directive) {
    const ast::Expressions& arguments = directive.arguments;
    return directive.name.text == "assert" && arguments.size() == 2 && arguments[1]->kind == Kind::String &&
           findForeignPart(*arguments[0]) == nullptr && namesOnlyFacts(*arguments[0]);
}

class ArmTaker {
public:
    ArmTaker(ast::Module& module, const Decide& decide, const Sources& sources, Diagnostics& diagnostics)
        : module(module), decide(decide), sources(sources), diagnostics(diagnostics) {}

    void takeIn(ast::Statements& statements) {
        ast::Statements result;
        result.reserve(statements.size());
        append(statements, result);
        statements = std::move(result);
    }

private:
    void append(const ast::Statements& statements, ast::Statements& result) {
        for (ast::Statement* statement : statements) {
            if (statement->kind == ast::StatementKind::Block) takeIn(static_cast<ast::Block*>(statement)->body);
            if (statement->kind != ast::StatementKind::Conditional) {
                result.push_back(statement);
                continue;
            }

            const auto& conditional = statement->as<ast::Conditional>();
            const std::optional<bool> holds = valueOf(*conditional.condition);
            if (!holds) continue;

            const ast::Statements& untaken = *holds ? conditional.otherwise : conditional.body;
            module.untaken.insert(module.untaken.end(), untaken.begin(), untaken.end());
            append(*holds ? conditional.body : conditional.otherwise, result);
        }
    }

    std::optional<bool> valueOf(const ast::Expression& condition) {
        const ast::Expression* foreign = findForeignPart(condition);
        if (foreign == nullptr) return decide(condition);

        const std::string rule = "outside a sub, the condition of %if may use only literals, 'target' and 'setting'";
        const std::string_view text = sources.text(foreign->span);
        if (isName(*foreign, "target"))
            diagnostics.error(foreign->span, "write 'target.name', 'target.cpu' or 'target.rom'");
        else if (isName(*foreign) && text.find('\n') == std::string_view::npos)
            diagnostics.error(foreign->span,
                              fmt::format("{}, and not '{}'; write its value here, test a setting(\"NAME\", "
                                          "DEFAULT), or move the %if into a sub",
                                          rule, text));
        else
            diagnostics.error(foreign->span, rule + "; write the value here, or move the %if into a sub");
        return std::nullopt;
    }

    ast::Module& module;
    const Decide& decide;
    const Sources& sources;
    Diagnostics& diagnostics;
};

}  // namespace

void takeOuterArms(ast::Module& module, const Decide& decide, const Sources& sources, Diagnostics& diagnostics) {
    ArmTaker(module, decide, sources, diagnostics).takeIn(module.items);
}

bool passesEarlyAssertions(const ast::Module& module, const Decide& decide, Diagnostics& diagnostics) {
    return std::ranges::all_of(module.items, [&](const ast::Statement* item) {
        if (item->kind != ast::StatementKind::Directive || !isEarlyAssertion(item->as<ast::Directive>())) return true;

        const auto& assertion = item->as<ast::Directive>();
        const std::optional<bool> holds = decide(*assertion.arguments[0]);
        if (holds == false) diagnostics.error(assertion.span, failureOf(assertion));
        return holds == true;
    });
}

std::string failureOf(const ast::Directive& assertion) {
    return "%assert failed: " + hostText(*assertion.arguments[1]);
}

}  // namespace poly8::syntax
