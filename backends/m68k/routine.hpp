// One function as 68000 steps over virtual registers, and later over real ones. It is not in SSA form.
//
// A step uses the general mnemonic, Add or Move, and `translate` picks addq, adda, moveq or clr from its operands. So
// the allocator can put a value in a data register, an address register or memory, and ask what each would cost.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "backends/assembler/cpu/m68k_instruction.hpp"
#include "backends/ir/function.hpp"

namespace poly8::m68k {

using Register = uint32_t;
constexpr Register kFirstVirtual = 16;
constexpr Register kNoRegister = UINT32_MAX;
constexpr uint32_t kNone = UINT32_MAX;  // no block, loop or transfer
constexpr RegisterSet kAllRegisters = 0x7fff;

constexpr bool isVirtual(Register number) { return number >= kFirstVirtual && number != kNoRegister; }
constexpr bool isAddressRegister(Register number) { return number >= kA0 && number < kFirstVirtual; }
constexpr RegisterSet setOf(Register real) { return static_cast<RegisterSet>(1U << real); }
constexpr bool isDataRegister(Register number) { return number < kA0; }
constexpr bool fitsByte(int64_t value) { return value == static_cast<int8_t>(value); }
constexpr bool fitsWord(int64_t value) { return value == static_cast<int16_t>(value); }
constexpr int32_t signExtended(int32_t value, Size size) {
    return size == Size::Byte ? static_cast<int8_t>(value) : size == Size::Word ? static_cast<int16_t>(value) : value;
}
constexpr Size sizeOf(ir::Type type) {
    return type == ir::Type::I8 ? Size::Byte : type == ir::Type::I16 ? Size::Word : Size::Long;
}
constexpr Size sizeOfBytes(uint32_t bytes) { return bytes == 1 ? Size::Byte : bytes == 2 ? Size::Word : Size::Long; }

enum class Kind : uint8_t {
    None,
    Register,
    Immediate,
    Ccr,
    List,
    Absolute,
    Indirect,
    PostIncrement,
    PreDecrement,
    Indexed
};

struct Place {
    Kind kind = Kind::None;
    bool longIndex = false;
    bool isNear = false;      // the symbol plus the value is sure to fit a displacement
    bool isVolatile = false;  // the access must happen, just as it is
    Register base = kNoRegister;
    Register index = kNoRegister;
    assembler::SymbolId symbol = assembler::SymbolId::None;
    int32_t value = 0;  // added to the symbol: the number, the address, the displacement, or a List's RegisterSet

    bool operator==(const Place&) const = default;
    bool isMemory() const { return kind >= Kind::Absolute; }
    bool isRegister() const { return kind == Kind::Register; }
    bool is(Register number) const { return isRegister() && base == number; }
    bool isNumber() const { return kind == Kind::Immediate && symbol == assembler::SymbolId::None; }
    bool isAddress() const { return kind == Kind::Immediate && !isNumber(); }
    bool isNumber(int32_t number) const { return isNumber() && value == number; }
    bool mayBeShort() const { return symbol != assembler::SymbolId::None || fitsWord(value); }
    bool mentions(Register number) const { return base == number || index == number; }
    bool steps() const { return kind == Kind::PostIncrement || kind == Kind::PreDecrement; }
};

inline Place in(Register number) { return {.kind = Kind::Register, .base = number}; }
inline Place number(int64_t value) { return {.kind = Kind::Immediate, .value = static_cast<int32_t>(value)}; }
inline Place at(Register base, int32_t offset = 0) { return {.kind = Kind::Indirect, .base = base, .value = offset}; }
inline Place absolute(assembler::SymbolId symbol, int32_t offset = 0) {
    return {.kind = Kind::Absolute, .symbol = symbol, .value = offset};
}
inline Place immediate(Place address) {
    address.kind = Kind::Immediate;
    return address;
}
constexpr Place kPush{.kind = Kind::PreDecrement, .base = kStackPointer};
constexpr Place kPop{.kind = Kind::PostIncrement, .base = kStackPointer};

// Parts of real registers, and flags. Each register has three lanes: its lowest byte, the next, and its upper word.
using Lanes = uint64_t;
constexpr Lanes kZeroAndSign = Lanes{1} << 48;
constexpr Lanes kCarryAndOverflow = Lanes{1} << 49;
constexpr Lanes kExtend = Lanes{1} << 50;
constexpr Lanes kFlags = kZeroAndSign | kCarryAndOverflow | kExtend;

constexpr Lanes lanesOf(Register real, Size size = Size::Long) {
    return ((Lanes{2} << static_cast<unsigned>(size)) - 1) << 3 * real;
}
Lanes lanesOfSet(RegisterSet set);
RegisterSet registersIn(Lanes lanes);

// A step with one operand has only a target. Each block ends in Bra, Bcc, Dbcc, Jmp, Rts, or Nop for a dead end.
// Adda and Movea are for words that are sign-extended. A Jsr without a target is assembly, which is pasted. A Jmp
// with successors goes through a table, by the word in its target register.
struct Step {
    Mnemonic mnemonic = Mnemonic::Nop;
    Size size = Size::Long;
    Place source;
    Place target;
    bool keepsUpper = false;  // a move into a register whose higher bytes still matter
    Condition condition = Condition::T;
    uint32_t transfer = kNone;  // of a Jsr, an Rts, or a Jmp that leaves
    Span span;

