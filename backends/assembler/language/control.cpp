// The directives that have a block: conditions, loops, macros, scopes and sections.
#include <fmt/core.h>

#include <algorithm>

#include "backends/assembler/language/interpreter.hpp"
#include "support/text.hpp"

namespace poly8::assembler {
namespace {

using enum Operation;

constexpr size_t kMaxExpandedLine = 65536;

bool isFunction(const Macro& macro) {
    const Operation opener = (*macro.source)[macro.first - 1].operation;
    return opener == Function || opener == ShortFunction;
}

struct Argument {
    std::string_view name;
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
    const std::vector<std::string_view> pieces = splitOperands(given);
    arguments.resize(std::max(arguments.size(), pieces.size()));
    for (size_t index = 0; index < pieces.size(); ++index)
        if (!pieces[index].empty() || !arguments[index].text) arguments[index].text = pieces[index];
    return arguments;
}

// Replaces \1, \name, \{name} and \@. Where a struct is only being measured, a missing argument is `?`.
std::string substitute(std::string_view line, const std::vector<Argument>& arguments, std::string_view everything,
                       bool measuring) {
    std::string result;
    for (size_t at = 0; at < line.size() && result.size() <= kMaxExpandedLine; ++at) {
        const std::string_view rest = line.substr(at + 1);
        if (line[at] != '\\' || rest.empty()) {
            result += line[at];
            continue;
        }
        size_t length = 1;
        if (rest[0] == '{') length = std::min(rest.find('}'), rest.size() - 1) + 1;
        while (startsName(rest[0]) && length < rest.size() && continuesName(rest[length])) ++length;
        const std::string_view name = rest[0] == '{' ? rest.substr(1, length - 2) : rest.substr(0, length);
        const size_t index =
            isDigit(rest[0]) ? rest[0] - '1' : std::ranges::find(arguments, name, &Argument::name) - arguments.begin();
        if (name == "@")
            result += everything;
        else if (index < arguments.size() && arguments[index].text)
            result += *arguments[index].text;
        else if (measuring)
            result += '?';
        else
            result.append("\\").append(rest.substr(0, length));  // an inner macro's, or an error where it is used
        at += length;
    }
    if (result.size() > kMaxExpandedLine)
        throw LimitReached{fmt::format("a line of a macro may grow to at most {} characters", kMaxExpandedLine)};
    return result;
}

}  // namespace

void Interpreter::executeBlock(Body body) {
    const Operation operation = body.head().operation;
    if (operation == Operation::ScopedMacro || operation == SegmentMacro || operation == Function)
        return defineMacro(body);
    if (operation >= Proc && operation <= Union) return runScope(body);
    if (operation == Operation::Section || operation == Virtual || operation == Logical) return runElsewhere(body);
    const SymbolId label = defineLabel(body.head());
    const int64_t start = emitter.position.address;
    if (operation <= Switch) {
        choose(body);
    } else if (operation <= ScopedWhile) {
        loop(body);
    } else if (operation == Weak) {
        const Temporarily weakly(weak, true);
        runBody(body);
    } else if (operation == With) {
        const SymbolId opened = find(body.head().operands);
        if (opened == SymbolId::None) throw AssemblyError{"there is no such scope", body.head().operands};
        const Temporarily restored(openedScopes, openedScopes);
        openedScopes.push_back(opened);
        runBody(body);
    } else if (operation == Encode) {
        const Temporarily restored(encoding, encoding);
        if (!body.head().operands.empty()) setEncoding(string(body.head().operands));
        runBody(body);
    } else if (operation == Page) {
        runBody(body);
        const int64_t last = std::max(start, emitter.position.address - 1);
        if ((start ^ last) > 0xff)
            fault({}, fmt::format("this block runs from ${:04x} to ${:04x}, across a page", start, last));
    }
    if (label != SymbolId::None) symbols.setSize(label, static_cast<uint32_t>(emitter.position.address - start));
}

SymbolId Interpreter::scopeFor(SymbolId label) {
    return label != SymbolId::None ? label : symbols.declareNameless(scope, Nameless::Scope, emitter.span);
}

void Interpreter::runInScope(SymbolId inner, const TextPointer& text, uint32_t first, uint32_t end) {
    const Temporarily inside(scope, inner);
    runRange(text, first, end);
}

// Null while it is not known.
std::optional<bool> Interpreter::condition(const Statement& statement, const Value& subject) {
    const Operation operation = statement.operation;
    if (operation == Else || operation == Switch) return operation == Else;
    if (operation == IfDefined || operation == IfUndefined) {
        const SymbolId id = symbols.find(scope, statement.operands);
        return (id != SymbolId::None && (symbols[id].given || symbols.definedInThisPass(id))) ==
               (operation == IfDefined);
    }
    if (operation == Case)
        return std::ranges::any_of(values(statement.operands),
                                   [&](const Value& each) { return areEqual(each, subject, *this); });
    const Value result = value(statement.operands);
    if (!result.known()) return std::nullopt;
    if (operation == IfPlus || operation == IfMinus) return (toReal(result, *this) < 0) == (operation == IfMinus);
    return isTrue(result) != (operation == IfZero);
}

void Interpreter::choose(Body body) {
    const Statements& statements = body.text->statements;
    const Value subject = body.head().operation == Switch ? value(body.head().operands) : integerValue(0);
    for (uint32_t at = body.opener; subject.known() && statements[at].operation != End; at = statements[at].next) {
        current = &statements[at];
        const std::optional<bool> holds = condition(statements[at], subject);
        if (!holds) return;
        if (*holds) return runRange(body.text, at + 1, statements[at].next);
    }
}

// False if the loop is to end.
bool Interpreter::iterate(Body body) {
    const Operation operation = body.head().operation;
    const bool scoped = operation == ScopedFor || operation == ScopedRepeat || operation == ScopedWhile;
    const Temporarily inside(loopDepth, loopDepth + 1);
    spend(scoped ? 40 : 2);
    runInScope(scoped ? scopeFor(SymbolId::None) : scope, body.text, body.opener + 1, body.head().next);
    emitter.span = body.head().span;
    return std::exchange(leaving, Leaving::No) != Leaving::Break;
}

void Interpreter::loop(Body body) {
    const Operation operation = body.head().operation;
    const std::string_view operands = body.head().operands;
    if (operation == Repeat || operation == ScopedRepeat) {
        for (int64_t left = integer(operands); left > 0 && iterate(body);) --left;
        return;
    }
    if (operation == While || operation == ScopedWhile) {
        while (isTrue(value(operands)) && iterate(body)) continue;
        return;
    }
    const size_t in = operands.find(" in ");
    if (in == std::string_view::npos || operands.substr(0, in).find('=') != std::string_view::npos)
        return countingLoop(body, splitOperands(operands));
    const std::vector<std::string_view> names = splitOperands(operands.substr(0, in));
    std::vector<Value> items = values(trim(operands.substr(in + 4)));
    if (items.size() == 1) items = items[0].known() ? elements(items[0]) : std::vector<Value>();
    for (const Value& item : items) {
        const std::vector<Value> parts = names.size() == 1 ? std::vector{item} : elements(item);
        if (parts.size() != names.size())
            throw AssemblyError{fmt::format("expected {} values in each element", names.size())};
        for (size_t index = 0; index < names.size(); ++index) assign(names[index], parts[index]);
        if (!iterate(body)) break;
    }
}

// .for n = 0, n < 20, n += 1
void Interpreter::countingLoop(Body body, const std::vector<std::string_view>& parts) {
    if (parts.size() < 3) throw AssemblyError{"expected 'n = 0, n < 8, n += 1' or 'n in list'", body.head().operands};
    const auto perform = [&](std::string_view text) {
        if (text.empty()) return;
        const Statement step = readStatement(text, cpu);
        if (step.operation < Equate || step.operation > Update) throw AssemblyError{"expected an assignment", text};
        Value result = value(step.operands);
        if (step.operation == Update)
            result = applyBinary(step.word.substr(0, step.word.size() - 1), lookUp(step.label), result, *this);
        assign(step.label, std::move(result));
    };
    perform(parts[0]);
    while ((parts[1].empty() || isTrue(value(parts[1]))) && iterate(body))
        for (size_t index = 2; index < parts.size(); ++index) perform(parts[index]);
}

void Interpreter::defineMacro(Body body) {
    const Statement& head = body.head();
    const std::string_view name = head.label.empty() && isMotorola() ? head.operands : head.label;
    const SymbolId id = declare(name, SymbolKind::Scope);
    if (!claim(id, name)) return;
    symbols.define(id, {});
    symbols[id].macro =
        std::make_shared<Macro>(Macro{body.text, &body.text->statements, body.opener + 1, head.next, scope});
}

const Macro* Interpreter::findMacro(std::string_view name) {
    const SymbolId id = name.empty() ? SymbolId::None : symbols.find(scope, name);
    return id == SymbolId::None ? nullptr : symbols[id].macro.get();
}

Interpreter::TextPointer Interpreter::expand(const Macro& macro, std::string_view arguments) {
    const Statement& head = (*macro.source)[macro.first - 1];
    const std::vector<Argument> bound = bindArguments(isMotorola() ? "" : head.operands, arguments);
    const std::string everything = isMotorola() ? fmt::format("_{}", ++expansionCount) : std::string(arguments);
    auto text = std::make_shared<Text>();
    for (uint32_t at = macro.first; at < macro.end; ++at) {
        const Statement& written = (*macro.source)[at];
        const std::string& line = text->lines.emplace_back(substitute(
            written.text, bound, everything, arguments.empty() && head.operation >= Struct && head.operation <= Union));
        spend(4 + (line.size() / 8));
        Statement& statement = text->statements.emplace_back(readStatement(line, cpu));
        statement.span = written.span;
        statement.exact = written.exact && line == written.text;
    }
    pairBlocks(text->statements);
    return text;
}

void Interpreter::callMacro(const Macro& called, std::string_view arguments, SymbolId label) {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): its body may define it anew
    const Macro macro = called;
    const Statement& head = (*macro.source)[macro.first - 1];
    if (isFunction(macro)) {
        runFunction(macro, values(arguments));
        return;
    }
    const TextPointer text = expand(macro, arguments);
    spend(30);
    const Temporarily inside(scope, head.operation == SegmentMacro ? scope : scopeFor(label));
    emitter.expansions.push_back({current->span, std::string("in the macro that is called here")});
    const Temporarily amongFields(inType, inType || head.operation == Struct || head.operation == Union);
    runFields(head, text, 0, static_cast<uint32_t>(text->statements.size()));
    emitter.expansions.pop_back();
}

