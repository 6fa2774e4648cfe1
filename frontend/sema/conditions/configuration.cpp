// Texts are compared here as the source spells them, before any encoding.
#include "frontend/sema/conditions/configuration.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/sema/builtins/rules.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/text.hpp"
#include "frontend/sema/expressions/expressions.hpp"
#include "frontend/syntax/definitions.hpp"
#include "support/text.hpp"

namespace poly8::sema {
namespace {

using Kind = ast::ExpressionKind;

// In the order of Cpu.
constexpr std::u32string_view kCpuNames[] = {U"6502", U"65C02", U"68000", U"vm"};

// Nothing unless the text is UTF-8.
std::optional<std::u32string> decoded(std::string_view text) {
    std::u32string characters;
    while (!text.empty()) {
        const std::optional<Character> next = firstCharacter(text);
        if (!next) return std::nullopt;
        characters += next->code;
        text.remove_prefix(next->size);
    }
    return characters;
}

const Expression* checkText(Checker& checker, std::u32string characters, Span span, std::string_view encoding = "") {
    return checkTextLiteral(
        checker, {.kind = Kind::String, .span = span, .text = encoding, .characters = std::move(characters)});
}

// ---- target

bool namesTargetFact(Checker& checker, const ast::Expression& written) {
    if (written.kind != Kind::Member) return false;
    const ast::Expression& start = *written.operands[0];
    return start.kind == Kind::Name && start.text == "target" && checker.names().lookUp(start.text) == nullptr &&
           checker.names().blockNamed(start.text) == nullptr;
}

// A built-in cartridge is called after its machine: `c64-cartridge`.
std::u32string targetName(const Machine& machine) {
    std::string_view name = machine.name;
    if (std::ranges::count(builtInMachineNames(), name) != 0) name = name.substr(0, name.find('-'));
    return decoded(name).value_or(U"");
}

std::optional<std::u32string> targetText(const Machine& machine, std::string_view fact) {
    if (fact == "cpu") return std::u32string(kCpuNames[static_cast<size_t>(machine.cpu)]);
    return fact == "name" ? std::optional(targetName(machine)) : std::nullopt;
}

// ---- setting

std::optional<syntax::Definition> definitionOf(Checker& checker, const ast::Expression& name) {
    for (const std::string& given : checker.syntax().definitions)
        if (const syntax::Definition definition(given); decoded(definition.name) == name.characters) return definition;
    return std::nullopt;
}

bool callsSetting(Checker& checker, const ast::Expression& written) {
    if (written.kind != Kind::Call || written.operands.size() != 3 || !written.types.empty()) return false;

    const ast::Expression& callee = *written.operands[0];
    return callee.kind == Kind::Name && callee.text == "setting" && written.operands[1]->kind == Kind::String &&
           checker.names().findCallee(pathOf(callee)).builtin == "setting";
}

const Expression* refuseKind(const BuiltinCall& call, const syntax::Definition& given, std::string_view wanted) {
    return call.checker.fail(call.span, fmt::format("the setting {} is {}, so -D cannot give it the value {}",
                                                    inQuotes(given.name), wanted, inQuotes(given.value)));
}

// The number is checked as the literal that it is written as, so `$00ff` is a word.
const Expression* integerSetting(const BuiltinCall& call, const syntax::Definition& given) {
    const std::optional<int64_t> value = given.integer();
    if (!value) return refuseKind(call, given, "an integer of at most 32 bits, such as 5, -1 or $ff");
    if (*value < 0) return call.nodes().literal(*value, call.span);
    return checkValue(call.checker,
                      *call.checker.arena().make<ast::Expression>(ast::Expression{
                          .kind = Kind::Integer, .span = call.span, .text = trim(given.value), .integer = *value}));
}

const Expression* textSetting(const BuiltinCall& call, const syntax::Definition& given) {
    std::optional<std::u32string> characters = decoded(given.text());
    if (!characters)
        return call.checker.fail(call.span, "the value that -D gives " + inQuotes(given.name) + " is not UTF-8");

    const ast::Expression& fallback = *call.written[1];
    return checkText(call.checker, std::move(*characters), call.span,
                     fallback.kind == Kind::String ? fallback.text : "");
}

// ---- Comparisons

bool isConfigured(Checker& checker, const ast::Expression& written) {
    return namesTargetFact(checker, written) || callsSetting(checker, written);
}

// An encoding's prefix or a `\x41` may make different spellings equal.
std::optional<std::u32string> spellingOfLiteral(const ast::Expression& written) {
    const auto isRaw = [](char32_t character) { return character >= ast::kRawByte; };
    if (written.kind != Kind::String || !written.text.empty() || std::ranges::any_of(written.characters, isRaw))
        return std::nullopt;
    return written.characters;
}

// Of `const str HOME = "6502"`.
std::optional<std::u32string> spellingOfConstant(Checker& checker, const ast::Expression& written) {
    const Symbol* symbol = checker.names().peek(written);
    const bool isDeclared = symbol != nullptr && symbol->is(SymbolKind::Constant) && symbol->syntax != nullptr &&
                            symbol->syntax->kind == ast::StatementKind::Variables;
    if (!isDeclared) return std::nullopt;

    const auto& declaration = symbol->syntax->as<ast::Variables>();
    const bool hasThisEncoding =
        checker.options().at(symbol->span).encoding == checker.options().at(written.span).encoding;
    if (declaration.values.size() != 1 || !hasThisEncoding) return std::nullopt;

    // The search is for the sake of its errors: the constant may be private.
    checker.names().findSymbol(pathOf(written));
    return spellingOfLiteral(*declaration.values[0]);
}

std::optional<std::u32string> knownText(Checker& checker, const ast::Expression& written) {
    if (namesTargetFact(checker, written)) return targetText(checker.machine(), written.text);

    if (callsSetting(checker, written)) {
        const std::optional<std::u32string> fallback = knownText(checker, *written.operands[2]);
        const std::optional<syntax::Definition> given = definitionOf(checker, *written.operands[1]);
        return fallback && given ? decoded(given->text()) : fallback;
    }

    if (written.kind == Kind::Binary && written.op == Operator::Add) {
        const std::optional<std::u32string> end = knownText(checker, *written.operands[1]);
        const std::optional<std::u32string> start = end ? knownText(checker, *written.operands[0]) : std::nullopt;
        return start && end && start->size() + end->size() <= kLongestString ? std::optional(*start + *end)
                                                                             : std::nullopt;
    }
    return written.kind == Kind::String ? spellingOfLiteral(written) : spellingOfConstant(checker, written);
}

// A misspelt CPU would be false on every machine. False after an error.
bool requireCpuName(Checker& checker, const ast::Expression& one, const ast::Expression& other) {
    if (!namesTargetFact(checker, one) || one.text != "cpu") return true;

    const std::optional<std::u32string> text =
        other.kind == Kind::String ? other.characters : knownText(checker, other);
    if (!text || std::ranges::count(kCpuNames, *text) != 0) return true;
    checker.report().error(other.span, "'target.cpu' is never " + checker.report().excerpt(other.span) +
                                           R"(; it is "6502", "65C02", "68000" or "vm")");
    return false;
}

}  // namespace

const Expression* checkTargetFact(Checker& checker, const ast::Expression& written) {
    if (!namesTargetFact(checker, written)) return nullptr;
    if (written.text == "rom") return checker.nodes().boolean(checker.machine().rom.has_value(), written.span);

    std::optional<std::u32string> text = targetText(checker.machine(), written.text);
    if (!text)
        return checker.fail(written.span, "'target' has no " + inQuotes(written.text) +
                                              "; there are 'target.name', 'target.cpu' and 'target.rom'");

    // A program may change an ordinary literal, so this has a copy of its own.
    const Expression* literal = checkText(checker, std::move(*text), written.span);
    if (literal->isError()) return literal;
    Variable& copy =
        checker.literals().newCopyOfString(literal->symbol->as<Variable>(), written.span, checker.context().scope);
    copy.isConstant = true;
    return checker.nodes().variable(copy, written.span);
}

const Expression* rules::setting(const BuiltinCall& call) {
    Checker& checker = call.checker;
    const ast::Expression& name = *call.written[0];
    if (name.kind != Kind::String || name.characters.empty())
        return checker.fail(name.span, R"(a setting's name is written in double quotes, as in setting("LIVES", 3))");

    const ScopedContext folding = checker.enter(checker.context().forConstant());
    const Expression* fallback = call.argument(1);
    if (fallback->isError()) return fallback;

    const std::optional<syntax::Definition> given = definitionOf(checker, name);
    if (isStringLiteral(*fallback)) return given ? textSetting(call, *given) : fallback;

    if (fallback->isConstant() && fallback->type->is(TypeKind::Bool)) {
        const std::optional<bool> value = given ? given->boolean() : fallback->integer != 0;
        return value ? checker.nodes().boolean(*value, call.span) : refuseKind(call, *given, "a bool, true or false");
    }

    if (!fallback->isConstant() || !fallback->type->isInteger())
        return checker.fail(fallback->span,
                            "a setting's default must be a constant integer, a bool or a string literal");
    if (given) return integerSetting(call, *given);
    if (fallback->literal == Literal::No) return checker.nodes().literal(fallback->integer, call.span);

    Expression* literal = checker.nodes().copy(fallback);
    literal->span = call.span;
    return literal;
}

const Expression* compareKnownTexts(Checker& checker, const ast::Expression& written, bool foldsLiterals) {
    if (written.kind != Kind::Binary) return nullptr;
    const bool hasList =
        (written.op == Operator::In || written.op == Operator::NotIn) && written.operands[1]->kind == Kind::Array;
    if (!hasList && !isComparison(written.op)) return nullptr;

    const ast::Expression& left = *written.operands[0];
    const auto others = hasList ? std::span(written.operands[1]->operands) : std::span(written.operands).last(1);
    const auto isOfBuild = [&](const ast::Expression* operand) { return isConfigured(checker, *operand); };
    if (!foldsLiterals && !isOfBuild(&left) && std::ranges::none_of(others, isOfBuild)) return nullptr;

    for (const ast::Expression* other : others)
        if (!requireCpuName(checker, left, *other) || !requireCpuName(checker, *other, left))
            return checker.nodes().poison(written.span);

    // The order of texts depends on their encoding.
    const std::optional<std::u32string> text = knownText(checker, left);
    if (!text || (!hasList && !isEquality(written.op))) return nullptr;

    bool isAmong = false;
    for (const ast::Expression* other : others) {
        const std::optional<std::u32string> candidate = knownText(checker, *other);
        if (!candidate) return nullptr;
        isAmong |= candidate == text;
    }
    return checker.nodes().boolean(isAmong == (written.op == Operator::Equal || written.op == Operator::In),
                                   written.span);
}

}  // namespace poly8::sema
