// The mnemonics that a step may have, and what the passes need to know of each.
//
// They are fewer than the CPU's. Add stands for add, addi, addq, adda and lea, for example, and translate.hpp picks
// among those once the operands are known.
#pragma once

#include <array>
#include <cstdint>

#include "machine/isa/m68k_instruction.hpp"

namespace poly8::m68k {

enum MnemonicTrait : uint16_t {
    HasSource = 1,
    HasTarget = 2,
    Unary = HasTarget,
    Binary = HasSource | HasTarget,

    EndsBlock = 4,
    Conditional = 8,     // it reads the flags that Step::condition names
    Commutes = 16,       // source and target may be exchanged
    CountsBits = 32,     // the source is a shift count or a bit number, of which only the low byte is read
    MakesAddress = 64,   // the target must be an address register
    GivesLong = 128,     // it writes all of its target register, though its size is Word
    Narrowable = 256,    // the low word of the result depends only on the low words of the operands
    KeepsFlags = 512,    // it changes no flag
    TestsResult = 1024,  // it leaves Z, N, C and V as `tst` of the result would
    TestsPartly = 2048,  // it leaves Z and N so, but not C and V
};

struct MnemonicRow {
    Mnemonic mnemonic;
    uint16_t traits;
};

// clang-format off
inline constexpr MnemonicRow kStepMnemonics[] = {
    {Mnemonic::Move,  Binary | TestsResult},
    {Mnemonic::Movem, Binary | KeepsFlags},
    {Mnemonic::Lea,   Binary | MakesAddress},
    {Mnemonic::Pea,   Unary | KeepsFlags},

    // These three sign-extend a word. A long source takes Move, Add or Sub, whatever the target is.
    {Mnemonic::Movea, Binary | MakesAddress | GivesLong},
    {Mnemonic::Adda,  Binary | MakesAddress | GivesLong},
    {Mnemonic::Suba,  Binary | MakesAddress | GivesLong},

    {Mnemonic::Add,   Binary | Narrowable | TestsPartly | Commutes},
    {Mnemonic::Sub,   Binary | Narrowable | TestsPartly},
    {Mnemonic::Neg,   Unary  | Narrowable | TestsPartly},
    {Mnemonic::And,   Binary | Narrowable | TestsResult | Commutes},
    {Mnemonic::Or,    Binary | Narrowable | TestsResult | Commutes},
    {Mnemonic::Eor,   Binary | Narrowable | TestsResult | Commutes},
    {Mnemonic::Not,   Unary  | Narrowable | TestsResult},
    {Mnemonic::Ext,   Unary  | TestsResult},
    {Mnemonic::Swap,  Unary  | TestsResult},
    {Mnemonic::Mulu,  Binary | GivesLong},
    {Mnemonic::Muls,  Binary | GivesLong},
    {Mnemonic::Divu,  Binary | GivesLong},
    {Mnemonic::Divs,  Binary | GivesLong},

    {Mnemonic::Lsl,   Binary | CountsBits | TestsPartly | Narrowable},
    {Mnemonic::Lsr,   Binary | CountsBits | TestsPartly},
    {Mnemonic::Asr,   Binary | CountsBits | TestsPartly},
    {Mnemonic::Rol,   Binary},  // the two rotations are selected only with a constant count
    {Mnemonic::Ror,   Binary},

    {Mnemonic::Cmp,   Binary},
    {Mnemonic::Btst,  Binary | CountsBits},
    {Mnemonic::Scc,   Unary | Conditional | KeepsFlags},

    {Mnemonic::Jsr,   Unary},  // but one without a target stands for assembly that is pasted here
    {Mnemonic::Jmp,   EndsBlock | Unary},
    {Mnemonic::Bra,   EndsBlock | KeepsFlags},
    {Mnemonic::Bcc,   EndsBlock | KeepsFlags | Conditional},
    {Mnemonic::Dbcc,  EndsBlock | KeepsFlags | Conditional | Unary},
    {Mnemonic::Rts,   EndsBlock | KeepsFlags},
    {Mnemonic::Nop,   EndsBlock | KeepsFlags},  // a dead end, which control never reaches. It is not written out
};
// clang-format on

// By Mnemonic. Those that no step may have get no trait at all.
inline constexpr auto kTraitsByMnemonic = [] {
    std::array<uint16_t, kMnemonicCount> traits{};
    for (const MnemonicRow& row : kStepMnemonics) traits[static_cast<size_t>(row.mnemonic)] = row.traits;
    return traits;
}();

constexpr bool hasTrait(Mnemonic mnemonic, uint16_t anyTrait) {
    return (kTraitsByMnemonic[static_cast<size_t>(mnemonic)] & anyTrait) != 0;
}

constexpr bool isStepMnemonic(Mnemonic mnemonic) { return hasTrait(mnemonic, UINT16_MAX); }

}  // namespace poly8::m68k