    bool isVolatile() const { return source.isVolatile || target.isVolatile; }
    bool isCopy() const {
        return mnemonic == Mnemonic::Move && source.isRegister() && target.isRegister() && !keepsUpper;
    }
};

// A virtual register, a real one, or memory, and how much of it counts.
struct Port {
    Place place;
    Size size = Size::Long;
};

// What passes between this routine and other code at a call or a return.
struct Transfer {
    Lanes reads = 0;
    Lanes gives = 0;
    RegisterSet clobbers = 0;
    bool maySave = true;    // registers may wait on the stack during it
    bool reenters = false;  // this routine may run again during it
    bool mayJump = false;   // it works as a tail call
    std::vector<ir::AssemblyId> assembly;
    bool pasted = false;
    std::vector<Port> saved;  // what must be pushed before it, and popped after
};

struct Block {
    std::vector<Step> steps;
    std::vector<uint32_t> successors;  // a Bcc's or Dbcc's target comes first; none repeats but in a table
    double frequency = 1;
    uint32_t loop = kNone;  // the innermost
    assembler::SymbolId label = assembler::SymbolId::None;
    bool anchored = false;  // code that is not shown here may enter it
};

struct Loop {
    uint32_t header = kNone;
    uint32_t preheader = kNone;  // the only way in, if there is such a block
    uint32_t parent = kNone;
    uint32_t depth = 1;
};

// What a cycle and a byte weigh.
struct Costs {
    double cycle = 1;
    double byte = 0;

    bool favourSize() const { return byte > cycle; }
    double of(double frequency, double cycles, double bytes) const { return frequency * cycles * cycle + bytes * byte; }
};

struct Routine {
    std::vector<Block> blocks;  // the entry first. One without steps is gone
    std::vector<Loop> loops;    // each before those inside it
    std::vector<Transfer> transfers;
    // Those whose places the allocator chooses. Parameters hold their values on entry, and results at each Rts.
    std::vector<Port> parameters;
    std::vector<Port> results;
    Register registerCount = kFirstVirtual;
    Costs costs;
    bool pinned = false;  // blocks keep their order, and nothing is moved past assembly

    Register newRegister() { return registerCount++; }
    bool contains(uint32_t loop, uint32_t block) const;
    std::vector<std::vector<uint32_t>> predecessors() const;
};

// One mention of a register in a step. A size of None means that it is not read, or not written.
struct Mention {
    Register number = kNoRegister;
    Size read = Size::None;
    Size written = Size::None;
    bool replaces = false;  // nothing of the old value matters afterwards
    bool inAddress = false;
};

struct Mentions {
    std::array<Mention, 4> items;
    uint8_t count = 0;

    const Mention* begin() const { return items.data(); }
    const Mention* end() const { return items.data() + count; }
};

// Those in its operands: not those of its Transfer.
Mentions mentionsOf(const Step& step);
Access accessOfTarget(const Step& step);

template <typename Renaming>
void rename(Place& place, Renaming renaming) {
    if (place.base != kNoRegister) place.base = renaming(place.base);
    if (place.index != kNoRegister) place.index = renaming(place.index);
}

template <typename Renaming>
void rename(Step& step, Renaming renaming) {
    rename(step.source, renaming);
    rename(step.target, renaming);
}

// With each virtual register in a real one of the class that the step wants.
Step idealised(Step step);

// The 68000's instruction for a step with real registers, if it has one. Not for branches and pasted assembly.
std::optional<assembler::Instruction> translate(const Step& step);

struct Price {
    uint32_t cycles = 0;
    uint32_t bytes = 0;
};

// Null if the 68000 cannot do the step. Symbols are taken to have short addresses.
std::optional<Price> priceOf(const Step& step);

}  // namespace poly8::m68k
