// A function as operations on single bytes, with explicit carries. It starts in SSA form; coalescing then merges
// values into variables that are assigned more than once.
//
// A carry has one definition and one use, in one block, and no operation between them clobbers the flag. A block
// that has parameters is reached only by Jumps.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include <vector>

#include "backends/ir/function.hpp"
#include "support/bit_set.hpp"

namespace poly8::mos6502 {

// The values 0 to 255 are those literals.
using Value = uint32_t;
constexpr Value kNone = 256;
constexpr bool isLiteral(Value value) { return value < kNone; }

using BlockId = uint32_t;
constexpr BlockId kNoBlock = UINT32_MAX;

enum Register : uint8_t { A, X, Y };
inline constexpr std::array kRegisters{A, X, Y};
using Registers = std::array<Value, 3>;
constexpr Registers kNoRegisters{kNone, kNone, kNone};
constexpr uint8_t kAllRegisters = 7;
constexpr uint8_t bitOf(Register which) { return static_cast<uint8_t>(1U << which); }

struct Address {
    ir::SymbolId symbol = ir::SymbolId::None;
    int32_t offset = 0;

    Address operator+(int32_t more) const { return {symbol, offset + more}; }
    auto operator<=>(const Address&) const = default;
};

// What is known of the memory that an access reaches, to tell which accesses may change places.
struct Extent {
    ir::SymbolId object = ir::SymbolId::None;  // the variable that it stays inside, if that is known
    ir::SymbolId origin = ir::SymbolId::None;  // the address is origin + base + index + offset
    ir::ValueId base = ir::ValueId::None;
    ir::ValueId index = ir::ValueId::None;
    ir::ValueId source = ir::ValueId::None;  // the Load or Store
    int32_t offset = 0;
    uint32_t regions = UINT32_MAX;
    uint8_t byte = 0;  // which one of the source's it is
    uint8_t flags = ir::Plain;

    bool plain() const { return (flags & ir::Plain) != 0; }
};

// One byte of memory: `address`, `address,index` or `(low, high),index`.
struct Access {
    Address address;
    Value index = kNone;
    Value low = kNone;
    Value high = kNone;
    Extent extent;
    bool isExact = false;  // it makes no stray read, and is no part of an inc or a shift: see stray_reads.hpp

    bool isIndirect() const { return low != kNone; }
    bool isStatic() const { return index == kNone; }
    bool samePlace(const Access& other) const {
        return address == other.address && index == other.index && low == other.low && high == other.high;
    }
};

bool mayOverlap(const Extent& first, const Extent& second);

enum class Kind : uint8_t {
    Literal,
    LowOf,  // a byte of `address`, as an immediate operand
    HighOf,
    Variable,
    Carry,
    Memory,  // `access`, read or written by the one operation that names it
};

// What a byte can be: within the bounds, and with no bits set but those of the mask.
struct Bounds {
    uint8_t least = 0;
    uint8_t most = 255;
    uint8_t mask = 255;
};

struct ValueInfo {
    Kind kind = Kind::Variable;
    bool homed = false;   // a Variable that lives at `address`, not in the frame
    bool isHigh = false;  // of its pair
    Bounds bounds;
    Value partner = kNone;  // the other half of a pointer, which must lie next to it in zero page
    uint32_t access = 0;
    Address address;
};

enum class Carry : uint8_t { Unknown, Clear, Set, Live, OfCompare, OfSwappedCompare };

enum class Code : uint8_t {
    Removed,
    Copy,  // also loads and stores, with a Memory operand or result
    And,
    Or,
    Xor,
    Add,             // a + b + carryIn
    Subtract,        // a - b - !carryIn; with no result it is a comparison
    SignedSubtract,  // bit 7 of the result tells whether a is less than b, as signed bytes
    RotateLeft,
    RotateRight,
    SignFill,       // 255 if bit 7 of a is set, else 0
    Reduce,         // a >= b ? a - b : a, and the carry tells which
    IncrementWord,  // of (a, b), in place
    DecrementWord,
    Define,  // the result is at its home already
    Flush,   // a must be at its home from here on
    Push,
    Pop,
    PushStatus,
    Enter,  // defines the registers of a fixed convention
    Call,
    // Terminators. Block::outcomes picks the successor.
    Jump,
    BranchCompare,  // unsigned: less, equal, greater
    BranchSign,     // positive, negative
    BranchCarry,    // clear, set
    Table,          // by a, or by half of it: see TableForm
    Return,
    Leave,  // jumps to the target of `call`
    Stop,
};

constexpr size_t kLess = 0;
constexpr size_t kEqual = 1;
constexpr size_t kGreater = 2;
constexpr uint32_t kNoCall = UINT32_MAX;

struct Op {
    Code code = Code::Removed;
    Carry carryAfter = Carry::Unknown;  // where there is no carryOut, but the flag is known
    Value result = kNone;
    Value a = kNone;
    Value b = kNone;
    Value carryIn = kNone;  // 0, 1 or a Carry
    Value carryOut = kNone;
    uint32_t call = kNoCall;
    Span span;
};

// A byte that travels in memory. A result of the routine itself may have no address yet.
struct Passed {
    Address address;
    Value value = kNone;
};

// What an Enter, Call, Return or Leave passes, and where it goes.
struct Call {
    Registers arguments = kNoRegisters;
    Registers results = kNoRegisters;
    std::vector<Passed> stored;
    std::vector<Passed> fetched;
    // Flags other than the carry travel as the status byte. Once out of SSA form, a Push or a Pop stands for these.
    Value statusIn = kNone;
    Value statusOut = kNone;
    Address target;
    Value low = kNone;  // a computed target
    Value high = kNone;
    std::vector<ir::AssemblyId> assembly;    // stands in place of the jsr
    ir::ValueId source = ir::ValueId::None;  // None for a helper, which touches nothing but its frame
    BitSet written;                          // the frame cells that it may change
    uint8_t clobbers = kAllRegisters;
    bool isAssembly = false;
    bool pasted = false;
    bool recursive = false;     // it may enter this routine again
    bool popsStatus = false;    // the status byte waits on the stack
    bool pushesStatus = false;  // the status byte is to be left on the stack
    bool allowsTailCall = false;
    bool setsDecimalMode = false;    // before it
    bool clearsDecimalMode = false;  // after it
};

enum class TableForm : uint8_t {
    Stack,    // pushes the address and returns to it
    Patched,  // writes into its own jmp (table); the operand is doubled
    Indexed,  // jmp (table,x); the operand is doubled
};

struct Block {
    std::vector<Value> parameters;
    std::vector<Op> ops;              // one terminator last
    std::vector<Value> arguments;     // of a Jump
    std::vector<BlockId> successors;  // each once
    std::vector<uint16_t> outcomes;   // indices into successors
    ir::SymbolId label = ir::SymbolId::None;
    uint32_t place = 0;   // in a pinned routine, blocks are laid out by this
    float trips = 0;      // of the loop that it heads, if known
    bool isRoot = false;  // control may arrive from outside
    bool continuesComparison = false;

