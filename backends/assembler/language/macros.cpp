// Macros and functions of the assembler.
//
// A macro works on text. Each call copies its lines with the arguments put in, reads those as statements, and runs them
// among the caller's names:
//
//     load  .macro register, value=0
//           ld\register #\value
//           .endmacro
//           #load x, 5                   runs `ldx #5`
//
// A function works on values. Its statements are run as they stand, with its parameters as variables and among the
// names around its definition, and an expression can use its result:
//
//     twice .function n
//           .endfunction 2 * n           or in one line:   twice .sfunction n, 2 * n
#include <fmt/core.h>

#include <algorithm>

#include "backends/assembler/language/expression/functions.hpp"
#include "backends/assembler/language/interpreter.hpp"
#include "support/text.hpp"

namespace poly8::assembler {
namespace {

// A macro that passes `\1\1` to itself doubles its line at each level, and would fill memory long before it is nested
// too deep. A line of more characters than this ends the assembly with an error.
constexpr size_t kMaxExpandedLine = 65536;

// What things cost against the limit on steps, in rough proportion to the time that they take.
constexpr size_t kStepsPerMacroCall = 30;
constexpr size_t kStepsPerFunctionCall = 60;
constexpr size_t kStepsPerExpandedLine = 4;
constexpr size_t kExpandedCharactersPerStep = 8;

bool isFunction(const Macro& macro) {
    const Operation opener = macro.head().operation;
    return opener == Operation::Function || opener == Operation::ShortFunction;
}

[[noreturn]] void throwUnknownWord(std::string_view word) {
    throw AssemblyError{fmt::format("'{}' is not an instruction, a directive or a macro", word), word};
}

// A parameter, with the text of its default or of the argument that the call gives for it.
struct Argument {
    std::string_view name;  // empty for an argument beyond the parameters, which only its number reaches
    std::optional<std::string_view> text;
};

// Pairs the parameters `name` and `name=default` with what the call gives.
std::vector<Argument> bindArguments(std::string_view parameters, std::string_view given) {
    std::vector<Argument> arguments;
    for (const std::string_view parameter : splitOperands(parameters)) {
        const size_t equals = parameter.find('=');
        arguments.push_back({trim(parameter.substr(0, equals))});
        if (equals != std::string_view::npos) arguments.back().text = trim(parameter.substr(equals + 1));
    }

    // An empty argument, as in `#draw 1,,3`, leaves the default in place if there is one.
    const std::vector<std::string_view> pieces = splitOperands(given);
    arguments.resize(std::max(arguments.size(), pieces.size()));
    for (size_t index = 0; index < pieces.size(); ++index)
        if (!pieces[index].empty() || !arguments[index].text) arguments[index].text = pieces[index];
    return arguments;
}

// What one call puts in place of each reference to a parameter: `\1`, `\name`, `\{name}` and `\@`.
struct Substitution {
    std::vector<Argument> arguments;
    std::string atSign;         // what `\@` stands for
    bool missingIsGap = false;  // a missing argument becomes `?`, which only reserves room

    std::string applyTo(std::string_view line) const {
        std::string result;
        for (size_t at = 0; at < line.size() && result.size() <= kMaxExpandedLine; ++at) {
            const std::string_view rest = line.substr(at + 1);
            if (line[at] != '\\' || rest.empty()) {
                result += line[at];
                continue;
            }

            // A reference that is not ours stays: it is an inner macro's, or else an error where it is used.
            const std::string_view reference = leadingReference(rest);
            result += replacement(reference).value_or(line.substr(at, 1 + reference.size()));
            at += reference.size();
        }

        if (result.size() > kMaxExpandedLine)
            throw LimitReached{fmt::format("a line of a macro may grow to at most {} characters", kMaxExpandedLine)};
        return result;
    }

private:
    // Of the text after a backslash. A number has one digit, so `\10` is the first argument and then a zero.
    static std::string_view leadingReference(std::string_view text) {
        if (text[0] == '{') return text.substr(0, std::min(text.find('}'), text.size() - 1) + 1);
        return text.substr(0, startsName(text[0]) ? endOfWord(text, 0) : 1);
    }

