// One function of the IR, in SSA form. text.hpp shows an example, ops.inc lists the operations, and verify.cpp checks
// what the comments here promise.
//
// An instruction and the value that it gives are one thing, named by a ValueId. Instructions and blocks live in vectors
// of their function and refer to each other by index. Removing one only marks it, so an id stays valid through edits.
// Memory is not in SSA form: loads, stores and calls are ordered by their place in a block.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string_view>
#include <tuple>
#include <vector>

#include "support/source.hpp"

namespace poly8::ir {

// Indexes into the vectors of a Function (the first two) or of the Module.
enum class ValueId : uint32_t { None = UINT32_MAX };
enum class BlockId : uint32_t { Entry = 0, None = UINT32_MAX };
enum class SymbolId : uint32_t { None = UINT32_MAX };
enum class FunctionId : uint32_t { None = UINT32_MAX };
enum class ScopeId : uint32_t { Root = 0, None = UINT32_MAX };
enum class AssemblyId : uint32_t {};
using poly8::InlineSiteId;  // of support/source.hpp, since a Span can hold one

// The number of an id or of any other enum's value, for use as a subscript.
template <typename Id>
constexpr uint32_t index(Id id) {
    return static_cast<uint32_t>(id);
}

// Integers have no sign: operations do. A pointer is an I16 or an I32. The number of an integer type is chosen so that
// its width is 4 << number.
enum class Type : uint8_t { Void = 0, I8 = 1, I16 = 2, I32 = 3, Float = 4 };

constexpr bool isInteger(Type type) { return type != Type::Void && type != Type::Float; }
constexpr uint32_t bitsOf(Type integer) { return 4U << static_cast<uint32_t>(integer); }

// The bits that a constant of the type may have. A Float keeps all 64, since its size depends on the machine.
constexpr uint64_t maskOf(Type type) { return isInteger(type) ? (uint64_t{1} << bitsOf(type)) - 1 : ~uint64_t{0}; }

constexpr Type integerOfSize(uint32_t bytes) {
    if (bytes == 1) return Type::I8;
    return bytes == 2 ? Type::I16 : Type::I32;
}

// Reads the type's low bits of `bits` as a number in two's complement.
constexpr int64_t signedValue(Type integer, uint64_t bits) {
    return static_cast<int64_t>(bits << (64 - bitsOf(integer))) >> (64 - bitsOf(integer));
}

enum class Op : uint8_t {
#define OP(name, text, operands, traits) name,
#include "backends/ir/ops.inc"
#undef OP
};

enum OpTrait : uint16_t {
    // It has no effect, and may be dropped if unused. Param, Phi, Result and Flag still have their fixed places.
    Pure = 1 << 0,
    Floating = 1 << 1,  // it stands in no block, and is available everywhere. This is not about floating point
    Commutes = 1 << 2,

    Compares = 1 << 3,             // two integers, giving a bool
    Arithmetic = 1 << 4,           // on two integers, giving the type of the first: + - * / % & | ^ << >>
    MultipliesOrDivides = 1 << 5,  // remainders too: the Arithmetic that is slow on a 6502 or a 68000
    Shifts = 1 << 6,
    Resizes = 1 << 7,   // it gives an integer of another width than its operands'
    OnFloats = 1 << 8,  // it computes with floats, or converts to or from one
    ComparesFloats = 1 << 9,

