// The interpreter's main loop, which takes one statement at a time, and the statements that need no file of their own:
// instructions, messages and includes.
//
// A statement that opens a block stands for the whole block. Its handler runs the body, by calling runRange() again as
// often as it likes, and the loop then goes on after the block's end.
//
// The language is 64tass's for the 6502, and Motorola's for the 68000. The whole program is run again in each pass of
// the assembler, and a "fault" is a message that is reported only if the last pass still has it.
#include "backends/assembler/language/interpreter.hpp"

#include <fmt/core.h>

#include "backends/assembler/language/expression/evaluate.hpp"
#include "support/text.hpp"

namespace poly8::assembler {
namespace {

using enum Operation;

// Assembly can loop forever, so its work is counted in steps, in all passes together, and past this many it is stopped
// with an error. Steps, unlike seconds, make that happen at the same place on every host.
#ifdef POLY8_FUZZ
constexpr size_t kMaxSteps = 30000;  // or a fuzzer would spend its time in endless loops
#else
constexpr size_t kMaxSteps = 12000000;
#endif

// What things cost, in rough proportion to the time that they take. With its operands a plain statement has about 4.
constexpr size_t kStepsPerStatement = 2;
constexpr size_t kStepsPerError = 50;  // throwing an exception is slow
constexpr size_t kIncludedTextPerStep = 16;
constexpr size_t kIncludedBytesPerStep = 256;

// The statement that closes the block opened at `at`, past any `.else` or `.case`. 0 if there is none.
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
    if (!text) text = std::make_shared<SourceText>(SourceText{.statements = readStatements(assembly.text, span, cpu)});

    // An inline asmsub is pasted at each call, and each copy needs a scope for its labels.
    scope = assembly.scope;
    if (assembly.isolated) scope = scopeFor(SymbolId::None);