    std::optional<std::string_view> replacement(std::string_view reference) const {
        const std::string_view name = reference[0] == '{' ? reference.substr(1, reference.size() - 2) : reference;
        if (name == "@") return atSign;

        const size_t index = isDigit(reference[0])
                                 ? reference[0] - '1'
                                 : std::ranges::find(arguments, name, &Argument::name) - arguments.begin();
        if (index < arguments.size() && arguments[index].text) return arguments[index].text;
        if (missingIsGap) return "?";
        return std::nullopt;
    }
};

}  // namespace

// ---- Defining

void Interpreter::defineMacro(Body body) {
    // Motorola syntax has both `copy macro` and `macro copy`.
    const Statement& head = body.head();
    const std::string_view name = head.label.empty() && isMotorola() ? head.operands : head.label;
    const SymbolId id = declare(name, SymbolKind::Scope);
    if (!claim(id, name)) return;

    // The definition lasts into the next pass, so a macro may be called above it.
    symbols.define(id, {});
    symbols[id].macro = std::make_shared<Macro>(Macro{body.text, body.opener, head.next, scope});
}

// It may also be a function, a struct or a union. Null if the name is none of these.
const Macro* Interpreter::findMacro(std::string_view name) {
    const SymbolId id = name.empty() ? SymbolId::None : symbols.find(scope, name);
    return id == SymbolId::None ? nullptr : symbols[id].macro.get();
}

// ---- The three ways to call a macro

// A call needs no `#`, but then its name has been read as a label, with whatever followed as the statement:
//
//     clear              a label and nothing else
//     clear 1, 2         a label and something unknown
//     clear screen       a label and a call of the macro `screen`
//
// True if the label is in fact a macro, which has then been called.
bool Interpreter::callLabelAsMacro(const Statement& statement) {
    const Operation operation = statement.operation;
    const bool hasUnknownRest = operation == Operation::Unknown || operation == Operation::MacroCall;
    if (statement.label.empty() || statement.hasColon || (operation != Operation::None && !hasUnknownRest))
        return false;

    const std::string_view rest = trim(statement.text.substr(statement.label.size()));
    if (const Macro* macro = findMacro(statement.label)) {
        callMacro(*macro, rest, SymbolId::None);
        return true;
    }

    // In `ldaa #1` or `ldaa count` the mistake is the first word, and the error should not blame the second.
    // If the second word has the prefix of a directive or a macro's call, the first is a real label.
    const bool restIsMarked = rest.starts_with('.') || (rest.starts_with('#') && dottedNameLength(rest.substr(1)) != 0);
    if (hasUnknownRest && !restIsMarked && findMacro(statement.word) == nullptr) throwUnknownWord(statement.label);
    return false;
}

// #clear 1, 2          .clear 1, 2          label clear 1, 2
void Interpreter::callNamedMacro(const Statement& statement, SymbolId label) {
    const bool hasPrefix = statement.word.starts_with('#') || statement.word.starts_with('.');
    const Macro* macro = findMacro(statement.word.substr(hasPrefix ? 1 : 0));
    if (macro == nullptr) throwUnknownWord(statement.word);
    callMacro(*macro, statement.operands, label);
}

// home .dstruct point, 10, 20
void Interpreter::instantiate(const Statement& statement, SymbolId label) {
    const size_t comma = statement.operands.find(',');
    const std::string_view name = trim(statement.operands.substr(0, comma));
    const Macro* type = findMacro(name);
    if (type == nullptr) throw AssemblyError{fmt::format("there is no struct or union '{}'", name), name};

    const bool hasArguments = comma != std::string_view::npos;
    callMacro(*type, hasArguments ? trim(statement.operands.substr(comma + 1)) : std::string_view(), label);
}

// ---- Running a macro

void Interpreter::callMacro(const Macro& called, std::string_view arguments, SymbolId label) {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): its body may define it anew
    const Macro macro = called;

    // A function may be called like a macro, for the sake of what it emits.
    if (isFunction(macro)) {
        runFunction(macro, valuesOf(arguments));
        return;
    }

    const TextPointer text = expand(macro, arguments);
    spend(kStepsPerMacroCall);

    // Each call has its own labels, except those of `.segment` and of Motorola's macros.
    const Statement& head = macro.head();
    const Temporarily inside(scope, head.operation == Operation::SegmentMacro ? scope : scopeFor(label));
    const Temporarily amongFields(inStruct, inStruct || isStructOrUnion(head.operation));

