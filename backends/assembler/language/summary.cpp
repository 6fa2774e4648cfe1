// Sums up what a "piece" of inline assembly names and does, so that the optimizer can keep what it uses and knows what
// it may touch. Each statement is read once, from top to bottom.
//
// An instruction goes through the CPU's usual parser, but its expressions are collected as text and not evaluated. The
// instruction's effects then say what is done with each, and so with the names in it:
//
//     lda  table+1,x       `table` is read
//     sta  (pointer),y     `pointer` is read and has to lie in zero page; memory is reached through a pointer
//     lda  #<handler       `handler` escapes: its address goes where the compiler cannot follow it
//
// Every name in any other statement escapes.
//
// Uses and effects are over-approximated: both arms of an `.if` count, and a macro's call may do anything. But whatever
// depends on order (`readFirst`, `readsFirst`, the decimal mode) follows the order of the text and not of execution. So
// a write that a branch skips still hides a read below it. Code that patches itself is not modelled.
#include "backends/assembler/language/summary.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "backends/assembler/language/expression/functions.hpp"
#include "backends/assembler/language/statement.hpp"
#include "machine/isa/mos6502.hpp"
#include "support/text.hpp"

namespace poly8::assembler {
namespace {

// Includes recurse on the host's stack. Deeper ones are not read, which does no harm: the assembler's own limit on
// nesting is lower, so it refuses such a program.
constexpr size_t kMaxIncludeDepth = 256;

// What a statement does with an expression. With none of the first three, it takes the value as an address or a number.
struct Use {
    bool called = false;
    bool read = false;
    bool written = false;
    bool zeroPage = false;
};

// The names in an expression, but for those of built-in functions.
std::vector<std::string_view> namesIn(std::string_view text, Cpu cpu) {
    std::vector<std::string_view> names;
    while (!text.empty()) {
        const char first = text[0];
        size_t length = 1;
        if (startsName(first)) {
            length = dottedNameLength(text);
            const std::string_view name = text.substr(0, length);
            const bool isBuiltInCall = text.substr(length).starts_with('(') && isBuiltInFunction(name);
            if (!isBuiltInCall) names.push_back(name);
        } else if (first == '.' && cpu == Cpu::M68000) {
            // A local label, `.loop`.
            length = endOfWord(text, 1);
            if (length > 1) names.push_back(text.substr(0, length));
        } else if (isQuote(first)) {
            length = quotedLength(text);
        } else if (isDigit(first) || first == '$' || first == '\\') {
            // The letters of `$ff`, and of a macro's parameter `\count`, are no names.
            length = endOfWord(text, 1);
        }
        text.remove_prefix(length);
    }
    return names;
}

bool isAnonymousLabel(std::string_view operand) { return operand.starts_with('+') || operand.starts_with('-'); }

// Whether the names that the block defines are its own, and so not among those of the piece's outer level.
bool hidesItsNames(const Statement& opener) {
    if (opener.operation == Operation::ScopedMacro || opener.operation == Operation::Function) return true;
    return groupOf(opener.operation) == OperationGroup::Scope && !opener.label.empty();
}

// Whether the instruction may lower the 68000's interrupt mask, as `move.w #$2000,sr` and `andi.w #$f8ff,sr` may. `ori`
// only raises it. A value from the stack or a register is assumed to put back what was there. Both texts are in lower
// case.
bool lowersInterruptMask(std::string_view mnemonic, std::string_view operands) {
    return !mnemonic.starts_with("or") && operands.starts_with('#') && operands.ends_with("sr");
}

// Follows the 6502's decimal flag through the instructions, in the order of the text.
class DecimalModeTracker {
public:
    void step(std::string_view mnemonic, Flow flow) {
        // Code that is called or jumped to with the flag set may clear it.
        const bool leavesWhileSet = change == DecimalChange::Sets && (flow == Flow::Calls || flow == Flow::Jumps);
        mayBeCleared |= mnemonic == "cld" || mnemonic == "plp" || mnemonic == "rti" || leavesWhileSet;
        hasJumps |= flow != Flow::Continues && flow != Flow::Returns;

        if (mnemonic == "sed") change = DecimalChange::Sets;
        if (mnemonic == "cld") change = DecimalChange::Clears;
        if (mnemonic == "php") pushed.push_back(change);
        if (mnemonic == "plp") change = pushed.empty() ? DecimalChange::Restores : pushed.back();

        // `php`, `pla` is the way to read the flags, and leaves nothing on the stack.
        const bool pullsFlags = mnemonic == "plp" || (mnemonic == "pla" && followsPhp);
        if (pullsFlags && !pushed.empty()) pushed.pop_back();
        followsPhp = mnemonic == "php";
    }

