// One function in SSA form. An instruction and the value that it gives are one thing, named by a ValueId.
// Memory is not in SSA form: its operations are ordered by their place in a block.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <tuple>
#include <vector>

#include "support/source.hpp"

namespace poly8::ir {

enum class ValueId : uint32_t { None = UINT32_MAX };
enum class BlockId : uint32_t { Entry = 0, None = UINT32_MAX };
enum class SymbolId : uint32_t { None = UINT32_MAX };
enum class FunctionId : uint32_t { None = UINT32_MAX };
enum class ScopeId : uint32_t { Root = 0, None = UINT32_MAX };
enum class AssemblyId : uint32_t {};
enum class InlineSiteId : uint32_t { None = UINT32_MAX };

template <typename Id>
constexpr uint32_t index(Id id) {
    return static_cast<uint32_t>(id);
}

// Integers have no sign: operations do. A pointer is an I16 or an I32.
enum class Type : uint8_t { Void, I8, I16, I32, Float };

constexpr bool isInteger(Type type) { return type != Type::Void && type != Type::Float; }
constexpr uint32_t bitsOf(Type integer) { return 4U << static_cast<uint32_t>(integer); }
constexpr uint64_t maskOf(Type type) { return isInteger(type) ? (uint64_t{1} << bitsOf(type)) - 1 : ~uint64_t{0}; }
constexpr Type integerOfSize(uint32_t bytes) { return bytes == 1 ? Type::I8 : bytes == 2 ? Type::I16 : Type::I32; }
constexpr int64_t signedValue(Type integer, uint64_t bits) {
    return static_cast<int64_t>(bits << (64 - bitsOf(integer))) >> (64 - bitsOf(integer));
}

enum class Op : uint8_t {
#define OP(name, text, operands, traits) name,
#include "backends/ir/ops.inc"
#undef OP
};

enum OpTrait : uint16_t {
    Pure = 1,  // may be dropped if unused. Param, Phi, Result and Flag still have their fixed places
    Floating = 2,
    Commutes = 4,
    Compares = 8,
    ReadsMemory = 16,
    WritesMemory = 32,
    Ordered = 64,  // keeps its count, and its order among other Ordered operations and calls
    Calls = 128,
    Terminates = 256,
};

constexpr int kAny = -1;

struct OpInfo {
    std::string_view text;
    int operands;
    uint16_t traits;
};

inline constexpr OpInfo kOps[] = {
#define OP(name, text, operands, traits) {text, operands, traits},
#include "backends/ir/ops.inc"
#undef OP
};

constexpr bool has(Op op, uint16_t anyTrait) { return (kOps[index(op)].traits & anyTrait) != 0; }

// Assert reports nothing; Bounds (index, length); the AssertEq kinds (actual, expected) as I32s or Floats.
enum class TrapKind : uint8_t { Bounds, NullPointer, DivisionByZero, Assert, AssertEq, AssertEqBool, AssertEqFloat };

enum AccessFlag : uint8_t {
    // Known to reach only RAM that no interrupt handler or device shares. Without this flag an access keeps its
    // count, its width and its order among others like it. Lowering sets it where the access names a symbol that
    // is not Volatile; the optimizer sets it where a pointer's origin proves it, and clears it for shared data.
    Plain = 1,
    // The two halves of a split array, which is one symbol. Accesses to different halves never overlap.
    LowLane = 2,
    HighLane = 4,
    // On the 68000, the address is known to be even. Other accesses of several bytes go a byte at a time.
    Aligned = 8,
};

// Compiled code always runs with the 6502's decimal mode off. These flags of a Call or an Asm switch it around that.
enum CallFlag : uint8_t { DecimalBefore = 16, BinaryAfter = 32 };

// Operand numbers of Load and Store.
constexpr size_t kBase = 0;
constexpr size_t kIndex = 1;
constexpr size_t kStored = 2;

struct Instruction {
    Op op = Op::Unreachable;
    Type type = Type::Void;         // of the value that it gives
    uint8_t flags = 0;              // AccessFlag or CallFlag
    BlockId block = BlockId::None;  // None for Floating operations, and once it is removed
    SymbolId symbol = SymbolId::None;
    InlineSiteId inlinedAt = InlineSiteId::None;
    int64_t immediate = 0;
    Span span;
    std::vector<ValueId> operands;
    // Two facts that the optimizer records. A Load or Store that names no symbol reaches only symbols whose
    // `region` is among `regions`. A Param, Result, Phi or Load gives at most `extent` more than `least`, wrapping.
    uint32_t regions = UINT32_MAX;
    uint32_t least = 0;
    uint32_t extent = UINT32_MAX;
};

struct Block {
    std::vector<ValueId> code;          // phis first, one terminator last
    std::vector<BlockId> successors;    // may repeat a block
    std::vector<BlockId> predecessors;  // each block once, in the order of the phis' operands
    // A label that assembly, data or another sub refers to. Control may arrive here from anywhere, so the block
    // is never removed or merged away, has no phis, and no value is live into it. Only in pinned functions.
    SymbolId label = SymbolId::None;
    bool removed = false;
};

// Where an argument or result travels. Variables and virtual registers are no locations: lowering stores to
// them before a call, and loads from them after it.
// clang-format off
enum class Location : uint8_t {
    Any,                  // the code generator's choice
    A, X, Y, AX, AY, XY,  // 6502; the first register of a pair has the low byte
    Carry, Zero, Negative, Overflow,
    D0, D1, D2, D3, D4, D5, D6, D7, A0, A1, A2, A3, A4, A5, A6,
};
// clang-format on

constexpr uint32_t bitOf(Location location) { return 1U << index(location); }

struct Slot {
    Type type = Type::Void;
    Location location = Location::Any;

