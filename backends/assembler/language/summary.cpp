// Reads each statement once. An instruction is parsed as usual, but its expressions are only noted, so that the
// names in each can be tied to what the instruction does with it.
#include "backends/assembler/language/summary.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "backends/assembler/language/statement.hpp"
#include "backends/assembler/language/value.hpp"
#include "machine/isa/mos6502.hpp"
#include "support/text.hpp"

namespace poly8::assembler {
namespace {

class Summarizer {
public:
    Summarizer(Cpu processor, const Sources& texts, const FileReader& reader)
        : cpu(processor), sources(texts), files(reader) {}

    void read(std::string_view text, Span span) {
        const Statements statements = readStatements(text, span, cpu);
        std::vector<uint32_t> scopeEnds;
        for (uint32_t at = 0; at < statements.size(); ++at) {
            const Statement& statement = statements[at];
            if (!scopeEnds.empty() && scopeEnds.back() == at) scopeEnds.pop_back();
            if (!statement.label.empty()) define(statement, scopeEnds.empty());
            visit(statement);
            if (statement.next == 0) continue;
            const Operation operation = statement.operation;
            if (operation == Operation::Comment) at = statement.next;
            if (operation == Operation::ScopedMacro || operation == Operation::Function ||
                (operation >= Operation::Proc && operation <= Operation::Union && !statement.label.empty()))
                scopeEnds.push_back(statement.next);
        }
    }

    Summary finish() {
        for (const std::string_view target : targets)
            if (!labels.contains(target)) summary.unknownEffects = true;
        for (const std::string_view target : jumpTargets)
            if (!labels.contains(target)) summary.jumpsOut = true;
        for (size_t at = 0; at < labelsBeforeLastJump; ++at) summary.codeLabels[at].runsToEnd = false;
        for (const auto& [operand, store] : stores)
            if (const std::optional<uint32_t> address = plainNumber(operand))
                summary.numberedStores.push_back({*address, store.isIndexed, store.span});
        summary.pushesFlags = !pushedModes.empty();
        if (summary.decimal == DecimalChange::Sets && hasJumps && undoesDecimalMode)
            summary.decimal = DecimalChange::Clears;
        return std::move(summary);
    }

private:
    bool isLocal(std::string_view name) const {
        return cpu == Cpu::M68000 ? name.starts_with('.')
                                  : name.starts_with('_') && name.find('.') == std::string_view::npos;
    }

    std::optional<uint32_t> plainNumber(std::string_view text) const {
        uint32_t sum = 0;
        for (const std::string_view term : split(text, '+')) {
            const auto equate = equates.find(term);
            const std::optional<uint32_t> number = parseNumber(equate == equates.end() ? term : equate->second);
            if (!number) return std::nullopt;
            sum += *number;
        }
        return text.empty() || text.starts_with('+') ? std::nullopt : std::optional(sum);
    }

    void define(const Statement& statement, bool outer) {
        const std::string_view label = statement.label;
        summary.hasLabels = true;
        const Operation operation = statement.operation;
        if (operation < Operation::Equate || operation > Operation::Origin) {
            labels.insert(label);
            waitingLabels.push_back(label);
        }
        if (operation == Operation::Equate) equates.emplace(label, statement.operands);
        // `name operands` may be a macro's call.
        if (operation == Operation::Unknown || operation == Operation::MacroCall) noteEscapes(label, statement);
        if (outer && startsName(label[0]) && defined.insert(label).second) summary.defines.emplace_back(label);
    }

    Mention& note(std::string_view name, const Statement& statement) {
        const auto [place, isNew] = mentioned.try_emplace(name, summary.mentions.size());
        if (isNew) summary.mentions.push_back({.name = std::string(name), .span = statement.spanOf(name)});
        return summary.mentions[place->second];
    }

    std::vector<std::string_view> namesIn(std::string_view text) const {
        std::vector<std::string_view> names;
        for (size_t at = 0; at < text.size();) {
            const std::string_view rest = text.substr(at);
            size_t length = dottedNameLength(rest);
            if (length != 0) {
                const std::string_view name = rest.substr(0, length);
                const bool called = rest.substr(length).starts_with('(') && isFunction(name);
                if (!called) names.push_back(name);
            } else if (rest[0] == '"' || rest[0] == '\'') {
                length = quotedLength(rest);
            } else {
                const bool startsWord =
                    isDigit(rest[0]) || rest[0] == '$' || rest[0] == '\\' || (rest[0] == '.' && cpu == Cpu::M68000);
                for (length = 1; startsWord && length < rest.size() && continuesName(rest[length]);) ++length;
                if (rest[0] == '.' && length > 1) names.push_back(rest.substr(0, length));
            }
            at += length;
        }
        return names;
    }

    void noteEscapes(std::string_view text, const Statement& statement) { visitOperand(text, {}, statement); }

