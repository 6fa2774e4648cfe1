#include "backends/assembler/formats/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "backends/assembler/language/statement.hpp"
#include "support/text.hpp"

namespace poly8::assembler {
namespace {

// Longer ones are cut in a quotation, since a whole table may stand on one line.
constexpr size_t kLongestQuote = 160;

bool isSymbol(SymbolId id) { return id < SymbolId::Here; }

}  // namespace

std::string spellSum(const Expression& expression, const std::function<std::string(SymbolId)>& name) {
    std::string text = name(expression.symbol);
    if (expression.minus != SymbolId::None) text += "-" + name(expression.minus);
    if (expression.addend != 0) text += fmt::format("{:+}", expression.addend);
    if (expression.part == Part::Whole) return text;
    const bool isSum = expression.addend != 0 || expression.minus != SymbolId::None;
    return (expression.part == Part::Low ? "<" : ">") + (isSum ? "(" + text + ")" : text);
}

Speller::Speller(const Assembled& program, Syntax dialect)
    : assembled(program), syntax(dialect), names(program.program.symbols.size()), homes(names.size()) {
    numberLabels();
    flatten();
}

void Speller::numberLabels() {
    const Program& program = assembled.program;
    std::unordered_map<std::string, uint32_t> counts;
    const auto giveName = [&](SymbolId id) {
        std::string& name = names[static_cast<size_t>(id)];
        if (!name.empty()) return;
        name = assembled.qualifiedName(id);
        if (program[id].shownName.empty()) name += fmt::format("{}_{}", name.empty() ? "" : ".", ++counts[name]);
    };
    for (const PlacedSegment& segment : assembled.segments) {
        for (const Line& line : segment.lines) {
            if (line.kind != LineKind::Label) continue;
            giveName(line.value.symbol);
            homes[static_cast<size_t>(line.value.symbol)] = &segment;
        }
    }
    for (size_t index = 0; index < names.size(); ++index)
        if (assembled.values[index]) giveName(static_cast<SymbolId>(index));
}

// Every name gets an underscore, which no mnemonic or register has. 64tass ignores case unless it is told not to.
void Speller::flatten() {
    std::unordered_set<std::string> taken;
    std::unordered_map<std::string, uint32_t> repeats;
    for (std::string& name : names) {
        if (name.empty()) continue;
        std::string flat = name;
        if (const size_t dot = flat.rfind("._"); dot != std::string::npos) flat.erase(dot, 1);
        std::ranges::replace_if(flat, [](char each) { return !continuesName(each) || (each & 0x80) != 0; }, '_');
        if (flat.find('_') == std::string::npos || flat[0] == '_' || isDigit(flat[0])) flat.insert(0, "p8_");
        name = flat;
        while (!taken.insert(lowercase(name)).second) name = fmt::format("{}_{}", flat, ++repeats[flat] + 1);
    }
}

std::string Speller::name(SymbolId symbol) const {
    if (symbol == SymbolId::Here) return syntax == Syntax::Gnu ? "." : "*";
    return names[static_cast<size_t>(symbol)];
}

std::string Speller::number(int64_t value) const {
    if (value < 10) return value < -0xffff ? number(value & UINT32_MAX) : std::to_string(value);
    return fmt::format("{}{:0{}x}", syntax == Syntax::Gnu ? "0x" : "$", value, value > 0xff ? 4 : 2);
}

// GNU as leaves addresses to the linker, which can do no more than add to one.
bool Speller::isWritable(const Expression& expression) const {
    if (expression.symbol == SymbolId::None) return false;
    if (syntax != Syntax::Gnu) return true;
    if (expression.part != Part::Whole) return false;
    return expression.minus == SymbolId::None ||
           (isSymbol(expression.symbol) && isSymbol(expression.minus) && segmentOf(expression.symbol) != nullptr &&
            segmentOf(expression.symbol) == segmentOf(expression.minus));
}

std::string Speller::expression(const Expression& expression, const Line& line) const {
    if (line.kind == LineKind::Datum && expression == assembler::number(expression.addend))
        return number(static_cast<uint32_t>(expression.addend));
    if (!isWritable(expression)) return number(assembled.value(expression, line.address));
    return spellSum(expression, [this](SymbolId symbol) { return name(symbol); });
}

std::string Speller::instruction(const Line& line, const PlacedSegment& segment) const {
    return instructionSet(assembled.program.machine.cpu)
        .print(line.instruction, std::string_view(segment.bytes).substr(line.offset, line.size), syntax,
               [&](const Expression& operand) { return expression(operand, line); });
}

std::optional<std::string_view> SourceFollower::next(const Line& line) {
    if (!line.span.valid() || line.kind == LineKind::Align) return std::nullopt;
    const SourceFile& source = sources.file(line.span.file);
    const auto found =
        static_cast<uint32_t>(std::ranges::upper_bound(source.lineStarts, line.span.begin) - source.lineStarts.begin());
    if (line.span.file == file && found == number) return std::nullopt;
    file = line.span.file;
    number = found;
    std::string_view text = trim(sources.line(file, number));
    if (text.size() > kLongestQuote) {
        size_t end = kLongestQuote;
        while ((text[end] & 0xc0) == 0x80) --end;
        text = text.substr(0, end);
    }
    return text;
}

}  // namespace poly8::assembler