bool Interpreter::hasFunction(std::string_view name) {
    const Macro* found = findMacro(name);
    return found != nullptr ? isFunction(*found) : !isFunction(name);
}

// A function that is defined further down is found in the next pass.
Value Interpreter::call(std::string_view name, const std::vector<Value>& arguments) {
    const Macro* found = findMacro(name);
    if (found != nullptr) return runFunction(Macro(*found), arguments);
    fault(name, fmt::format("there is no function '{}'", name));
    return {};
}

// Unlike a macro, a function takes values, and sees the names around its definition.
Value Interpreter::runFunction(const Macro& called, const std::vector<Value>& arguments) {
    const Temporarily deeper(depth, depth + 1);
    if (depth > kMaxDepth)
        throw LimitReached{fmt::format("functions in assembly may be nested at most {} deep", kMaxDepth)};
    spend(60);
    const Statement& head = (*called.source)[called.first - 1];
    std::vector<std::string_view> parameters = splitOperands(head.operands);
    const bool isShort = head.operation == ShortFunction;
    const std::string_view result = !isShort             ? (*called.source)[called.end].operands
                                    : parameters.empty() ? ""
                                                         : parameters.back();
    if (isShort && !parameters.empty()) parameters.pop_back();
    if (arguments.size() > parameters.size())
        throw AssemblyError{fmt::format("'{}' takes {} arguments", head.label, parameters.size())};
    const Temporarily inside(scope, symbols.declareNameless(called.scope, Nameless::Scope, head.span));
    for (size_t at = 0; at < parameters.size(); ++at) {
        const size_t equals = parameters[at].find('=');
        const std::string_view name = trim(parameters[at].substr(0, equals));
        if (at >= arguments.size() && equals == std::string_view::npos)
            throw AssemblyError{fmt::format("'{}' needs a value for '{}'", head.label, name)};
        const SymbolId parameter = declare(name, SymbolKind::Constant);
        symbols[parameter].variable = true;
        symbols.define(parameter, at < arguments.size() ? arguments[at] : value(parameters[at].substr(equals + 1)));
    }
    if (!isShort) runRange(std::static_pointer_cast<const Text>(called.owner), called.first, called.end);
    return result.empty() ? listValue({}) : value(result);
}