    BlockId target(size_t outcome) const { return successors[outcomes[outcome]]; }
    void setTargets(const std::vector<BlockId>& targets);
    std::vector<BlockId> targets() const;
};

// A cycle at the routine's entry and a byte, in one unit of cost.
struct Weights {
    float cycle = 1;
    float byte = 1;
};

struct Routine {
    Routine();

    std::vector<ValueInfo> values;
    std::vector<Access> accesses;
    std::vector<Call> calls;
    std::vector<Block> blocks;              // the first is the entry, and has no predecessors
    std::vector<Value> results;             // the Variables whose homes the callers read
    std::vector<Value> parameters;          // of a convention that is not fixed; live into the entry
    std::vector<bool> mayArriveInRegister;  // by parameter
    Weights weights;
    TableForm tableForm = TableForm::Stack;
    bool pinned = false;
    bool cmos = false;  // for a 65C02

    Kind kind(Value value) const { return values[value].kind; }
    bool isVariable(Value value) const { return kind(value) == Kind::Variable; }
    bool isMemory(Value value) const { return kind(value) == Kind::Memory; }
    Access& access(Value memory) { return accesses[values[memory].access]; }
    const Access& access(Value memory) const { return accesses[values[memory].access]; }

    // Only `(zp,x)`, with X at 0, stores through a 6502's pointer without reading there first.
    Register pointerIndex(const Access& access) const { return access.isExact && !cmos ? X : Y; }

    Value add(ValueInfo info = {});
    Value addMemory(const Access& access);
    uint32_t addCall(Call call);
    bool sameHome(Value first, Value second) const;
};

bool clobbersCarry(const Op& op);
bool isLoad(const Routine& routine, const Op& op);
bool isStore(const Routine& routine, const Op& op);
bool hasEffects(const Routine& routine, const Op& op);

// Visits every value that the operation reads, Memory ones by their parts, and kNone too. Not a Jump's arguments.
template <typename AnyRoutine, typename AnyOp, typename Visit>
void forEachUse(AnyRoutine& routine, AnyOp& op, Visit visit) {
    const auto parts = [&](Value memory) {
        auto& access = routine.access(memory);
        visit(access.index);
        visit(access.low);
        visit(access.high);
    };
    routine.isMemory(op.a) ? parts(op.a) : visit(op.a);
    routine.isMemory(op.b) ? parts(op.b) : visit(op.b);
    if (routine.isMemory(op.result) && op.result != op.a) parts(op.result);
    visit(op.carryIn);
    if (op.call == kNoCall) return;
    auto& call = routine.calls[op.call];
    for (auto& argument : call.arguments) visit(argument);
    for (auto& passed : call.stored) visit(passed.value);
    visit(call.statusIn);
    visit(call.low);
    visit(call.high);
}

// Visits the Variables and the Carry that the operation defines.
template <typename AnyRoutine, typename AnyOp, typename Visit>
void forEachDefinition(AnyRoutine& routine, AnyOp& op, Visit visit) {
    if (routine.isVariable(op.result)) visit(op.result);
    if (op.carryOut != kNone) visit(op.carryOut);
    if (op.code == Code::IncrementWord || op.code == Code::DecrementWord) {
        if (routine.isVariable(op.a)) visit(op.a);
        if (routine.isVariable(op.b)) visit(op.b);
    }
    if (op.call == kNoCall) return;
    auto& call = routine.calls[op.call];
    for (auto& result : call.results)
        if (result != kNone) visit(result);
    for (auto& passed : call.fetched) visit(passed.value);
    if (call.statusOut != kNone) visit(call.statusOut);
}

std::vector<uint32_t> countUses(const Routine& routine);
void sweep(Block& block);  // drops its Removed operations

// Skips empty blocks, joins straight lines of blocks, and empties those that nothing reaches.
void tidyBlocks(Routine& routine);

}  // namespace poly8::mos6502
