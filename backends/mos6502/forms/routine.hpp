// The first machine-level form: one function as operations on single bytes, with explicit carries. No register is
// chosen yet. The 16-bit sum `total + n`, for example, is
//
//     %3, c0 = add %0, %2, clc
//     %4 = add %1, #0, c0
//
// A routine starts in SSA form, where blocks have parameters in place of phis. Leaving SSA form and coalescing then
// merge its values into variables that are assigned more than once. At every stage:
//
// - A carry is defined once and used at most once, in the same block, and nothing between the two clobbers the flag.
//   So a carry never has to be saved.
// - A block that has parameters is reached only by Jumps, so there is always a place for an edge's copies.
// - A Memory value is named by just one operation, which is the one that reads or writes that memory.
//
// ops.inc lists the operations, text.hpp prints a routine, and verify.hpp checks one.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "backends/ir/function.hpp"
#include "support/bit_set.hpp"

namespace poly8::mos6502 {

// An index into Routine::values. The values 0 to 255 are those literals, so `op.b == 1` asks for the constant 1.
// kNone has an entry too, so a table by Value can be indexed with an absent operand.
using Value = uint32_t;
constexpr Value kNone = 256;
constexpr Value kFirstNonLiteral = kNone + 1;

constexpr bool isLiteral(Value value) { return value < kNone; }
constexpr bool isPlusOrMinusOne(Value addend) { return addend == 1 || addend == 255; }

using BlockId = uint32_t;
constexpr BlockId kEntryBlock = 0;
constexpr BlockId kNoBlock = UINT32_MAX;

enum Register : uint8_t { A, X, Y };
inline constexpr std::array kRegisters{A, X, Y};

using Registers = std::array<Value, 3>;  // a value for each Register
constexpr Registers kNoRegisters{kNone, kNone, kNone};

// Sets of registers are bits, which are also those of isa::Resources.
constexpr uint8_t bitOf(Register which) { return static_cast<uint8_t>(1U << which); }
constexpr uint8_t kAllRegisters = bitOf(A) | bitOf(X) | bitOf(Y);

// With no symbol, the offset is the whole address.
struct Address {
    ir::SymbolId symbol = ir::SymbolId::None;
    int32_t offset = 0;

    Address operator+(int32_t more) const { return {symbol, offset + more}; }
    auto operator<=>(const Address&) const = default;
};

// What the IR knew of the byte that an access reaches. Passes use it to tell which accesses may change places.
struct AliasInfo {
    ir::SymbolId object = ir::SymbolId::None;  // the variable that it stays inside, if that is known
    ir::SymbolId origin = ir::SymbolId::None;  // the address is origin + base + index + offset
    ir::ValueId base = ir::ValueId::None;
    ir::ValueId index = ir::ValueId::None;
    ir::ValueId source = ir::ValueId::None;  // the IR's Load or Store; None for an access that the generator made up
    int32_t offset = 0;
    uint32_t regions = UINT32_MAX;  // as in ir::Instruction: the groups of variables that a pointer may reach
    uint8_t byte = 0;               // which of the source's bytes it is, the lowest being 0
    uint8_t flags = ir::Plain;      // of ir::AccessFlag

    // Ordinary RAM. Any other access may reach a device or an interrupt handler's data, and keeps its count and order.
    bool isPlain() const { return (flags & ir::Plain) != 0; }
};

bool mayOverlap(const AliasInfo& first, const AliasInfo& second);

// One byte of memory, in one of three addressing modes: `address`, `address,index` or `(low, high),index`.
struct Access {
    Address address;
    Value index = kNone;
    Value low = kNone;  // the halves of a pointer
    Value high = kNone;
    AliasInfo alias;
    // It may reach a device that a read changes, so it must be exactly one bus access: no instruction with a stray
    // read may do it, nor an inc or a shift. See stray_reads.hpp.
    bool isExact = false;

