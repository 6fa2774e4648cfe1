// Dispatches on the kind of a statement, and checks those of control flow. A faulty statement is still checked to its
// end, nested bodies included, so that one run reports all the mistakes.
//
// Terms:
// - The *library* is the set of modules that comes with the compiler; all other code is the user's.
// - A *distinct* type, `type hour = ubyte`, is stored as its base but has none of its conversions or operators.
// - The *virtual registers* `cx16.r0` to `cx16.r15` are words in memory.
// - `names().peek` looks up a name without reporting anything or counting as a use.
// - A Plain sub is one that is written with `sub`, and not in assembly.
#include "frontend/sema/statements/statements.hpp"

#include <algorithm>

#include "frontend/sema/checker.hpp"
#include "frontend/sema/conditions/conditions.hpp"
#include "frontend/sema/constants/constant_expressions.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"
#include "frontend/sema/references/references.hpp"
#include "frontend/sema/statements/assignments.hpp"
#include "frontend/sema/statements/call_statements.hpp"
#include "frontend/sema/statements/choices.hpp"
#include "frontend/sema/statements/directive_statements.hpp"
#include "frontend/sema/statements/loops.hpp"
#include "frontend/sema/variables/variables.hpp"
#include "support/internal_error.hpp"

namespace poly8::sema {
namespace {

// The copies that nested `unroll`s may make of one statement together. More could not fit in a 16-bit address space,
// and would only cost compile time. Past it there is an error.
constexpr int64_t kMostCopies = 65535;

// The index of `on` is a ubyte.
constexpr size_t kMostOnTargets = 256;

// A label belongs to the whole sub, however deep it stands, so a `goto` anywhere can enter the body.
bool hasLabel(const ast::Statements& body) {
    return std::ranges::any_of(body, [](const ast::Statement* statement) {
        return statement->kind == ast::StatementKind::Label ||
               std::ranges::any_of(nestedBodies(*statement), [](const auto* nested) { return hasLabel(*nested); });
    });
}

bool alwaysJumps(ast::StatementKind kind) {
    using enum ast::StatementKind;
    return kind == Return || kind == Goto || kind == Break || kind == Continue;
}

// A label may be jumped to, and assembly or a directive may hold labels or data. A variable's declaration is needed
// even if its assignment never runs.
bool isUsefulAfterJump(ast::StatementKind kind) {
    using enum ast::StatementKind;
    return kind == Label || kind == Assembly || kind == Directive || kind == Variables;
}

// A parameter of a Plain sub that has a register, as in `ubyte x @R0`, is a virtual register under another name. So the
// program can set it before `on` chooses a sub. `goto` has no such exception: it names its one target, which can be
// called with arguments instead.
bool takesOnlyVirtualRegisters(const Symbol& target) {
    if (!target.is(SymbolKind::Sub) || target.as<Sub>().form != Sub::Form::Plain) return false;
    return std::ranges::all_of(target.as<Sub>().parameters,
                               [](const Variable* parameter) { return !parameter->registerName.empty(); });
}

// Checks one list of statements. Each `check` method appends to `code`.
class StatementChecker {
public:
    explicit StatementChecker(Checker& owner) : checker(owner) {}

    Statements checkAll(const ast::Statements& statements) {
        append(statements);
        return std::move(code);
    }

private:
    void append(const ast::Statements& statements) {
        bool followsJump = false;
        for (const ast::Statement* statement : statements) {
            const size_t sizeBefore = code.size();
            // If the compiler itself fails, its report names this position.
            noteProgress(statement->span);
            check(*statement);

            // Only the first statement after a jump gets the warning, and one that leaves no code is passed over.
            if (code.size() == sizeBefore) continue;
            if (followsJump && !isUsefulAfterJump(statement->kind))
                checker.report().warning(statement->span, "this code can never run");
            followsJump = alwaysJumps(statement->kind);
        }
    }

    void check(const ast::Statement& statement) {
        using Kind = ast::StatementKind;
        switch (statement.kind) {
            case Kind::Assignment: return checkAssignment(checker, statement.as<ast::Assignment>(), code);
            case Kind::CallStatement: return checkCallStatement(checker, statement.as<ast::CallStatement>(), code);
            case Kind::Variables: return checkLocalDeclaration(checker, statement.as<ast::Variables>(), code);
            case Kind::Reference: return checkReference(checker, statement.as<ast::Reference>(), code);

            case Kind::If: return checkIf(statement.as<ast::If>());
            case Kind::Conditional: return checkConditional(statement.as<ast::Conditional>());
            case Kind::When: return checkWhen(statement.as<ast::When>());
            case Kind::Group: return checkGroup(statement.as<ast::Group>());
            case Kind::Defer: return checkDefer(statement.as<ast::Defer>());

            case Kind::While: return checkWhile(statement.as<ast::While>());
            case Kind::DoUntil: return checkDoUntil(statement.as<ast::DoUntil>());
            case Kind::Repeat: return checkRepeat(statement.as<ast::Repeat>());
            case Kind::Unroll: return checkUnroll(statement.as<ast::Unroll>());
            case Kind::For: return checkFor(checker, statement.as<ast::For>(), code);
            case Kind::Break: return checkLoopExit<StatementKind::Break>(statement);
            case Kind::Continue: return checkLoopExit<StatementKind::Continue>(statement);

            case Kind::Label: return checkLabel(statement.as<ast::Label>());
            case Kind::On: return checkOn(statement.as<ast::On>());
            case Kind::Goto: return checkGoto(statement.as<ast::Goto>());
            case Kind::Return:
                refuseInDefer(statement, "'return'");
                return checkReturn(checker, statement.as<ast::Return>(), code);

            case Kind::Assembly: return checkAssembly(statement.as<ast::Assembly>());
            case Kind::Directive:
                if (const Statement* made = checkDirective(checker, statement.as<ast::Directive>()))
                    code.push_back(made);
                return;

            // These are members of the scope, and are checked as such.
            case Kind::Alias:
            case Kind::Enum:
            case Kind::Struct:
            case Kind::DistinctType:
            case Kind::Sub: return;

            case Kind::Block: return error(statement.span, "a block cannot be inside a sub");
        }
    }

