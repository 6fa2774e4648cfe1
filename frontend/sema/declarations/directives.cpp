// The parser takes any `%name` with any arguments, so the lists here are what defines the language's directives.
//
// Terms. A *part* is one of the written blocks of one name that `%option merge` joins.
#include "frontend/sema/declarations/directives.hpp"

#include <algorithm>

#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

constexpr std::string_view kModuleDirectives[] = {"import",  "option", "encoding", "zpreserved", "zpallowed",
                                                  "address", "memtop", "output",   "launcher",   "zeropage"};

constexpr std::string_view kStatementDirectives[] = {"align",    "asmbinary", "asminclude",
                                                     "jmptable", "tiles",     "breakpoint"};

// As other languages spell them.
constexpr std::string_view kConditionalsOfOthers[] = {"ifdef", "ifndef", "elif", "elseif", "else", "endif"};

constexpr std::string_view kBlockOptions[] = {"force_output",        "merge",          "verafxmuls", "ignore_unused",
                                              "no_symbol_prefixing", "private_symbols"};

bool isOneOf(std::string_view word, std::span<const std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

// "1 argument", "at least 1 argument" or "at most 3 arguments", for a directive that has `given`.
std::string describeArity(size_t given, size_t fewest, size_t most) {
    if (fewest == most) return counted(fewest, "argument");
    if (given < fewest) return "at least " + counted(fewest, "argument");
    return "at most " + counted(most, "argument");
}

}  // namespace

bool isModuleDirective(std::string_view name) { return isOneOf(name, kModuleDirectives); }

std::string titleOf(const ast::Directive& directive) { return "%" + std::string(directive.name.text); }

void reportMisplaced(Checker& checker, const ast::Directive& directive) {
    const std::string_view name = directive.name.text;
    Reporter& reporter = checker.report();

    if (name == "option") {
        reporter.error(directive.span, "%option belongs at the top of a module or directly in a block");
    } else if (isModuleDirective(name)) {
        reporter.error(directive.span, titleOf(directive) + " belongs outside any block");
    } else if (isOneOf(name, kStatementDirectives)) {
        reporter.error(directive.span, titleOf(directive) + " belongs inside a block");
    } else if (isOneOf(name, kConditionalsOfOthers)) {
        reporter.error(directive.span, "unknown directive " + titleOf(directive) +
                                           "; write '%if condition { ... } else %if condition { ... } else { ... }'");
    } else {
        Suggestion suggestion(name);
        suggestion.consider("assert");
        for (const std::string_view known : kModuleDirectives) suggestion.consider(known);
        for (const std::string_view known : kStatementDirectives) suggestion.consider(known);
        reporter.error(directive.span, "unknown directive " + titleOf(directive) + suggestion.text());
    }
}

bool requireArguments(Checker& checker, const ast::Directive& directive, size_t fewest, size_t most) {
    const size_t given = directive.arguments.size();
    if (fewest <= given && given <= most) return true;

    checker.report().error(directive.span, titleOf(directive) + " takes " + describeArity(given, fewest, most));
    return false;
}

std::optional<size_t> chooseWord(Checker& checker, const ast::Expression& argument,
                                 std::span<const std::string_view> words, std::string_view role) {
    const auto found = std::ranges::find(words, argument.text);
    if (argument.kind == ast::ExpressionKind::Name && found != words.end()) return found - words.begin();

    std::string list;
    for (const std::string_view word : words) list.append(list.empty() ? "" : ", ").append(word);
    checker.report().error(argument.span, checker.report().excerpt(argument.span) + " is not " + std::string(role) +
                                              "; there are " + list);
    return std::nullopt;
}

void applyCommonOption(std::string_view option, Options& options) {
    options.ignoreUnused |= option == "ignore_unused";
    options.noSymbolPrefixing |= option == "no_symbol_prefixing";
    options.privateSymbols |= option == "private_symbols";
}

// An `%option` holds for its whole part, wherever in it it stands.
Options readBlockOptions(Checker& checker, const ast::Block& part, Block& block) {
    Options options = checker.options().at(part.span);
    for (const ast::Statement* item : part.body) {
        if (item->kind != ast::StatementKind::Directive || item->as<ast::Directive>().name.text != "option") continue;

        for (const ast::Expression* option : item->as<ast::Directive>().arguments) {
            if (!chooseWord(checker, *option, kBlockOptions, "an option of a block")) continue;
            applyCommonOption(option->text, options);
            options.merge |= option->text == "merge";
            block.forceOutput |= option->text == "force_output";
            block.veraMultiplies |= option->text == "verafxmuls";
        }
    }
    return options;
}

}  // namespace poly8::sema