    ReadsMemory = 1 << 10,
    WritesMemory = 1 << 11,
    Ordered = 1 << 12,  // it is never dropped or repeated, and keeps its order among others like it and calls
    Calls = 1 << 13,
    Terminates = 1 << 14,  // it ends a block
};

constexpr int kAny = -1;  // as a number of operands

struct OpInfo {
    std::string_view text;
    int operands;
    uint16_t traits;
};

// By index(Op).
inline constexpr OpInfo kOps[] = {
#define OP(name, text, operands, traits) {text, operands, traits},
#include "backends/ir/ops.inc"
#undef OP
};

constexpr bool has(Op op, uint16_t anyTrait) { return (kOps[index(op)].traits & anyTrait) != 0; }

// It computes an integer from integer operands alone, so evaluate() can fold it.
constexpr bool isIntegerOperation(Op op) { return has(op, Arithmetic | Compares | Resizes); }

// It computes its value from its operands alone, so it may stand anywhere after them.
constexpr bool isOperation(Op op) { return isIntegerOperation(op) || has(op, OnFloats); }

// Why a Trap stops the VM. The operands of Bounds are (index, length), and those of the AssertEq kinds are (actual,
// expected), as I32s or Floats. ConstStore has the address of the data, and the others have none. The numbers are
// those of vm::Fault.
enum class TrapKind : uint8_t {
    Bounds,
    NullPointer,
    DivisionByZero,
    Assert,
    AssertEq,
    AssertEqBool,
    AssertEqFloat,
    AssertEqUnsigned = 8,
    ConstStore
};

// Instruction::flags of an access, which is a Load or a Store.
enum AccessFlag : uint8_t {
    // The opposite of C's volatile: it is known to reach only RAM that no interrupt handler or device shares. Without
    // this flag an access keeps its count, its width and its order among others like it. Lowering sets it where the
    // access names a symbol that is not Volatile. The optimizer sets it where a pointer's origin proves it, and clears
    // it for data that a handler shares.
    Plain = 1,
    // A split array of words is one symbol, with all the low bytes in its first half and all the high bytes in its
    // second. Accesses to different halves never overlap, whatever their indexes are.
    LowLane = 2,
    HighLane = 4,
    // The address is known to be even. The 68000 needs that for a word, and otherwise goes a byte at a time.
    Aligned = 8,
    // It goes through a typed pointer, which must not be null. An untyped address of 0 is the first byte of memory. The
    // bits below this one are left to CallFlag.
    NonNull = 64,
    // It stores an item of a list, which the language puts after the evaluation of all the others. See
    // hoist_stores.hpp.
    FromList = 128,
};

// Instruction::flags of a call or an Asm. Compiled code always runs with the 6502's decimal mode off. These switch it
// on for assembly that the program runs in that mode, and off after assembly that may leave it on.
enum CallFlag : uint8_t { DecimalBefore = 16, BinaryAfter = 32 };

// Operand numbers of Load and Store.
constexpr size_t kBase = 0;
constexpr size_t kIndex = 1;
constexpr size_t kStored = 2;

// ops.inc says what `symbol`, `immediate` and `operands` mean for each operation.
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

    // What whole-program analyses have found, kept here so that it survives inlining and cloning. The defaults claim
    // nothing. A Load or Store that names no symbol reaches only the symbols whose `region` is among `regions`.
    uint32_t regions = UINT32_MAX;
    // A Param, Result, Phi or Load gives a value from `least` to `least + extent`. That interval may wrap round, so it
    // serves for signed bounds too: as an I8, -2 to 3 is a `least` of 254 and an `extent` of 5.
    uint32_t least = 0;
    uint32_t extent = UINT32_MAX;
};

struct Block {
    std::vector<ValueId> code;          // phis first, one terminator last
    std::vector<BlockId> successors;    // may repeat a block
    std::vector<BlockId> predecessors;  // each block once, in the order of the phis' operands
    // A label that assembly, data or another sub refers to. Control may arrive here from anywhere, so the block
    // is never removed or merged away, has no phis, and no value is live into it. Only in Pinned functions.
    SymbolId label = SymbolId::None;
    bool removed = false;
};

// The register or CPU flag in which an argument or a result travels. What Prog8 passes in a variable or in a virtual
// register (cx16.r0 and so on) has no Location: lowering stores it before the call, or loads it afterwards.
// clang-format off
enum class Location : uint8_t {
    Any,                  // the code generator's choice
    A, X, Y, AX, AY, XY,  // 6502; the first register of a pair has the low byte
    Carry, Zero, Negative, Overflow,
    D0, D1, D2, D3, D4, D5, D6, D7, A0, A1, A2, A3, A4, A5, A6,  // 68000, in the order of its register numbers
    Fac1, Fac2,  // the BASIC ROM's float accumulators, until mos6502/floats/rom_floats.cpp spells out their loads
};

constexpr bool is68000Register(Location location) {
    using enum Location;
    switch (location) {
        case D0: case D1: case D2: case D3: case D4: case D5: case D6: case D7:
        case A0: case A1: case A2: case A3: case A4: case A5: case A6: return true;
        default: return false;
    }
}
// clang-format on

