// Conditions and loops of the assembler: `.if`, `.switch`, `.for`, `.rept` and `.while`. They run at assembly time and
// decide which statements are assembled, and how often.
//
// A condition or a count may depend on a label further down, which has no value in the first pass. The block is then
// left out for that pass, and a later pass, which has the value, decides.
#include <fmt/core.h>

#include <algorithm>

#include "backends/assembler/language/interpreter.hpp"
#include "support/text.hpp"

namespace poly8::assembler {
namespace {

using enum Operation;

// What one round of a loop costs against the limit on steps, so that even an empty loop ends. A round with a scope of
// its own makes a symbol, which takes more time, and memory too.
constexpr size_t kStepsPerRound = 2;
constexpr size_t kStepsPerScopedRound = 40;

}  // namespace

// ---- Conditions

// Follows the chain of arms, such as `.if`, `.elsif` and `.else`, and runs the first that is taken.
void Interpreter::runCondition(Body body) {
    const Statements& statements = body.text->statements;

    // Only a `.switch` has a subject. The 0 is a known value that no other arm looks at.
    const Value subject = body.head().operation == Switch ? valueOf(body.head().operands) : integerValue(0);
    if (!subject.known()) return;

    for (uint32_t at = body.opener; statements[at].operation != End; at = statements[at].next) {
        current = &statements[at];
        const std::optional<bool> isTaken = isArmTaken(statements[at], subject);

        // Not even `.else` may run while a test before it is undecided.
        if (!isTaken.has_value()) return;
        if (*isTaken) return runRange(body.text, at + 1, statements[at].next);
    }
}

// Null while it is not known. `subject` is the value that a `.case` is compared with.
std::optional<bool> Interpreter::isArmTaken(const Statement& arm, const Value& subject) {
    // What stands between `.switch` and the first `.case` never runs.
    const Operation operation = arm.operation;
    if (operation == Switch) return false;
    if (operation == Else) return true;
    if (operation == Case) {
        return std::ranges::any_of(valuesOf(arm.operands),
                                   [&](const Value& each) { return areEqual(each, subject, *this); });
    }

    // Only a definition above counts. Otherwise `ifnd size` around `size equ 8` would flip in every pass.
    if (operation == IfDefined || operation == IfUndefined) {
        const SymbolId id = symbols.find(scope, arm.operands);

        // A `given` symbol comes from the compiler, and so is defined everywhere.
        const bool isDefined = id != SymbolId::None && (symbols[id].given || symbols.definedInThisPass(id));
        return operation == IfDefined ? isDefined : !isDefined;
    }

    const Value tested = valueOf(arm.operands);
    if (!tested.known()) return std::nullopt;
    if (operation == IfPlus) return toReal(tested, *this) >= 0;
    if (operation == IfMinus) return toReal(tested, *this) < 0;
    if (operation == IfZero) return !isTrue(tested);
    return isTrue(tested);
}

// ---- Loops

void Interpreter::runLoop(Body body) {
    const Operation operation = body.head().operation;
    const std::string_view operands = body.head().operands;

    if (operation == Repeat || operation == ScopedRepeat) {
        for (int64_t left = integerOf(operands); left > 0; --left)
            if (!runRound(body)) break;
        return;
    }

    if (operation == While || operation == ScopedWhile) {
        while (isTrue(valueOf(operands)))
            if (!runRound(body)) break;
        return;
    }

    // `.for` has two forms. After an `=`, as in `.for n = 0, n in wanted, n += 1`, the word `in` is only an operator.
    constexpr std::string_view kIn = " in ";
    const size_t in = operands.find(kIn);
    const std::string_view before = operands.substr(0, in);
    if (in == std::string_view::npos || before.find('=') != std::string_view::npos) return runCountingLoop(body);
    runForEach(body, before, trim(operands.substr(in + kIn.size())));
}

// .for n in range(8)          .for n in 1, 2, 4          .for x, y in (0, 1), (2, 3)
void Interpreter::runForEach(Body body, std::string_view variables, std::string_view sequence) {
    const std::vector<std::string_view> names = splitOperands(variables);

    // A single operand is the sequence itself, and several are its elements.
    std::vector<Value> items = valuesOf(sequence);
    if (items.size() == 1) {
        if (!items[0].known()) return;
        items = elements(items[0]);
    }

    for (const Value& item : items) {
        const std::vector<Value> parts = names.size() == 1 ? std::vector{item} : elements(item);
        if (parts.size() != names.size())
            throw AssemblyError{fmt::format("expected {} values in each element", names.size())};

        for (size_t index = 0; index < names.size(); ++index) assign(names[index], parts[index]);
        if (!runRound(body)) break;
    }
}

// .for n = 0, n < 20, n += 1
//
// As in C, any of the three parts may be empty. Further assignments may follow the third.
void Interpreter::runCountingLoop(Body body) {
    const std::vector<std::string_view> parts = splitOperands(body.head().operands);
    if (parts.size() < 3) throw AssemblyError{"expected 'n = 0, n < 8, n += 1' or 'n in list'", body.head().operands};
    const std::string_view initializer = parts[0];
    const std::string_view condition = parts[1];

    // Here even `n = 0` sets a variable, and not a constant.
    const auto perform = [&](std::string_view text) {
        if (text.empty()) return;
        const Statement step = readStatement(text, cpu);
        if (groupOf(step.operation) != OperationGroup::Assignment) throw AssemblyError{"expected an assignment", text};
        assign(step.label, assignedValue(step));
    };

    perform(initializer);
    while (condition.empty() || isTrue(valueOf(condition))) {
        if (!runRound(body)) break;
        for (size_t index = 2; index < parts.size(); ++index) perform(parts[index]);
    }
}

// Runs a loop's body once. False if it met a `.break`.
bool Interpreter::runRound(Body body) {
    const Operation operation = body.head().operation;
    const bool isScoped = operation == ScopedFor || operation == ScopedRepeat || operation == ScopedWhile;
    spend(isScoped ? kStepsPerScopedRound : kStepsPerRound);

    const Temporarily inLoop(loopDepth, loopDepth + 1);
    const Temporarily inside(scope, isScoped ? scopeFor(SymbolId::None) : scope);
    runBody(body);

    // If the steps run out before the next round, the error is to point at the loop.
    emitter.span = body.head().span;
    return std::exchange(loopExit, LoopExit::None) != LoopExit::Break;
}

// .break          .continueif n == 4
void Interpreter::exitLoop(const Statement& statement) {
    if (loopDepth == 0) throw AssemblyError{fmt::format("'{}' is outside a loop", statement.word)};

    const Operation operation = statement.operation;
    const bool isConditional = operation == BreakIf || operation == ContinueIf;
    if (isConditional && !isTrue(valueOf(statement.operands))) return;
    loopExit = operation == Break || operation == BreakIf ? LoopExit::Break : LoopExit::Continue;
}

}  // namespace poly8::assembler