    bool isAbsolute() const { return index == kNone; }
    bool isIndirect() const { return low != kNone; }
    bool samePlace(const Access& other) const {
        return address == other.address && index == other.index && low == other.low && high == other.high;
    }
};

enum class Kind : uint8_t {
    Literal,
    LowOf,  // a byte of ValueInfo::address, as an immediate operand: #<table
    HighOf,
    Variable,  // a virtual register of one byte
    Carry,     // the carry flag, on its way from one operation to another
    Memory,    // stands for ValueInfo::access as an operand or a result
};

// What a byte can be: from `least` to `most`, and with no bits set but those of the mask.
struct Bounds {
    uint8_t least = 0;
    uint8_t most = 255;
    uint8_t mask = 255;
};

// A Variable's *home* is the byte of memory that holds it while no register does. Coalescing gives some Variables a
// variable of the program, or a callee's parameter, as their home. The others get a frame cell after selection, if
// they need memory at all.
struct ValueInfo {
    Kind kind = Kind::Variable;
    bool hasHome = false;  // at `address`
    bool isHighHalf = false;
    Bounds bounds;
    Value otherHalf = kNone;  // of a pointer, whose halves must have neighbouring homes for `(zp),y`
    uint32_t access = 0;      // of a Memory value: an index into Routine::accesses
    Address address;
};

// What is known of the CPU's carry flag at some point.
enum class CarryFlag : uint8_t {
    Unknown,
    Clear,
    Set,
    Live,              // it holds a Carry value, which a later operation needs
    OfCompare,         // after a BranchCompare: set if a >= b
    OfSwappedCompare,  // set if b >= a
};

enum class Code : uint8_t {
#define OP(name, text, operands, traits) name,
#include "backends/mos6502/forms/ops.inc"
#undef OP
};

enum CodeTrait : uint16_t {
    Computes = 1,            // it may have a result
    FoldsLoads = 2,          // its operands may be Memory values, once the routine is scheduled
    Bitwise = 4,             // commutative and associative
    TakesCarry = 8,          // it needs a carryIn. One that HasCall may have one too, as an argument
    ClobbersCarry = 16,      // it changes the flag, and may have a carryOut
    HasEffects = 32,         // it stays even if nothing uses its results
    Barrier = 64,            // the scheduler moves nothing across it
    HasCall = 128,           // Op::call says what it passes
    Terminates = 256,        // it ends a block
    Exits = 512,             // it has no successors
    AfterCoalescing = 1024,  // it does not occur in SSA form
};

struct CodeInfo {
    std::string_view text;
    int operands;
    uint16_t traits;
};

inline constexpr CodeInfo kCodes[] = {
#define OP(name, text, operands, traits) {text, operands, traits},
#include "backends/mos6502/forms/ops.inc"
#undef OP
};

constexpr const CodeInfo& infoOf(Code code) { return kCodes[static_cast<size_t>(code)]; }
constexpr bool has(Code code, uint16_t anyTrait) { return (infoOf(code).traits & anyTrait) != 0; }

// The outcomes of a BranchCompare.
constexpr size_t kLess = 0;
constexpr size_t kEqual = 1;
constexpr size_t kGreater = 2;

constexpr uint32_t kNoCall = UINT32_MAX;

struct Op {
    Code code = Code::Removed;
    // Clear or Set where there is no carryOut, but the operands' bounds decide the flag. It saves a clc or a sec.
    CarryFlag carryAfter = CarryFlag::Unknown;
    Value result = kNone;
    Value a = kNone;
    Value b = kNone;
    Value carryIn = kNone;  // 0, 1 or a Carry
    Value carryOut = kNone;
    uint32_t call = kNoCall;  // an index into Routine::calls
    Span span;
};

// An argument or a result that travels in memory. A result of the routine itself may have no address yet.
struct PassedInMemory {
    Address address;
    Value value = kNone;
};

// What an Enter, Call, Return or JumpOut passes, and where it goes. The arguments of a Return are the routine's
// results, and the results of an Enter are its parameters.
struct Call {
    Registers arguments = kNoRegisters;
    Registers results = kNoRegisters;
    std::vector<PassedInMemory> memoryArguments;
    std::vector<PassedInMemory> memoryResults;
    // Flags other than the carry travel as the whole status byte. Out of SSA form a Push before the call and a Pop
    // after it stand for these two: see popsStatus and pushesStatus.
    Value statusIn = kNone;
    Value statusOut = kNone;
    Address target;
    Value low = kNone;  // the halves of a pointer to the target, if that is computed
    Value high = kNone;
    std::vector<ir::AssemblyId> assembly;    // stands in place of the jsr, if isAssembly
    ir::ValueId source = ir::ValueId::None;  // the IR's call; None for a helper, which touches only its frame cells
    BitSet writtenCells;                     // the frame cells that it may change, by Frames::numberOf
    uint8_t clobbers = kAllRegisters;
    bool isAssembly = false;
    bool isPasted = false;           // the assembly is an inline asmsub's body, whose labels are local to each copy
    bool mayReenter = false;         // this routine may run again before the call returns, and overwrite its own cells
    bool popsStatus = false;         // a plp comes right before it
    bool pushesStatus = false;       // a php comes right after it
    bool allowsTailCall = false;     // the callee does not look at its return address, so a jmp may replace jsr / rts
    bool setsDecimalMode = false;    // a sed comes before it
    bool clearsDecimalMode = false;  // a cld comes after it
};

// How a JumpTable is done: finish/layout.cpp shows the instructions. For the last two, whose tables hold words, the
// operand is twice the number of the outcome.
enum class TableForm : uint8_t {
    Stack,    // pushes the target's address, and returns to it
    Patched,  // writes into the operand of its own jmp (table)
    Indexed,  // the 65C02's jmp (table,x)
};

// A block with no operations has been removed.
struct Block {
    std::vector<Value> parameters;
    std::vector<Op> ops;              // one terminator last
    std::vector<Value> arguments;     // of a Jump, for its target's parameters
    std::vector<BlockId> successors;  // each once
    std::vector<uint16_t> outcomes;   // for each outcome of the terminator, an index into successors
    ir::SymbolId label = ir::SymbolId::None;
    uint32_t sourceOrder = 0;  // the number of the IR block that it came from
    float tripCount = 0;       // of the loop that it heads; 0 if that is not known
    bool isRoot = false;       // control may arrive from outside: it is the entry, or has a label or assembly
    // It compares further bytes of the same two numbers as its predecessor, whose bytes did not decide. The loads of
    // those bytes may then move into it.
    bool continuesComparison = false;

