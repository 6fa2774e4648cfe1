// Follows the statements in order. A label before an instruction may be entered from anywhere. One before data, or
// before the end, counts only if a jump in this text names it: it usually marks a table, or measures the code.
#include "backends/assembler/ending.hpp"

#include <optional>
#include <set>
#include <string>

#include "backends/assembler/statement.hpp"
#include "frontend/base/text.hpp"

namespace poly8::assembler {
namespace {

using enum Operation;

bool endsWithPromise(std::string_view text, const Statements& statements) {
    const size_t promise = text.rfind("!notreached!");
    if (promise == std::string_view::npos) return false;
    return statements.empty() || statements.back().text.data() < text.data() + promise;
}

// What these enclose does not stand where it is written.
bool isElsewhere(Operation opener) {
    return opener == ScopedMacro || opener == SegmentMacro || opener == Function || opener == Struct ||
           opener == Union || opener == Section || opener == Virtual || opener == Comment;
}

bool isOpaque(const Statement& statement) {
    const Operation operation = statement.operation;
    return operation == MacroCall || operation == Unknown || operation == Include || operation == ScopedInclude ||
           operation == Error;
}

bool placesLabel(const Statement& statement) {
    return !statement.label.empty() && (statement.operation < Equate || statement.operation > Origin);
}

// Null if the instruction is faulty, which the assembler will report.
std::optional<Flow> flowOf(const Statement& statement, Cpu cpu) {
    const std::string word = lowercase(statement.word);
    if (word == "brk" || word == "stp" || word == "illegal") return Flow::Returns;
    try {
        const InstructionSet& set = instructionSet(cpu);
        return set.effects(set.parse(statement.word, statement.operands, [](std::string_view) { return number(0); }))
            .flow;
    } catch (const AssemblyError&) {
        return std::nullopt;
    }
}

// The last operand of each branch and jump. Every `+` label stands for all of them.
std::set<std::string_view> jumpTargets(const Statements& statements, Cpu cpu) {
    std::set<std::string_view> targets;
    for (const Statement& statement : statements) {
        if (statement.operation != Operation::Instruction || statement.operands.empty()) continue;
        const std::optional<Flow> flow = flowOf(statement, cpu);
        if (flow != Flow::Branches && flow != Flow::Jumps) continue;

        const std::string_view target = splitOperands(statement.operands).back();
        targets.insert(target.starts_with('+') ? target.substr(0, 1) : target);
    }
    return targets;
}

}  // namespace

Ending endingOf(std::string_view text, Cpu cpu) {
    const Statements statements = readStatements(text, {}, cpu);
    if (endsWithPromise(text, statements)) return {.runsOnFromStart = false};
    const std::set<std::string_view> targets = jumpTargets(statements, cpu);

    Ending ending;
    bool hasCode = false;
    bool hasData = false;
    bool mayBeEntered = false;  // the next instruction has a label, or opens another arm of a condition
    for (size_t at = 0; at < statements.size(); ++at) {
        const Statement& statement = statements[at];
        const Operation operation = statement.operation;
        if (isElsewhere(operation) && statement.next != 0) {
            at = statement.next;
            continue;
        }

        if (placesLabel(statement) && targets.contains(statement.label)) ending.runsOnFromLabel = true;
        mayBeEntered |= placesLabel(statement) || operation == Else || operation == ElseIf || operation == Case;
        hasData |= (operation >= Values && operation <= Binary) || operation == Instance;
        if (operation != Operation::Instruction && !isOpaque(statement)) continue;

        const std::optional<Flow> flow = isOpaque(statement) ? std::nullopt : flowOf(statement, cpu);
        const bool continues = flow && flow != Flow::Jumps && flow != Flow::Returns;
        ending.runsOnFromStart &= continues;
        ending.runsOnFromLabel = continues && (ending.runsOnFromLabel || mayBeEntered);
        mayBeEntered = false;
        hasCode = true;
    }

    ending.runsOnFromStart |= ending.runsOnFromLabel;
    ending.isOnlyData = hasData && !hasCode;
    return ending;
}

}  // namespace poly8::assembler
