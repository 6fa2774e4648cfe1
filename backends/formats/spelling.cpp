// Names are made in two steps. Each symbol gets its qualified name, or a number within its scope if it has no name.
// Those are then flattened, and where two become the same, the later one gets a number.
#include "backends/formats/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "backends/assembler/language/statement.hpp"
#include "support/text.hpp"

namespace poly8::formats {
namespace {

using assembler::Part;

// `main.start._3` -> `main_start_3`, and `a` -> `p8_a`.
std::string flatten(std::string name) {
    // The dot becomes an underscore, so a numbered label would have two.
    if (const size_t dot = name.rfind("._"); dot != std::string::npos) name.erase(dot, 1);

    const auto isForeign = [](char each) { return !assembler::continuesName(each) || (each & 0x80) != 0; };
    std::ranges::replace_if(name, isForeign, '_');

    // No mnemonic or register has an underscore, so a name that has one is not reserved. To 64tass, a name that starts
    // with one is local to the label before it.
    const bool mayBeReserved = name.find('_') == std::string::npos;
    if (mayBeReserved || name[0] == '_' || assembler::isDigit(name[0])) name.insert(0, "p8_");
    return name;
}

}  // namespace

std::string spellSum(const Expression& expression, const std::function<std::string(SymbolId)>& name) {
    std::string text = name(expression.symbol);
    if (expression.minus != SymbolId::None) text += "-" + name(expression.minus);
    if (expression.addend != 0) text += fmt::format("{:+}", expression.addend);
    if (expression.part == Part::Whole) return text;

    // Assemblers disagree on whether `<` binds more tightly than `+`.
    if (expression.addend != 0 || expression.minus != SymbolId::None) text = "(" + text + ")";
    return (expression.part == Part::Low ? "<" : ">") + text;
}

Speller::Speller(const Assembled& program, Syntax dialect)
    : assembled(program), syntax(dialect), names(program.program.symbols.size()), segments(names.size()) {
    giveQualifiedNames();
    flattenNames();
}

void Speller::giveQualifiedNames() {
    std::unordered_map<std::string, uint32_t> unnamedInScope;
    const auto giveName = [&](SymbolId id) {
        std::string& name = names[static_cast<size_t>(id)];
        if (!name.empty()) return;
        name = assembled.qualifiedName(id);
        if (!assembled.program[id].shownName.empty()) return;

        // So far the name is that of the scope.
        const uint32_t number = ++unnamedInScope[name];
        name += fmt::format("{}_{}", name.empty() ? "" : ".", number);
    };

    // Labels come first and in the order of the text, so that their numbers count up as one reads a sub.
    for (const PlacedSegment& segment : assembled.segments) {
        for (const Line& line : segment.lines) {
            if (line.kind != LineKind::Label) continue;
            giveName(line.value.symbol);
            segments[static_cast<size_t>(line.value.symbol)] = &segment;
        }
    }

    for (size_t index = 0; index < names.size(); ++index)
        if (assembled.values[index]) giveName(static_cast<SymbolId>(index));
}

void Speller::flattenNames() {
    std::unordered_set<std::string> taken;  // in lower case, since 64tass ignores case unless it is told not to
    std::unordered_map<std::string, uint32_t> repeats;
    for (std::string& name : names) {
        if (name.empty()) continue;
        const std::string flat = flatten(name);
        name = flat;
        while (!taken.insert(lowercase(name)).second) name = fmt::format("{}_{}", flat, ++repeats[flat] + 1);
    }
}

std::string Speller::name(SymbolId symbol) const {
    if (symbol == SymbolId::Here) return syntax == Syntax::Gnu ? "." : "*";
    return names[static_cast<size_t>(symbol)];
}

std::string Speller::number(int64_t value) const {
    // A large negative number is an address or a mask of 32 bits, and reads better as one.
    if (value < -int64_t{UINT16_MAX}) return number(value & UINT32_MAX);

    // Single digits are the same in both bases.
    if (value < 10) return std::to_string(value);
    return fmt::format("{}{:0{}x}", syntax == Syntax::Gnu ? "0x" : "$", value, value > UINT8_MAX ? 4 : 2);
}

// Whether the other assembler can get the expression's value from its symbols.
bool Speller::canCompute(const Expression& expression) const {
    if (expression.symbol == SymbolId::None) return false;
    if (syntax != Syntax::Gnu) return true;

    // GNU as leaves addresses to the linker, which can do no more than add a constant to one.
    if (expression.part != Part::Whole) return false;
    if (expression.minus == SymbolId::None) return true;

    // It knows the distance between two labels only if they are in one section.
    if (!isSymbol(expression.symbol) || !isSymbol(expression.minus)) return false;
    return segmentOf(expression.symbol) != nullptr && segmentOf(expression.symbol) == segmentOf(expression.minus);
}

std::string Speller::expression(const Expression& expression, const Line& line) const {
    // A constant in data is a pattern of bits, and ca65 takes none with a sign.
    if (line.kind == LineKind::Datum && expression == assembler::number(expression.addend))
        return number(static_cast<uint32_t>(expression.addend));

    if (!canCompute(expression)) return number(assembled.value(expression, line.address));
    return spellSum(expression, [this](SymbolId symbol) { return name(symbol); });
}

std::string Speller::instruction(const Line& line, const PlacedSegment& segment) const {
    return assembler::instructionSet(assembled.program.machine.cpu)
        .print(line.instruction, std::string_view(segment.bytes).substr(line.offset, line.size), syntax,
               [&](const Expression& operand) { return expression(operand, line); });
}

}  // namespace poly8::formats