    BlockId target(size_t outcome) const { return successors[outcomes[outcome]]; }
    std::vector<BlockId> targets() const;  // by outcome
    void setTargets(const std::vector<BlockId>& targets);
};

// Makes time and size comparable: the cost of one cycle in code that runs once for each call, and that of one byte.
struct Weights {
    float cycle = 1;
    float byte = 1;
};

struct Routine {
    Routine();

    std::vector<ValueInfo> values;
    std::vector<Access> accesses;
    std::vector<Call> calls;
    std::vector<Block> blocks;  // the first is the entry, and has no predecessors

    // These three serve a routine that chooses its own convention. With a fixed one they are empty, and it has an
    // Enter.
    std::vector<Value> parameters;          // live into the entry; kNone once one is found to be unused
    std::vector<bool> mayArriveInRegister;  // by parameter
    std::vector<Value> results;             // the Variables whose homes the callers read

    Weights weights;
    TableForm tableForm = TableForm::Stack;
    // As ir::Pinned: it has assembly, or labels that other code may jump to. It keeps its blocks and their order.
    bool isPinned = false;
    bool is65C02 = false;

    Kind kind(Value value) const { return values[value].kind; }
    bool isVariable(Value value) const { return kind(value) == Kind::Variable; }
    bool isMemory(Value value) const { return kind(value) == Kind::Memory; }
    bool isCarry(Value value) const { return kind(value) == Kind::Carry; }
    Access& access(Value memory) { return accesses[values[memory].access]; }
    const Access& access(Value memory) const { return accesses[values[memory].access]; }