    // With jumps, the order of the text need not be that of execution. A last `sed` then counts only if nothing in the
    // piece could undo it.
    DecimalChange result() const {
        return change == DecimalChange::Sets && hasJumps && mayBeCleared ? DecimalChange::Clears : change;
    }

    bool leavesFlagsPushed() const { return !pushed.empty(); }

private:
    DecimalChange change = DecimalChange::None;
    std::vector<DecimalChange> pushed;  // the state at each php that is still on the stack
    bool followsPhp = false;
    bool hasJumps = false;
    bool mayBeCleared = false;
};

class Summarizer {
public:
    Summarizer(Cpu processor, const Sources& texts, const FileReader& reader)
        : cpu(processor), sources(texts), files(reader) {}

    void read(std::string_view text, Span span) {
        const Statements statements = readStatements(text, span, cpu);
        std::vector<uint32_t> scopeEnds;  // of the blocks around the statement that hide their names
        for (uint32_t at = 0; at < statements.size(); ++at) {
            const Statement& statement = statements[at];
            if (!scopeEnds.empty() && scopeEnds.back() == at) scopeEnds.pop_back();

            if (!statement.label.empty()) {
                noteLabel(statement);
                if (scopeEnds.empty()) noteOuterName(statement.label);
            }
            visit(statement);

            // `next` is the statement that divides or closes this one's block, or 0 if it opens none.
            if (statement.next == 0) continue;
            if (statement.operation == Operation::Comment) at = statement.next;
            if (hidesItsNames(statement)) scopeEnds.push_back(statement.next);
        }
    }

    // Adds what could not be told until all labels and equates were known.
    Summary finish() {
        const auto isOutside = [&](std::string_view target) { return !labels.contains(target); };
        summary.unknownEffects |= std::ranges::any_of(controlTargets, isOutside);
        summary.jumpsOut = std::ranges::any_of(jumpTargets, isOutside);
        for (size_t at = 0; at < labelsBeforeLastJump; ++at) summary.codeLabels[at].runsToEnd = false;

        for (const Store& store : stores)
            if (const std::optional<uint32_t> address = plainNumber(store.operand))
                summary.numberedStores.push_back({*address, store.isIndexed, store.span});

        summary.decimal = decimalMode.result();
        summary.pushesFlags = decimalMode.leavesFlagsPushed();
        return std::move(summary);
    }

private:
    struct Store {
        std::string_view operand;
        bool isIndexed = false;
        Span span;
    };

    // ---- Names that the piece defines

    void noteLabel(const Statement& statement) {
        const std::string_view label = statement.label;
        const Operation operation = statement.operation;
        summary.hasLabels = true;

        if (!setsItsLabel(operation)) {
            labels.insert(label);
            pendingLabels.push_back(label);
        }
        if (operation == Operation::Equate) equates.emplace(label, statement.operands);

        // In `clear screen`, what looks like a label may be a macro that another piece defines.
        if (operation == Operation::Unknown || operation == Operation::MacroCall) noteEscapes(label, statement);
    }

    void noteOuterName(std::string_view name) {
        if (startsName(name[0]) && outerNames.insert(name).second) summary.defines.emplace_back(name);
    }

    // Code has come, so the labels that were waiting to see what follows them are entry points.
    void noteCode() {
        summary.hasCode = true;
        for (const std::string_view label : pendingLabels) summary.codeLabels.push_back({std::string(label)});
        pendingLabels.clear();
    }

    // The value of a sum of numbers and of the piece's own equates of numbers, such as `SCREEN+40`.
    std::optional<uint32_t> plainNumber(std::string_view text) const {
        // A leading `+` is an anonymous label.
        if (text.empty() || text.starts_with('+')) return std::nullopt;

        uint32_t sum = 0;
        for (const std::string_view term : split(text, '+')) {
            const auto equate = equates.find(term);
            const std::optional<uint32_t> number = parseNumber(equate == equates.end() ? term : equate->second);
            if (!number) return std::nullopt;
            sum += *number;
        }
        return sum;
    }

    // ---- Names that the piece uses

    bool isLocal(std::string_view name) const {
        if (cpu == Cpu::M68000) return name.starts_with('.');
        return name.starts_with('_') && name.find('.') == std::string_view::npos;
    }

    Mention& mentionOf(std::string_view name, const Statement& statement) {
        const auto [place, isNew] = mentionIndices.try_emplace(name, summary.mentions.size());
        if (isNew) summary.mentions.push_back({.name = std::string(name), .span = statement.spanOf(name)});
        return summary.mentions[place->second];
    }

    void noteEscapes(std::string_view text, const Statement& statement) { noteExpression(text, Use{}, statement); }

