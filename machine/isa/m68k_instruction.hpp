// The plain 68000's instructions, as numbers. One table of forms gives their encoding, their decoding and which
// operands each takes; cycles and effects are functions of a decoded instruction.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace poly8::m68k {

// clang-format off
#define POLY8_M68K_MNEMONICS(X) \
    X(Abcd) X(Add) X(Adda) X(Addi) X(Addq) X(Addx) X(And) X(Andi) X(Asl) X(Asr) X(Bcc) X(Bchg) X(Bclr) X(Bra) \
    X(Bset) X(Bsr) X(Btst) X(Chk) X(Clr) X(Cmp) X(Cmpa) X(Cmpi) X(Cmpm) X(Dbcc) X(Divs) X(Divu) X(Eor) X(Eori) \
    X(Exg) X(Ext) X(Illegal) X(Jmp) X(Jsr) X(Lea) X(Link) X(Lsl) X(Lsr) X(Move) X(Movea) X(Movem) X(Movep) \
    X(Moveq) X(Muls) X(Mulu) X(Nbcd) X(Neg) X(Negx) X(Nop) X(Not) X(Or) X(Ori) X(Pea) X(Reset) X(Rol) X(Ror) \
    X(Roxl) X(Roxr) X(Rte) X(Rtr) X(Rts) X(Sbcd) X(Scc) X(Stop) X(Sub) X(Suba) X(Subi) X(Subq) X(Subx) X(Swap) \
    X(Tas) X(Trap) X(Trapv) X(Tst) X(Unlk)
// clang-format on

enum class Mnemonic : uint8_t {
#define POLY8_M68K_ENUMERATOR(name) name,
    POLY8_M68K_MNEMONICS(POLY8_M68K_ENUMERATOR)
#undef POLY8_M68K_ENUMERATOR
};

// A branch is Byte or Word, by its displacement. None is for an instruction that has no size.
enum class Size : uint8_t { Byte, Word, Long, None };

// In the order of their encoding, so that each is beside its opposite.
enum class Condition : uint8_t { T, F, Hi, Ls, Cc, Cs, Ne, Eq, Vc, Vs, Pl, Mi, Ge, Lt, Gt, Le };

inline Condition opposite(Condition condition) { return static_cast<Condition>(static_cast<uint8_t>(condition) ^ 1); }

// The first twelve are the effective addresses, in the order of their encoding.
enum class Mode : uint8_t {
    DataRegister,     // d0
    AddressRegister,  // a0
    Indirect,         // (a0)
    PostIncrement,    // (a0)+
    PreDecrement,     // -(a0)
    Displacement,     // 4(a0)
    Indexed,          // 4(a0,d0.w)
    AbsoluteWord,     // $400.w
    AbsoluteLong,     // $ff0000.l
    PcDisplacement,   // label(pc)
    PcIndexed,        // label(pc,d0.w)
    Immediate,        // #1
    Target,           // of a branch
    RegisterList,     // d0-d3/a2
    Ccr,
    Sr,
    Usp,
    None,
};

// Registers are numbered d0 to d7, then a0 to a7; a set of them has bit N for register N.
using RegisterSet = uint16_t;
constexpr uint8_t kA0 = 8;
constexpr uint8_t kStackPointer = 15;

struct Operand {
    Mode mode = Mode::None;
    uint8_t base = 0;  // the register
    uint8_t index = 0;
    bool longIndex = false;
    int32_t value = 0;  // the displacement, number or RegisterSet; for a PC-relative mode, the address reached

    bool operator==(const Operand&) const = default;
};

// A lone operand is `first`.
struct Instruction {
    Mnemonic mnemonic = Mnemonic::Nop;
    Size size = Size::None;
    Condition condition = Condition::T;  // of Bcc, Dbcc and Scc
    Operand first;
    Operand second;

    bool operator==(const Instruction&) const = default;
};

inline uint32_t bytesOf(Size size) { return size == Size::None ? 0 : 1U << static_cast<unsigned>(size); }
inline bool isMemory(Mode mode) { return mode >= Mode::Indirect && mode <= Mode::PcIndexed; }

std::string_view name(Condition condition);
std::string_view name(Mnemonic mnemonic);  // in the enumerator's spelling
constexpr size_t kMnemonicCount = static_cast<size_t>(Mnemonic::Unlk) + 1;

// Whether the 68000 has this mnemonic with this size and these modes. Values play no part.
bool exists(const Instruction& instruction);

// In bytes. Values play no part.
uint32_t length(const Instruction& instruction);

struct Encoding {
    std::array<uint16_t, 5> words{};
    uint8_t count = 0;
    const char* fault = nullptr;  // set if a value does not fit; `count` is right even then
};

// The instruction must exist.
Encoding encode(const Instruction& instruction, uint32_t address);

// Null if the words start no 68000 instruction, or end inside one.
std::optional<Instruction> decode(std::span<const uint16_t> words, uint32_t address);

// Clock cycles with no wait states. They differ by a branch's outcome, a shift's count or an operand's bits.
struct Cycles {
    uint16_t least = 0;
    uint16_t most = 0;
};

Cycles cycles(const Instruction& instruction);

struct Effects {
    RegisterSet reads = 0;
    RegisterSet writes = 0;  // in whole or in part
    bool readsMemory = false;
    bool writesMemory = false;
    bool readsFlags = false;
    bool writesFlags = false;
    bool calls = false;
    bool fallsThrough = true;
};

Effects effects(const Instruction& instruction);

// How an instruction treats its operand, apart from the registers that form an address.
struct Access {
    bool reads = false;
    bool writes = false;
};

Access accessOfFirst(Mnemonic mnemonic, bool hasSecond);
Access accessOfSecond(Mnemonic mnemonic);

}  // namespace poly8::m68k