// The fields of a union all start at one address, and take the room of the largest.
void Interpreter::runFields(const Statement& opener, const TextPointer& text, uint32_t first, uint32_t end) {
    if (opener.operation != Union) return runRange(text, first, end);
    const Emitter::Position start = emitter.position;
    int64_t size = 0;
    for (uint32_t at = first; at < end; ++at) {
        const uint32_t field = at;
        while (text->statements[at].next != 0) at = text->statements[at].next;
        emitter.position = {kNoSegment, start.address};
        runRange(text, field, at + 1);
        size = std::max(size, emitter.position.address - start.address);
    }
    emitter.position = start;
    emitter.span = opener.span;
    if (start.segment == kNoSegment || !emitter.segments[start.segment].stored)
        emitter.reserve(size);
    else
        emitter.fault(opener.span,
                      "a union can only reserve room: put it in a struct, in .virtual or in the section BSS");
}

void Interpreter::runScope(Body body) {
    const Statement& head = body.head();
    const bool isType = (head.operation == Struct || head.operation == Union) && !head.label.empty();
    if (head.operation == Proc) {
        // As in 64tass, a .proc that nothing names is left out.
        const SymbolId id = declare(head.label, SymbolKind::Label);
        if (!symbols[id].used) {
            if (claim(id, head.label)) symbols.define(id, {});
            return;
        }
    }
    const bool isNested = isType && inType;
    const Emitter::Position outside = emitter.position;
    if (isType && !isNested) emitter.position = {};
    const int64_t start = emitter.position.address;
    const SymbolId label = defineLabel(head);
    const bool opensScope = isType || head.operation < Struct;
    {
        const Temporarily inside(scope, opensScope ? scopeFor(label) : scope);
        const Temporarily amongFields(inType, head.operation >= Struct);
        if (isType && label != SymbolId::None) {
            const Macro type{body.text, &body.text->statements, body.opener + 1, head.next};
            symbols[label].macro = std::make_shared<Macro>(type);
            const TextPointer fields = expand(type, {});
            runFields(head, fields, 0, static_cast<uint32_t>(fields->statements.size()));
        } else {
            runFields(head, body.text, body.opener + 1, head.next);
        }
    }
    if (label != SymbolId::None) symbols.setSize(label, static_cast<uint32_t>(emitter.position.address - start));
    if (isType && !isNested) emitter.position = outside;
}