// For sets of locations, such as Function::clobbers.
constexpr uint32_t bitOf(Location location) { return 1U << index(location); }

// One parameter or result.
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
    Code,            // an ordinary sub, and the only kind that has blocks
    Assembly,        // an asmsub: its body is `assembly`
    InlineAssembly,  // an inline asmsub: `assembly` is pasted at each call
    External,        // an extsub, at the address in its symbol's `value`; on the VM, the host service of that number
};

enum FunctionTrait : uint16_t {
    // Assembly or other subs depend on its insides: it contains assembly, or is entered at a label. It keeps its
    // signature and the order of its blocks, its variables stay in memory, it is never inlined, cloned or merged with
    // another, its storage is not overlaid, and it may clobber every register. No value is live across an Asm
    // instruction, which may define labels and jump to them.
    Pinned = 1,
    // Its address is taken, so there may be callers that the IR does not show. The signature is fixed, and has no Any
    // locations. Such a function may also be an interrupt handler.
    Escapes = 2,
    // Each recursive call has its own Automatic variables, at every optimization level. Otherwise they are static.
    Reentrant = 4,
    PreferInline = 8,
    NoReturn = 16,
    // It yields to another coroutine. Any code in the program may run before it returns, while its callers are active.
    SwitchesTasks = 32,
    FromLibrary = 64,
    // It Escapes only into `on ... call` tables and the library's calls. The program never sees its address, and so
    // cannot install it as a handler.
    OnlyCalled = 128,

    // One of the ROM's float routines, or assembly around them, that touches none of the program's memory.
    OnlyComputes = 4096,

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
    uint16_t traits = 0;  // FunctionTrait
    bool removed = false;
    Signature signature;
    // Under Prog8's convention, the variables in which it leaves the results that no register carries.
    std::vector<SymbolId> resultVariables;

    // For the kinds other than Code.
    uint32_t clobbers = UINT32_MAX;  // bitOf() each register that it may change
    std::vector<AssemblyId> assembly;

    // For the kind Code.
    std::vector<Instruction> values;  // in no meaningful order, and including removed ones: walk `blocks` instead
    std::vector<Block> blocks;        // the first is the entry, which has no predecessors
    // The Const and Address values by (type, symbol, immediate). Each exists once, so equal ones have equal ids.
    std::map<std::tuple<Type, SymbolId, int64_t>, ValueId> interned;

    bool is(uint16_t anyTrait) const { return (traits & anyTrait) != 0; }

    // Adding a value or a block, even through constant() or address(), invalidates references to the others.
    Instruction& operator[](ValueId id) { return values[index(id)]; }
    const Instruction& operator[](ValueId id) const { return values[index(id)]; }
    Block& operator[](BlockId id) { return blocks[index(id)]; }
    const Block& operator[](BlockId id) const { return blocks[index(id)]; }

    ValueId add(Instruction instruction);  // puts it in no block: see insert() in edit.hpp
    BlockId addBlock();
    ValueId constant(Type type, uint64_t value);  // cuts the value to the width of the type
    ValueId address(Type pointer, SymbolId target, int64_t offset = 0);

    bool isConstant(ValueId id) const { return (*this)[id].op == Op::Const; }
    bool isConstant(ValueId id, uint64_t value) const { return isConstant(id) && constantOf(id) == value; }
    uint64_t constantOf(ValueId id) const { return static_cast<uint64_t>((*this)[id].immediate); }  // zero-extended
    ValueId terminator(BlockId block) const { return (*this)[block].code.back(); }
    std::vector<BlockId> blockIds() const;  // those not removed, in order

    // By index(BlockId): whether the block is one of `starts`, or a path leads there from one.
    std::vector<bool> reachedFrom(const std::vector<BlockId>& starts) const;
};

// Function::values also holds constants, addresses and removed instructions, none of which is executed.
inline bool isInCode(const Instruction& instruction) { return instruction.block != BlockId::None; }

template <typename Test>
bool anyInstruction(const Function& function, Test test) {
    return std::ranges::any_of(function.values, [&](const Instruction& each) { return isInCode(each) && test(each); });
}

}  // namespace poly8::ir
