// What the parts of the 6502's InstructionSet share: its parser, its printer, and the classes of addressing modes.
// Code generators need only mos6502.hpp.
#pragma once

#include "backends/assembler/cpu/mos6502.hpp"
#include "backends/assembler/instruction_set.hpp"

namespace poly8::assembler {

// That of the 65C02 if `cpu` is one, and otherwise that of the NMOS 6502.
const InstructionSet& mos6502InstructionSet(Cpu cpu);

// These are InstructionSet's isMnemonic, parse and print.
bool is6502Mnemonic(std::string_view word);
Instruction parse6502(Cpu cpu, std::string_view word, std::string_view operands, const Evaluate& evaluate);
std::string print6502(const Instruction& instruction, std::string_view bytes, Syntax syntax,
                      const std::function<std::string(const Expression&)>& spell);

// Whether any CPU of the family has this form. The 65C02 has them all, and only encoding asks about the actual CPU, so
// that `stz` on a 6502 gets the error "needs a 65C02" and is not taken for a label.
inline bool hasForm(isa::Mnemonic mnemonic, isa::Mode mode) {
    return isa::encode(Cpu::Wdc65C02, mnemonic, mode).has_value();
}

// The 65C02's instructions on one bit of a byte in zero page.
inline bool hasBitNumber(isa::Mnemonic mnemonic) {
    using enum isa::Mnemonic;
    return mnemonic == Rmb || mnemonic == Smb || mnemonic == Bbr || mnemonic == Bbs;
}

// The modes `address`, `address,x` and `address,y` each come in two widths: with an address of one byte, or of two.
inline bool isZeroPageMode(isa::Mode mode) {
    return mode == isa::Mode::ZeroPage || mode == isa::Mode::ZeroPageX || mode == isa::Mode::ZeroPageY;
}

inline bool isAbsoluteMode(isa::Mode mode) {
    return mode == isa::Mode::Absolute || mode == isa::Mode::AbsoluteX || mode == isa::Mode::AbsoluteY;
}

// These two leave any other mode as it is.
inline isa::Mode zeroPageForm(isa::Mode mode) {
    switch (mode) {
        case isa::Mode::Absolute: return isa::Mode::ZeroPage;
        case isa::Mode::AbsoluteX: return isa::Mode::ZeroPageX;
        case isa::Mode::AbsoluteY: return isa::Mode::ZeroPageY;
        default: return mode;
    }
}

inline isa::Mode absoluteForm(isa::Mode mode) {
    switch (mode) {
        case isa::Mode::ZeroPage: return isa::Mode::Absolute;
        case isa::Mode::ZeroPageX: return isa::Mode::AbsoluteX;
        case isa::Mode::ZeroPageY: return isa::Mode::AbsoluteY;
        default: return mode;
    }
}

}  // namespace poly8::assembler