    void visit(const Statement& statement) {
        const Operation operation = statement.operation;
        if (operation == Operation::Instruction) {
            visitInstruction(statement);
        } else if (operation == Operation::MacroCall || operation == Operation::Unknown) {
            noteEscapes(statement.word.substr(statement.word.starts_with('.') ? 1 : 0), statement);
            unknown(statement);
        } else if (operation == Operation::Include || operation == Operation::ScopedInclude) {
            include(statement);
        } else if (operation != Operation::Section && operation != Operation::PlaceSection &&
                   (operation != Operation::End || statement.size == static_cast<uint8_t>(Operation::Function))) {
            noteEscapes(statement.operands, statement);
        }
        if (operation == Operation::Section) ++sectionDepth;
        if (operation == Operation::End && statement.size == static_cast<uint8_t>(Operation::Section)) --sectionDepth;
        if (operation == Operation::End && statement.size != static_cast<uint8_t>(Operation::Section))
            summary.fallsThrough = true;
        if (!statement.label.empty() && operation == Operation::None && sectionDepth == 0) summary.fallsThrough = true;
        if ((operation >= Operation::Values && operation <= Operation::Binary) || operation == Operation::Instance) {
            summary.hasData = true;
            waitingLabels.clear();
            if (summary.fallsThrough && sectionDepth == 0) summary.unknownEffects = true;
        }
    }

    void unknown(const Statement& statement) {
        noteEscapes(statement.operands, statement);
        noteCodeLabels();
        summary.unknownEffects = true;
        summary.fallsThrough = true;
    }

    void include(const Statement& statement) {
        constexpr size_t kDeepestInclude = 256;  // the assembler refuses far fewer
        summary.unknownEffects = true;
        const std::string_view quoted = statement.operands;
        if (!files.text || quoted.size() < 2 || includeDepth == kDeepestInclude) return;
        const std::optional<FileId> file = files.text(quoted.substr(1, quoted.size() - 2), statement.span.file);
        if (!file || !included.insert(sources.file(*file).name).second) return;
        const std::string& text = sources.file(*file).text;
        ++includeDepth;
        read(text, {*file, 0, static_cast<uint32_t>(text.size())});
        --includeDepth;
    }

    // A value from the stack only puts back what was there, and `or` only raises the mask.
    static bool lowersMask(std::string_view mnemonic, std::string_view operands) {
        return !mnemonic.starts_with("or") && operands.starts_with('#') && operands.ends_with("sr");
    }

    void noteCodeLabels() {
        summary.hasCode = true;
        for (const std::string_view label : waitingLabels) summary.codeLabels.push_back({std::string(label)});
        waitingLabels.clear();
    }

    void noteControl(const Statement& statement, const InstructionEffects& effects) {
        noteCodeLabels();
        if (effects.flow == Flow::Returns || effects.flow == Flow::Jumps)
            labelsBeforeLastJump = summary.codeLabels.size();

        const bool isJump = effects.flow == Flow::Jumps;
        const std::string mnemonic = lowercase(statement.word);
        summary.jumpsIndirectly |= effects.indirect && (isJump || effects.flow == Flow::Calls);
        summary.endsInterrupt |= mnemonic == "rti" || mnemonic == "rte";
        summary.masksInterrupts |= mnemonic == "sei";
        summary.unmasksInterrupts |= mnemonic == "cli" || lowersMask(mnemonic, lowercase(statement.operands));
        summary.setsDecimalMode |= mnemonic == "sed";
        noteDecimalMode(mnemonic, effects.flow);

        const std::string_view target = statement.operands;
        const bool isNearby = target.starts_with('+') || target.starts_with('-') || target.starts_with('*');
        if (isJump && !isNearby) jumpTargets.push_back(target);
    }

    // The order of the text is that of execution only until a jump. After one, a `sed` counts if nothing could undo it.
    void noteDecimalMode(std::string_view mnemonic, Flow flow) {
        summary.adds |= mnemonic == "adc" || mnemonic == "sbc";
        hasJumps |= flow != Flow::Continues && flow != Flow::Returns;
        undoesDecimalMode |= mnemonic == "cld" || mnemonic == "plp" || mnemonic == "rti" ||
                             (summary.decimal == DecimalChange::Sets && (flow == Flow::Calls || flow == Flow::Jumps));

        if (mnemonic == "sed") summary.decimal = DecimalChange::Sets;
        if (mnemonic == "cld") summary.decimal = DecimalChange::Clears;
        if (mnemonic == "php") pushedModes.push_back(summary.decimal);
        if (mnemonic == "plp") summary.decimal = pushedModes.empty() ? DecimalChange::Restores : pushedModes.back();
        if ((mnemonic == "plp" || (mnemonic == "pla" && followsPush)) && !pushedModes.empty()) pushedModes.pop_back();
        followsPush = mnemonic == "php";
    }

