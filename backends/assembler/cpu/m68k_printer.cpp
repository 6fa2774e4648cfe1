// Writes one 68000 instruction as text: in Motorola syntax for people, or so that GNU as gives the very same bytes.
// GNU as shortens what it can, so its text names the width of every address and displacement.
#include <fmt/core.h>

#include "backends/assembler/cpu/m68k_instruction.hpp"

namespace poly8::assembler {
namespace {

using m68k::Mnemonic;
using m68k::Mode;
using m68k::Size;

std::string wordsOf(std::string_view bytes) {
    std::string text = ".word ";
    for (size_t at = 0; at < bytes.size(); at += 2) {
        text += fmt::format("{}0x{:02x}{:02x}", at == 0 ? "" : ",", static_cast<uint8_t>(bytes[at]),
                            static_cast<uint8_t>(bytes[at + 1]));
    }
    return text;
}

// GNU as has no spelling for these: it turns them into moveq, addi and the like.
bool wouldBeReplaced(const m68k::Instruction& instruction, std::string_view bytes) {
    using enum Mnemonic;
    if (instruction.first.mode != Mode::Immediate || instruction.second.mode != Mode::DataRegister) return false;
    const Mnemonic mnemonic = instruction.mnemonic;
    if (mnemonic != Move)
        return mnemonic == Add || mnemonic == Sub || mnemonic == Cmp || mnemonic == And || mnemonic == Or;
    if (instruction.size != Size::Long) return false;
    return bytes.substr(2, 3) == std::string(3, static_cast<int8_t>(bytes[5]) < 0 ? '\xff' : '\0');
}

std::string_view sizeSuffix(const m68k::Instruction& instruction) {
    using enum Mnemonic;
    for (const Mnemonic plain : {Abcd, Bchg, Bclr, Bset, Btst, Dbcc, Exg, Lea, Moveq, Nbcd, Pea, Sbcd, Scc, Swap, Tas})
        if (instruction.mnemonic == plain) return "";
    if (instruction.first.mode == Mode::Target && instruction.size == Size::Byte) return ".s";
    static constexpr std::string_view kSuffixes[] = {".b", ".w", ".l", ""};
    return kSuffixes[static_cast<size_t>(instruction.size)];
}

class Printer {
public:
    Printer(Syntax syntax, const std::function<std::string(const Expression&)>& speller)
        : gnu(syntax == Syntax::Gnu), spell(speller) {}

    std::string operand(const Operand& operand) const {
        const auto value = [&] { return spell(operand.expression); };
        const std::string base = name(operand.base);
        switch (static_cast<Mode>(operand.mode)) {
            case Mode::DataRegister:
            case Mode::AddressRegister: return base;
            case Mode::Indirect: return "(" + base + ")";
            case Mode::PostIncrement: return "(" + base + ")+";
            case Mode::PreDecrement: return "-(" + base + ")";
            case Mode::Displacement: return displaced(operand, ":w", base);
            case Mode::Indexed: return displaced(operand, ":b", base + index(operand));
            case Mode::PcDisplacement: return displaced(operand, ":w", special("pc"));
            case Mode::PcIndexed: return displaced(operand, ":b", special("pc") + index(operand));
            case Mode::AbsoluteWord: return value() + (gnu ? ":w" : ".w");
            case Mode::AbsoluteLong: return value() + (gnu ? ":l" : ".l");
            case Mode::Immediate: return "#" + value();
            case Mode::Target: return value();
            case Mode::RegisterList: return list(static_cast<unsigned>(operand.expression.addend));
            case Mode::Ccr: return special("ccr");
            case Mode::Sr: return special("sr");
            case Mode::Usp: return special("usp");
            case Mode::None: break;
        }
        return {};
    }

private:
    std::string special(std::string_view text) const { return fmt::format("{}{}", gnu ? "%" : "", text); }

    std::string name(unsigned number) const {
        if (number == m68k::kStackPointer) return special("sp");
        return special(fmt::format("{}{}", number < m68k::kA0 ? 'd' : 'a', number & 7));
    }

    std::string index(const Operand& operand) const {
        return "," + name(operand.index & 15U) + ((operand.index & kLongIndex) != 0 ? ".l" : ".w");
    }

    std::string displaced(const Operand& operand, std::string_view width, const std::string& registers) const {
        const Expression& offset = operand.expression;
        const bool literal = offset.symbol == SymbolId::None && offset.minus == SymbolId::None;
        const bool open = !literal || (offset.addend == 0 && width == ":w");
        return fmt::format("{}{}({})", literal ? std::to_string(offset.addend) : spell(offset),
                           gnu && open ? width : "", registers);
    }

    std::string list(unsigned set) const {
        std::string text;
        for (unsigned first = 0; first < 16; ++first) {
            if ((set >> first & 1) == 0) continue;
            unsigned last = first;
            while (last % 8 != 7 && (set >> (last + 1) & 1) != 0) ++last;
            text += (text.empty() ? "" : "/") + name(first) + (last > first ? "-" + name(last) : "");
            first = last;
        }
        return text;
    }

    bool gnu;
    const std::function<std::string(const Expression&)>& spell;
};

}  // namespace

std::string printM68k(const Instruction& instruction, std::string_view bytes, Syntax syntax,
                      const std::function<std::string(const Expression&)>& spell) {
    const m68k::Instruction form = concrete(instruction);
    if (syntax == Syntax::Gnu && wouldBeReplaced(form, bytes)) return wordsOf(bytes);
    const Printer printer(syntax, spell);
    std::string text = spelling(form.mnemonic, form.condition) += sizeSuffix(form);
    if (form.first.mode != Mode::None) text += " " + printer.operand(instruction.operands[0]);
    if (form.second.mode != Mode::None) text += "," + printer.operand(instruction.operands[1]);
    return text;
}

}  // namespace poly8::assembler
