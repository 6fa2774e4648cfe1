// The second machine-level form: 6502 instructions, from selection until they go to the assembler.
//
// Selection gives SelectedBlocks, which have instructions but no jumps between them. Layout puts them in a row of
// Lines, with labels, branches and tables. Memory operands always have an absolute mode here: the assembler picks the
// zero page form where the final address allows it.
//
// text.hpp prints both, and verify.hpp checks them.
#pragma once

#include <array>
#include <vector>

#include "backends/assembler/program.hpp"
#include "backends/mos6502/forms/routine.hpp"
#include "machine/isa/mos6502.hpp"

namespace poly8::mos6502 {

using isa::Mnemonic;
using isa::Mode;

// Families of instructions, by Register. The increment and the decrement of A also serve for memory.
using MnemonicByRegister = std::array<Mnemonic, 3>;
inline constexpr MnemonicByRegister kLoads{Mnemonic::Lda, Mnemonic::Ldx, Mnemonic::Ldy};
inline constexpr MnemonicByRegister kStores{Mnemonic::Sta, Mnemonic::Stx, Mnemonic::Sty};
inline constexpr MnemonicByRegister kCompares{Mnemonic::Cmp, Mnemonic::Cpx, Mnemonic::Cpy};
inline constexpr MnemonicByRegister kIncrements{Mnemonic::Inc, Mnemonic::Inx, Mnemonic::Iny};
inline constexpr MnemonicByRegister kDecrements{Mnemonic::Dec, Mnemonic::Dex, Mnemonic::Dey};
inline constexpr MnemonicByRegister kPushes{Mnemonic::Pha, Mnemonic::Phx, Mnemonic::Phy};
inline constexpr MnemonicByRegister kPulls{Mnemonic::Pla, Mnemonic::Plx, Mnemonic::Ply};
inline constexpr MnemonicByRegister kTransfersFromA{Mnemonic::Invalid, Mnemonic::Tax, Mnemonic::Tay};
inline constexpr MnemonicByRegister kTransfersToA{Mnemonic::Invalid, Mnemonic::Txa, Mnemonic::Tya};

constexpr uint32_t kNoLabel = UINT32_MAX;
constexpr uint32_t kNoSequence = UINT32_MAX;

enum class Role : uint8_t {
    Instruction,
    Label,           // defines the local `label`, or else the symbol of `address`
    Assembly,        // the module's piece of assembly whose number is address.offset
    PastedAssembly,  // likewise, for an inline asmsub's body
    Datum,           // an entry of a jump table: the operand as a word, or the given part of it
    Align,           // pads to a multiple of address.offset
    Removed,
};

// The operand is the first that is present of `variable`, `sequence`, `label` + address.offset, and `address`.
// A literal operand is an address without a symbol.
struct Line {
    Mnemonic mnemonic = Mnemonic::Invalid;
    Mode mode = Mode::Implied;
    Role role = Role::Instruction;
    assembler::Part part = assembler::Part::Whole;
    uint8_t flags = 0;        // assembler::kKeepMode or kAlwaysTaken
    uint8_t skips = 0;        // a branch within one operation goes over so many lines, until layout gives it a label
    bool isVolatile = false;  // it stays even if it seems to have no effect
    bool allowsTailCall = false;      // of a jsr: it may become a jmp, or move into a shared sequence
    bool isComputedJump = false;      // a jmp or an rts that goes to an entry of a table
    isa::Resources passes = 0;        // the registers and flags that a call, a return or a jump out hands over
    uint8_t clobbers = 0;             // the registers that a call may change
    Value variable = kNone;           // stands for its home, until it has been given one
    uint32_t label = kNoLabel;        // local to the routine
    uint32_t sequence = kNoSequence;  // the shared sequence that it calls: see finish/share_sequences.hpp
    Address address;
    Span span;
    float frequency = 0;  // how often it runs in one call of the routine; set by layout

    bool is(Mnemonic which) const { return role == Role::Instruction && mnemonic == which; }
};

using Lines = std::vector<Line>;

inline Line labelLine(uint32_t label) { return {.role = Role::Label, .label = label}; }

inline bool isAssembly(const Line& line) { return line.role == Role::Assembly || line.role == Role::PastedAssembly; }
inline bool isLocalLabel(const Line& line) { return line.role == Role::Label && line.label != kNoLabel; }
inline bool isBranch(const Line& line) { return line.role == Role::Instruction && line.mode == Mode::Relative; }

inline bool isLocalJump(const Line& line) {
    return line.is(Mnemonic::Jmp) && line.mode == Mode::Absolute && line.label != kNoLabel;
}

// Whether control never goes on to the next line. The only flag that a branch can have is kAlwaysTaken.
inline bool endsFlow(const Line& line) {
    return line.is(Mnemonic::Jmp) || line.is(Mnemonic::Rts) || line.is(Mnemonic::Bra) ||
           (isBranch(line) && line.flags != 0);
}

// Whether its operand is a pointer, which must lie in zero page.
inline bool usesPointer(const Line& line) {
    return line.role == Role::Instruction &&
           (line.mode == Mode::IndirectY || line.mode == Mode::IndirectX || line.mode == Mode::ZeroPageIndirect);
}

inline void eraseRemoved(Lines& lines) {
    std::erase_if(lines, [](const Line& line) { return line.role == Role::Removed; });
}

struct SelectedEdge {
    BlockId target = kNoBlock;
    float frequency = 0;  // how often it is taken in one call of the routine
};

// A block after selection. Its lines leave the flags, or the index of a table, as `exit` needs them. Layout then
// writes the branches, because they depend on which block comes next.
struct SelectedBlock {
    Lines lines;
    Op exit;                       // the terminator; Removed for a block that is gone
    std::vector<BlockId> targets;  // by outcome. For a comparison: as the flags have it, if the operands were swapped
    std::vector<SelectedEdge> edges;  // one for each successor
    Register tableIndex = A;          // holds the operand of a JumpTable
    float frequency = 0;
    ir::SymbolId label = ir::SymbolId::None;
    uint32_t sourceOrder = 0;
};

}  // namespace poly8::mos6502