    void visitInstruction(const Statement& statement) {
        std::vector<std::string_view> pieces;
        const Evaluate noteOnly = [&](std::string_view text) {
            const std::less<> before;
            const std::string_view all = statement.text;
            const bool inside = !before(text.data(), all.data()) && before(text.data(), all.data() + all.size());
            pieces.push_back(inside ? text : std::string_view());
            return address(static_cast<SymbolId>(pieces.size() - 1));
        };
        Instruction instruction;
        try {
            instruction = instructionSet(cpu).parse(statement.word, statement.operands, noteOnly);
        } catch (const AssemblyError&) {
            unknown(statement);
            return;
        }
        const InstructionEffects effects = instructionSet(cpu).effects(instruction);
        noteControl(statement, effects);
        const bool passesOn = effects.flow != Flow::Continues && effects.flow != Flow::Branches;
        summary.readsFirst |= (effects.reads | (passesOn ? isa::kA | isa::kX | isa::kY : 0)) & ~summary.writes &
                              (hasCalled ? ~uint32_t{isa::kFlags} : ~0U);
        hasCalled |= effects.flow == Flow::Calls;
        summary.reads |= effects.reads;
        summary.writes |= effects.writes;
        summary.returns = summary.returns || effects.flow == Flow::Returns;
        summary.usesPointers = summary.usesPointers || effects.indirect;
        summary.fallsThrough = effects.flow != Flow::Returns && effects.flow != Flow::Jumps;
        const bool leaves = effects.flow != Flow::Continues && effects.flow != Flow::Returns;
        if (leaves && (effects.indirect || pieces.empty())) summary.unknownEffects = true;
        if (std::ranges::any_of(pieces, &std::string_view::empty)) noteEscapes(statement.operands, statement);
        for (size_t piece = 0; piece < pieces.size(); ++piece) {
            const auto is = [&](int operand) {
                return operand >= 0 && instruction.operands[operand].expression.symbol == static_cast<SymbolId>(piece);
            };
            const Mention use{.called = leaves && !is(effects.loadsFrom),
                              .read = is(effects.loadsFrom),
                              .written = is(effects.storesTo),
                              .zeroPage = effects.zeroPageOnly && is(0)};
            visitOperand(pieces[piece], use, statement);

            const bool isIndexed = cpu != Cpu::M68000 && statement.operands.find(',') != std::string_view::npos;
            if (use.written) stores.push_back({pieces[piece], {.isIndexed = isIndexed, .span = statement.span}});
        }
    }

    void visitOperand(std::string_view text, const Mention& use, const Statement& statement) {
        const bool isAddress = !(use.called || use.read || use.written);
        std::vector<std::string_view> names;
        for (const std::string_view name : namesIn(text)) {
            if (!isLocal(name))
                names.push_back(name);
            else if (isAddress)
                summary.takenLocals.emplace_back(name);
        }

        if (use.called) targets.push_back(text.starts_with('+') || text.starts_with('-') ? text.substr(0, 1) : text);
        if (names.empty() && (use.read || use.written)) summary.usesPointers = true;
        for (const std::string_view name : names) {
            Mention& mention = note(name, statement);
            mention.called = mention.called || use.called;
            mention.readFirst = mention.readFirst || (use.read && !mention.written);
            mention.read = mention.read || use.read;
            mention.written = mention.written || use.written;
            mention.zeroPage = mention.zeroPage || use.zeroPage;
            mention.escapes = mention.escapes || isAddress;
        }
    }

    Cpu cpu;
    const Sources& sources;
    const FileReader& files;
    Summary summary;
    std::map<std::string_view, size_t> mentioned;
    std::set<std::string_view> defined;
    std::set<std::string_view> labels;
    std::map<std::string_view, std::string_view> equates;
    std::vector<std::pair<std::string_view, NumberedStore>> stores;  // each with its operand, which may be no number
    std::vector<std::string_view> targets;
    std::vector<std::string_view> jumpTargets;
    std::vector<std::string_view> waitingLabels;  // neither an instruction nor data has followed them yet
    size_t labelsBeforeLastJump = 0;
    std::vector<DecimalChange> pushedModes;
    bool followsPush = false;
    bool hasJumps = false;
    bool hasCalled = false;  // so the flags are the callee's
    bool undoesDecimalMode = false;
    std::set<std::string> included;
    size_t includeDepth = 0;
    int sectionDepth = 0;
};

}  // namespace

Summary summarize(std::string_view text, Span span, Cpu cpu, const Sources& sources, const FileReader& files) {
    Summarizer summarizer(cpu, sources, files);
    summarizer.read(text, span);
    return summarizer.finish();
}

}  // namespace poly8::assembler
