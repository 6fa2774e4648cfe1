// One statement at a time. A mistake ends its statement only, so that one run reports them all.
#include "backends/assembler/language/interpreter.hpp"

#include <fmt/core.h>

#include "backends/assembler/language/bit_strings.hpp"
#include "support/text.hpp"

namespace poly8::assembler {
namespace {

using enum Operation;

#ifdef POLY8_FUZZ
constexpr size_t kMaxSteps = 30000;  // or a fuzzer would spend its time in endless loops
#else
constexpr size_t kMaxSteps = 12000000;  // in all passes together; a plain statement takes about four
#endif

// The statement that closes the block opened at `at`, or 0.
uint32_t blockEnd(const Statements& statements, uint32_t at) {
    do {
        at = statements[at].next;
    } while (at != 0 && statements[at].operation != End);
    return at;
}

}  // namespace

Interpreter::Interpreter(Program& assembling, SymbolTable& table, Emitter& output, const Sources& texts,
                         const FileReader& reader)
    : program(assembling),
      symbols(table),
      emitter(output),
      sources(texts),
      files(reader),
      cpu(assembling.machine.cpu) {}

void Interpreter::beginPass() {
    characterSets.clear();
    encoding = "none";
    cpu = program.machine.cpu;
    expansionCount = 0;
}

void Interpreter::run(const InlineAssembly& assembly, Span span) {
    TextPointer& text = pieces[&assembly];
    if (!text) text = std::make_shared<Text>(Text{.statements = readStatements(assembly.text, span, cpu)});
    const Temporarily handWritten(emitter.handWritten, true);
    scope = assembly.scope;
    if (assembly.isolated) scope = scopeFor(SymbolId::None);
    runRange(text, 0, static_cast<uint32_t>(text->statements.size()));
}

void Interpreter::spend(size_t count) {
    steps += count;
    if (steps > kMaxSteps)
        throw LimitReached{
            fmt::format("the assembler gave up after {} steps; does this loop or macro ever end?", kMaxSteps)};
}

void Interpreter::fault(std::string_view where, std::string message, bool followsOthers) {
    emitter.fault(current->spanOf(where), std::move(message), Severity::Error, followsOthers);
}

void Interpreter::runRange(const TextPointer& text, uint32_t first, uint32_t end) {
    const Temporarily deeper(depth, depth + 1);
    if (depth > kMaxDepth)
        throw LimitReached{
            fmt::format("macros, includes and blocks in assembly may be nested at most {} deep", kMaxDepth)};
    const Temporarily outer(current, current);
    for (uint32_t at = first; at < end && leaving == Leaving::No; ++at) {
        const Statement& statement = text->statements[at];
        current = &statement;
        emitter.span = statement.span;
        spend(2);
        const uint32_t last = opensBlock(statement.operation) ? blockEnd(text->statements, at) : at;
        if (opensBlock(statement.operation) && last == 0) {
            fault(statement.word, fmt::format("this '{}' is never closed", statement.word));
            return;
        }
        try {
            execute(text, at);
            current = &text->statements[last];
            if (last != at && !current->label.empty()) defineLabel(*current);
        } catch (AssemblyError& error) {
            spend(50);
            fault(error.where, std::move(error.message));
        }
        at = last;
    }
}

void Interpreter::execute(const TextPointer& text, uint32_t at) {
    const Statement& statement = text->statements[at];
    const Operation operation = statement.operation;
    if (opensBlock(operation)) return executeBlock({text, at});
    if (operation == ShortFunction) return defineMacro({text, at});
    if (operation == Equate) return equate(statement);
    if (operation == Assign) return assign(statement.label, value(statement.operands));
    if (operation == Update) {
        const std::string_view spelling = statement.word.substr(0, statement.word.size() - 1);
        return assign(statement.label,
                      applyBinary(spelling, lookUp(statement.label), value(statement.operands), *this));
    }
    if (operation == Origin) {
        if (const Value address = value(statement.operands); address.known()) emitter.moveTo(toInteger(address, *this));
        return;
    }
    // What looks like a label may be a macro, called without `#`.
    if (!statement.label.empty() && !statement.hasColon &&
        (operation == None || operation == Unknown || operation == MacroCall)) {
        const std::string_view rest = trim(statement.text.substr(statement.label.size()));
        if (const Macro* macro = findMacro(statement.label)) return callMacro(*macro, rest, SymbolId::None);
        const bool hasPrefix =
            rest.starts_with('.') || (rest.starts_with('#') && dottedNameLength(rest.substr(1)) != 0);
        if (operation != None && !hasPrefix && findMacro(statement.word) == nullptr)
            throw AssemblyError{fmt::format("'{}' is not an instruction, a directive or a macro", statement.label),
                                statement.label};
    }
    const SymbolId label = defineLabel(statement);
    const int64_t start = emitter.position.address;
    statementAddress = start;
    if (!branchesToNext(text->statements, at)) executeSimple(statement, label);
    if (label == SymbolId::None) return;
    symbols.setSize(label, static_cast<uint32_t>(emitter.position.address - start));
    symbols[label].elementSize = std::max<uint8_t>(statement.size, 1);
}

void Interpreter::executeSimple(const Statement& statement, SymbolId label) {
    const Operation operation = statement.operation;
    if (operation >= Values && operation <= Binary) return emitData(statement);
    switch (operation) {
        case None:
        case Ignored: return;
        case Operation::Instruction: return instruction(statement);
        case MacroCall: {
            const bool hasPrefix = statement.word.starts_with('#') || statement.word.starts_with('.');
            if (const Macro* macro = findMacro(statement.word.substr(hasPrefix ? 1 : 0)))
                return callMacro(*macro, statement.operands, label);
            throw AssemblyError{fmt::format("'{}' is not an instruction, a directive or a macro", statement.word),
                                statement.word};
        }
        case Instance: {
            const std::string_view name = trim(statement.operands.substr(0, statement.operands.find(',')));
            const std::string_view rest = trim(statement.operands.substr(name.size()));
            if (const Macro* macro = findMacro(name))
                return callMacro(*macro, trim(rest.substr(rest.empty() ? 0 : 1)), label);
            throw AssemblyError{fmt::format("there is no struct or union '{}'", name), name};
        }
        case Break:
        case BreakIf:
        case Continue:
        case ContinueIf:
            if (loopDepth == 0) throw AssemblyError{fmt::format("'{}' is outside a loop", statement.word)};
            if (operation == Break || operation == Continue || isTrue(value(statement.operands)))
                leaving = operation == Break || operation == BreakIf ? Leaving::Break : Leaving::Continue;
            return;
        case PlaceSection: return emitter.placeSection(statement.operands);
        case Include:
        case ScopedInclude: return include(statement, label);
        case Error:
        case ErrorIf:
        case Warning:
        case WarningIf: return message(statement);
        case SetCpu: return setCpu(string(statement.operands));
        case Encoding: return setEncoding(string(statement.operands));
        case DefineCharacters:
        case DefineEscape: return defineCharacters(statement);
        case Unsupported:
            throw AssemblyError{fmt::format("the directive '{}' is not supported", statement.word), statement.word};
        case Unknown: throw AssemblyError{"expected an instruction or a directive", statement.operands};
        default: throw AssemblyError{fmt::format("this '{}' belongs to no open block", statement.word), statement.word};
    }
}

SymbolId Interpreter::declare(std::string_view name, SymbolKind kind) {
    if (name == "+" || name == "-")
        return symbols.declareNameless(scope, name == "+" ? Nameless::ForwardLabel : Nameless::BackwardLabel,
                                       current->span);
    const std::string_view bare = isMotorola() && name.starts_with('.') ? name.substr(1) : name;
    if (bare.empty() || (dottedNameLength(bare) != bare.size() && bare == name))
        throw AssemblyError{name.empty() ? fmt::format("'{}' needs a name before it", current->word)
                                         : fmt::format("'{}' is not a name", name),
                            name};
    SymbolId owner = scope;
    if (const size_t dot = name.rfind('.'); dot != std::string_view::npos && dot != 0) {
        owner = symbols.find(scope, name.substr(0, dot));
        if (owner == SymbolId::None) throw AssemblyError{fmt::format("'{}' is not defined", name.substr(0, dot)), name};
        name.remove_prefix(dot + 1);
    } else if (name.starts_with(isMotorola() ? '.' : '_')) {
        if (symbols[scope].lastLabel != SymbolId::None) owner = symbols[scope].lastLabel;
        if (kind == SymbolKind::Label) kind = SymbolKind::Local;
    }
    return symbols.declare(owner, name, kind, current->spanOf(name));
}

// False if the definition is to be passed over: a weak one gives way to any other.
bool Interpreter::claim(SymbolId id, std::string_view name) {
    SymbolTable::Entry& entry = symbols[id];
    const bool taken = entry.given || symbols.definedInThisPass(id);
    if (weak && (taken || (entry.pass != 0 && !entry.weak))) return false;
    if (taken && !entry.weak) {
        const size_t before = emitter.faults.size();
        fault(name, fmt::format("'{}' is defined twice", name));
        if (emitter.faults.size() > before && program[id].span.valid())
            emitter.faults.back().diagnostic.note(program[id].span, "the other definition is here");
        return false;
    }
    entry.weak = weak;
    entry.variable = false;
    return true;
}

SymbolId Interpreter::defineLabel(const Statement& statement) {
    if (statement.label.empty()) return SymbolId::None;
    const SymbolId id = declare(statement.label, SymbolKind::Label);
    if (!claim(id, statement.label)) return SymbolId::None;
    program[id].definition.reset();
    emitter.label(id);
    if (program[id].kind != SymbolKind::Local) symbols[scope].lastLabel = id;
    return id;
}

void Interpreter::equate(const Statement& statement) {
    Value result = value(statement.operands);
    const SymbolId id = declare(statement.label, SymbolKind::Constant);
    if (!claim(id, statement.label)) return;
    program[id].definition.reset();
    if (result.origin.symbol < SymbolId::Here) program[id].definition = result.origin;
    symbols.define(id, std::move(result));
}

void Interpreter::assign(std::string_view name, Value value) {
    // `+=` in a macro or a block changes the variable outside it.
    SymbolId id = current->operation == Update ? symbols.find(scope, name) : SymbolId::None;
    if (id == SymbolId::None) id = declare(name, SymbolKind::Constant);
    SymbolTable::Entry& entry = symbols[id];
    if (entry.given || (symbols.definedInThisPass(id) && !entry.variable))
        throw AssemblyError{fmt::format("'{}' is not a variable of the assembler, so it cannot be changed", name),
                            name};
    entry.variable = true;
    if (value.origin.symbol == SymbolId::Here) value.origin = {};
    symbols.define(id, std::move(value));
}

SymbolId Interpreter::find(std::string_view name) {
    const SymbolId usual = symbols.find(scope, name);
    if (usual != SymbolId::None && program[usual].scope == scope) return usual;
    for (auto opened = openedScopes.rbegin(); opened != openedScopes.rend(); ++opened)
        if (symbols.member(*opened, name.substr(0, name.find('.'))) != SymbolId::None)
            return symbols.find(*opened, name);
    return usual;
}

Value Interpreter::lookUp(std::string_view name) {
    if (name == "*") {
        const bool isData = current->operation >= Values && current->operation <= ShiftLeftText;
        Value here = integerValue(isData ? statementAddress : emitter.position.address);
        if (current->operation == Operation::Instruction) here.origin = address(SymbolId::Here);
        return here;
    }
    const bool anonymous = name.starts_with('+') || name.starts_with('-');
    const SymbolId id = anonymous ? symbols.findAnonymous(scope, name) : find(name);
    if (id == SymbolId::None) {
        const std::string closest = anonymous ? "" : symbols.closestName(scope, name);
        fault(name, fmt::format("'{}' is not defined in assembly{}", name,
                                closest.empty() ? "" : "; did you mean '" + closest + "'?"));
        return {};
    }
    SymbolTable::Entry& entry = symbols[id];
    if (!std::exchange(entry.used, true)) symbols.markChanged();
    if (entry.variable && !symbols.definedInThisPass(id))
        throw AssemblyError{fmt::format("the variable '{}' is used before it is set", name), name};
    if (entry.variable || (entry.value.known() && entry.value.kind != Value::Kind::Integer)) return entry.value;
    const OperandValue number = symbols.valueOf(id);
    if (!number.known) {
        fault(name, fmt::format("the value of '{}' cannot be worked out", name), true);
        return {};
    }
    Value result = entry.value.known() ? entry.value : integerValue(0);
    if (isLabel(id) && !isMotorola()) result = bitsValue(0, number.value < 256 ? 8 : 16);
    result.integer = number.value;
    result.origin = address(id);
    return result;
}

bool Interpreter::isLabel(SymbolId symbol) {
    return symbol < SymbolId::Here && program[symbol].kind != SymbolKind::Constant;
}

Value Interpreter::sizeOf(SymbolId symbol, bool inElements) {
    if (symbol >= SymbolId::Here) throw AssemblyError{"'*' has no size"};
    return integerValue(program[symbol].size / (inElements ? symbols[symbol].elementSize : 1));
}

std::vector<Value> Interpreter::values(std::string_view text) {
    std::vector<Value> result;
    for (const std::string_view piece : splitOperands(text)) result.push_back(value(piece));
    return result;
}

std::string Interpreter::string(std::string_view text) {
    const Value result = value(text);
    if (result.kind != Value::Kind::Text) throw AssemblyError{"expected a string", text};
    return *result.text;
}

// 64tass leaves out `gne` and its kin where they lead to the next instruction.
bool Interpreter::branchesToNext(const Statements& statements, uint32_t at) {
    const Statement& branch = statements[at];
    if (isMotorola() || branch.operation != Operation::Instruction || (branch.word[0] | ' ') != 'g') return false;

    while (++at < statements.size()) {
        const Statement& next = statements[at];
        const bool isPlain = next.operation == None || next.operation == Operation::Instruction;
        if (!isPlain || next.label.empty() || next.label == "-" || findMacro(next.label) != nullptr) return false;
        if (next.label == branch.operands) return true;
        if (next.operation != None || branch.operands.starts_with('_')) return false;
    }
    return false;
}

void Interpreter::instruction(const Statement& statement) {
    bool isImmediate = false;
    const Evaluate operand = [&](std::string_view text) {
        const Value result = value(text);
        isImmediate = result.immediate && text.size() == statement.operands.size();
        if (!result.known()) return address(symbols.unknown());
        if (result.origin.symbol != SymbolId::None) return result.origin;
        const int64_t wide = toInteger(result, *this);
        if (wide < INT32_MIN || wide > (isMotorola() ? UINT32_MAX : INT32_MAX))
            throw AssemblyError{fmt::format("{} is too large for an operand", wide), text};
        return number(static_cast<int32_t>(wide));
    };
    // brk's operand is the byte that it skips.
    if (!isMotorola() && lowercase(statement.word) == "brk" && !statement.operands.empty()) {
        emitter.instruction(instructionSet(cpu).parse(statement.word, {}, operand), cpu);
        return emitValue(value(statement.operands), 1, 0);
    }
    assembler::Instruction parsed = instructionSet(cpu).parse(statement.word, statement.operands, operand);
    if (isImmediate) parsed = instructionSet(cpu).parse(statement.word, "#" + std::string(statement.operands), operand);
    emitter.instruction(parsed, cpu);
}

void Interpreter::message(const Statement& statement) {
    const Operation operation = statement.operation;
    std::vector<std::string_view> parts = splitOperands(statement.operands);
    if (operation == ErrorIf || operation == WarningIf) {
        if (!isTrue(value(parts.empty() ? "" : parts[0]))) return;
        parts.erase(parts.begin());
    }
    std::string text;
    for (const std::string_view part : parts) text += isMotorola() ? std::string(part) : describe(value(part));
    emitter.fault(statement.span, text.empty() ? std::string(statement.text) : text,
                  operation == Error || operation == ErrorIf ? Severity::Error : Severity::Warning);
}

void Interpreter::include(const Statement& statement, SymbolId label) {
    const std::string path = string(statement.operands);
    TextPointer& text = includedTexts[{statement.span.file, path}];
    if (!text) {
        const std::optional<FileId> file = files.text ? files.text(path, statement.span.file) : std::nullopt;
        if (!file) throw LimitReached{fmt::format("cannot read the file '{}'", path)};
        const std::string& content = sources.file(*file).text;
        spend(content.size() / 16);
        text = std::make_shared<Text>(
            Text{.statements = readStatements(content, {*file, 0, static_cast<uint32_t>(content.size())}, cpu)});
    }
    emitter.expansions.push_back({statement.span, "included from here"});
    runInScope(statement.operation == ScopedInclude ? scopeFor(label) : scope, text, 0,
               static_cast<uint32_t>(text->statements.size()));
    emitter.expansions.pop_back();
}

std::string Interpreter::readFile(std::string_view path) {
    std::optional<std::string>& bytes = includedBytes[{current->span.file, std::string(path)}];
    if (!bytes && files.binary) bytes = files.binary(path, current->span.file);
    if (!bytes) throw LimitReached{fmt::format("cannot read the file '{}'", path)};
    spend(bytes->size() / 256);
    return *bytes;
}

void Interpreter::setCpu(std::string_view name) {
    if (name == "default")
        cpu = program.machine.cpu;
    else if (name == "6502")
        cpu = Cpu::Mos6502;
    else if (name == "65c02" || name == "r65c02" || name == "w65c02")
        cpu = Cpu::Wdc65C02;
    else
        throw AssemblyError{fmt::format("the CPU '{}' is not supported, only the 6502 and the 65C02", name)};
}

}  // namespace poly8::assembler
