// One row for each mnemonic gives its effects and its opcode in every mode. Cycles follow from the mode and from
// whether the instruction reads, writes or modifies memory; the few that do not are in the row.
#include "machine/isa/mos6502.hpp"

#include <algorithm>
#include <array>

namespace poly8::isa {
namespace {

constexpr size_t kMnemonicCount = static_cast<size_t>(Mnemonic::Invalid);
constexpr size_t kModeCount = static_cast<size_t>(Mode::ZeroPageRelative) + 1;
constexpr int kNew = 0x100;  // marks an opcode that only the 65C02 has
constexpr Resources kNZ = kNegative | kZero;

using Encodings = std::array<int, kModeCount>;

struct Form {
    Mode mode;
    int opcode;
};

constexpr Encodings forms(std::initializer_list<Form> list) {
    Encodings encodings{};
    encodings.fill(-1);
    for (const Form form : list) encodings[static_cast<size_t>(form.mode)] = form.opcode;
    return encodings;
}

using enum Mode;

constexpr Encodings implied(int opcode) { return forms({{Implied, opcode}}); }
constexpr Encodings branch(int opcode) { return forms({{Relative, opcode}}); }

// clang-format off
constexpr Encodings arithmetic(int base, bool immediate = true) {
    return forms({{IndirectX, base + 0x01}, {ZeroPage, base + 0x05}, {Immediate, immediate ? base + 0x09 : -1},
                  {Absolute, base + 0x0d}, {IndirectY, base + 0x11}, {ZeroPageIndirect, kNew + base + 0x12},
                  {ZeroPageX, base + 0x15}, {AbsoluteY, base + 0x19}, {AbsoluteX, base + 0x1d}});
}

constexpr Encodings modify(int base, int accumulator) {
    return forms({{ZeroPage, base + 0x06}, {Accumulator, accumulator}, {Absolute, base + 0x0e},
                  {ZeroPageX, base + 0x16}, {AbsoluteX, base + 0x1e}});
}

struct Row {
    std::string_view name;
    Resources reads;
    Resources writes;
    Encodings encodings;
    uint8_t cycles = 0;  // if the mode does not decide them
};

constexpr std::array<Row, kMnemonicCount> kRows = {{
    {"adc", kA | kCarry | kDecimal | kMemory, kA | kCarry | kNZ | kOverflow, arithmetic(0x60)},
    {"and", kA | kMemory, kA | kNZ, arithmetic(0x20)},
    {"asl", kMemory, kMemory | kCarry | kNZ, modify(0x00, 0x0a)},
    {"bcc", kCarry, 0, branch(0x90)},
    {"bcs", kCarry, 0, branch(0xb0)},
    {"beq", kZero, 0, branch(0xf0)},
    {"bit", kA | kMemory, kNZ | kOverflow, forms({{ZeroPage, 0x24}, {Absolute, 0x2c}, {Immediate, kNew + 0x89},
                                                  {ZeroPageX, kNew + 0x34}, {AbsoluteX, kNew + 0x3c}})},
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
    {"dec", kMemory, kMemory | kNZ, modify(0xc0, kNew + 0x3a)},
    {"dex", kX, kX | kNZ, implied(0xca)},
    {"dey", kY, kY | kNZ, implied(0x88)},
    {"eor", kA | kMemory, kA | kNZ, arithmetic(0x40)},
    {"inc", kMemory, kMemory | kNZ, modify(0xe0, kNew + 0x1a)},
    {"inx", kX, kX | kNZ, implied(0xe8)},
    {"iny", kY, kY | kNZ, implied(0xc8)},
    {"jmp", 0, 0, forms({{Absolute, 0x4c}, {Indirect, 0x6c}, {AbsoluteIndirectX, kNew + 0x7c}})},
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
    {"sta", kA, kMemory, arithmetic(0x80, false)},
    {"stx", kX, kMemory, forms({{ZeroPage, 0x86}, {Absolute, 0x8e}, {ZeroPageY, 0x96}})},
    {"sty", kY, kMemory, forms({{ZeroPage, 0x84}, {Absolute, 0x8c}, {ZeroPageX, 0x94}})},
    {"tax", kA, kX | kNZ, implied(0xaa)},
    {"tay", kA, kY | kNZ, implied(0xa8)},
    {"tsx", kStack, kX | kNZ, implied(0xba)},
    {"txa", kX, kA | kNZ, implied(0x8a)},
    {"txs", kX, kStack, implied(0x9a)},
    {"tya", kY, kA | kNZ, implied(0x98)},
    {"bra", 0, 0, branch(kNew + 0x80)},
    {"phx", kX | kStack, kStack, implied(kNew + 0xda), 3},
    {"phy", kY | kStack, kStack, implied(kNew + 0x5a), 3},
    {"plx", kStack, kX | kNZ | kStack, implied(kNew + 0xfa), 4},
    {"ply", kStack, kY | kNZ | kStack, implied(kNew + 0x7a), 4},
    {"stp", 0, 0, implied(kNew + 0xdb), 3},
    {"stz", 0, kMemory, forms({{ZeroPage, kNew + 0x64}, {ZeroPageX, kNew + 0x74}, {Absolute, kNew + 0x9c},
                               {AbsoluteX, kNew + 0x9e}})},
    {"trb", kA | kMemory, kMemory | kZero, forms({{ZeroPage, kNew + 0x14}, {Absolute, kNew + 0x1c}})},
    {"tsb", kA | kMemory, kMemory | kZero, forms({{ZeroPage, kNew + 0x04}, {Absolute, kNew + 0x0c}})},
    {"wai", 0, 0, implied(kNew + 0xcb), 3},
    {"rmb", kMemory, kMemory, forms({{ZeroPage, kNew + 0x07}})},
    {"smb", kMemory, kMemory, forms({{ZeroPage, kNew + 0x87}})},
    {"bbr", kMemory, 0, forms({{ZeroPageRelative, kNew + 0x0f}})},
    {"bbs", kMemory, 0, forms({{ZeroPageRelative, kNew + 0x8f}})},
}};

// In the order of Mode; the cycles are those of a read.
constexpr std::array<uint8_t, kModeCount> kSizes =  {1, 1, 2, 2, 2, 2, 3, 3, 3, 2, 2, 2, 3, 3, 2, 3};
constexpr std::array<uint8_t, kModeCount> kCycles = {2, 2, 2, 3, 4, 4, 4, 4, 4, 6, 5, 5, 5, 6, 2, 5};
// clang-format on

constexpr const Row& row(Mnemonic mnemonic) { return kRows[static_cast<size_t>(mnemonic)]; }

constexpr Opcode describe(Mnemonic mnemonic, Mode mode, bool cmos) {
    const Row& facts = row(mnemonic);
    int cycles = facts.cycles != 0 ? facts.cycles : kCycles[static_cast<size_t>(mode)];
    const bool indexed = mode == AbsoluteX || mode == AbsoluteY || mode == IndirectY;
    bool penalty = indexed || mode == Relative || mode == ZeroPageRelative;
    if ((facts.writes & kMemory) != 0 && mode != Accumulator) {
        const bool modifies = (facts.reads & kMemory) != 0;
        const bool shifts = modifies && (facts.writes & kCarry) != 0;
        if (modifies) cycles += 2;
        if (indexed && !(cmos && shifts)) {
            cycles += 1;
            penalty = false;
        }
    }
    if (mnemonic == Mnemonic::Jmp && mode == Absolute) cycles = 3;
    if (mode == Indirect && cmos) cycles = 6;
    return {mnemonic, mode, static_cast<uint8_t>(cycles), penalty};
}

constexpr std::array<Opcode, 256> decodingTable(bool cmos) {
    std::array<Opcode, 256> table{};
    table.fill(Opcode{});  // GCC 12 leaves some of the elements zero without this
    for (size_t index = 0; index < kMnemonicCount; ++index) {
        const auto mnemonic = static_cast<Mnemonic>(index);
        for (size_t mode = 0; mode < kModeCount; ++mode) {
            const int opcode = kRows[index].encodings[mode];
            if (opcode < 0 || (opcode >= kNew && !cmos)) continue;
            for (int bit = 0; bit < (mnemonic >= Mnemonic::Rmb ? 8 : 1); ++bit)
                table[(opcode & 0xff) + (bit * 16)] = describe(mnemonic, static_cast<Mode>(mode), cmos);
        }
    }
    return table;
}

constexpr std::array<Opcode, 256> kNmos = decodingTable(false);
constexpr std::array<Opcode, 256> kCmos = decodingTable(true);

}  // namespace

const Opcode& decode(Cpu cpu, uint8_t byte) { return cpu == Cpu::Wdc65C02 ? kCmos[byte] : kNmos[byte]; }

std::optional<uint8_t> encode(Cpu cpu, Mnemonic mnemonic, Mode mode) {
    const int opcode = row(mnemonic).encodings[static_cast<size_t>(mode)];
    if (opcode < 0 || (opcode >= kNew && cpu != Cpu::Wdc65C02)) return std::nullopt;
    return static_cast<uint8_t>(opcode);
}

uint32_t instructionSize(Mode mode) { return kSizes[static_cast<size_t>(mode)]; }

std::string_view name(Mnemonic mnemonic) { return row(mnemonic).name; }

Mnemonic findMnemonic(std::string_view name) {
    if (name.size() != 3) return Mnemonic::Invalid;
    constexpr char kLowerCase = 0x20;
    const auto* found = std::ranges::find_if(kRows, [&](const Row& candidate) {
        return candidate.name[0] == (name[0] | kLowerCase) && candidate.name[1] == (name[1] | kLowerCase) &&
               candidate.name[2] == (name[2] | kLowerCase);
    });
    return static_cast<Mnemonic>(found - kRows.data());
}

bool isConditionalBranch(Mnemonic mnemonic) {
    return mnemonic != Mnemonic::Bra && encode(Cpu::Wdc65C02, mnemonic, Relative).has_value();
}

Mnemonic oppositeBranch(Mnemonic mnemonic) {
    if (mnemonic == Mnemonic::Bbr) return Mnemonic::Bbs;
    if (mnemonic == Mnemonic::Bbs) return Mnemonic::Bbr;
    return kNmos[(row(mnemonic).encodings[static_cast<size_t>(Relative)] ^ 0x20) & 0xff].mnemonic;
}

Effects effects(Mnemonic mnemonic, Mode mode) {
    Effects result{row(mnemonic).reads, row(mnemonic).writes};
    switch (mode) {
        case Accumulator: result.reads ^= kMemory | kA, result.writes ^= kMemory | kA; break;
        case Immediate:
            result.reads &= ~kMemory;
            if (mnemonic == Mnemonic::Bit) result.writes = kZero;
            break;
        case ZeroPageX:
        case AbsoluteX:
        case IndirectX: result.reads |= kX; break;
        case ZeroPageY:
        case AbsoluteY:
        case IndirectY: result.reads |= kY; break;
        case AbsoluteIndirectX: result.reads |= kX | kMemory; break;
        case Indirect: result.reads |= kMemory; break;
        default: break;
    }
    return result;
}

}  // namespace poly8::isa