    emitter.expansions.push_back({current->span, std::string("in the macro that is called here")});
    runFields(head, text, 0, static_cast<uint32_t>(text->statements.size()));
    emitter.expansions.pop_back();
}

// The macro's body with the arguments put in.
Interpreter::TextPointer Interpreter::expand(const Macro& macro, std::string_view arguments) {
    // A Motorola macro has only numbered parameters, and its `\@` differs in each call, to make labels unique. In
    // 64tass `\@` is all the arguments. A struct without arguments is being measured, or is to hold nothing yet.
    const Statement& head = macro.head();
    const Substitution substitution{
        .arguments = bindArguments(isMotorola() ? "" : head.operands, arguments),
        .atSign = isMotorola() ? fmt::format("_{}", ++expansionCount) : std::string(arguments),
        .missingIsGap = arguments.empty() && isStructOrUnion(head.operation)};

    // An argument may supply any part of a line, even its directive, so lines are read and blocks paired anew.
    auto text = std::make_shared<SourceText>();
    for (uint32_t at = macro.opener + 1; at < macro.end; ++at) {
        const Statement& written = macro.source->statements[at];
        const std::string& line = text->expandedLines.emplace_back(substitution.applyTo(written.text));
        spend(kStepsPerExpandedLine + (line.size() / kExpandedCharactersPerStep));

        Statement& statement = text->statements.emplace_back(readStatement(line, cpu));
        statement.span = written.span;

        // An error can point into the line only while its text is still that of the source.
        statement.exact = written.exact && line == written.text;
    }
    pairBlocks(text->statements);
    return text;
}

// ---- Running a function

// A name that is neither defined nor built in counts too, since it may be a function that is defined further down.
bool Interpreter::isUsersFunction(std::string_view name) {
    const Macro* found = findMacro(name);
    return found != nullptr ? isFunction(*found) : !isBuiltInFunction(name);
}

Value Interpreter::call(std::string_view name, const std::vector<Value>& arguments) {
    // The definition is copied, since the body may define it anew.
    if (const Macro* found = findMacro(name)) return runFunction(Macro(*found), arguments);

    fault(name, fmt::format("there is no function '{}'", name));
    return {};
}

Value Interpreter::runFunction(const Macro& called, const std::vector<Value>& arguments) {
    const Temporarily deeper(depth, depth + 1);
    if (depth > kMaxDepth)
        throw LimitReached{fmt::format("functions in assembly may be nested at most {} deep", kMaxDepth)};
    spend(kStepsPerFunctionCall);

    // The result is the operand of `.endfunction`, or the last operand of `.sfunction`.
    const Statement& head = called.head();
    const bool hasBody = head.operation == Operation::Function;
    std::vector<std::string_view> parameters = splitOperands(head.operands);
    std::string_view result;
    if (hasBody) {
        result = called.source->statements[called.end].operands;
    } else if (!parameters.empty()) {
        result = parameters.back();
        parameters.pop_back();
    }
    if (arguments.size() > parameters.size())
        throw AssemblyError{fmt::format("'{}' takes {} arguments", head.label, parameters.size())};

    // Each call has a scope of its own, in which a default may use the parameters before it: `.function a, b=a+1`.
    const Temporarily inside(scope, symbols.declareNameless(called.scope, Nameless::Scope, head.span));
    for (size_t at = 0; at < parameters.size(); ++at) {
        const size_t equals = parameters[at].find('=');
        const std::string_view name = trim(parameters[at].substr(0, equals));
        const bool isGiven = at < arguments.size();
        if (!isGiven && equals == std::string_view::npos)
            throw AssemblyError{fmt::format("'{}' needs a value for '{}'", head.label, name)};

        const SymbolId parameter = declare(name, SymbolKind::Constant);
        symbols[parameter].variable = true;
        symbols.define(parameter, isGiven ? arguments[at] : valueOf(parameters[at].substr(equals + 1)));
    }

    if (hasBody) runRange(called.source, called.opener + 1, called.end);
    return result.empty() ? listValue({}) : valueOf(result);
}

}  // namespace poly8::assembler
