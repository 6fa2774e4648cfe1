// The 6502's and the 65C02's instruction set as one table, with a row for each mnemonic: what it reads, what it writes,
// and its opcode in every mode. The tables for decoding are computed from those rows at compile time.
//
// The CPU accesses the bus once in every cycle. So an instruction's cycles follow from its mode, and from whether it
// reads, writes or modifies memory. Only those that use the stack or stop the CPU need a number in their row.
#include "machine/isa/mos6502.hpp"

#include <algorithm>
#include <array>

namespace poly8::isa {
namespace {

constexpr size_t kMnemonicCount = static_cast<size_t>(Mnemonic::Invalid);
constexpr size_t kModeCount = static_cast<size_t>(Mode::ZeroPageRelative) + 1;
constexpr Resources kNZ = kNegative | kZero;

// A mnemonic's opcode in each mode, or kNoOpcode. kCmos is added to an opcode that only the 65C02 has.
using Encodings = std::array<int, kModeCount>;
constexpr int kNoOpcode = -1;
constexpr int kCmos = 0x100;

constexpr bool isOnCpu(int opcode, Cpu cpu) { return opcode != kNoOpcode && (opcode < kCmos || cpu == Cpu::Wdc65C02); }

struct Form {
    Mode mode;
    int opcode;
};

constexpr Encodings forms(std::initializer_list<Form> list) {
    Encodings encodings{};
    encodings.fill(kNoOpcode);
    for (const Form form : list) encodings[static_cast<size_t>(form.mode)] = form.opcode;
    return encodings;
}

using enum Mode;

constexpr Encodings implied(int opcode) { return forms({{Implied, opcode}}); }
constexpr Encodings branch(int opcode) { return forms({{Relative, opcode}}); }

// clang-format off
// The eight instructions on A share a layout: bits 5 to 7 of the opcode, given as `base`, say which it is, and the low
// five bits give the mode.
constexpr Encodings arithmetic(int base) {
    return forms({{IndirectX, base + 0x01}, {ZeroPage, base + 0x05}, {Immediate, base + 0x09},
                  {Absolute, base + 0x0d}, {IndirectY, base + 0x11}, {ZeroPageIndirect, kCmos + base + 0x12},
                  {ZeroPageX, base + 0x15}, {AbsoluteY, base + 0x19}, {AbsoluteX, base + 0x1d}});
}

// Of those eight, sta alone has no immediate mode.
constexpr Encodings withoutImmediate(Encodings encodings) {
    encodings[static_cast<size_t>(Immediate)] = kNoOpcode;
    return encodings;
}

// The shifts, inc and dec share another layout. The form on A is given apart, because the 65C02 added those of inc and
// dec where opcodes were free.
constexpr Encodings modify(int base, int accumulator) {
    return forms({{ZeroPage, base + 0x06}, {Accumulator, accumulator}, {Absolute, base + 0x0e},
                  {ZeroPageX, base + 0x16}, {AbsoluteX, base + 0x1e}});
}

// `reads` and `writes` are those of a form whose operand is in memory. effects() adjusts them for the other modes.
struct Row {
    std::string_view name;
    Resources reads;
    Resources writes;
    Encodings encodings;
    uint8_t cycles = 0;  // if the mode does not decide them
};

// In the order of Mnemonic.
constexpr std::array<Row, kMnemonicCount> kRows = {{
    {"adc", kA | kCarry | kDecimal | kMemory, kA | kCarry | kNZ | kOverflow, arithmetic(0x60)},
    {"and", kA | kMemory, kA | kNZ, arithmetic(0x20)},
    {"asl", kMemory, kMemory | kCarry | kNZ, modify(0x00, 0x0a)},
    {"bcc", kCarry, 0, branch(0x90)},
    {"bcs", kCarry, 0, branch(0xb0)},
    {"beq", kZero, 0, branch(0xf0)},
    {"bit", kA | kMemory, kNZ | kOverflow, forms({{ZeroPage, 0x24}, {Absolute, 0x2c}, {Immediate, kCmos + 0x89},
                                                  {ZeroPageX, kCmos + 0x34}, {AbsoluteX, kCmos + 0x3c}})},
    {"bmi", kNegative, 0, branch(0x30)},
    {"bne", kZero, 0, branch(0xd0)},
    {"bpl", kNegative, 0, branch(0x10)},
    {"brk", kStack | kFlags, kStack | kInterrupt, implied(0x00), 7},
    {"bvc", kOverflow, 0, branch(0x50)},
    {"bvs", kOverflow, 0, branch(0x70)},
    {"clc", 0, kCarry, implied(0x18)},
    {"cld", 0, kDecimal, implied(0xd8)},
    {"cli", 0, kInterrupt, implied(0x58)},
    {"clv", 0, kOverflow, implied(0xb8)},
    {"cmp", kA | kMemory, kCarry | kNZ, arithmetic(0xc0)},
    {"cpx", kX | kMemory, kCarry | kNZ, forms({{Immediate, 0xe0}, {ZeroPage, 0xe4}, {Absolute, 0xec}})},
    {"cpy", kY | kMemory, kCarry | kNZ, forms({{Immediate, 0xc0}, {ZeroPage, 0xc4}, {Absolute, 0xcc}})},
    {"dec", kMemory, kMemory | kNZ, modify(0xc0, kCmos + 0x3a)},
    {"dex", kX, kX | kNZ, implied(0xca)},
    {"dey", kY, kY | kNZ, implied(0x88)},
    {"eor", kA | kMemory, kA | kNZ, arithmetic(0x40)},
    {"inc", kMemory, kMemory | kNZ, modify(0xe0, kCmos + 0x1a)},
    {"inx", kX, kX | kNZ, implied(0xe8)},
    {"iny", kY, kY | kNZ, implied(0xc8)},
    {"jmp", 0, 0, forms({{Absolute, 0x4c}, {Indirect, 0x6c}, {AbsoluteIndirectX, kCmos + 0x7c}})},
    {"jsr", kStack, kStack, forms({{Absolute, 0x20}}), 6},
    {"lda", kMemory, kA | kNZ, arithmetic(0xa0)},
    {"ldx", kMemory, kX | kNZ, forms({{Immediate, 0xa2}, {ZeroPage, 0xa6}, {Absolute, 0xae}, {ZeroPageY, 0xb6},
                                      {AbsoluteY, 0xbe}})},
    {"ldy", kMemory, kY | kNZ, forms({{Immediate, 0xa0}, {ZeroPage, 0xa4}, {Absolute, 0xac}, {ZeroPageX, 0xb4},
                                      {AbsoluteX, 0xbc}})},
    {"lsr", kMemory, kMemory | kCarry | kNZ, modify(0x40, 0x4a)},
    {"nop", 0, 0, implied(0xea)},
    {"ora", kA | kMemory, kA | kNZ, arithmetic(0x00)},
    {"pha", kA | kStack, kStack, implied(0x48), 3},
    {"php", kFlags | kStack, kStack, implied(0x08), 3},
    {"pla", kStack, kA | kNZ | kStack, implied(0x68), 4},
    {"plp", kStack, kFlags | kStack, implied(0x28), 4},
    {"rol", kMemory | kCarry, kMemory | kCarry | kNZ, modify(0x20, 0x2a)},
    {"ror", kMemory | kCarry, kMemory | kCarry | kNZ, modify(0x60, 0x6a)},
    {"rti", kStack, kFlags | kStack, implied(0x40), 6},
    {"rts", kStack, kStack, implied(0x60), 6},
    {"sbc", kA | kCarry | kDecimal | kMemory, kA | kCarry | kNZ | kOverflow, arithmetic(0xe0)},
    {"sec", 0, kCarry, implied(0x38)},
    {"sed", 0, kDecimal, implied(0xf8)},
    {"sei", 0, kInterrupt, implied(0x78)},
    {"sta", kA, kMemory, withoutImmediate(arithmetic(0x80))},
    {"stx", kX, kMemory, forms({{ZeroPage, 0x86}, {Absolute, 0x8e}, {ZeroPageY, 0x96}})},
    {"sty", kY, kMemory, forms({{ZeroPage, 0x84}, {Absolute, 0x8c}, {ZeroPageX, 0x94}})},
    {"tax", kA, kX | kNZ, implied(0xaa)},
    {"tay", kA, kY | kNZ, implied(0xa8)},
    {"tsx", kStack, kX | kNZ, implied(0xba)},
    {"txa", kX, kA | kNZ, implied(0x8a)},
    {"txs", kX, kStack, implied(0x9a)},
    {"tya", kY, kA | kNZ, implied(0x98)},
    {"bra", 0, 0, branch(kCmos + 0x80)},
    {"phx", kX | kStack, kStack, implied(kCmos + 0xda), 3},
    {"phy", kY | kStack, kStack, implied(kCmos + 0x5a), 3},
    {"plx", kStack, kX | kNZ | kStack, implied(kCmos + 0xfa), 4},
    {"ply", kStack, kY | kNZ | kStack, implied(kCmos + 0x7a), 4},
    {"stp", 0, 0, implied(kCmos + 0xdb), 3},
    {"stz", 0, kMemory, forms({{ZeroPage, kCmos + 0x64}, {ZeroPageX, kCmos + 0x74}, {Absolute, kCmos + 0x9c},
                               {AbsoluteX, kCmos + 0x9e}})},
    {"trb", kA | kMemory, kMemory | kZero, forms({{ZeroPage, kCmos + 0x14}, {Absolute, kCmos + 0x1c}})},
    {"tsb", kA | kMemory, kMemory | kZero, forms({{ZeroPage, kCmos + 0x04}, {Absolute, kCmos + 0x0c}})},
    {"wai", 0, 0, implied(kCmos + 0xcb), 3},
    {"rmb", kMemory, kMemory, forms({{ZeroPage, kCmos + 0x07}})},
    {"smb", kMemory, kMemory, forms({{ZeroPage, kCmos + 0x87}})},
    {"bbr", kMemory, 0, forms({{ZeroPageRelative, kCmos + 0x0f}})},
    {"bbs", kMemory, 0, forms({{ZeroPageRelative, kCmos + 0x8f}})},
}};


struct ModeFacts {
    uint8_t bytes;
    uint8_t cycles;  // of an instruction that only reads its operand
};

// In the order of Mode. A cycle goes to each byte of the instruction, each byte of a pointer, and the operand itself.
// Adding an index to an address in zero page takes one more, and no instruction takes fewer than two.
constexpr std::array<ModeFacts, kModeCount> kModes = {{
    {1, 2},  // Implied
    {1, 2},  // Accumulator
    {2, 2},  // Immediate
    {2, 3},  // ZeroPage
    {2, 4},  // ZeroPageX
    {2, 4},  // ZeroPageY
    {3, 4},  // Absolute
    {3, 4},  // AbsoluteX
    {3, 4},  // AbsoluteY
    {2, 6},  // IndirectX
    {2, 5},  // IndirectY
    {2, 5},  // ZeroPageIndirect
    {3, 5},  // Indirect
    {3, 6},  // AbsoluteIndirectX
    {2, 2},  // Relative, if the branch is not taken
    {3, 5},  // ZeroPageRelative, likewise
}};
// clang-format on

constexpr const Row& row(Mnemonic mnemonic) { return kRows[static_cast<size_t>(mnemonic)]; }

// Works out the cycles of one instruction.
constexpr Opcode describe(Cpu cpu, Mnemonic mnemonic, Mode mode) {
    const Row& facts = row(mnemonic);
    const bool isCmos = cpu == Cpu::Wdc65C02;
    int cycles = facts.cycles != 0 ? facts.cycles : kModes[static_cast<size_t>(mode)].cycles;

    // The CPU adds an index or a branch's distance to the low byte of an address, and needs one more cycle only if that
    // carries into the high byte.
    const bool indexesFullAddress = mode == AbsoluteX || mode == AbsoluteY || mode == IndirectY;
    bool pagePenalty = indexesFullAddress || mode == Relative || mode == ZeroPageRelative;

    if ((facts.writes & kMemory) != 0 && mode != Accumulator) {
        // After its read, a read-modify-write takes a cycle to compute and one to write.
        const bool modifies = (facts.reads & kMemory) != 0;
        if (modifies) cycles += 2;

        // A read at the wrong page can be repeated, but a write cannot be taken back, so it always waits for the carry.
        // The 65C02's shifts and rotations are the exception.
        const bool shifts = modifies && (facts.writes & kCarry) != 0;
        if (indexesFullAddress && !(isCmos && shifts)) {
            cycles += 1;
            pagePenalty = false;
        }
    }

    // A jump reads nothing at its address. The 65C02 spends a cycle on fetching a pointer correctly across a page.
    if (mnemonic == Mnemonic::Jmp && mode == Absolute) cycles = 3;
    if (mode == Indirect && isCmos) cycles = 6;
    return {mnemonic, mode, static_cast<uint8_t>(cycles), pagePenalty};
}

// Four mnemonics have a bit's number in bits 4 to 6 of the opcode. Their rows give the opcode for bit 0.
constexpr int kOpcodeStepPerBit = 0x10;

constexpr int opcodesPerForm(Mnemonic mnemonic) {
    using enum Mnemonic;
    return mnemonic == Rmb || mnemonic == Smb || mnemonic == Bbr || mnemonic == Bbs ? 8 : 1;
}

using DecodingTable = std::array<Opcode, 256>;

constexpr DecodingTable decodingTable(Cpu cpu) {
    DecodingTable table{};
    table.fill(Opcode{});  // GCC 12 leaves some of the elements zero without this

    for (size_t index = 0; index < kMnemonicCount; ++index) {
        const auto mnemonic = static_cast<Mnemonic>(index);
        for (size_t mode = 0; mode < kModeCount; ++mode) {
            const int opcode = kRows[index].encodings[mode];
            if (!isOnCpu(opcode, cpu)) continue;
            for (int bit = 0; bit < opcodesPerForm(mnemonic); ++bit)
                table[(opcode & 0xff) + (bit * kOpcodeStepPerBit)] = describe(cpu, mnemonic, static_cast<Mode>(mode));
        }
    }
    return table;
}

constexpr DecodingTable kNmosOpcodes = decodingTable(Cpu::Mos6502);
constexpr DecodingTable kCmosOpcodes = decodingTable(Cpu::Wdc65C02);

}  // namespace

const Opcode& decode(Cpu cpu, uint8_t byte) { return cpu == Cpu::Wdc65C02 ? kCmosOpcodes[byte] : kNmosOpcodes[byte]; }

std::optional<uint8_t> encode(Cpu cpu, Mnemonic mnemonic, Mode mode) {
    const int opcode = row(mnemonic).encodings[static_cast<size_t>(mode)];
    if (!isOnCpu(opcode, cpu)) return std::nullopt;
    return static_cast<uint8_t>(opcode);
}

uint32_t instructionSize(Mode mode) { return kModes[static_cast<size_t>(mode)].bytes; }

std::string_view name(Mnemonic mnemonic) { return row(mnemonic).name; }

Mnemonic findMnemonic(std::string_view name) {
    if (name.size() != 3) return Mnemonic::Invalid;

    constexpr char kLowerCase = 0x20;  // the bit that an ASCII letter has in lower case
    const auto* found = std::ranges::find_if(kRows, [&](const Row& candidate) {
        return candidate.name[0] == (name[0] | kLowerCase) && candidate.name[1] == (name[1] | kLowerCase) &&
               candidate.name[2] == (name[2] | kLowerCase);
    });

    // The end of the table has the number of Invalid.
    return static_cast<Mnemonic>(found - kRows.data());
}

bool isConditionalBranch(Mnemonic mnemonic) {
    return mnemonic != Mnemonic::Bra && encode(Cpu::Wdc65C02, mnemonic, Relative).has_value();
}

Mnemonic oppositeBranch(Mnemonic mnemonic) {
    if (mnemonic == Mnemonic::Bbr) return Mnemonic::Bbs;
    if (mnemonic == Mnemonic::Bbs) return Mnemonic::Bbr;

    // Bits 6 and 7 of a branch's opcode choose the flag, and bit 5 is the value at which it is taken.
    constexpr int kTakenIfSet = 0x20;
    const int opcode = row(mnemonic).encodings[static_cast<size_t>(Relative)];
    return kNmosOpcodes[(opcode ^ kTakenIfSet) & 0xff].mnemonic;
}

Effects effects(Mnemonic mnemonic, Mode mode) {
    Effects result{row(mnemonic).reads, row(mnemonic).writes};
    switch (mode) {
        case Accumulator:
            // A takes the place of memory. Every such row reads and writes memory, and none names A.
            result.reads ^= kMemory | kA;
            result.writes ^= kMemory | kA;
            break;
        case Immediate:
            result.reads &= ~kMemory;
            if (mnemonic == Mnemonic::Bit) result.writes = kZero;  // this form leaves N and V alone
            break;

        case ZeroPageX:
        case AbsoluteX:
        case IndirectX: result.reads |= kX; break;
        case ZeroPageY:
        case AbsoluteY:
        case IndirectY: result.reads |= kY; break;

        // Only jmp has these two, and it reads its destination from memory.
        case AbsoluteIndirectX: result.reads |= kX | kMemory; break;
        case Indirect: result.reads |= kMemory; break;
        default: break;
    }
    return result;
}

}  // namespace poly8::isa
