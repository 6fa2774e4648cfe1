// The table of the 68000's instruction forms, after the instruction formats in the Programmer's Reference Manual. A row
// gives a mnemonic, the fixed bits of its opcode word, its sizes, and for each operand the modes that it may have and
// the field that it goes in. m68k_forms.hpp explains the fields.
#include "machine/isa/m68k_forms.hpp"

#include <algorithm>

namespace poly8::m68k::encoding {
namespace {

constexpr Modes kD = only(Mode::DataRegister);
constexpr Modes kA = only(Mode::AddressRegister);
constexpr Modes kImmediate = only(Mode::Immediate);
constexpr Modes kPc = only(Mode::PcDisplacement) | only(Mode::PcIndexed);
constexpr Modes kPost = only(Mode::PostIncrement);
constexpr Modes kPre = only(Mode::PreDecrement);

// The manual's categories of effective address. "Data" is all but an address register. "Control" is memory whose
// address does not depend on an operand's size. "Alterable" can be written, so it is neither immediate nor PC-relative.
constexpr Modes kControlAlterable = only(Mode::Indirect) | only(Mode::Displacement) | only(Mode::Indexed) |
                                    only(Mode::AbsoluteWord) | only(Mode::AbsoluteLong);
constexpr Modes kControl = kControlAlterable | kPc;
constexpr Modes kMemoryAlterable = kControlAlterable | kPost | kPre;
constexpr Modes kDataAlterable = kMemoryAlterable | kD;
constexpr Modes kData = kDataAlterable | kPc | kImmediate;
constexpr Modes kAll = kData | kA;

constexpr uint8_t sizeBit(Size size) { return static_cast<uint8_t>(1U << static_cast<unsigned>(size)); }

// "Wide" is a word or a long. An address register is never accessed as a byte, so an instruction that may name one has
// a separate, wide form for it.
constexpr uint8_t kWideSizes = sizeBit(Size::Word) | sizeBit(Size::Long);
constexpr uint8_t kAllSizes = sizeBit(Size::Byte) | kWideSizes;
constexpr Sizes kByte{sizeBit(Size::Byte)};
constexpr Sizes kWord{sizeBit(Size::Word)};
constexpr Sizes kLong{sizeBit(Size::Long)};
constexpr Sizes kUnsized{sizeBit(Size::None)};
constexpr Sizes kAny{kAllSizes, SizeField::Bits6And7};
constexpr Sizes kWide{kWideSizes, SizeField::Bits6And7};
constexpr Sizes kWideInBit6{kWideSizes, SizeField::Bit6};
constexpr Sizes kWideInBit8{kWideSizes, SizeField::Bit8};
constexpr Sizes kAnyMove{kAllSizes, SizeField::Move};
constexpr Sizes kWideMove{kWideSizes, SizeField::Move};

constexpr Slot address(Modes modes) { return {modes, Field::Address}; }
constexpr Slot low(Modes modes) { return {modes, Field::Low}; }
constexpr Slot high(Modes modes) { return {modes, Field::High}; }
constexpr Slot kQuick{kImmediate, Field::Quick};
constexpr Slot kNumber{kImmediate, Field::Number};
constexpr Slot kBitNumber{kImmediate, Field::BitNumber};
constexpr Slot kCcr{only(Mode::Ccr)};
constexpr Slot kSr{only(Mode::Sr)};
constexpr Slot kUsp{only(Mode::Usp)};
constexpr Slot kShortBranch{only(Mode::Target), Field::ShortBranch};
constexpr Slot kWordBranch{only(Mode::Target), Field::WordBranch};
constexpr Slot kList{only(Mode::RegisterList), Field::List};
constexpr Slot kMoveDestination{kDataAlterable, Field::MoveDestination};

// The values of the fields that tell the eight shifts apart, and the four instructions on a bit.
constexpr unsigned kArithmetic = 0, kLogical = 1, kThroughExtend = 2, kRotate = 3;
constexpr unsigned kRight = 0, kLeft = 1;
constexpr unsigned kTestBit = 0, kChangeBit = 1, kClearBit = 2, kSetBit = 3;

using enum Mnemonic;

// Each macro gives the rows that a family of mnemonics has in common. <ea> is an effective address.
// clang-format off

// add <ea>,d0
#define ARITHMETIC(name, opcode) \
    {name, (opcode), kAny, address(kData), high(kD)}, \
    {name, (opcode), kWide, address(kA), high(kD)}

// add d0,<ea>. Bit 8 gives the direction.
#define TO_MEMORY(name, opcode) {name, (opcode) | 0x100, kAny, high(kD), address(kMemoryAlterable)}

// addi #1,<ea>
#define IMMEDIATE(name, opcode) {name, (opcode), kAny, kNumber, address(kDataAlterable)}

// andi #1,ccr and andi #1,sr. They are encoded as a byte and a word whose destination is "immediate" ($3c), which can
// mean nothing else.
#define TO_STATUS(name, opcode) \
    {name, (opcode) | 0x3c, kByte, kNumber, kCcr}, \
    {name, (opcode) | 0x7c, kWord, kNumber, kSr}

// addq #1,<ea>
#define QUICK(name, opcode) \
    {name, (opcode), kAny, kQuick, address(kDataAlterable)}, \
    {name, (opcode), kWide, kQuick, address(kA)}

// addx d0,d1, and with bit 3 set, addx -(a0),-(a1).
#define EXTENDED(name, opcode, sizes) \
    {name, (opcode), sizes, low(kD), high(kD)}, \
    {name, (opcode) | 8, sizes, low(kPre), high(kPre)}

// asl #1,d0; with bit 5 set, asl d1,d0; and with the spare size 3, asl <ea>, which shifts a word by one bit. In that
// last form the effective address takes the bits of the kind, which moves to where the count was.
#define SHIFT(name, kind, direction) \
    {name, 0xe000 | (direction) << 8 | (kind) << 3, kAny, kQuick, low(kD)}, \
    {name, 0xe020 | (direction) << 8 | (kind) << 3, kAny, high(kD), low(kD)}, \
    {name, 0xe0c0 | (direction) << 8 | (kind) << 9, kWord, address(kMemoryAlterable)}

// bset d0,<ea> and bset #1,<ea>. The size is not encoded: a register is a long, and anything else is a byte.
#define BIT(name, kind, modes) \
    {name, 0x0100 | (kind) << 6, kLong, high(kD), address(kD)}, \
    {name, 0x0100 | (kind) << 6, kByte, high(kD), address(modes)}, \
    {name, 0x0800 | (kind) << 6, kLong, kBitNumber, address(kD)}, \
    {name, 0x0800 | (kind) << 6, kByte, kBitNumber, address((modes) & ~kImmediate)}

// bra.s and bra.w. A displacement of 0 in the opcode word means that the real one is in an extension word.
#define BRANCH(name, opcode) {name, (opcode), kByte, kShortBranch}, {name, (opcode), kWord, kWordBranch}

// Sorted by mnemonic, for formOf's binary search.
constexpr Form kForms[] = {
    EXTENDED(Abcd, 0xc100, kByte),
    ARITHMETIC(Add, 0xd000), TO_MEMORY(Add, 0xd000),
    {Adda, 0xd0c0, kWideInBit8, address(kAll), high(kA)},
    IMMEDIATE(Addi, 0x0600),
    QUICK(Addq, 0x5000),
    EXTENDED(Addx, 0xd100, kAny),
    {And, 0xc000, kAny, address(kData), high(kD)}, TO_MEMORY(And, 0xc000),
    IMMEDIATE(Andi, 0x0200), TO_STATUS(Andi, 0x0200),
    SHIFT(Asl, kArithmetic, kLeft),
    SHIFT(Asr, kArithmetic, kRight),
    BRANCH(Bcc, 0x6000),
    BIT(Bchg, kChangeBit, kMemoryAlterable),
    BIT(Bclr, kClearBit, kMemoryAlterable),
    BRANCH(Bra, 0x6000),
    BIT(Bset, kSetBit, kMemoryAlterable),
    BRANCH(Bsr, 0x6100),
    BIT(Btst, kTestBit, kData & ~kD),
    {Chk, 0x4180, kWord, address(kData), high(kD)},
    {Clr, 0x4200, kAny, address(kDataAlterable)},
    ARITHMETIC(Cmp, 0xb000),
    {Cmpa, 0xb0c0, kWideInBit8, address(kAll), high(kA)},
    IMMEDIATE(Cmpi, 0x0c00),
    {Cmpm, 0xb108, kAny, low(kPost), high(kPost)},
    {Dbcc, 0x50c8, kWord, low(kD), kWordBranch},
    {Divs, 0x81c0, kWord, address(kData), high(kD)},
    {Divu, 0x80c0, kWord, address(kData), high(kD)},
    {Eor, 0xb100, kAny, high(kD), address(kDataAlterable)},
    IMMEDIATE(Eori, 0x0a00), TO_STATUS(Eori, 0x0a00),
    {Exg, 0xc140, kLong, high(kD), low(kD)},
    {Exg, 0xc148, kLong, high(kA), low(kA)},
    {Exg, 0xc188, kLong, high(kD), low(kA)},
    {Ext, 0x4880, kWideInBit6, low(kD)},
    {Illegal, 0x4afc, kUnsized},
    {Jmp, 0x4ec0, kUnsized, address(kControl)},
    {Jsr, 0x4e80, kUnsized, address(kControl)},
    {Lea, 0x41c0, kLong, address(kControl), high(kA)},
    {Link, 0x4e50, kWord, low(kA), {kImmediate, Field::Word}},
    SHIFT(Lsl, kLogical, kLeft),
    SHIFT(Lsr, kLogical, kRight),
    {Move, 0x0000, kAnyMove, address(kData), kMoveDestination},
    {Move, 0x0000, kWideMove, address(kA), kMoveDestination},
    {Move, 0x44c0, kWord, address(kData), kCcr},
    {Move, 0x46c0, kWord, address(kData), kSr},
    {Move, 0x40c0, kWord, kSr, address(kDataAlterable)},
    {Move, 0x4e60, kLong, low(kA), kUsp},
    {Move, 0x4e68, kLong, kUsp, low(kA)},
    {Movea, 0x0040, kWideMove, address(kAll), high(kA)},
    {Movem, 0x4880, kWideInBit6, kList, address(kControlAlterable | kPre)},
    {Movem, 0x4c80, kWideInBit6, address(kControl | kPost), kList},
    {Movep, 0x0188, kWideInBit6, high(kD), low(only(Mode::Displacement))},
    {Movep, 0x0108, kWideInBit6, low(only(Mode::Displacement)), high(kD)},
    {Moveq, 0x7000, kLong, {kImmediate, Field::SignedByte}, high(kD)},
    {Muls, 0xc1c0, kWord, address(kData), high(kD)},
    {Mulu, 0xc0c0, kWord, address(kData), high(kD)},
    {Nbcd, 0x4800, kByte, address(kDataAlterable)},
    {Neg, 0x4400, kAny, address(kDataAlterable)},
    {Negx, 0x4000, kAny, address(kDataAlterable)},
    {Nop, 0x4e71, kUnsized},
    {Not, 0x4600, kAny, address(kDataAlterable)},
    {Or, 0x8000, kAny, address(kData), high(kD)}, TO_MEMORY(Or, 0x8000),
    IMMEDIATE(Ori, 0x0000), TO_STATUS(Ori, 0x0000),
    {Pea, 0x4840, kLong, address(kControl)},
    {Reset, 0x4e70, kUnsized},
    SHIFT(Rol, kRotate, kLeft),
    SHIFT(Ror, kRotate, kRight),
    SHIFT(Roxl, kThroughExtend, kLeft),
    SHIFT(Roxr, kThroughExtend, kRight),
    {Rte, 0x4e73, kUnsized},
    {Rtr, 0x4e77, kUnsized},
    {Rts, 0x4e75, kUnsized},
    EXTENDED(Sbcd, 0x8100, kByte),
    {Scc, 0x50c0, kByte, address(kDataAlterable)},
    {Stop, 0x4e72, kUnsized, {kImmediate, Field::Word}},
    ARITHMETIC(Sub, 0x9000), TO_MEMORY(Sub, 0x9000),
    {Suba, 0x90c0, kWideInBit8, address(kAll), high(kA)},
    IMMEDIATE(Subi, 0x0400),
    QUICK(Subq, 0x5100),
    EXTENDED(Subx, 0x9100, kAny),
    {Swap, 0x4840, kWord, low(kD)},
    {Tas, 0x4ac0, kByte, address(kDataAlterable)},
    {Trap, 0x4e40, kUnsized, {kImmediate, Field::Vector}},
    {Trapv, 0x4e76, kUnsized},
    {Tst, 0x4a00, kAny, address(kDataAlterable)},
    {Unlk, 0x4e58, kUnsized, low(kA)},
};
// clang-format on

static_assert(std::ranges::is_sorted(kForms, {}, &Form::mnemonic));

bool accepts(Slot slot, const Operand& operand) { return (slot.modes & only(operand.mode)) != 0; }

}  // namespace

std::span<const Form> allForms() { return kForms; }

const Form* formOf(const Instruction& instruction) {
    // There is no "bt" or "bf": those two opcodes are bra and bsr.
    const bool isConstant = instruction.condition == Condition::T || instruction.condition == Condition::F;
    if (instruction.mnemonic == Bcc && isConstant) return nullptr;

    for (const Form& form : std::ranges::equal_range(kForms, instruction.mnemonic, {}, &Form::mnemonic)) {
        if (!form.sizes.allows(instruction.size)) continue;
        if (accepts(form.first, instruction.first) && accepts(form.second, instruction.second)) return &form;
    }
    return nullptr;
}

uint16_t listBits(const Instruction& instruction, uint16_t bits) {
    if (instruction.second.mode != Mode::PreDecrement) return bits;

    unsigned reversed = 0;
    for (int bit = 0; bit < 16; ++bit) reversed |= (bits >> bit & 1U) << (15 - bit);
    return static_cast<uint16_t>(reversed);
}

}  // namespace poly8::m68k::encoding
