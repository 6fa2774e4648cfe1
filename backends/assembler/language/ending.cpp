// Tells whether control can run off the end of a piece of assembly, so that a sub which forgets its `rts` can be
// refused. It walks the statements once, in order, and keeps track of whether the place reached so far can be run into.
// A jump or a return cuts that off, and a label can start it again. No flow graph is built. A wrong refusal would stop
// a sound program, so what the text does not show, such as a macro's call, is trusted to return.
//
// A label before an instruction may be entered from anywhere. One before data, or before the end, counts only if a jump
// in this text names it, because it usually marks a table or measures the code:
//
//            beq  done                   lda  table,x
//            rts                         rts
//     done                        table  .byte 1, 2
//            runs on                     does not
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

// `; !notreached!` is how a programmer says that the end is never reached. The mark is in a comment, which statements
// do not keep. It counts if no statement starts after it.
bool endsWithNotReached(std::string_view text, const Statements& statements) {
    const size_t mark = text.rfind("!notreached!");
    if (mark == std::string_view::npos) return false;
    return statements.empty() || statements.back().text.data() < text.data() + mark;
}

// The body of such a block is not assembled where it is written, so control never flows through it.
bool isAssembledElsewhere(Operation opener) {
    return groupOf(opener) == OperationGroup::Definition || isStructOrUnion(opener) || opener == Section ||
           opener == Virtual || opener == Comment;
}

// The text does not show what such a statement does. After `.error` there is no program to worry about.
bool isOpaque(Operation operation) {
    return operation == MacroCall || operation == Unknown || operation == Include || operation == ScopedInclude ||
           operation == Error;
}

bool startsArm(Operation operation) { return operation == Else || operation == ElseIf || operation == Case; }

bool hasAddressLabel(const Statement& statement) {
    return !statement.label.empty() && !setsItsLabel(statement.operation);
}

// Null if the instruction is faulty, which the assembler will report.
std::optional<Flow> flowOf(const Statement& statement, Cpu cpu) {
    // Whoever ends a routine with one of these means it to stop there.
    const std::string word = lowercase(statement.word);
    if (word == "brk" || word == "stp" || word == "illegal") return Flow::Returns;

    // The flow does not depend on the operands' values, so any will do.
    try {
        const InstructionSet& set = instructionSet(cpu);
        const Evaluate anyValue = [](std::string_view) { return number(0); };
        return set.effects(set.parse(statement.word, statement.operands, anyValue)).flow;
    } catch (const AssemblyError&) {
        return std::nullopt;
    }
}

// Of an operand that is just `#12`, `#$0c` or `#%1100`.
std::optional<uint8_t> immediateByte(std::string_view operand) {
    if (!operand.starts_with('#')) return std::nullopt;
    int base = 10;
    if (operand.starts_with("#$")) base = 16;
    if (operand.starts_with("#%")) base = 2;
    operand.remove_prefix(base == 10 ? 1 : 2);

    uint8_t byte = 0;
    const auto [end, error] = std::from_chars(operand.data(), operand.data() + operand.size(), byte, base);
    if (error != std::errc() || end != operand.data() + operand.size()) return std::nullopt;
    return byte;
}

// The 6502 has no short jump, so routines often end on a branch whose flag is known:
//
//     clc              lda  #1            beq  zero
//     bcc  next        bne  next          bne  other
//
// This follows the flags through straight-line code, as the set of branches that would be taken.
class KnownFlags {
public:
    void forget() { taken.clear(); }

    // Takes the next instruction. True if that is a branch which is sure to be taken.
    bool step(const Statement& statement) {
        using enum isa::Mnemonic;
        const isa::Mnemonic mnemonic = isa::findMnemonic(statement.word);

        // Control gets past a branch only if its opposite would be taken.
        if (mnemonic != Invalid && isa::isConditionalBranch(mnemonic)) {
            const bool isSure = taken.contains(mnemonic);
            taken.insert(isa::oppositeBranch(mnemonic));
            return isSure;
        }

        if (mnemonic == Lda || mnemonic == Ldx || mnemonic == Ldy) {
            noteLoad(immediateByte(statement.operands));
            return false;
        }

        // A store changes no flag. Anything else is taken to change them all.
        const bool isStore = mnemonic == Sta || mnemonic == Stx || mnemonic == Sty || mnemonic == Stz;
        if (!isStore) forget();
        if (mnemonic == Clc) taken.insert(Bcc);
        if (mnemonic == Sec) taken.insert(Bcs);
        if (mnemonic == Clv) taken.insert(Bvc);
        return false;
    }

private:
    // A load sets the zero and the negative flag, and keeps the others.
    void noteLoad(std::optional<uint8_t> value) {
        using enum isa::Mnemonic;
        for (const isa::Mnemonic branch : {Beq, Bne, Bmi, Bpl}) taken.erase(branch);
        if (value) taken.insert({*value == 0 ? Beq : Bne, *value >= 0x80 ? Bmi : Bpl});
    }

    std::set<isa::Mnemonic> taken;
};

// The last operand of each branch and jump. `+` and `++` are not told apart, so either names every `+` label.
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
    if (endsWithNotReached(text, statements)) return {.runsOnFromStart = false};
    const std::set<std::string_view> targets = jumpTargets(statements, cpu);

    // As the walk goes on, `ending` describes the place that it has reached.
    Ending ending;
    KnownFlags flags;
    bool hasCode = false;
    bool hasData = false;
    bool mayBeEntered = false;  // the next instruction has a label, opens an arm of a condition, or follows a macro

    for (size_t at = 0; at < statements.size(); ++at) {
        const Statement& statement = statements[at];
        const Operation operation = statement.operation;
        if (isAssembledElsewhere(operation) && statement.next != 0) {
            at = statement.next;
            continue;
        }

        if (hasAddressLabel(statement) && targets.contains(statement.label)) ending.runsOnFromLabel = true;
        mayBeEntered |= hasAddressLabel(statement) || startsArm(operation);
        hasData |= makesData(operation);

        // Whoever enters here brings other flags, and a directive may leave out the instruction that set them.
        const bool isInstruction = operation == Operation::Instruction;
        if (mayBeEntered || !isInstruction) flags.forget();
        if (!isInstruction && !isOpaque(operation)) continue;

        // What cannot be read is trusted to return.
        const Flow flow = isInstruction ? flowOf(statement, cpu).value_or(Flow::Returns) : Flow::Returns;
        const bool isSureBranch = cpu != Cpu::M68000 && flags.step(statement);
        const bool continues = flow != Flow::Jumps && flow != Flow::Returns && !isSureBranch;
        ending.runsOnFromStart &= continues;
        ending.runsOnFromLabel = continues && (ending.runsOnFromLabel || mayBeEntered);

        // But an instruction after a macro would not be there if the macro never got to it.
        mayBeEntered = !isInstruction;
        hasCode = true;
    }

    // From the top, a branch may lead to any of the labels.
    ending.runsOnFromStart |= ending.runsOnFromLabel;
    ending.isOnlyData = hasData && !hasCode;
    return ending;
}

}  // namespace poly8::assembler
