// The table of the 68000's instruction forms, and encoding and decoding by it. A form is an opcode word with fields
// for the size and each operand; extension words follow in the order of the operands.
#include <algorithm>
#include <bit>

#include "machine/isa/m68k_instruction.hpp"
#include "support/internal_error.hpp"

namespace poly8::m68k {
namespace {

using Modes = uint32_t;

constexpr Modes only(Mode mode) { return 1U << static_cast<unsigned>(mode); }

constexpr Modes kD = only(Mode::DataRegister);
constexpr Modes kA = only(Mode::AddressRegister);
constexpr Modes kImmediate = only(Mode::Immediate);
constexpr Modes kPc = only(Mode::PcDisplacement) | only(Mode::PcIndexed);
constexpr Modes kPost = only(Mode::PostIncrement);
constexpr Modes kPre = only(Mode::PreDecrement);
constexpr Modes kControlAlterable = only(Mode::Indirect) | only(Mode::Displacement) | only(Mode::Indexed) |
                                    only(Mode::AbsoluteWord) | only(Mode::AbsoluteLong);
constexpr Modes kControl = kControlAlterable | kPc;
constexpr Modes kMemoryAlterable = kControlAlterable | kPost | kPre;
constexpr Modes kDataAlterable = kMemoryAlterable | kD;
constexpr Modes kData = kDataAlterable | kPc | kImmediate;
constexpr Modes kAll = kData | kA;

// Where an operand goes.
enum class Field : uint8_t {
    Implied,
    Address,          // an effective address in bits 0-5
    MoveDestination,  // an effective address in bits 6-11, register first
    Low,              // a register in bits 0-2
    High,             // a register in bits 9-11
    Quick,            // 1 to 8 in bits 9-11
    SignedByte,       // in bits 0-7
    Vector,           // in bits 0-3
    Number,           // extension words of the instruction's size
    BitNumber,        // an extension word
    Word,             // an extension word
    ShortBranch,      // a displacement in bits 0-7
    WordBranch,       // a displacement in an extension word
    List,             // an extension word that comes before all others
};

struct Slot {
    Modes modes = only(Mode::None);
    Field field = Field::Implied;
};

enum class SizeField : uint8_t { Fixed, Bits6And7, Bit6, Bit8, Move };

struct Sizes {
    uint8_t allowed;  // bit N for Size N
    SizeField field = SizeField::Fixed;
};

constexpr Sizes kByte{1}, kWord{2}, kLong{4}, kUnsized{8};
constexpr Sizes kAny{7, SizeField::Bits6And7};
constexpr Sizes kWide{6, SizeField::Bits6And7};
constexpr Sizes kWide6{6, SizeField::Bit6};
constexpr Sizes kWide8{6, SizeField::Bit8};

struct Form {
    Mnemonic mnemonic;
    uint16_t opcode;
    Sizes sizes;
    Slot first = {};
    Slot second = {};
};

constexpr Slot address(Modes modes) { return {modes, Field::Address}; }
constexpr Slot low(Modes modes) { return {modes, Field::Low}; }
constexpr Slot high(Modes modes) { return {modes, Field::High}; }
constexpr Slot kQuick{kImmediate, Field::Quick};
constexpr Slot kNumber{kImmediate, Field::Number};
constexpr Slot kBitNumber{kImmediate, Field::BitNumber};
constexpr Slot kCcr{only(Mode::Ccr)}, kSr{only(Mode::Sr)}, kUsp{only(Mode::Usp)};
constexpr Slot kShortBranch{only(Mode::Target), Field::ShortBranch};
constexpr Slot kWordBranch{only(Mode::Target), Field::WordBranch};
constexpr Slot kList{only(Mode::RegisterList), Field::List};
constexpr Slot kMoveDestination{kDataAlterable, Field::MoveDestination};

using enum Mnemonic;

// Sorted by mnemonic. An address register is never accessed as a byte, so those forms are apart.
// clang-format off
#define ARITHMETIC(name, opcode) \
    {name, (opcode), kAny, address(kData), high(kD)}, {name, (opcode), kWide, address(kA), high(kD)}
#define TO_MEMORY(name, opcode) {name, (opcode) | 0x100, kAny, high(kD), address(kMemoryAlterable)}
#define IMMEDIATE(name, opcode) {name, (opcode), kAny, kNumber, address(kDataAlterable)}
#define TO_STATUS(name, opcode) {name, (opcode) | 0x3c, kByte, kNumber, kCcr}, {name, (opcode) | 0x7c, kWord, kNumber, kSr}
#define QUICK(name, opcode) {name, (opcode), kAny, kQuick, address(kDataAlterable)}, {name, (opcode), kWide, kQuick, address(kA)}
#define EXTENDED(name, opcode, sizes) {name, (opcode), sizes, low(kD), high(kD)}, {name, (opcode) | 8, sizes, low(kPre), high(kPre)}
#define SHIFT(name, kind, left) \
    {name, 0xe000 | (left) << 8 | (kind) << 3, kAny, kQuick, low(kD)}, \
    {name, 0xe020 | (left) << 8 | (kind) << 3, kAny, high(kD), low(kD)}, \
    {name, 0xe0c0 | (left) << 8 | (kind) << 9, kWord, address(kMemoryAlterable)}
#define BIT(name, kind, modes) \
    {name, 0x0100 | (kind) << 6, kLong, high(kD), address(kD)}, \
    {name, 0x0100 | (kind) << 6, kByte, high(kD), address(modes)}, \
    {name, 0x0800 | (kind) << 6, kLong, kBitNumber, address(kD)}, \
    {name, 0x0800 | (kind) << 6, kByte, kBitNumber, address((modes) & ~kImmediate)}
#define BRANCH(name, opcode) {name, (opcode), kByte, kShortBranch}, {name, (opcode), kWord, kWordBranch}

constexpr Form kForms[] = {
    EXTENDED(Abcd, 0xc100, kByte),
    ARITHMETIC(Add, 0xd000), TO_MEMORY(Add, 0xd000),
    {Adda, 0xd0c0, kWide8, address(kAll), high(kA)},
    IMMEDIATE(Addi, 0x0600),
    QUICK(Addq, 0x5000),
    EXTENDED(Addx, 0xd100, kAny),
    {And, 0xc000, kAny, address(kData), high(kD)}, TO_MEMORY(And, 0xc000),
    IMMEDIATE(Andi, 0x0200), TO_STATUS(Andi, 0x0200),
    SHIFT(Asl, 0, 1),
    SHIFT(Asr, 0, 0),
    BRANCH(Bcc, 0x6000),
    BIT(Bchg, 1, kMemoryAlterable),
    BIT(Bclr, 2, kMemoryAlterable),
    BRANCH(Bra, 0x6000),
    BIT(Bset, 3, kMemoryAlterable),
    BRANCH(Bsr, 0x6100),
    BIT(Btst, 0, kData & ~kD),
    {Chk, 0x4180, kWord, address(kData), high(kD)},
    {Clr, 0x4200, kAny, address(kDataAlterable)},
    ARITHMETIC(Cmp, 0xb000),
    {Cmpa, 0xb0c0, kWide8, address(kAll), high(kA)},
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
    {Ext, 0x4880, kWide6, low(kD)},
    {Illegal, 0x4afc, kUnsized},
    {Jmp, 0x4ec0, kUnsized, address(kControl)},
    {Jsr, 0x4e80, kUnsized, address(kControl)},
    {Lea, 0x41c0, kLong, address(kControl), high(kA)},
    {Link, 0x4e50, kWord, low(kA), {kImmediate, Field::Word}},
    SHIFT(Lsl, 1, 1),
    SHIFT(Lsr, 1, 0),
    {Move, 0x0000, {7, SizeField::Move}, address(kData), kMoveDestination},
    {Move, 0x0000, {6, SizeField::Move}, address(kA), kMoveDestination},
    {Move, 0x44c0, kWord, address(kData), kCcr},
    {Move, 0x46c0, kWord, address(kData), kSr},
    {Move, 0x40c0, kWord, kSr, address(kDataAlterable)},
    {Move, 0x4e60, kLong, low(kA), kUsp},
    {Move, 0x4e68, kLong, kUsp, low(kA)},
    {Movea, 0x0040, {6, SizeField::Move}, address(kAll), high(kA)},
    {Movem, 0x4880, kWide6, kList, address(kControlAlterable | kPre)},
    {Movem, 0x4c80, kWide6, address(kControl | kPost), kList},
    {Movep, 0x0188, kWide6, high(kD), low(only(Mode::Displacement))},
    {Movep, 0x0108, kWide6, low(only(Mode::Displacement)), high(kD)},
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
    SHIFT(Rol, 3, 1),
    SHIFT(Ror, 3, 0),
    SHIFT(Roxl, 2, 1),
    SHIFT(Roxr, 2, 0),
    {Rte, 0x4e73, kUnsized},
    {Rtr, 0x4e77, kUnsized},
    {Rts, 0x4e75, kUnsized},
    EXTENDED(Sbcd, 0x8100, kByte),
    {Scc, 0x50c0, kByte, address(kDataAlterable)},
    {Stop, 0x4e72, kUnsized, {kImmediate, Field::Word}},
    ARITHMETIC(Sub, 0x9000), TO_MEMORY(Sub, 0x9000),
    {Suba, 0x90c0, kWide8, address(kAll), high(kA)},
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

bool hasCondition(Mnemonic mnemonic) { return mnemonic == Bcc || mnemonic == Dbcc || mnemonic == Scc; }

const Form* formOf(const Instruction& instruction) {
    // These two conditions' encodings are bra and bsr.
    if (instruction.mnemonic == Bcc && instruction.condition <= Condition::F) return nullptr;
    for (const Form& form : std::ranges::equal_range(kForms, instruction.mnemonic, {}, &Form::mnemonic)) {
        if ((form.sizes.allowed >> static_cast<unsigned>(instruction.size) & 1) != 0 &&
            (form.first.modes & only(instruction.first.mode)) != 0 &&
            (form.second.modes & only(instruction.second.mode)) != 0)
            return &form;
    }
    return nullptr;
}

unsigned sizeBits(SizeField field, Size size) {
    switch (field) {
        case SizeField::Fixed: return 0;
        case SizeField::Bits6And7: return static_cast<unsigned>(size) << 6;
        case SizeField::Bit6: return size == Size::Long ? 0x40 : 0;
        case SizeField::Bit8: return size == Size::Long ? 0x100 : 0;
        case SizeField::Move: return size == Size::Byte ? 0x1000 : size == Size::Word ? 0x3000 : 0x2000;
    }
    return 0;
}

// A list that is stored with -(An) has its bits in the opposite order.
uint16_t listBits(const Instruction& instruction, uint16_t bits) {
    if (instruction.second.mode != Mode::PreDecrement) return bits;
    unsigned reversed = 0;
    for (int bit = 0; bit < 16; ++bit) reversed |= (bits >> bit & 1U) << (15 - bit);
    return static_cast<uint16_t>(reversed);
}

class Encoder {
public:
    Encoder(const Instruction& what, uint32_t where) : instruction(what), origin(where) {}

    Encoding run(const Form& form) {
        append(form.opcode | sizeBits(form.sizes.field, instruction.size));
        if (hasCondition(form.mnemonic)) set(static_cast<unsigned>(instruction.condition) << 8);
        if (form.second.field == Field::List) {
            operand(instruction.second, form.second.field);
            operand(instruction.first, form.first.field);
        } else {
            operand(instruction.first, form.first.field);
            operand(instruction.second, form.second.field);
        }
        return result;
    }

private:
    void append(uint32_t word) { result.words[result.count++] = static_cast<uint16_t>(word); }
    void set(uint32_t bits) { result.words[0] |= static_cast<uint16_t>(bits); }

    uint32_t within(int32_t value, int32_t least, int32_t most, const char* fault) {
        if (value < least || value > most) result.fault = fault;
        return static_cast<uint32_t>(value);
    }

    int32_t distanceTo(int32_t target) const {
        return static_cast<int32_t>(static_cast<uint32_t>(target) - origin - 2 * result.count);
    }

    void number(int32_t value, Size size) {
        if (size == Size::Long) append(static_cast<uint32_t>(value) >> 16);
        if (size == Size::Word) within(value, -0x8000, 0xffff, "the value does not fit a word");
        if (size == Size::Byte) within(value, -0x80, 0xff, "the value does not fit a byte");
        append(static_cast<uint32_t>(value));
    }

    void displacement(int32_t value) { append(within(value, -0x8000, 0x7fff, "the displacement does not fit a word")); }

    void index(const Operand& operand, int32_t value) {
        append(static_cast<unsigned>(operand.index) << 12 | (operand.longIndex ? 0x800U : 0U) |
               (within(value, -128, 127, "the displacement beside an index must be -128 to 127") & 0xff));
    }

    void extension(const Operand& operand) {
        switch (operand.mode) {
            case Mode::Displacement: return displacement(operand.value);
            case Mode::PcDisplacement: return displacement(distanceTo(operand.value));
            case Mode::Indexed: return index(operand, operand.value);
            case Mode::PcIndexed: return index(operand, distanceTo(operand.value));
            case Mode::AbsoluteWord:
                return append(within(operand.value, -0x8000, 0x7fff, "a short address must be within 32 KB of zero"));
            case Mode::AbsoluteLong: return number(operand.value, Size::Long);
            case Mode::Immediate: return number(operand.value, instruction.size);
            default: return;
        }
    }

    void branch(int32_t target, bool isShort) {
        const int32_t distance = distanceTo(target);
        if (isShort) {
            if (distance == 0) result.fault = "a short branch cannot go to the next instruction";
            set(within(distance, -128, 127, "the target is too far for a short branch") & 0xff);
        } else {
            append(within(distance, -0x8000, 0x7fff, "the target is too far for a branch"));
        }
        if ((target & 1) != 0) result.fault = "the target is at an odd address";
    }

    void operand(const Operand& operand, Field field) {
        const auto ordinal = static_cast<unsigned>(operand.mode);
        const unsigned mode = std::min(ordinal, 7U);
        const unsigned base = ordinal < 7 ? operand.base & 7U : ordinal - 7;
        switch (field) {
            case Field::Implied: return;
            case Field::Address: set(mode << 3 | base); return extension(operand);
            case Field::MoveDestination: set(base << 9 | mode << 6); return extension(operand);
            case Field::Low: set(base); return extension(operand);
            case Field::High: return set(base << 9);
            case Field::Quick: return set((within(operand.value, 1, 8, "the value must be 1 to 8") & 7) << 9);
            case Field::SignedByte:
                return set(within(operand.value, -128, 127, "the value must be -128 to 127") & 0xff);
            case Field::Vector: return set(within(operand.value, 0, 15, "a trap's number must be 0 to 15") & 15);
            case Field::Number: return number(operand.value, instruction.size);
            case Field::BitNumber: return append(within(operand.value, 0, 255, "a bit's number must be 0 to 255"));
            case Field::Word: return number(operand.value, Size::Word);
            case Field::ShortBranch: return branch(operand.value, true);
            case Field::WordBranch: return branch(operand.value, false);
            case Field::List: return append(listBits(instruction, static_cast<uint16_t>(operand.value)));
        }
    }

    const Instruction& instruction;
    uint32_t origin;
    Encoding result;
};

unsigned bitsOf(Field field) {
    switch (field) {
        case Field::Address: return 0x3f;
        case Field::MoveDestination: return 0xfc0;
        case Field::Low: return 7;
        case Field::High:
        case Field::Quick: return 0xe00;
        case Field::SignedByte:
        case Field::ShortBranch: return 0xff;
        case Field::Vector: return 15;
        default: return 0;
    }
}

class Decoder {
public:
    Decoder(std::span<const uint16_t> text, uint32_t where) : words(text), origin(where) {}

    std::optional<Instruction> run(const Form& form, Size size) {
        result = {.mnemonic = form.mnemonic, .size = size};
        if (hasCondition(form.mnemonic)) result.condition = static_cast<Condition>(words[0] >> 8 & 15);
        if (form.second.field == Field::List) {
            result.second = operand(form.second);
            result.first = operand(form.first);
        } else {
            result.first = operand(form.first);
            result.second = operand(form.second);
        }
        if (form.first.field == Field::List)
            result.first.value = listBits(result, static_cast<uint16_t>(result.first.value));
        if (!valid || formOf(result) != &form) return std::nullopt;
        return result;
    }

private:
    uint32_t next() {
        valid &= position < words.size();
        return valid ? words[position++] : 0;
    }
    int32_t signedWord() { return static_cast<int16_t>(next()); }
    int32_t here() const { return static_cast<int32_t>(origin + 2 * position); }

    int32_t number(Size size) {
        if (size != Size::Long) return size == Size::Byte ? static_cast<int8_t>(next()) : signedWord();
        const uint32_t high = next();
        return static_cast<int32_t>(high << 16 | next());
    }

    Operand effectiveAddress(unsigned mode, unsigned base) {
        valid &= mode < 7 || base < 5;
        Operand operand{.mode = static_cast<Mode>(mode < 7 ? mode : 7 + base)};
        if (mode < 7) operand.base = static_cast<uint8_t>(mode == 0 ? base : kA0 + base);
        if ((only(operand.mode) & kPc) != 0) operand.value = here();
        switch (operand.mode) {
            case Mode::Displacement:
            case Mode::PcDisplacement:
            case Mode::AbsoluteWord: operand.value += signedWord(); break;
            case Mode::Indexed:
            case Mode::PcIndexed: {
                const uint32_t word = next();
                valid &= (word & 0x700) == 0;  // the 68020's scale and full format
                operand.index = static_cast<uint8_t>(word >> 12);
                operand.longIndex = (word & 0x800) != 0;
                operand.value += static_cast<int8_t>(word);
                break;
            }
            case Mode::AbsoluteLong: operand.value = number(Size::Long); break;
            case Mode::Immediate: operand.value = number(result.size); break;
            default: break;
        }
        return operand;
    }

    Operand operand(Slot slot) {
        const unsigned word = words[0];
        const auto mode = static_cast<Mode>(std::countr_zero(slot.modes));
        const auto with = [mode](int32_t value) { return Operand{.mode = mode, .value = value}; };
        const int32_t start = here();
        switch (slot.field) {
            case Field::Implied: return with(0);
            case Field::Address: return effectiveAddress(word >> 3 & 7, word & 7);
            case Field::MoveDestination: return effectiveAddress(word >> 6 & 7, word >> 9 & 7);
            case Field::Low: return effectiveAddress(static_cast<unsigned>(mode), word & 7);
            case Field::High: return effectiveAddress(static_cast<unsigned>(mode), word >> 9 & 7);
            case Field::Quick: return with(static_cast<int32_t>((((word >> 9) - 1) & 7) + 1));
            case Field::SignedByte: return with(static_cast<int8_t>(word));
            case Field::Vector: return with(static_cast<int32_t>(word & 15));
            case Field::Number: return with(number(result.size));
            case Field::BitNumber: return with(static_cast<uint8_t>(next()));
            case Field::Word: return with(signedWord());
            case Field::ShortBranch:
                valid &= (word & 0xff) != 0 && (word & 1) == 0;
                return with(start + static_cast<int8_t>(word));
            case Field::WordBranch: return with(start + signedWord());
            case Field::List: return with(static_cast<int32_t>(next()));
        }
        return {};
    }

    std::span<const uint16_t> words;
    uint32_t origin;
    uint32_t position = 1;
    bool valid = true;
    Instruction result;
};

}  // namespace

std::string_view name(Condition condition) {
    static constexpr std::string_view kNames[] = {"t",  "f",  "hi", "ls", "cc", "cs", "ne", "eq",
                                                  "vc", "vs", "pl", "mi", "ge", "lt", "gt", "le"};
    return kNames[static_cast<size_t>(condition)];
}

std::string_view name(Mnemonic mnemonic) {
#define POLY8_M68K_NAME(name) #name,
    static constexpr std::string_view kNames[] = {POLY8_M68K_MNEMONICS(POLY8_M68K_NAME)};
    return kNames[static_cast<size_t>(mnemonic)];
}

bool exists(const Instruction& instruction) { return formOf(instruction) != nullptr; }

uint32_t length(const Instruction& instruction) { return 2U * encode(instruction, 0).count; }

Encoding encode(const Instruction& instruction, uint32_t address) {
    const Form* form = formOf(instruction);
    if (form == nullptr) internalError(std::string("the 68000 has no such form of ") += name(instruction.mnemonic));
    return Encoder(instruction, address).run(*form);
}

std::optional<Instruction> decode(std::span<const uint16_t> words, uint32_t address) {
    if (words.empty()) return std::nullopt;
    for (const Form& form : kForms) {
        const unsigned fields =
            bitsOf(form.first.field) | bitsOf(form.second.field) | (hasCondition(form.mnemonic) ? 0xf00 : 0);
        for (const Size size : {Size::Byte, Size::Word, Size::Long, Size::None}) {
            if ((form.sizes.allowed >> static_cast<unsigned>(size) & 1) == 0) continue;
            if ((words[0] & ~fields) != (form.opcode | sizeBits(form.sizes.field, size))) continue;
            if (auto instruction = Decoder(words, address).run(form, size)) return instruction;
        }
    }
    return std::nullopt;
}

}  // namespace poly8::m68k