    // Which name in `table+offset` is the address cannot be told, so the use counts for each.
    void noteExpression(std::string_view text, Use use, const Statement& statement) {
        const bool escapes = !use.called && !use.read && !use.written;
        bool hasMention = false;
        for (const std::string_view name : namesIn(text, cpu)) {
            if (isLocal(name)) {
                if (escapes) summary.takenLocals.emplace_back(name);
                continue;
            }

            hasMention = true;
            Mention& mention = mentionOf(name, statement);
            mention.readFirst |= use.read && !mention.written;
            mention.called |= use.called;
            mention.read |= use.read;
            mention.written |= use.written;
            mention.zeroPage |= use.zeroPage;
            mention.escapes |= escapes;
        }

        // `sta $fb` could hit any variable. The label that `++` names is written `+`.
        if (!hasMention && (use.read || use.written)) summary.usesPointers = true;
        if (use.called) controlTargets.push_back(isAnonymousLabel(text) ? text.substr(0, 1) : text);
    }

    // ---- Statements

    void visit(const Statement& statement) {
        switch (statement.operation) {
            case Operation::Instruction: return visitInstruction(statement);
            case Operation::Include:
            case Operation::ScopedInclude: return visitInclude(statement);
            case Operation::End: return visitEnd(statement);

            case Operation::MacroCall:
            case Operation::Unknown:
                noteEscapes(statement.word.substr(statement.word.starts_with('.') ? 1 : 0), statement);
                return visitOpaqueCode(statement);

            // A section's name is no symbol.
            case Operation::Section: ++sectionDepth; return;
            case Operation::PlaceSection: return;

            // A label after the last `rts` may be jumped to, unless it lies in another section.
            case Operation::None:
                if (!statement.label.empty() && sectionDepth == 0) summary.fallsThrough = true;
                return;

            default:
                noteEscapes(statement.operands, statement);
                if (makesData(statement.operation)) noteData();
        }
    }

    void visitEnd(const Statement& statement) {
        // `.endfunction 2 * n` has the function's result.
        if (statement.closes == Operation::Function) noteEscapes(statement.operands, statement);

        // An `rts` at the end of an `.if` or of a macro's body need not be assembled here. A section lies elsewhere.
        if (statement.closes == Operation::Section)
            --sectionDepth;
        else
            summary.fallsThrough = true;
    }

    void noteData() {
        summary.hasData = true;
        pendingLabels.clear();

        // Data that control runs into is code in disguise, such as the `.byte $2c` that skips the next instruction.
        if (summary.fallsThrough && sectionDepth == 0) summary.unknownEffects = true;
    }

    // A macro's call, or an instruction that cannot be read, may do anything with its operands and beyond them.
    void visitOpaqueCode(const Statement& statement) {
        noteEscapes(statement.operands, statement);
        noteCode();
        summary.unknownEffects = true;
        summary.fallsThrough = true;
    }

    // The file is read for the names in it. The operand is taken to be a plain string, as nothing is evaluated here.
    void visitInclude(const Statement& statement) {
        summary.unknownEffects = true;
        const std::string_view quoted = statement.operands;
        if (!files.text || quoted.size() < 2 || includeDepth == kMaxIncludeDepth) return;

        // Reading each file once is enough, and ends a cycle of includes.
        const std::optional<FileId> file = files.text(quoted.substr(1, quoted.size() - 2), statement.span.file);
        if (!file || !includedFiles.insert(sources.file(*file).name).second) return;

        const std::string& text = sources.file(*file).text;
        ++includeDepth;
        read(text, {*file, 0, static_cast<uint32_t>(text.size())});
        --includeDepth;
    }

    // ---- Instructions

    void visitInstruction(const Statement& statement) {
        // In place of its value, each expression gets a fake symbol, whose number is its index in `expressions`. The
        // parser makes up the text for a bit number; that does not outlive the call, and is recorded as empty.
        std::vector<std::string_view> expressions;
        const Evaluate collect = [&](std::string_view text) {
            expressions.push_back(isViewInto(text, statement.text) ? text : std::string_view());
            return address(static_cast<SymbolId>(expressions.size() - 1));
        };

        // In a macro's body an instruction may be unreadable until its parameters are put in.
        Instruction instruction;
        try {
            instruction = instructionSet(cpu).parse(statement.word, statement.operands, collect);
        } catch (const AssemblyError&) {
            return visitOpaqueCode(statement);
        }

        const InstructionEffects effects = instructionSet(cpu).effects(instruction);
        noteCode();
        noteControl(statement, effects);
        noteStatusChanges(statement, effects.flow);
        noteRegisters(effects);
        noteOperands(statement, instruction, effects, expressions);
    }

