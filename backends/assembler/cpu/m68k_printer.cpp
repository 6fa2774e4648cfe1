// Writes one 68000 instruction as text: in Motorola syntax for people, or so that GNU as gives the very same bytes.
//
//     Motorola    move.w table(a0),$400.w
//     GNU as      move.w table:w(%a0),0x400:w
//
// GNU as chooses forms itself, so its text names the width wherever it could choose another.
#include <fmt/core.h>

#include "backends/assembler/cpu/m68k_instruction.hpp"

namespace poly8::assembler {
namespace {

using m68k::Mnemonic;
using m68k::Mode;
using m68k::Size;

constexpr unsigned kRegisterCount = 16;  // d0 to d7, then a0 to a7

// The instruction as data: `.word 0xd07c,0x0100`.
std::string wordsOf(std::string_view bytes) {
    std::string text = ".word ";
    for (size_t at = 0; at < bytes.size(); at += 2) {
        text += fmt::format("{}0x{:02x}{:02x}", at == 0 ? "" : ",", static_cast<uint8_t>(bytes[at]),
                            static_cast<uint8_t>(bytes[at + 1]));
    }
    return text;
}

// Whether GNU as would turn the instruction into another, whatever its spelling, so that it must be written as data.
bool wouldBeReplaced(const m68k::Instruction& instruction, std::string_view bytes) {
    using enum Mnemonic;
    if (instruction.first.mode != Mode::Immediate || instruction.second.mode != Mode::DataRegister) return false;

    // `add.w #256,d0` has two encodings, as add and as addi, and GNU as always takes the second.
    const Mnemonic mnemonic = instruction.mnemonic;
    if (mnemonic == Add || mnemonic == Sub || mnemonic == Cmp || mnemonic == And || mnemonic == Or) return true;

    // `move.l #1,d0` would become moveq. The value is in bytes 2 to 5, and fits if it is its last byte, sign-extended.
    if (mnemonic != Move || instruction.size != Size::Long) return false;
    const char signExtension = static_cast<int8_t>(bytes[5]) < 0 ? '\xff' : '\0';
    return bytes.substr(2, 3) == std::string(3, signExtension);
}

std::string_view sizeSuffix(const m68k::Instruction& instruction) {
    using enum Mnemonic;

    // The size of these follows from the mnemonic or the operands, and is not written.
    for (const Mnemonic plain : {Abcd, Bchg, Bclr, Bset, Btst, Dbcc, Exg, Lea, Moveq, Nbcd, Pea, Sbcd, Scc, Swap, Tas})
        if (instruction.mnemonic == plain) return "";

    switch (instruction.size) {
        case Size::Byte: return instruction.first.mode == Mode::Target ? ".s" : ".b";  // a short branch is `bne.s`
        case Size::Word: return ".w";
        case Size::Long: return ".l";
        case Size::None: break;
    }
    return "";
}

class Printer {
public:
    Printer(Syntax syntax, const std::function<std::string(const Expression&)>& speller)
        : gnu(syntax == Syntax::Gnu), spell(speller) {}

    std::string operand(const Operand& operand) const {
        const auto value = [&] { return spell(operand.expression); };
        const std::string base = name(operand.base);

        // A displacement has 16 bits, or 8 beside an index.
        switch (static_cast<Mode>(operand.mode)) {
            case Mode::DataRegister:
            case Mode::AddressRegister: return base;
            case Mode::Indirect: return "(" + base + ")";
            case Mode::PostIncrement: return "(" + base + ")+";
            case Mode::PreDecrement: return "-(" + base + ")";
            case Mode::Displacement: return displaced(operand, ":w", base);
            case Mode::Indexed: return displaced(operand, ":b", base + index(operand));
            case Mode::PcDisplacement: return displaced(operand, ":w", marked("pc"));
            case Mode::PcIndexed: return displaced(operand, ":b", marked("pc") + index(operand));
            case Mode::AbsoluteWord: return value() + (gnu ? ":w" : ".w");
            case Mode::AbsoluteLong: return value() + (gnu ? ":l" : ".l");
            case Mode::Immediate: return "#" + value();
            case Mode::Target: return value();
            case Mode::RegisterList: return list(static_cast<unsigned>(operand.expression.addend));
            case Mode::Ccr: return marked("ccr");
            case Mode::Sr: return marked("sr");
            case Mode::Usp: return marked("usp");
            case Mode::None: break;
        }
        return {};
    }

private:
    // GNU as marks every register with a percent sign.
    std::string marked(std::string_view text) const { return fmt::format("{}{}", gnu ? "%" : "", text); }

    std::string name(unsigned number) const {
        if (number == m68k::kStackPointer) return marked("sp");
        return marked(fmt::format("{}{}", number < m68k::kA0 ? 'd' : 'a', number & 7));
    }

    // `operand.index` is the index register's number, plus kLongIndex if all 32 of its bits count.
    std::string index(const Operand& operand) const {
        return "," + name(operand.index % kLongIndex) + ((operand.index & kLongIndex) != 0 ? ".l" : ".w");
    }

    // As in `4(a0,d0.w)`. `width` is how GNU as is told the size of the displacement.
    std::string displaced(const Operand& operand, std::string_view width, const std::string& registers) const {
        const Expression& offset = operand.expression;
        const bool literal = offset.symbol == SymbolId::None && offset.minus == SymbolId::None;

        // Left to itself, GNU as may take a wider form for a symbol, and it shortens `0(a0)` to `(a0)`.
        const bool needsWidth = !literal || (offset.addend == 0 && width == ":w");
        return fmt::format("{}{}({})", literal ? std::to_string(offset.addend) : spell(offset),
                           gnu && needsWidth ? width : "", registers);
    }

    // As in `d0-d3/d7/a0-a1`. A range never runs on from the data registers into the address registers.
    std::string list(unsigned set) const {
        const auto has = [&](unsigned number) { return (set >> number & 1) != 0; };
        std::string text;
        for (unsigned first = 0; first < kRegisterCount; ++first) {
            if (!has(first)) continue;
            unsigned last = first;
            while (has(last + 1) && last + 1 != m68k::kA0 && last + 1 != kRegisterCount) ++last;

            if (!text.empty()) text += "/";
            text += name(first);
            if (last > first) text += "-" + name(last);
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
    std::string text = spelling(form.mnemonic, form.condition);
    text += sizeSuffix(form);
    if (form.first.mode != Mode::None) text += " " + printer.operand(instruction.operands[0]);
    if (form.second.mode != Mode::None) text += "," + printer.operand(instruction.operands[1]);
    return text;
}

}  // namespace poly8::assembler
