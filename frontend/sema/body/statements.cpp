// The statements of a sub's body.
#include <algorithm>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"
#include "support/internal_error.hpp"

namespace poly8::sema {
namespace {

constexpr int64_t kMostCopies = 65535;  // of a statement, by nested `unroll`s

bool hasLabel(const ast::Statements& body) {
    return std::ranges::any_of(body, [](const ast::Statement* statement) {
        return statement->kind == ast::StatementKind::Label ||
               std::ranges::any_of(nestedBodies(*statement), [](const auto* nested) { return hasLabel(*nested); });
    });
}

// Such parameters are `cx16.r0` and its kin under another name, so the program can set them before it chooses a sub.
bool takesOnlyVirtualRegisters(const Symbol& target) {
    if (!target.is(SymbolKind::Sub) || target.as<Sub>().form != Sub::Form::Plain) return false;
    return std::ranges::none_of(target.as<Sub>().parameters, &std::string_view::empty, &Variable::registerName);
}

class StatementChecker {
public:
    explicit StatementChecker(Checker& owner) : checker(owner) {}

    Statements checkAll(const ast::Statements& statements) {
        for (const ast::Statement* statement : statements) {
            const size_t before = code.size();
            noteProgress(statement->span);
            check(*statement);
            followReach(*statement, before);
        }
        return std::move(code);
    }

private:
    void check(const ast::Statement& statement) {
        using Kind = ast::StatementKind;
        switch (statement.kind) {
            case Kind::Assignment: return checker.checkAssignment(statement.as<ast::Assignment>(), code);
            case Kind::CallStatement: return checkCall(statement.as<ast::CallStatement>());
            case Kind::If: return checkIf(statement.as<ast::If>());
            case Kind::While: return checkWhile(statement.as<ast::While>());
            case Kind::DoUntil: return checkDoUntil(statement.as<ast::DoUntil>());
            case Kind::Repeat: return checkRepeat(statement.as<ast::Repeat>());
            case Kind::Unroll: return checkUnroll(statement.as<ast::Unroll>());
            case Kind::For: return checker.checkFor(statement.as<ast::For>(), code);
            case Kind::When: return checkWhen(statement.as<ast::When>());
            case Kind::On: return checkOn(statement.as<ast::On>());
            case Kind::Goto: return checkGoto(statement.as<ast::Goto>());
            case Kind::Return:
                refuseInDefer(statement, "'return'");
                return checker.checkReturn(statement.as<ast::Return>(), code);
            case Kind::Break: return checkLoopExit<StatementKind::Break>(statement);
            case Kind::Continue: return checkLoopExit<StatementKind::Continue>(statement);
            case Kind::Defer: return checkDefer(statement.as<ast::Defer>());
            case Kind::Group:
                for (const Statement* each : checker.checkStatements(statement.as<ast::Group>().body))
                    code.push_back(each);
                return;
            case Kind::Label: return checkLabel(statement.as<ast::Label>());
            case Kind::Assembly: return checkAssembly(statement.as<ast::Assembly>());
            case Kind::Directive:
                if (const Statement* made = checker.checkDirective(statement.as<ast::Directive>()))
                    code.push_back(made);
                return;
            case Kind::Variables: return checker.checkDeclaration(statement.as<ast::Variables>(), code);
            case Kind::Block: checker.error(statement.span, "a block cannot be inside a sub"); return;
            case Kind::Alias:
            case Kind::Enum:
            case Kind::Struct:
            case Kind::DistinctType:
            case Kind::Sub: return;
        }
    }

    // Warns once about code that follows a jump.
    void followReach(const ast::Statement& statement, size_t before) {
        using enum ast::StatementKind;
        if (code.size() == before) return;
        const ast::StatementKind kind = statement.kind;
        const bool mayBeEntered = kind == Label || kind == Assembly || kind == Directive;
        if (afterJump && !mayBeEntered && kind != Variables) checker.warning(statement.span, "this code can never run");
        afterJump = kind == Return || kind == Goto || kind == Break || kind == Continue;
    }

