// NAME.list: each sub's heading, and then source lines with the address, bytes and cycles of their instructions.
#include "backends/assembler/formats/listing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "backends/assembler/formats/output.hpp"
#include "backends/assembler/formats/spelling.hpp"
#include "support/text.hpp"

namespace poly8::assembler {
namespace {

constexpr size_t kBytesPerRow = 8;  // of data

SymbolId ownerOf(const Line& line) { return line.chunk == nullptr ? SymbolId::None : line.chunk->owner; }

bool isNumbered(const Symbol& symbol) {
    return symbol.shownName.empty() || symbol.shownName.starts_with('+') || symbol.shownName.starts_with('-');
}

std::string hexadecimal(int64_t value) {
    return value >= 0 && value < 10
               ? std::to_string(value)
               : fmt::format("{}${:0{}x}", value < 0 ? "-" : "", std::abs(value), std::abs(value) > UINT8_MAX ? 4 : 2);
}

class Listing {
public:
    Listing(const Assembled& assembled, const Sources& sources)
        : assembled(assembled), sources(sources), lister(assembled), is6502(assembled.program.machine.is6502()) {
        for (size_t index = 0; index < assembled.values.size(); ++index)
            if (const Symbol& symbol = assembled.program.symbols[index];
                symbol.kind == SymbolKind::Variable && assembled.values[index])
                variables[symbol.scope].push_back(static_cast<SymbolId>(index));
    }

    std::string text() {
        result = fmt::format("; {}: address, bytes, cycles, instruction.\n", assembled.program.machine.name);
        result += is6502 ? "; Where cycles vary, a branch costs more when it is taken; * marks a page crossing, which "
                           "costs one more.\n"
                         : "; Where cycles vary, they depend on the data or on whether a branch is taken.\n";
        for (const PlacedSegment& segment : assembled.segments) {
            if (segment.size == 0) continue;
            result += fmt::format("\n; ======== {}: {} bytes at ${:04x}{}\n", segment.name, segment.size, segment.start,
                                  segment.stored && segment.storedAt != segment.start
                                      ? fmt::format(", copied from ${:04x}", segment.storedAt)
                                      : "");
            for (auto line = segment.lines.begin(); line != segment.lines.end();) {
                const auto end = std::find_if(line, segment.lines.end(),
                                              [&](const Line& each) { return each.chunk != line->chunk; });
                addChunk({line, end}, segment);
                line = end;
            }
        }
        return std::move(result);
    }

private:
    void addChunk(std::span<const Line> lines, const PlacedSegment& segment) {
        const Line& first = lines.front();
        if (ownerOf(first) != SymbolId::None && std::ranges::count(lines, LineKind::Instruction, &Line::kind) != 0) {
            result += fmt::format("\n; ---- {}: {} bytes\n", assembled.qualifiedName(ownerOf(first)),
                                  lines.back().address + lines.back().size - first.address);
            for (const std::string& heading : first.chunk->heading) result += fmt::format("; {}\n", heading);
            for (const SymbolId variable : variables[ownerOf(first)]) addVariable(variable, first);
        }
        shown = {};
        for (const Line& line : lines)
            addLine(line, segment.stored ? std::string_view(segment.bytes).substr(line.offset, line.size) : "");
    }

    void addVariable(SymbolId variable, const Line& inSub) {
        const uint32_t size = assembled.program[variable].size;
        result += fmt::format("; {}: {} byte{} at {}\n", lister.name(variable, inSub), size, size == 1 ? "" : "s",
                              fmt::format("${:02x}", static_cast<uint32_t>(assembled.value(variable).value_or(0))));
    }

    void addLine(const Line& line, std::string_view bytes) {
        switch (line.kind) {
            case LineKind::Label:
                result += fmt::format("{:{}}{}:\n", "", textColumn() - 4,
                                      line.value.symbol == ownerOf(line) ? assembled.qualifiedName(ownerOf(line))
                                                                         : lister.name(line.value.symbol, line));
                break;
            case LineKind::Instruction:
                if (bytes.empty()) return addRow(line.address, "", "", fmt::format("({} bytes)", line.size));
                addSource(line.span);
                addRow(line.address, bytes,
                       cyclesText(
                           instructionSet(assembled.program.machine.cpu).timing(line.instruction, bytes, line.address)),
                       lister.instruction(line, bytes));
                break;
            case LineKind::Datum: addRow(line.address, bytes, "", lister.expression(line.value, line)); break;
            case LineKind::Bytes:
                for (size_t at = 0; at < bytes.size(); at += kBytesPerRow)
                    addRow(line.address + at, bytes.substr(at, kBytesPerRow), "", "");
                break;
            case LineKind::Reserve:
            case LineKind::Align:
                if (line.size != 0)
                    addRow(line.address, "", "",
                           fmt::format("({} byte{}{})", line.size, line.size == 1 ? "" : "s",
                                       line.kind == LineKind::Align ? " to align" : ""));
        }
    }

