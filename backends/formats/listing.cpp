// The listing goes through the segments, and in each through the chunks: a chunk is one sub or variable. A sub opens
// with its size, its calling convention and its variables. Then each source line is followed by its instructions:
//
//     ; demo.p8:7  count += 1
//     0812  e6 22        5      inc count
#include "backends/formats/listing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "backends/formats/spelling.hpp"
#include "support/text.hpp"

namespace poly8::formats {
namespace {

constexpr size_t kDataBytesPerRow = 8;

// In bytes. A longer source line is cut, since a whole table may stand on one line.
constexpr size_t kLongestQuote = 200;

// What differs between the CPUs. Each width, in characters, is that of the longest entry that an instruction has.
struct Style {
    int addressWidth;
    int bytesWidth;
    int cyclesWidth;
    size_t bytesPerGroup;  // a space parts the groups
    std::string_view aboutCycles;

    // Labels stand four characters to the left of instructions, and nine spaces part the columns before those.
    int labelColumn() const { return addressWidth + bytesWidth + cyclesWidth + 9 - 4; }
};

constexpr Style kStyleOf6502{
    .addressWidth = 4,
    .bytesWidth = 8,
    .cyclesWidth = 5,
    .bytesPerGroup = 1,
    .aboutCycles = "a branch costs more when it is taken; * marks a page crossing, which costs one more"};
constexpr Style kStyleOf68000{.addressWidth = 6,
                              .bytesWidth = 24,
                              .cyclesWidth = 7,
                              .bytesPerGroup = 2,
                              .aboutCycles = "they depend on the data or on whether a branch is taken"};

// The sub or variable that the line is part of.
SymbolId ownerOf(const Line& line) { return line.chunk == nullptr ? SymbolId::None : line.chunk->owner; }

// A label that a code generator made, or one of 64tass's `+` and `-`, of which a sub may have many.
bool isAnonymous(const Symbol& symbol) {
    return symbol.shownName.empty() || symbol.shownName.starts_with('+') || symbol.shownName.starts_with('-');
}

std::string numberText(int64_t value) {
    if (value >= 0 && value < 10) return std::to_string(value);
    const int digits = std::abs(value) > UINT8_MAX ? 4 : 2;
    return fmt::format("{}${:0{}x}", value < 0 ? "-" : "", std::abs(value), digits);
}

std::string sizeText(uint32_t size) { return fmt::format("{} byte{}", size, size == 1 ? "" : "s"); }

class Listing {
public:
    Listing(const Assembled& assembled, const Sources& sources)
        : assembled(assembled),
          sources(sources),
          lister(assembled),
          style(assembled.program.machine.is6502() ? kStyleOf6502 : kStyleOf68000) {
        for (size_t index = 0; index < assembled.values.size(); ++index) {
            const Symbol& symbol = assembled.program.symbols[index];
            if (symbol.kind == SymbolKind::Variable && assembled.values[index])
                variables[symbol.scope].push_back(static_cast<SymbolId>(index));
        }
    }

    std::string text() {
        result = fmt::format("; {}: address, bytes, cycles, instruction.\n; Where cycles vary, {}.\n",
                             assembled.program.machine.name, style.aboutCycles);
        for (const PlacedSegment& segment : assembled.segments)
            if (segment.size != 0) addSegment(segment);
        return std::move(result);
    }

private:
    struct SourceLine {
        FileId file = FileId::None;
        uint32_t number = 0;

        bool operator==(const SourceLine&) const = default;
    };

    void addSegment(const PlacedSegment& segment) {
        result += fmt::format("\n; ======== {}: {} bytes at ${:04x}", segment.name, segment.size, segment.start);
        if (segment.stored && segment.storedAt != segment.start)
            result += fmt::format(", copied from ${:04x}", segment.storedAt);
        result += '\n';

        for (auto line = segment.lines.begin(); line != segment.lines.end();) {
            const auto end =
                std::find_if(line, segment.lines.end(), [&](const Line& each) { return each.chunk != line->chunk; });
            addChunk({line, end}, segment);
            line = end;
        }
    }

    void addChunk(std::span<const Line> lines, const PlacedSegment& segment) {
        const bool hasCode = std::ranges::count(lines, LineKind::Instruction, &Line::kind) != 0;
        if (hasCode && ownerOf(lines.front()) != SymbolId::None) addHeading(lines);

        // A chunk shows its first source line even if the chunk before ended with the same.
        quoted = {};
        for (const Line& line : lines) addLine(line, bytesOf(line, segment));
    }

    void addHeading(std::span<const Line> sub) {
        const Line& first = sub.front();
        result += fmt::format("\n; ---- {}: {} bytes\n", assembled.qualifiedName(ownerOf(first)),
                              sub.back().address + sub.back().size - first.address);
        for (const std::string& heading : first.chunk->heading) result += fmt::format("; {}\n", heading);
        for (const SymbolId variable : variables[ownerOf(first)])
            result += fmt::format("; {}: {} at ${:02x}\n", lister.name(variable, first),
                                  sizeText(assembled.program[variable].size),
                                  static_cast<uint32_t>(assembled.value(variable).value_or(0)));
    }