    // The register that indexes an access through a pointer. On the 6502, `sta (zp),y` reads its address first, so an
    // exact store is `sta (zp,x)` with X at 0. The 65C02 has `sta (zp)` for that.
    Register pointerIndex(const Access& access) const { return access.isExact && !is65C02 ? X : Y; }

    // These invalidate references into the table that they add to.
    Value addValue(ValueInfo info = {});
    Value addCarry() { return addValue({.kind = Kind::Carry}); }
    Value addMemory(const Access& access);
    uint32_t addCall(Call call);

    bool sameHome(Value first, Value second) const;
};

inline bool clobbersCarry(const Op& op) { return has(op.code, ClobbersCarry); }
inline bool isRotation(const Op& op) { return op.code == Code::RotateLeft || op.code == Code::RotateRight; }
inline bool isWordStep(const Op& op) { return op.code == Code::IncrementWord || op.code == Code::DecrementWord; }

// `v = v + 1` or `v = v - 1`, which only occurs once SSA form is left.
inline bool stepsCounter(const Op& op) { return op.code == Code::Add && op.result == op.a && isPlusOrMinusOne(op.b); }

bool isLoad(const Routine& routine, const Op& op);
bool isStore(const Routine& routine, const Op& op);

// Whether the operation must stay even if nothing uses its results.
bool hasEffects(const Routine& routine, const Op& op);

// Visits every value that the operation reads: a, b, the address of a Memory result, the carry, and what a call passes.
// A Memory value is visited by its index and pointer. Literals and kNone are visited too, but not a Jump's arguments,
// which belong to the block. If the routine and the operation are not const, the visitor may replace the values.
template <typename AnyRoutine, typename AnyOp, typename Visit>
void forEachUse(AnyRoutine& routine, AnyOp& op, Visit visit) {
    const auto visitAddress = [&](Value memory) {
        auto& access = routine.access(memory);
        visit(access.index);
        visit(access.low);
        visit(access.high);
    };
    const auto visitOperand = [&](auto& operand) {
        if (routine.isMemory(operand))
            visitAddress(operand);
        else
            visit(operand);
    };

    visitOperand(op.a);
    visitOperand(op.b);
    // An operation that changes memory in place has one Memory value as both its operand and its result.
    if (routine.isMemory(op.result) && op.result != op.a) visitAddress(op.result);
    visit(op.carryIn);

    if (op.call == kNoCall) return;
    auto& call = routine.calls[op.call];
    for (auto& argument : call.arguments) visit(argument);
    for (auto& passed : call.memoryArguments) visit(passed.value);
    visit(call.statusIn);
    visit(call.low);
    visit(call.high);
}

// Visits the Variables and the Carry that the operation defines.
template <typename AnyRoutine, typename AnyOp, typename Visit>
void forEachDefinition(AnyRoutine& routine, AnyOp& op, Visit visit) {
    if (routine.isVariable(op.result)) visit(op.result);
    if (op.carryOut != kNone) visit(op.carryOut);
    if (isWordStep(op)) {
        if (routine.isVariable(op.a)) visit(op.a);
        if (routine.isVariable(op.b)) visit(op.b);
    }

    if (op.call == kNoCall) return;
    auto& call = routine.calls[op.call];
    for (auto& result : call.results)
        if (result != kNone) visit(result);
    for (auto& passed : call.memoryResults) visit(passed.value);
    if (call.statusOut != kNone) visit(call.statusOut);
}

// Visits the Access of each Memory operand and result: twice, where the operation changes it in place.
template <typename Visit>
void forEachAccess(const Routine& routine, const Op& op, Visit visit) {
    for (const Value operand : {op.a, op.b, op.result})
        if (routine.isMemory(operand)) visit(routine.access(operand));
}

std::vector<uint32_t> countUses(const Routine& routine);                     // by Value, Jumps' arguments included
std::vector<std::vector<BlockId>> findPredecessors(const Routine& routine);  // by block
void eraseRemoved(Block& block);

}  // namespace poly8::mos6502