    template <typename Node>
    Node& add(const ast::Statement& written) {
        Node& made = checker.nodes().newStatement<Node>(written.span);
        code.push_back(&made);
        return made;
    }

    void error(Span span, std::string message) { checker.report().error(span, std::move(message)); }

    bool inUnroll() const { return checker.context().unrollCopies != 0; }

    // Deferred code runs while the sub is being left. It must run to its end, and be entered only from the top.
    void refuseInDefer(const ast::Statement& statement, const std::string& what) {
        if (checker.context().inDefer) error(statement.span, what + " cannot be deferred");
    }

    // ---- Choices

    void checkIf(const ast::If& written) {
        auto& made = add<If>(written);
        made.condition = checkCondition(checker, *written.condition);

        // The library picks code for a machine with a constant condition, as in `if P8_IN_ROM`. The other branch need
        // not suit this machine, so it is not checked, unless a jump could enter it. The user's dead code is always
        // checked.
        const bool isLibraryChoice = made.condition->isConstant() && checker.inLibrary(written.span);

        // `holds` has a meaning only for a constant condition.
        const bool holds = made.condition->integer != 0;
        const bool skipsBody = isLibraryChoice && !holds && !hasLabel(written.body);
        const bool skipsOtherwise = isLibraryChoice && holds && !hasLabel(written.otherwise);

        if (!skipsBody) made.body = checkStatements(checker, written.body);
        if (!skipsOtherwise) made.otherwise = checkStatements(checker, written.otherwise);
    }

    void checkWhen(const ast::When& written) {
        auto& made = add<When>(written);
        Choices choices(checker, *written.value);
        made.value = choices.value();

        if (written.choices.empty()) error(written.value->span, "this 'when' has no choices");

        for (const ast::When::Choice& each : written.choices) {
            // The `else` is the choice without values.
            if (each.values.empty()) {
                if (&each != &written.choices.back()) error(each.span, "the 'else' must be the last choice");
                made.otherwise = checkStatements(checker, each.body);
                continue;
            }

            made.choices.push_back({choices.add(each.values), checkStatements(checker, each.body)});
        }
        if (!written.choices.empty() && !written.choices.back().values.empty()) choices.warnOfMissingMembers();
    }

    // The braces of an arm open no scope. What follows an arm that ends in a jump gets no warning, since it runs where
    // the other arm is taken.
    void checkConditional(const ast::Conditional& written) {
        if (const ast::Statements* arm = takenArm(checker, written)) return append(*arm);

        // The condition's own error, if it has one, was reported when the sub's names were declared.
        if (checker.report().recordedErrorCount() == 0)
            error(written.condition->span, "this condition needs the sub that it stands in; move what it calls out");
        checker.report().addFailures(1);
    }

    // Braces that stand alone open no scope, so their statements join the outer list.
    void checkGroup(const ast::Group& written) {
        const Statements inner = checkStatements(checker, written.body);
        code.insert(code.end(), inner.begin(), inner.end());
    }

    // A `defer` runs at most once, however often it is reached, so copies of it would not mean what they seem to.
    void checkDefer(const ast::Defer& written) {
        refuseInDefer(written, "'defer'");
        if (inUnroll()) error(written.span, "'defer' cannot be unrolled");

        auto& made = add<Defer>(written);
        const ScopedContext deferred = checker.enter(checker.context().forDeferredCode());
        made.body = checkStatements(checker, written.body);
    }

    // ---- Loops

    void checkWhile(const ast::While& written) {
        auto& made = add<While>(written);
        made.condition = checkCondition(checker, *written.condition);
        made.body = checkLoopBody(checker, written.body);
    }

    void checkDoUntil(const ast::DoUntil& written) {
        auto& made = add<DoUntil>(written);
        made.body = checkLoopBody(checker, written.body);
        made.condition = checkCondition(checker, *written.condition);
    }