    bool operator==(const Slot&) const = default;
};

// On the VM every location is Any: all functions share one convention, and an indirect call may ignore results.
struct Signature {
    std::vector<Slot> parameters;
    std::vector<Slot> results;

    bool operator==(const Signature&) const = default;
};

enum class FunctionKind : uint8_t {
    Code,            // has blocks
    Assembly,        // an asmsub: its body is `assembly`
    InlineAssembly,  // an inline asmsub: `assembly` is pasted at each call
    External,        // an extsub, at its symbol's `value`; on the VM, that host service
};

enum FunctionTrait : uint16_t {
    // Assembly or other subs depend on its insides: it keeps its signature and its blocks' order, its variables
    // stay in memory, it is never inlined, cloned, overlaid or folded, and it may clobber every register. No
    // value is live across an Asm instruction, which may define labels and jump to them.
    Pinned = 1,
    // Callers that the IR does not show may exist, so the signature is fixed and has no Any locations. Such a
    // function may also be an interrupt handler.
    Escapes = 2,
    // Its Automatic variables are its own in each recursive call, at every optimization level.
    Reentrant = 4,
    PreferInline = 8,
    NoReturn = 16,
    SwitchesTasks = 32,  // a call of it runs any other code in the program, which is then live together
    FromLibrary = 64,
    OnlyCalled = 128,  // it Escapes only into `on ... call` tables and the library's calls, so its address is not known

    // The optimizer sets these four.
    InInterrupt = 256,  // it may run in an interrupt
    Handler = 512,      // an interrupt may enter compiled code here, at its start or at a label
    Isolated = 1024,    // the call graph does not show what is active while it runs, so it shares no temporaries
    Overlaps = 2048,    // it may be active in a handler and in the interrupted code at once
};

struct Function {
    SymbolId symbol = SymbolId::None;
    ScopeId scope = ScopeId::Root;  // the scope that it opens
    FunctionKind kind = FunctionKind::Code;
    uint16_t traits = 0;
    bool removed = false;
    Signature signature;
    uint32_t clobbers = UINT32_MAX;  // bitOf() each register that a function of another kind than Code may change
    std::vector<AssemblyId> assembly;
    std::vector<Instruction> values;
    std::vector<Block> blocks;  // the entry has no predecessors
    std::map<std::tuple<Type, SymbolId, int64_t>, ValueId> interned;

    bool is(uint16_t anyTrait) const { return (traits & anyTrait) != 0; }

    // Adding a value or a block, even through constant() or address(), invalidates references to the others.
    Instruction& operator[](ValueId id) { return values[index(id)]; }
    const Instruction& operator[](ValueId id) const { return values[index(id)]; }
    Block& operator[](BlockId id) { return blocks[index(id)]; }
    const Block& operator[](BlockId id) const { return blocks[index(id)]; }

    ValueId add(Instruction instruction);  // in no block yet
    BlockId addBlock();
    ValueId constant(Type type, uint64_t value);  // masks it to the type
    ValueId address(Type pointer, SymbolId target, int64_t offset = 0);

    bool isConstant(ValueId id) const { return (*this)[id].op == Op::Const; }
    bool isConstant(ValueId id, uint64_t value) const { return isConstant(id) && constantOf(id) == value; }
    uint64_t constantOf(ValueId id) const { return static_cast<uint64_t>((*this)[id].immediate); }
    ValueId terminator(BlockId block) const { return (*this)[block].code.back(); }
    std::vector<BlockId> blockIds() const;  // those not removed, in order
};

}  // namespace poly8::ir
