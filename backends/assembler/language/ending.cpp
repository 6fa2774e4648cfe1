// Follows the statements in order. A label before an instruction may be entered from anywhere. One before data, or
// before the end, counts only if a jump in this text names it: it usually marks a table, or measures the code.
#include "backends/assembler/language/ending.hpp"

#include <charconv>
#include <optional>
#include <set>
#include <string>

#include "backends/assembler/language/statement.hpp"
#include "machine/isa/mos6502.hpp"
#include "support/text.hpp"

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

std::optional<uint8_t> immediateNumber(std::string_view operand) {
    if (!operand.starts_with('#')) return std::nullopt;
    const int base = operand.starts_with("#$") ? 16 : operand.starts_with("#%") ? 2 : 10;
    operand.remove_prefix(base == 10 ? 1 : 2);

    uint8_t number = 0;
    const auto [end, fault] = std::from_chars(operand.data(), operand.data() + operand.size(), number, base);
    return fault == std::errc() && end == operand.data() + operand.size() ? std::optional(number) : std::nullopt;
}

// The 6502 has no short jump, so programs end on a branch whose flag is known: `clc`, then `bcc`.
class SureBranches {
public:
    void forget() { taken.clear(); }

    // Whether the instruction, which comes next, is such a branch.
    bool pass(const Statement& statement) {
        using enum isa::Mnemonic;
        const isa::Mnemonic mnemonic = isa::findMnemonic(statement.word);
        if (mnemonic != Invalid && isa::isConditionalBranch(mnemonic)) {
            const bool isSure = taken.contains(mnemonic);
            taken.insert(isa::oppositeBranch(mnemonic));
            return isSure;
        }

        const bool isLoad = mnemonic == Lda || mnemonic == Ldx || mnemonic == Ldy;
        const bool isStore = mnemonic == Sta || mnemonic == Stx || mnemonic == Sty || mnemonic == Stz;
        if (isLoad)
            for (const isa::Mnemonic branch : {Beq, Bne, Bmi, Bpl}) taken.erase(branch);
        else if (!isStore)
            forget();

        if (const std::optional<uint8_t> number = immediateNumber(statement.operands); number && isLoad)
            taken.insert({*number == 0 ? Beq : Bne, *number >= 0x80 ? Bmi : Bpl});
        if (mnemonic == Clc || mnemonic == Sec) taken.insert(mnemonic == Clc ? Bcc : Bcs);
        if (mnemonic == Clv) taken.insert(Bvc);
        return false;
    }

private:
    std::set<isa::Mnemonic> taken;
};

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
    SureBranches sureBranches;
    bool hasCode = false;
    bool hasData = false;
    bool mayBeEntered = false;  // the next instruction has a label, opens an arm of a condition, or follows a macro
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
        if (mayBeEntered || operation != Operation::Instruction) sureBranches.forget();
        if (operation != Operation::Instruction && !isOpaque(statement)) continue;

        // What cannot be read is trusted to return.
        const Flow flow = isOpaque(statement) ? Flow::Returns : flowOf(statement, cpu).value_or(Flow::Returns);
        const bool isSureBranch = cpu != Cpu::M68000 && sureBranches.pass(statement);
        const bool continues = flow != Flow::Jumps && flow != Flow::Returns && !isSureBranch;
        ending.runsOnFromStart &= continues;
        ending.runsOnFromLabel = continues && (ending.runsOnFromLabel || mayBeEntered);
        mayBeEntered = isOpaque(statement);
        hasCode = true;
    }

    ending.runsOnFromStart |= ending.runsOnFromLabel;
    ending.isOnlyData = hasData && !hasCode;
    return ending;
}

}  // namespace poly8::assembler