    void addLine(const Line& line, std::string_view bytes) {
        switch (line.kind) {
            case LineKind::Label: addLabel(line); break;
            case LineKind::Instruction: addInstruction(line, bytes); break;
            case LineKind::Datum: addRow(line.address, bytes, "", lister.expression(line.value, line)); break;
            case LineKind::Bytes:
                for (size_t at = 0; at < bytes.size(); at += kDataBytesPerRow)
                    addRow(line.address + at, bytes.substr(at, kDataBytesPerRow), "", "");
                break;
            case LineKind::Reserve:
            case LineKind::Align:
                if (line.size == 0) break;
                addRow(line.address, "", "",
                       fmt::format("({}{})", sizeText(line.size), line.kind == LineKind::Align ? " to align" : ""));
        }
    }

    // The label of a sub or variable has its full name, so that a search for that finds it.
    void addLabel(const Line& line) {
        const SymbolId symbol = line.value.symbol;
        const std::string name = symbol == ownerOf(line) ? assembled.qualifiedName(symbol) : lister.name(symbol, line);
        result += fmt::format("{:{}}{}:\n", "", style.labelColumn(), name);
    }

    void addInstruction(const Line& line, std::string_view bytes) {
        // Inline assembly can put an instruction in a segment that is not stored, where it only takes room.
        if (bytes.empty()) return addRow(line.address, "", "", fmt::format("({} bytes)", line.size));

        addSource(line.span);
        const assembler::Timing timing =
            assembler::instructionSet(assembled.program.machine.cpu).timing(line.instruction, bytes, line.address);
        addRow(line.address, bytes, cyclesText(timing), lister.instruction(line, bytes));
    }

    void addSource(Span span) {
        if (!span.valid()) return;
        const SourceLine line{span.file, sources.position(span).line};
        if (line == quoted) return;

        quoted = line;
        result += fmt::format("; {}:{}  {}\n", sources.file(line.file).name, line.number,
                              trim(sources.line(line.file, line.number)).substr(0, kLongestQuote));
    }

    void addRow(uint32_t address, std::string_view bytes, std::string_view cycles, std::string_view text) {
        std::string digits;
        for (size_t at = 0; at < bytes.size(); ++at) {
            if (at != 0 && at % style.bytesPerGroup == 0) digits += ' ';
            digits += fmt::format("{:02x}", static_cast<uint8_t>(bytes[at]));
        }

        result += trim(fmt::format("{:0{}x}  {:<{}} {:>{}}      {}", address, style.addressWidth, digits,
                                   style.bytesWidth, cycles, style.cyclesWidth, text));
        result += '\n';
    }

    const Assembled& assembled;
    const Sources& sources;
    Lister lister;
    const Style& style;
    std::unordered_map<SymbolId, std::vector<SymbolId>> variables;  // by scope
    std::string result;
    SourceLine quoted;  // the latest
};

}  // namespace

Lister::Lister(const Assembled& listed) : assembled(listed) {
    std::unordered_map<const assembler::Chunk*, uint32_t> anonymousInChunk;
    for (const PlacedSegment& segment : assembled.segments) {
        std::vector<SymbolId> pending;  // the labels since the last line of another kind
        for (const Line& line : segment.lines) {
            if (line.kind != LineKind::Label) {
                if (!pending.empty()) labels.emplace(&line, std::exchange(pending, {}));
                continue;
            }

            const SymbolId symbol = line.value.symbol;
            if (symbol == ownerOf(line)) continue;
            pending.push_back(symbol);
            if (isAnonymous(assembled.program[symbol])) numbers.emplace(symbol, ++anonymousInChunk[line.chunk]);
        }
    }
}

std::string Lister::name(SymbolId symbol, const Line& line) const {
    if (symbol == SymbolId::Here) return "*";
    if (const auto number = numbers.find(symbol); number != numbers.end()) return fmt::format("_{}", number->second);

    // With neither a name nor a line of its own, there is only its value to show.
    if (isAnonymous(assembled.program[symbol])) return numberText(assembled.value(symbol).value_or(0));

    // The innermost scope that the symbol shares with the line is left out.
    const std::string full = assembled.qualifiedName(symbol);
    for (SymbolId scope = ownerOf(line); scope != SymbolId::None && scope != SymbolId::Root;
         scope = assembled.program[scope].scope) {
        const std::string prefix = assembled.qualifiedName(scope) + ".";
        if (full.starts_with(prefix)) return full.substr(prefix.size());
    }
    return full;
}

std::string Lister::expression(const Expression& value, const Line& line) const {
    if (value.symbol == SymbolId::None) return numberText(assembled.value(value, line.address));
    return spellSum(value, [&](SymbolId symbol) { return name(symbol, line); });
}

std::string Lister::instruction(const Line& line, std::string_view bytes) const {
    // The syntax is the one in which the user writes inline assembly.
    const Machine& machine = assembled.program.machine;
    return assembler::instructionSet(machine.cpu)
        .print(line.instruction, bytes, machine.is6502() ? Syntax::Tass64 : Syntax::Motorola,
               [&](const Expression& value) { return expression(value, line); });
}

std::vector<std::string> Lister::labelsBefore(const Line& line) const {
    std::vector<std::string> names;
    if (const auto found = labels.find(&line); found != labels.end())
        for (const SymbolId symbol : found->second) names.push_back(name(symbol, line));
    return names;
}

std::string cyclesText(const assembler::Timing& timing) {
    std::string text = std::to_string(timing.least);
    if (timing.most != timing.least) text += fmt::format("-{}", timing.most);
    if (timing.crossesPage) text += '*';
    return text;
}

OutputFile listingFile(const Assembled& assembled, const Sources& sources) {
    return {".list", Listing(assembled, sources).text()};
}

}  // namespace poly8::formats
