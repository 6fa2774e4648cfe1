// The documented instructions of the NMOS 6502 and the WDC 65C02: encodings, cycles and effects. The assembler,
// the code generator and the simulator all take them from here. An instruction is a Mnemonic and a Mode, which together
// give one opcode byte; its operand, of up to two bytes, is the caller's business.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "machine/machine.hpp"

namespace poly8::isa {

// In the order of the table in mos6502.cpp.
// clang-format off
enum class Mnemonic : uint8_t {
    Adc, And, Asl, Bcc, Bcs, Beq, Bit, Bmi, Bne, Bpl, Brk, Bvc, Bvs, Clc, Cld, Cli, Clv, Cmp, Cpx, Cpy, Dec, Dex, Dey,
    Eor, Inc, Inx, Iny, Jmp, Jsr, Lda, Ldx, Ldy, Lsr, Nop, Ora, Pha, Php, Pla, Plp, Rol, Ror, Rti, Rts, Sbc, Sec, Sed,
    Sei, Sta, Stx, Sty, Tax, Tay, Tsx, Txa, Txs, Tya,
    // 65C02 only. The last four have a bit number, in bits 4 to 6 of the opcode.
    Bra, Phx, Phy, Plx, Ply, Stp, Stz, Trb, Tsb, Wai, Rmb, Smb, Bbr, Bbs,
    Invalid
};
// clang-format on

// The addressing modes. Below, `zp` is an address of one byte and `abs` one of two.
enum class Mode : uint8_t {
    Implied,            // no operand
    Accumulator,        // a
    Immediate,          // #1
    ZeroPage,           // zp
    ZeroPageX,          // zp,x
    ZeroPageY,          // zp,y
    Absolute,           // abs
    AbsoluteX,          // abs,x
    AbsoluteY,          // abs,y
    IndirectX,          // (zp,x)
    IndirectY,          // (zp),y
    ZeroPageIndirect,   // (zp), 65C02
    Indirect,           // jmp (abs)
    AbsoluteIndirectX,  // jmp (abs,x), 65C02
    Relative,           // a branch's signed distance from the next instruction
    ZeroPageRelative,   // zp and such a distance, for bbr and bbs
};

// What an opcode byte means. The mnemonic is Invalid for a byte that the CPU does not document.
struct Opcode {
    Mnemonic mnemonic = Mnemonic::Invalid;
    Mode mode = Mode::Implied;
    uint8_t cycles = 0;        // a taken branch (bra too) adds one, and on the 65C02 so does adc or sbc in decimal mode
    bool pagePenalty = false;  // one more cycle when indexing, or a taken branch, crosses a page
};

const Opcode& decode(Cpu cpu, uint8_t byte);

// Null if the CPU has no such instruction. For rmb, smb, bbr and bbs it is the opcode for bit 0.
std::optional<uint8_t> encode(Cpu cpu, Mnemonic mnemonic, Mode mode);

uint32_t instructionSize(Mode mode);  // in bytes, with the opcode
std::string_view name(Mnemonic mnemonic);
Mnemonic findMnemonic(std::string_view name);  // in either case; Invalid if there is none

// One of the eight branches on a flag: not bra, bbr or bbs.
bool isConditionalBranch(Mnemonic mnemonic);

// The branch that is taken exactly when this one is not. It is for those eight, and for bbr and bbs.
Mnemonic oppositeBranch(Mnemonic mnemonic);

// What an instruction can read or write, as bits. kStack is both the stack pointer and the bytes on the stack, and
// kInterrupt is the flag that disables interrupts.
using Resources = uint16_t;
constexpr Resources kA = 1, kX = 2, kY = 4, kStack = 8, kCarry = 16, kZero = 32, kNegative = 64, kOverflow = 128,
                    kDecimal = 256, kInterrupt = 512;
constexpr Resources kMemory = 1024;  // at the operand's address
constexpr Resources kFlags = kCarry | kZero | kNegative | kOverflow | kDecimal | kInterrupt;

struct Effects {
    Resources reads = 0;
    Resources writes = 0;
};

// Of the instruction itself, index registers included: for jsr, not those of the routine that it calls.
Effects effects(Mnemonic mnemonic, Mode mode);

}  // namespace poly8::isa
