// Writes one instruction of the 6502 or 65C02 as text, for listings and for 64tass or ca65.
//
// The text has to assemble to the very same bytes. Those assemblers choose the width of an address themselves, so it is
// spelled out wherever they would choose otherwise.
#include <fmt/core.h>

#include "backends/assembler/cpu/mos6502_syntax.hpp"

namespace poly8::assembler {
namespace {

using isa::Mode;

std::string_view widthPrefix(const Instruction& instruction, std::string_view bytes, Syntax syntax) {
    const isa::Mnemonic mnemonic = mnemonicOf(instruction);
    const Mode mode = modeOf(instruction);

    // An address below $100 in the absolute form would be shortened: `lda @w $12`, or for ca65 `lda a:$12`.
    if (isAbsoluteMode(mode) && bytes[2] == 0 && hasForm(mnemonic, zeroPageForm(mode)))
        return syntax == Syntax::Ca65 ? "a:" : "@w ";

    // ca65 takes an expression for a wide address if any symbol in it lies beyond zero page. That can only be so where
    // something is subtracted: `lda z:table-$100`.
    const Expression& operand = instruction.operands[0].expression;
    const bool subtracts = operand.addend < 0 || operand.minus != SymbolId::None;
    if (syntax == Syntax::Ca65 && isZeroPageMode(mode) && !hasBitNumber(mnemonic) && subtracts) return "z:";
    return {};
}

// What stands between the mnemonic and the address. A bit number is `rmb  3,flags`, or for ca65 `rmb3 flags`.
std::string separator(const Instruction& instruction, Syntax syntax) {
    if (!hasBitNumber(mnemonicOf(instruction))) return "  ";
    if (syntax == Syntax::Ca65) return fmt::format("{} ", instruction.condition);
    return fmt::format("  {},", instruction.condition);
}

}  // namespace

std::string print6502(const Instruction& instruction, std::string_view bytes, Syntax syntax,
                      const std::function<std::string(const Expression&)>& spell) {
    std::string text(isa::name(mnemonicOf(instruction)));
    const Mode mode = modeOf(instruction);
    if (mode == Mode::Implied) return text;
    if (mode == Mode::Accumulator) return text + "  a";

    text += separator(instruction, syntax);
    text += widthPrefix(instruction, bytes, syntax);

    // The two widths of a mode are written alike.
    const std::string operand = spell(instruction.operands[0].expression);
    switch (mode) {
        case Mode::Immediate: return text + "#" + operand;
        case Mode::ZeroPageX:
        case Mode::AbsoluteX: return text + operand + ",x";
        case Mode::ZeroPageY:
        case Mode::AbsoluteY: return text + operand + ",y";
        case Mode::IndirectX:
        case Mode::AbsoluteIndirectX: return text + "(" + operand + ",x)";
        case Mode::IndirectY: return text + "(" + operand + "),y";
        case Mode::ZeroPageIndirect:
        case Mode::Indirect: return text + "(" + operand + ")";
        case Mode::ZeroPageRelative: return text + operand + "," + spell(instruction.operands[1].expression);
        default: return text + operand;
    }
}

}  // namespace poly8::assembler