    const Temporarily handWritten(emitter.handWritten, true);
    runAll(text);
}

// ---- The main loop

// Runs the statements [first, end). A mistake ends only its statement, so that one run reports them all.
void Interpreter::runRange(const TextPointer& text, uint32_t first, uint32_t end) {
    const Temporarily deeper(depth, depth + 1);
    if (depth > kMaxDepth)
        throw LimitReached{
            fmt::format("macros, includes and blocks in assembly may be nested at most {} deep", kMaxDepth)};

    // Afterwards, errors belong to the statement that this range is the body of again.
    const Temporarily restored(current, current);

    for (uint32_t at = first; at < end && loopExit == LoopExit::None; ++at) {
        const Statement& statement = text->statements[at];
        current = &statement;
        emitter.span = statement.span;
        spend(kStepsPerStatement);

        // All that follows an unclosed block is inside it, so there is nothing left to run.
        const bool isBlock = opensBlock(statement.operation);
        const uint32_t last = isBlock ? blockEnd(text->statements, at) : at;
        if (isBlock && last == 0) {
            fault(statement.word, fmt::format("this '{}' is never closed", statement.word));
            return;
        }

        try {
            execute(text, at);

            // The closing statement is not run, but it may have a label: `done .endif`.
            current = &text->statements[last];
            if (isBlock) defineLabel(*current);
        } catch (AssemblyError& error) {
            spend(kStepsPerError);
            fault(error.where, std::move(error.message));
        }
        at = last;
    }
}

void Interpreter::execute(const TextPointer& text, uint32_t at) {
    // In these the name in front is no plain label, so they deal with it themselves.
    const Statement& statement = text->statements[at];
    if (opensBlock(statement.operation)) return executeBlock({text, at});
    if (statement.operation == ShortFunction) return defineMacro({text, at});
    if (setsItsLabel(statement.operation)) return executeAssignment(statement);
    if (callLabelAsMacro(statement)) return;

    const SymbolId label = defineLabel(statement);
    const int64_t start = emitter.position.address;
    statementAddress = start;
    if (!branchesToNext(text->statements, at)) executeSimple(statement, label);

    // After `table .word 1, 2, 3`, size(table) is 6 and len(table) is 3.
    setSizeSince(label, start);
    if (label != SymbolId::None) symbols[label].elementSize = std::max<uint8_t>(statement.size, 1);
}

// `label` has been defined already. A macro's call and `.binclude` make it the scope of their own labels.
void Interpreter::executeSimple(const Statement& statement, SymbolId label) {
    const OperationGroup group = groupOf(statement.operation);
    if (group == OperationGroup::Numbers) return emitNumbers(statement);
    if (group == OperationGroup::String) return emitString(statement);
    if (group == OperationGroup::Filler) return emitFiller(statement);

    switch (statement.operation) {
        case None:
        case Ignored: return;
        case Operation::Instruction: return emitInstruction(statement);
        case MacroCall: return callNamedMacro(statement, label);
        case Instance: return instantiate(statement, label);
        case Break:
        case BreakIf:
        case Continue:
        case ContinueIf: return exitLoop(statement);
        case PlaceSection: return emitter.placeSection(statement.operands);
        case Include:
        case ScopedInclude: return include(statement, label);
        case Error:
        case ErrorIf:
        case Warning:
        case WarningIf: return reportMessage(statement);
        case SetCpu: return setCpu(stringOf(statement.operands));
        case Encoding: encoding = stringOf(statement.operands); return;
        case DefineCharacters: return defineCharacters(statement);
        case DefineEscape: return defineEscapes(statement);
        case Unsupported:
            throw AssemblyError{fmt::format("the directive '{}' is not supported", statement.word), statement.word};
        case Unknown: throw AssemblyError{"expected an instruction or a directive", statement.operands};

        // What is left divides or closes a block. If it had one, the main loop would have stepped over it.
        default: throw AssemblyError{fmt::format("this '{}' belongs to no open block", statement.word), statement.word};
    }
}

// ---- Instructions

// `gne` and its kin are branches that grow as far as they need to reach. 64tass leaves one out where it leads to the
// next instruction:
//
//          gne  skip       no bytes
//     skip rts
//
// This is judged from the text. By addresses, leaving the branch out would itself be what makes it lead there.
bool Interpreter::branchesToNext(const Statements& statements, uint32_t at) {
    const Statement& branch = statements[at];
    if (isMotorola() || branch.operation != Operation::Instruction || !isLetter(branch.word[0], 'g')) return false;

    // The target may be any of several labels in a row.
    while (++at < statements.size()) {
        const Statement& next = statements[at];
        const bool isPlain = next.operation == None || next.operation == Operation::Instruction;
        if (!isPlain || next.label.empty()) return false;

        // `gne -` goes backwards, and a name that is a macro's is a call.
        if (next.label == "-" || findMacro(next.label) != nullptr) return false;
        if (next.label == branch.operands) return true;

        // After another label, `_skip` may be a different symbol of the same name.
        if (next.operation != None || branch.operands.starts_with('_')) return false;
    }
    return false;
}

// An operand keeps its symbol if it can, so that listings and the stack analysis see what it refers to.
Expression Interpreter::toOperand(const Value& value, std::string_view text) {
    if (!value.known()) return address(symbols.unknown());

    // A value's `origin` is the same value as symbol plus offset, where it has that form.
    if (value.origin.symbol != SymbolId::None) return value.origin;

    // An Expression holds 32 bits. Only the 68000 has a use for the unsigned ones, as in `move.l #$ffff0000,d0`.
    const int64_t wide = toInteger(value, *this);
    if (wide < INT32_MIN || wide > (isMotorola() ? UINT32_MAX : INT32_MAX))
        throw AssemblyError{fmt::format("{} is too large for an operand", wide), text};
    return number(static_cast<int32_t>(wide));
}

void Interpreter::emitInstruction(const Statement& statement) {
    bool isImmediateValue = false;
    const Evaluate evaluateOperand = [&](std::string_view text) {
        const Value value = valueOf(text);
        const bool isWholeOperand = text.size() == statement.operands.size();
        isImmediateValue = value.immediate && isWholeOperand;
        return toOperand(value, text);
    };
    const auto parse = [&](std::string_view operands) {
        return instructionSet(cpu).parse(statement.word, operands, evaluateOperand);
    };

    // brk #5  ->  brk, .byte 5. The CPU skips the byte after a brk when it returns.
    if (!isMotorola() && lowercase(statement.word) == "brk" && !statement.operands.empty()) {
        emitter.instruction(parse({}), cpu);
        emitValue(valueOf(statement.operands), 1);
        return;
    }

    // After `red = #2`, `lda red` is `lda #2`. That shows only once the operand is evaluated, so it is parsed again.
    assembler::Instruction parsed = parse(statement.operands);
    if (isImmediateValue) parsed = parse("#" + std::string(statement.operands));
    emitter.instruction(parsed, cpu);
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

// ---- Messages and files

// .error "size is ", size          .cerror size > 4, "too large"          fail too large
void Interpreter::reportMessage(const Statement& statement) {
    const Operation operation = statement.operation;
    std::vector<std::string_view> parts = splitOperands(statement.operands);
    if (operation == ErrorIf || operation == WarningIf) {
        if (!isTrue(valueOf(parts.empty() ? "" : parts[0]))) return;
        parts.erase(parts.begin());
    }

    // Motorola's `fail` takes bare text, and 64tass takes expressions. With neither, the line is its own message.
    std::string text;
    for (const std::string_view part : parts) text += isMotorola() ? std::string(part) : describe(valueOf(part));
    if (text.empty()) text = statement.text;

    const bool isError = operation == Error || operation == ErrorIf;
    emitter.fault(statement.span, std::move(text), isError ? FaultKind::Error : FaultKind::Warning);
}

// A missing file ends the assembly at once. Going on would only bury that error under those for the names it defines.
void Interpreter::include(const Statement& statement, SymbolId label) {
    const std::string path = stringOf(statement.operands);
    TextPointer& text = includedTexts[{statement.span.file, path}];
    if (!text) {
        const std::optional<FileId> file = files.text ? files.text(path, statement.span.file) : std::nullopt;
        if (!file) throw LimitReached{fmt::format("cannot read the file '{}'", path)};

        const std::string& content = sources.file(*file).text;
        const Span whole{*file, 0, static_cast<uint32_t>(content.size())};
        spend(content.size() / kIncludedTextPerStep);
        text = std::make_shared<SourceText>(SourceText{.statements = readStatements(content, whole, cpu)});
    }

    emitter.expansions.push_back({statement.span, "included from here"});
    const Temporarily inside(scope, statement.operation == ScopedInclude ? scopeFor(label) : scope);
    runAll(text);
    emitter.expansions.pop_back();
}

std::string Interpreter::readFile(std::string_view path) {
    std::optional<std::string>& bytes = includedBytes[{current->span.file, std::string(path)}];
    if (!bytes && files.binary) bytes = files.binary(path, current->span.file);
    if (!bytes) throw LimitReached{fmt::format("cannot read the file '{}'", path)};

    spend(bytes->size() / kIncludedBytesPerStep);
    return *bytes;
}

// ---- Helpers for all statements

Value Interpreter::valueOf(std::string_view text) { return evaluate(text, *this); }

// Of a list with commas.
std::vector<Value> Interpreter::valuesOf(std::string_view text) {
    std::vector<Value> result;
    for (const std::string_view piece : splitOperands(text)) result.push_back(valueOf(piece));
    return result;
}

std::string Interpreter::stringOf(std::string_view text) {
    const Value result = valueOf(text);
    if (result.kind != Value::Kind::Text) throw AssemblyError{"expected a string", text};
    return *result.text;
}

// Records a mistake without ending the statement. `where` is a piece of it, or empty for all of it.
void Interpreter::fault(std::string_view where, std::string message, FaultKind kind) {
    emitter.fault(current->spanOf(where), std::move(message), kind);
}

void Interpreter::spend(size_t count) {
    steps += count;
    if (steps > kMaxSteps)
        throw LimitReached{
            fmt::format("the assembler gave up after {} steps; does this loop or macro ever end?", kMaxSteps)};
}

}  // namespace poly8::assembler