    // A run-time count is taken as unsigned. A negative constant would mean a huge count, and is surely a mistake.
    void checkRepeat(const ast::Repeat& written) {
        auto& made = add<Repeat>(written);
        if (written.count != nullptr) {
            // The uword is only a hint for a value without a type of its own, such as a generic call.
            made.count =
                toInteger(checker, checkValue(checker, *written.count, checker.types.uword()), "a repeat count");
            if (made.count->isConstant() && made.count->integer < 0)
                error(written.count->span, "a repeat count cannot be negative");
        }
        made.body = checkLoopBody(checker, written.body);
    }

    // Nested counts multiply, so each may use only what the outer ones leave of the limit.
    void checkUnroll(const ast::Unroll& written) {
        auto& made = add<Unroll>(written);
        // `unrollCopies` is 0 outside any `unroll`, where there is one copy.
        const uint32_t outerCopies = std::max(checker.context().unrollCopies, 1U);
        made.count =
            constantInRange(checker, *written.count, "this unroll's count", 0, kMostCopies / outerCopies).value_or(0);

        // The body of `unroll 0` is checked too. It counts as one copy, since 0 would mean that it is in no `unroll`,
        // and would allow a label or a `defer` in it.
        const uint32_t copies = outerCopies * std::max(made.count, 1U);
        const ScopedContext unrolled = checker.enter(checker.context().forUnrollBody(copies));
        made.body = checkStatements(checker, written.body);
    }

    template <StatementKind kKind>
    void checkLoopExit(const ast::Statement& written) {
        if (!checker.context().inLoop)
            error(written.span, checker.report().excerpt(written.span) + " must be inside a loop" +
                                    (inUnroll() ? ", and 'unroll' is none" : ""));
        add<StatementOf<kKind>>(written);
    }

    // ---- Jumps

    // A label has one address, so its statement cannot be copied.
    void checkLabel(const ast::Label& written) {
        refuseInDefer(written, "a label");
        if (inUnroll()) error(written.span, "a label cannot be unrolled");

        // The label was entered when the sub's members were declared. If its name is declared twice, the symbol may be
        // the other declaration's, and the error has been reported.
        Symbol* label = checker.context().scope->byName.at(written.name.text);
        if (label->syntax == &written) add<Declaration>(written).symbol = label;
    }

    // The library may jump to a sub with parameters, where it has put the arguments in place itself.
    void refuseParameters(const Symbol& target, const std::string& jump, Span span) {
        if (!target.is(SymbolKind::Sub) || target.as<Sub>().parameters.empty() || checker.inLibrary(span)) return;
        checker.report()
            .error(span, inQuotes(target.name) + " has parameters, but " + jump + " passes no arguments; call it")
            .note(target.span, "it is declared here");
    }

    // `on i goto (a, b)` and `on i call (f, g)`.
    void checkOn(const ast::On& written) {
        // A call comes back, so it may be deferred.
        if (!written.isCall) refuseInDefer(written, "'goto'");

        auto& made = add<On>(written);
        made.isCall = written.isCall;
        made.index = checkConverted(checker, *written.index, checker.types.ubyte());

        if (written.targets.size() > kMostOnTargets) error(written.span, "'on' can choose between at most 256 targets");
        for (const ast::Expression* name : written.targets) {
            Symbol* target = checker.names().findJumpTarget(*name);
            if (target == nullptr) continue;
            if (!takesOnlyVirtualRegisters(*target)) refuseParameters(*target, "'on'", name->span);
            made.targets.push_back(target);
        }
        made.otherwise = checkStatements(checker, written.otherwise);
    }

    // `goto name` jumps to a sub or a label. With a variable, a constant or any other expression, it jumps to that
    // value.
    void checkGoto(const ast::Goto& written) {
        refuseInDefer(written, "'goto'");
        auto& made = add<Goto>(written);

        const Symbol* named = checker.names().peek(*written.target);
        // An unknown name is checked as a value too, which reports it.
        if (named == nullptr || named->is(SymbolKind::Variable) || named->is(SymbolKind::Constant)) {
            made.address = toAddress(checker, checkValue(checker, *written.target));
            return;
        }

        made.target = checker.names().findJumpTarget(*written.target);
        if (made.target != nullptr) refuseParameters(*made.target, "'goto'", written.target->span);
    }

    // ---- Assembly

    // The text is assembled much later. Here it is only searched for names, which then count as used, and so get no
    // warning. The library's assembly names none of the user's symbols, so it is skipped.
    void checkAssembly(const ast::Assembly& written) {
        if (written.isIr)
            return error(written.span,
                         "%ir blocks are Prog8's own internals, which poly8 does not read; write this in Prog8");

        if (!checker.inLibrary(written.span)) checker.mentions().addAssembly(checker.sources().text(written.text));
        add<Assembly>(written).text = written.text;
    }

    Checker& checker;
    Statements code;
};

}  // namespace

Statements checkStatements(Checker& checker, const ast::Statements& written) {
    return StatementChecker(checker).checkAll(written);
}

Statements checkLoopBody(Checker& checker, const ast::Statements& written) {
    const ScopedContext inLoop = checker.enter(checker.context().forLoopBody());
    return checkStatements(checker, written);
}

}  // namespace poly8::sema