    void addSource(Span span) {
        if (!span.valid()) return;
        const std::pair place(sources.original(span.file), sources.position(span).line);
        if (place == std::exchange(shown, place)) return;
        result += fmt::format("; {}:{}  {}\n", sources.file(span.file).name, place.second,
                              trim(sources.line(span.file, place.second)).substr(0, kMaxSourceShown));
    }

    void addRow(uint32_t address, std::string_view bytes, std::string_view cycles, std::string_view text) {
        std::string digits;
        for (size_t at = 0; at < bytes.size(); ++at)
            digits +=
                fmt::format("{}{:02x}", at != 0 && (is6502 || at % 2 == 0) ? " " : "", static_cast<uint8_t>(bytes[at]));
        result += trim(fmt::format("{:0{}x}  {:<{}} {:>{}}      {}", address, addressWidth(), digits, bytesWidth(),
                                   cycles, cyclesWidth(), text));
        result += '\n';
    }

    int addressWidth() const { return is6502 ? 4 : 6; }
    int bytesWidth() const { return is6502 ? 8 : 24; }
    int cyclesWidth() const { return is6502 ? 5 : 7; }
    int textColumn() const { return addressWidth() + bytesWidth() + cyclesWidth() + 9; }

    static constexpr size_t kMaxSourceShown = 200;

    const Assembled& assembled;
    const Sources& sources;
    Lister lister;
    bool is6502;
    std::unordered_map<SymbolId, std::vector<SymbolId>> variables;  // by scope
    std::string result;
    std::pair<FileId, uint32_t> shown;  // the latest source line
};

}  // namespace

Lister::Lister(const Assembled& listed) : assembled(listed) {
    std::unordered_map<const Chunk*, uint32_t> counts;
    for (const PlacedSegment& segment : assembled.segments) {
        std::vector<SymbolId> waiting;
        for (const Line& line : segment.lines) {
            if (line.kind != LineKind::Label) {
                if (!waiting.empty()) labels.emplace(&line, std::exchange(waiting, {}));
            } else if (const SymbolId symbol = line.value.symbol; symbol != ownerOf(line)) {
                waiting.push_back(symbol);
                if (isNumbered(assembled.program[symbol])) numbers.emplace(symbol, ++counts[line.chunk]);
            }
        }
    }
}

std::string Lister::name(SymbolId symbol, const Line& line) const {
    if (symbol == SymbolId::Here) return "*";
    if (const auto number = numbers.find(symbol); number != numbers.end()) return fmt::format("_{}", number->second);
    if (isNumbered(assembled.program[symbol])) return hexadecimal(assembled.value(symbol).value_or(0));
    const std::string full = assembled.qualifiedName(symbol);
    for (SymbolId scope = ownerOf(line); scope != SymbolId::None && scope != SymbolId::Root;
         scope = assembled.program[scope].scope)
        if (const std::string prefix = assembled.qualifiedName(scope) + "."; full.starts_with(prefix))
            return full.substr(prefix.size());
    return full;
}

std::string Lister::expression(const Expression& value, const Line& line) const {
    if (value.symbol == SymbolId::None) return hexadecimal(assembled.value(value, line.address));
    return spellSum(value, [&](SymbolId symbol) { return name(symbol, line); });
}

std::string Lister::instruction(const Line& line, std::string_view bytes) const {
    const Machine& machine = assembled.program.machine;
    return instructionSet(machine.cpu)
        .print(line.instruction, bytes, machine.is6502() ? Syntax::Tass64 : Syntax::Motorola,
               [&](const Expression& value) { return expression(value, line); });
}

std::vector<std::string> Lister::labelsBefore(const Line& line) const {
    std::vector<std::string> names;
    if (const auto found = labels.find(&line); found != labels.end())
        for (const SymbolId symbol : found->second) names.push_back(name(symbol, line));
    return names;
}

std::string cyclesText(const Timing& timing) {
    return (timing.least == timing.most ? std::to_string(timing.most)
                                        : fmt::format("{}-{}", timing.least, timing.most)) +
           (timing.crossesPage ? "*" : "");
}

OutputFile listingFile(const Assembled& assembled, const Sources& sources) {
    return {".list", Listing(assembled, sources).text()};
}

}  // namespace poly8::assembler
