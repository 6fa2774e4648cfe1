// Only the arguments are checked here. No file is opened, since the code around it may never be reached.
#include "frontend/sema/statements/directive_statements.hpp"

#include "frontend/sema/checker.hpp"
#include "frontend/sema/conditions/conditions.hpp"
#include "frontend/sema/constants/constant_expressions.hpp"
#include "frontend/sema/declarations/directives.hpp"
#include "frontend/syntax/literals.hpp"

namespace poly8::sema {
namespace {

bool inBlock(const Checker& checker) { return checker.context().scope->is(SymbolKind::Block); }

// Only `%asmbinary "file", offset, length` has more than the name.
const Statement* checkInclude(Checker& checker, const ast::Directive& directive, Include::Format format) {
    if (!requireArguments(checker, directive, 1, format == Include::Format::Binary ? 3 : 1)) return nullptr;
    const ast::Expressions& arguments = directive.arguments;
    if (arguments[0]->kind != ast::ExpressionKind::String) {
        checker.report().error(arguments[0]->span, titleOf(directive) + " needs a file name in double quotes");
        return nullptr;
    }

    auto& include = checker.nodes().newStatement<Include>(directive.span);
    include.format = format;
    include.path = syntax::hostText(*arguments[0]);
    if (arguments.size() > 1)
        include.offset = constantInRange(checker, *arguments[1], "an offset", 0, kNoUpperBound).value_or(0);
    if (arguments.size() > 2)
        include.length = constantInRange(checker, *arguments[2], "a length", 0, kNoUpperBound).value_or(0);
    return &include;
}

const Statement* checkAssemblyInclude(Checker& checker, const ast::Directive& directive) {
    // The file may assign to any of the user's variables, so none is then trusted to keep its initial address.
    if (!checker.inLibrary(directive.span)) checker.mentions().addUnreadAssembly();
    return checkInclude(checker, directive, Include::Format::Assembly);
}

// In a sub, the code before the table would run into it.
const Statement* checkJumpTable(Checker& checker, const ast::Directive& directive) {
    if (!inBlock(checker)) {
        checker.report().error(directive.span, "%jmptable belongs directly in a block");
        return nullptr;
    }

    auto& table = checker.nodes().newStatement<JumpTable>(directive.span);
    for (const ast::Expression* argument : directive.arguments)
        if (Symbol* target = checker.names().findJumpTarget(*argument)) table.targets.push_back(target);
    return &table;
}

const Statement* checkAlign(Checker& checker, const ast::Directive& directive) {
    if (!requireArguments(checker, directive, 1, 1)) return nullptr;

    auto& align = checker.nodes().newStatement<Align>(directive.span);
    align.interval =
        constantInRange(checker, *directive.arguments[0], "an alignment", 2, kLargestAlignment).value_or(2);
    return &align;
}

const Statement* checkBreakpoint(Checker& checker, const ast::Directive& directive) {
    if (inBlock(checker)) {
        checker.report().error(directive.span, "%breakpoint belongs in a sub, among its statements");
        return nullptr;
    }
    if (!requireArguments(checker, directive, 0, 0)) return nullptr;
    return &checker.nodes().newStatement<StatementOf<StatementKind::Breakpoint>>(directive.span);
}

}  // namespace

const Statement* checkDirective(Checker& checker, const ast::Directive& directive) {
    const std::string_view name = directive.name.text;
    if (name == "option" && inBlock(checker)) return nullptr;  // it was read when the block was declared
    if (name == "assert") {
        checkStaticAssertion(checker, directive);
        return nullptr;
    }

    if (name == "asminclude") return checkAssemblyInclude(checker, directive);
    if (name == "asmbinary") return checkInclude(checker, directive, Include::Format::Binary);
    if (name == "tiles") return checkInclude(checker, directive, Include::Format::Tiles);
    if (name == "jmptable") return checkJumpTable(checker, directive);
    if (name == "align") return checkAlign(checker, directive);
    if (name == "breakpoint") return checkBreakpoint(checker, directive);

    reportMisplaced(checker, directive);
    return nullptr;
}

}  // namespace poly8::sema