// .section, .virtual and .logical
void Interpreter::runElsewhere(Body body) {
    const Statement& head = body.head();
    const int64_t target = head.operation == Operation::Section || head.operands.empty() ? emitter.position.address
                                                                                         : integer(head.operands);
    if (target < 0 || target > 0xffff) throw AssemblyError{fmt::format("{} is not an address", target), head.operands};
    const SymbolId label = head.operation == Logical ? defineLabel(head) : SymbolId::None;
    const Emitter::Position outside = emitter.position;
    const auto sizeOutside = [&] { return outside.segment == kNoSegment ? 0 : emitter.segments[outside.segment].size; };
    const uint32_t before = sizeOutside();
    if (head.operation == Operation::Section)
        emitter.position = emitter.section(head.operands);
    else
        emitter.position = {head.operation == Virtual ? kNoSegment : outside.segment, target};
    if (head.operation != Logical) defineLabel(head);
    runBody(body);
    const bool countsVirtually = head.operation == Logical && outside.segment == kNoSegment;
    const int64_t grown = countsVirtually ? emitter.position.address - target : sizeOutside() - before;
    emitter.position = {outside.segment, outside.address + grown};
    if (label != SymbolId::None) symbols.setSize(label, static_cast<uint32_t>(grown));
}

}  // namespace poly8::assembler
