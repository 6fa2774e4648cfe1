// The instructions of the plain 68000, with every operand a number. The assembler, the code generator and the simulator
// share this description, which uses the terms of Motorola's "M68000 Family Programmer's Reference Manual".
//
// One table (m68k_forms.hpp) says which operands each mnemonic takes and where they go in its words. `exists`, `encode`
// and `decode` all read that table. Cycles and effects are functions of an Instruction.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace poly8::m68k {

// Gives both the enum and the names. Bcc, Dbcc and Scc each stand for a family, told apart by Instruction::condition.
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

// The first three values are those of the usual size field, and the logarithm of the number of bytes. A branch is Byte
// or Word, by its displacement. None is for an instruction that has no size.
enum class Size : uint8_t { Byte, Word, Long, None };

// Each value is the condition's four-bit field in an opcode, whose lowest bit negates the test. T and F are always true
// and always false. Hi, Ls, Cc and Cs compare unsigned numbers, and Ge, Lt, Gt and Le signed ones.
enum class Condition : uint8_t { T, F, Hi, Ls, Cc, Cs, Ne, Eq, Vc, Vs, Pl, Mi, Ge, Lt, Gt, Le };

inline Condition opposite(Condition condition) { return static_cast<Condition>(static_cast<uint8_t>(condition) ^ 1); }

// The first twelve are the manual's effective addresses. Their order is that of their encoding, on which
// m68k_forms.hpp relies.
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
    Ccr,              // the condition codes, which are the low byte of the status register
    Sr,               // the whole status register
    Usp,              // the user mode's stack pointer
    None,             // the instruction has no such operand
};

constexpr bool isRegisterDirect(Mode mode) { return mode == Mode::DataRegister || mode == Mode::AddressRegister; }
constexpr bool isStatusRegister(Mode mode) { return mode == Mode::Ccr || mode == Mode::Sr; }
constexpr bool hasIndexRegister(Mode mode) { return mode == Mode::Indexed || mode == Mode::PcIndexed; }
constexpr bool isRelativeToPc(Mode mode) { return mode == Mode::PcDisplacement || mode == Mode::PcIndexed; }
constexpr bool stepsBaseRegister(Mode mode) { return mode == Mode::PostIncrement || mode == Mode::PreDecrement; }

// Whether the operand is in memory, at an address that is formed from an address register.
constexpr bool hasBaseRegister(Mode mode) {
    return mode == Mode::Indirect || stepsBaseRegister(mode) || mode == Mode::Displacement || mode == Mode::Indexed;
}

constexpr bool isMemory(Mode mode) {
    return hasBaseRegister(mode) || mode == Mode::AbsoluteWord || mode == Mode::AbsoluteLong || isRelativeToPc(mode);
}

// Registers are numbered d0 to d7, then a0 to a7; a set of them has bit N for register N.
using RegisterSet = uint16_t;
constexpr uint8_t kA0 = 8;
constexpr uint8_t kStackPointer = 15;

struct Operand {
    Mode mode = Mode::None;
    uint8_t base = 0;        // the register itself, or the one that the address starts from
    uint8_t index = 0;       // the index register
    bool longIndex = false;  // all of it counts, instead of its sign-extended low word

    // The displacement, address, number or RegisterSet. For a Target or a PC-relative mode it is the address reached,
    // not the distance, so an Instruction means the same wherever it is placed.
    int32_t value = 0;

    bool operator==(const Operand&) const = default;
};

// The operands are in the order of the assembly text: the source, then the destination. A lone operand is `first`.
struct Instruction {
    Mnemonic mnemonic = Mnemonic::Nop;
    Size size = Size::None;
    Condition condition = Condition::T;  // of Bcc, Dbcc and Scc
    Operand first;
    Operand second;

    bool operator==(const Instruction&) const = default;
};

inline uint32_t bytesOf(Size size) { return size == Size::None ? 0 : 1U << static_cast<unsigned>(size); }

std::string_view name(Condition condition);
std::string_view name(Mnemonic mnemonic);  // in the enumerator's spelling
constexpr size_t kMnemonicCount = static_cast<size_t>(Mnemonic::Unlk) + 1;

// Whether the 68000 has this mnemonic with this size and these modes. Values play no part.
bool exists(const Instruction& instruction);

// In bytes. Values play no part.
uint32_t length(const Instruction& instruction);

struct Encoding {
    std::array<uint16_t, 5> words{};  // the longest is the opcode and two longs, as in `move.l #1,$ff0000.l`
    uint8_t count = 0;
    const char* fault = nullptr;  // set if a value does not fit; `count` is right even then
};

// The instruction must exist. `address` is where it will lie, from which distances are counted.
Encoding encode(const Instruction& instruction, uint32_t address);

// Null if the words start no 68000 instruction, or end inside one.
std::optional<Instruction> decode(std::span<const uint16_t> words, uint32_t address);

// Clock cycles with no wait states. The two differ where the time depends on what is known only at run time: a
// branch's outcome, a shift's count or an operand's bits.
struct Cycles {
    uint16_t least = 0;
    uint16_t most = 0;
};

Cycles cycles(const Instruction& instruction);

// Of the instruction itself: for a call, not those of the routine that it calls.
struct Effects {
    RegisterSet reads = 0;
    RegisterSet writes = 0;  // in whole or in part
    bool readsMemory = false;
    bool writesMemory = false;
    bool readsFlags = false;
    bool writesFlags = false;
    bool calls = false;        // a subroutine, or the handler of a trap
    bool fallsThrough = true;  // the next instruction may run after it
};

Effects effects(const Instruction& instruction);

// How an instruction treats its operand, apart from the registers that form an address.
struct Access {
    bool reads = false;
    bool writes = false;
};

// `hasSecond` tells a source from a lone operand: `asl d0,d1` reads its first operand, but `asl (a0)` changes it.
Access accessOfFirst(Mnemonic mnemonic, bool hasSecond);
Access accessOfSecond(Mnemonic mnemonic);

}  // namespace poly8::m68k