    void noteControl(const Statement& statement, const InstructionEffects& effects) {
        const Flow flow = effects.flow;
        summary.returns |= flow == Flow::Returns;
        summary.jumpsIndirectly |= effects.indirect && (flow == Flow::Jumps || flow == Flow::Calls);
        summary.fallsThrough = flow != Flow::Returns && flow != Flow::Jumps;
        if (!summary.fallsThrough) labelsBeforeLastJump = summary.codeLabels.size();

        // `jmp +` and `jmp *+5` stay within the piece.
        const std::string_view target = statement.operands;
        if (flow == Flow::Jumps && !isAnonymousLabel(target) && !target.starts_with('*')) jumpTargets.push_back(target);
    }

    // The interrupt mask and the decimal mode.
    void noteStatusChanges(const Statement& statement, Flow flow) {
        const std::string mnemonic = lowercase(statement.word);
        summary.endsInterrupt |= mnemonic == "rti" || mnemonic == "rte";
        summary.masksInterrupts |= mnemonic == "sei";
        summary.unmasksInterrupts |= mnemonic == "cli" || lowersInterruptMask(mnemonic, lowercase(statement.operands));

        summary.setsDecimalMode |= mnemonic == "sed";
        summary.adds |= mnemonic == "adc" || mnemonic == "sbc";
        decimalMode.step(mnemonic, flow);
    }

    void noteRegisters(const InstructionEffects& effects) {
        // A call, a jump or a return may hand the registers on as arguments or results.
        const bool handsOn = effects.flow != Flow::Continues && effects.flow != Flow::Branches;
        uint32_t inputs = effects.reads;
        if (handsOn) inputs |= isa::kA | isa::kX | isa::kY;

        // What the piece has written is no input to it, and nor are the flags that a callee has left.
        inputs &= ~summary.writes;
        if (hasCalled) inputs &= ~uint32_t{isa::kFlags};
        hasCalled |= effects.flow == Flow::Calls;

        summary.readsFirst |= inputs;
        summary.reads |= effects.reads;
        summary.writes |= effects.writes;
    }

    void noteOperands(const Statement& statement, const Instruction& instruction, const InstructionEffects& effects,
                      const std::vector<std::string_view>& expressions) {
        // `jmp (vector)` and `brk` go to code that has no name.
        const bool hasTarget = effects.flow != Flow::Continues && effects.flow != Flow::Returns;
        if (hasTarget && (effects.indirect || expressions.empty())) summary.unknownEffects = true;
        summary.usesPointers |= effects.indirect;

        // The names in an expression that was not recorded are still among the operands.
        if (std::ranges::any_of(expressions, &std::string_view::empty)) noteEscapes(statement.operands, statement);

        for (size_t index = 0; index < expressions.size(); ++index) {
            const auto isOperand = [&](int operand) {
                return operand >= 0 && instruction.operands[operand].expression.symbol == static_cast<SymbolId>(index);
            };

            // In `jmp (vector)` and `bbs 0,flags,target`, the operand that is read is not the target.
            const Use use{.called = hasTarget && !isOperand(effects.loadsFrom),
                          .read = isOperand(effects.loadsFrom),
                          .written = isOperand(effects.storesTo),
                          .zeroPage = effects.zeroPageOnly && isOperand(0)};
            noteExpression(expressions[index], use, statement);

            // On the 6502 a comma brings an index. On the 68000 it parts the operands.
            const bool isIndexed = cpu != Cpu::M68000 && statement.operands.find(',') != std::string_view::npos;
            if (use.written) stores.push_back({expressions[index], isIndexed, statement.span});
        }
    }

    Cpu cpu;
    const Sources& sources;
    const FileReader& files;
    Summary summary;

    // Names.
    std::map<std::string_view, size_t> mentionIndices;  // into summary.mentions
    std::set<std::string_view> outerNames;              // those in summary.defines
    std::set<std::string_view> labels;                  // at any level
    std::vector<std::string_view> pendingLabels;        // neither an instruction nor data has followed them yet
    std::map<std::string_view, std::string_view> equates;

    // Kept for finish().
    std::vector<Store> stores;
    std::vector<std::string_view> controlTargets;  // of calls, jumps and branches
    std::vector<std::string_view> jumpTargets;     // of jumps alone
    size_t labelsBeforeLastJump = 0;               // how many of summary.codeLabels a jump or a return has followed

    // The state at the current statement.
    DecimalModeTracker decimalMode;
    bool hasCalled = false;
    int sectionDepth = 0;
    std::set<std::string> includedFiles;
    size_t includeDepth = 0;
};

}  // namespace

Summary summarize(std::string_view text, Span span, Cpu cpu, const Sources& sources, const FileReader& files) {
    Summarizer summarizer(cpu, sources, files);
    summarizer.read(text, span);
    return summarizer.finish();
}

}  // namespace poly8::assembler