    template <typename Node>
    Node& add(const ast::Statement& written) {
        Node& made = checker.newStatement<Node>(written.span);
        code.push_back(&made);
        return made;
    }

    void refuseInDefer(const ast::Statement& statement, const std::string& what) {
        if (checker.context.inDefer) checker.error(statement.span, what + " cannot be deferred");
    }

    void checkCall(const ast::CallStatement& written) {
        const Expression* call = checker.checkCall(*written.call);
        if (call->isError()) return;
        if (!written.isVoid && !checker.resultsOf(*call).empty())
            checker.warning(written.span, "the result of " + checker.excerpt(written.call->operands[0]->span) +
                                              " is not used; write 'void' before the call to say so");
        checker.addCall(call, written.span, code);
    }

    // The library picks code for a machine with a constant condition, and the other branch need not suit this one.
    void checkIf(const ast::If& written) {
        auto& made = add<If>(written);
        made.condition = checker.condition(*written.condition);
        const auto branch = [&](const ast::Statements& body, bool when) {
            const bool isDead = made.condition->isConstant() && (made.condition->integer != 0) != when;
            return isDead && checker.inLibrary(written.span) && !hasLabel(body) ? Statements()
                                                                                : checker.checkStatements(body);
        };
        made.body = branch(written.body, true);
        made.otherwise = branch(written.otherwise, false);
    }

    void checkWhile(const ast::While& written) {
        auto& made = add<While>(written);
        made.condition = checker.condition(*written.condition);
        made.body = checker.checkLoopBody(written.body);
    }

    void checkDoUntil(const ast::DoUntil& written) {
        auto& made = add<DoUntil>(written);
        made.body = checker.checkLoopBody(written.body);
        made.condition = checker.condition(*written.condition);
    }

    void checkRepeat(const ast::Repeat& written) {
        auto& made = add<Repeat>(written);
        if (written.count != nullptr)
            made.count = checker.toInteger(checker.value(*written.count, checker.types.uword()), "a repeat count");
        if (made.count != nullptr && made.count->isConstant() && made.count->integer < 0)
            checker.error(written.count->span, "a repeat count cannot be negative");
        made.body = checker.checkLoopBody(written.body);
    }

    void checkUnroll(const ast::Unroll& written) {
        auto& made = add<Unroll>(written);
        const uint32_t copies = std::max(checker.context.copies, 1U);
        made.count =
            checker.constantInRange(*written.count, "this unroll's count", 0, kMostCopies / copies).value_or(0);
        const Checker::Visit visit(checker, checker.context);
        checker.context.inLoop = false;
        checker.context.copies = copies * std::max(made.count, 1U);
        made.body = checker.checkStatements(written.body);
    }

    void addChoice(const ast::Expression& written, const Type* type, std::set<int64_t>& taken, When::Choice& choice) {
        Expressions values;
        if (isArrayLiteral(written))
            values = checker.arrayElements(written, type);
        else
            values = {checker.converted(written, type)};
        for (const Expression* value : values) {
            if (value->isError()) return;
            const std::optional<int64_t> known = knownValue(*value);
            if (!known)
                checker.error(written.span, "a choice must be a constant");
            else if (!taken.insert(*known).second)
                checker.error(written.span, "an earlier choice has the value " + std::to_string(*known) + " too");
            else
                choice.values.push_back(*known);
        }
    }

    void checkWhen(const ast::When& written) {
        auto& made = add<When>(written);
        made.value = checker.value(*written.value);
        if (!made.value->type->is(TypeKind::Distinct) || !made.value->type->base()->isInteger())
            made.value = checker.toInteger(made.value, "the value of a 'when'");
        if (made.value->isConstant() && made.value->type->isInteger())
            made.value = checker.coerce(made.value, checker.types.longInteger());
        std::set<int64_t> taken;
        bool hasElse = false;
        for (const ast::When::Choice& each : written.choices) {
            if (each.values.empty()) {
                if (std::exchange(hasElse, true)) checker.error(each.span, "this 'when' has an 'else' already");
                made.otherwise = checker.checkStatements(each.body);
                continue;
            }
            When::Choice choice;
            for (const ast::Expression* value : each.values) addChoice(*value, made.value->type, taken, choice);
            choice.body = checker.checkStatements(each.body);
            made.choices.push_back(std::move(choice));
        }
    }

    void refuseParameters(const Symbol& target, const std::string& jump, Span span) {
        if (!target.is(SymbolKind::Sub) || target.as<Sub>().parameters.empty() || checker.inLibrary(span)) return;
        checker.error(span, inQuotes(target.name) + " has parameters, but " + jump + " passes no arguments; call it")
            .note(target.span, "it is declared here");
    }

    void checkOn(const ast::On& written) {
        if (!written.isCall) refuseInDefer(written, "'goto'");
        auto& made = add<On>(written);
        made.isCall = written.isCall;
        made.index = checker.converted(*written.index, checker.types.ubyte());
        if (written.targets.size() > 256) checker.error(written.span, "'on' can choose between at most 256 targets");
        for (const ast::Expression* name : written.targets) {
            Symbol* target = checker.findCodeLocation(*name);
            if (target == nullptr) continue;
            if (!takesOnlyVirtualRegisters(*target)) refuseParameters(*target, "'on'", name->span);
            made.targets.push_back(target);
        }
        made.otherwise = checker.checkStatements(written.otherwise);
    }

    void checkGoto(const ast::Goto& written) {
        refuseInDefer(written, "'goto'");
        auto& made = add<Goto>(written);
        const ast::Path path = pathOf(*written.target);
        const Symbol* named = path.empty() ? nullptr : checker.peek(path);
        if (named != nullptr && !named->is(SymbolKind::Variable) && !named->is(SymbolKind::Constant))
            made.target = checker.findCodeLocation(*written.target);
        else
            made.address = checker.toAddress(checker.value(*written.target));
        if (made.target != nullptr) refuseParameters(*made.target, "'goto'", written.target->span);
    }

    template <StatementKind kKind>
    void checkLoopExit(const ast::Statement& written) {
        if (!checker.context.inLoop)
            checker.error(written.span, checker.excerpt(written.span) + " must be inside a loop" +
                                            (checker.context.copies != 0 ? ", and 'unroll' is none" : ""));
        add<StatementOf<kKind>>(written);
    }

    void checkDefer(const ast::Defer& written) {
        refuseInDefer(written, "'defer'");
        if (checker.context.copies != 0) checker.error(written.span, "'defer' cannot be unrolled");
        const Checker::Visit visit(checker, checker.context);
        checker.context.inLoop = false;
        checker.context.inDefer = true;
        add<Defer>(written).body = checker.checkStatements(written.body);
    }

    void checkLabel(const ast::Label& written) {
        refuseInDefer(written, "a label");
        if (checker.context.copies != 0) checker.error(written.span, "a label cannot be unrolled");
        Symbol* label = checker.context.scope->byName.at(written.name.text);
        if (label->syntax == &written) add<Declaration>(written).symbol = label;
    }

    void checkAssembly(const ast::Assembly& written) {
        if (written.isIr) {
            checker.error(written.span,
                          "%ir blocks are Prog8's own internals, which poly8 does not read; write this in Prog8");
            return;
        }
        if (!checker.inLibrary(written.span)) checker.mentionNamesIn(written.text);
        add<Assembly>(written).text = written.text;
    }

    Checker& checker;
    Statements code;
    bool afterJump = false;
};

}  // namespace

void Checker::addCall(const Expression* call, Span span, Statements& code) {
    if (call->is(ExpressionKind::Binary) && call->op == Operator::None)  // a poke
        return code.push_back(assignment(call->operands[0], call->operands[1], span));
    const bool asserts = call->is(ExpressionKind::Builtin) &&
                         (call->builtin == Builtin::Assert || call->builtin == Builtin::AssertEqual);
    if (asserts && !settings.asserts) return keepEffects(*call, span, code);
    auto& statement = newStatement<Evaluate>(span);
    statement.expression = call;
    code.push_back(&statement);
}

Statements Checker::checkStatements(const ast::Statements& written) {
    return StatementChecker(*this).checkAll(written);
}

}  // namespace poly8::sema
