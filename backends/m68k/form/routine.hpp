// The 68000 generator's machine-level form. A Routine is one function, as basic blocks of steps.
//
// A step is a two-address instruction, `target = target OP source`, with a general mnemonic such as Add or Move. Which
// of addq, adda, moveq or clr it becomes follows from its operands (translate.hpp). So the register allocator can try a
// value in a data register, in an address register and in memory without selecting again, and ask what each would cost.
//
// Registers are virtual at first and real after allocation. The form is not SSA: a virtual register may be written any
// number of times. text.hpp shows the form, and verify.hpp lists what it promises at each stage.
#pragma once

#include <cstdint>
#include <vector>

#include "backends/ir/function.hpp"
#include "backends/m68k/form/lanes.hpp"
#include "backends/m68k/form/mnemonic_traits.hpp"
#include "backends/m68k/form/place.hpp"

namespace poly8::m68k {

constexpr uint32_t kNone = UINT32_MAX;  // no block, loop or transfer
constexpr uint32_t kEntryBlock = 0;

constexpr Size sizeOf(ir::Type type) {
    if (type == ir::Type::I8) return Size::Byte;
    return type == ir::Type::I16 ? Size::Word : Size::Long;
}

// A step with one operand has only a target.
struct Step {
    Mnemonic mnemonic = Mnemonic::Nop;
    Size size = Size::Long;
    Place source;
    Place target;
    // For a Move into a register: the bytes above `size` belong to the value, and must survive. After any other Move
    // they are undefined, so it starts a new live range and may be made wider.
    bool keepsUpper = false;
    Condition condition = Condition::T;
    uint32_t transfer = kNone;  // index in Routine::transfers, for a Jsr, an Rts, or a Jmp that leaves the routine
    Span span;

    bool isVolatile() const { return source.isVolatile || target.isVolatile; }

    bool isCopy() const {
        return mnemonic == Mnemonic::Move && source.isRegister() && target.isRegister() && !keepsUpper;
    }
    bool clearsRegister() const { return mnemonic == Mnemonic::Move && source.isNumber(0) && target.isRegister(); }

    // The word in the target register picks one of the block's successors. The jump destroys it.
    bool jumpsThroughTable() const { return mnemonic == Mnemonic::Jmp && transfer == kNone; }
};

template <typename Renaming>
void rename(Step& step, Renaming renaming) {
    rename(step.source, renaming);
    rename(step.target, renaming);
}

// Where a parameter, a result or a saved value is, and how much of that place counts.
struct Port {
    Place place;
    Size size = Size::Long;
};

// What a call, a return or a jump to other code does with real registers and flags: its implicit operands.
struct Transfer {
    Lanes reads = 0;           // the arguments of a call, or the results at a return
    Lanes gives = 0;           // the results of a call
    RegisterSet clobbers = 0;  // what the callee may change
    bool maySave = true;       // values may be pushed around it, since the callee leaves the stack as it finds it
    bool reenters = false;     // this routine may run again during it, and would then overwrite its own static frame
    bool mayJump = false;      // it may become a tail call
    std::vector<ir::AssemblyId> assembly;  // written out in place of the call
    bool pasted = false;                   // `assembly` is the body of an inline asmsub, which may be pasted many times
    std::vector<Port> saved;               // set by the allocator: what must be pushed before it, and popped after
};

struct Block {
    std::vector<Step> steps;  // the last one, and no other, has the trait EndsBlock
    // A Bcc's or Dbcc's target comes first, and then the block where it falls through. A table may repeat a block.
    std::vector<uint32_t> successors;
    double frequency = 1;                                   // estimated runs for one call of the routine
    uint32_t loop = kNone;                                  // the innermost
    assembler::SymbolId label = assembler::SymbolId::None;  // one that the program wrote
    bool hasOutsideEntry = false;  // code that is not shown here may jump to its label, or into assembly in it

    bool isRemoved() const { return steps.empty(); }
    bool endsIn(Mnemonic mnemonic) const { return !isRemoved() && steps.back().mnemonic == mnemonic; }
};

struct Loop {
    uint32_t header = kNone;
    uint32_t preheader = kNone;  // if there is one: the only block that enters the loop, which it does by a Bra
    uint32_t parent = kNone;
    uint32_t depth = 1;
};

// What some code takes to run once, and its length.
struct Price {
    uint32_t cycles = 0;
    uint32_t bytes = 0;
};

constexpr Price kRegisterMove{.cycles = 4, .bytes = 2};

// Turns cycles and bytes into one cost, which every pass minimizes.
struct CostModel {
    double perCycle = 1;
    double perByte = 0;

    bool favoursSize() const { return perByte > perCycle; }

    double of(Price price, double frequency = 1) const {
        return frequency * price.cycles * perCycle + price.bytes * perByte;
    }
};

// For speed, a word of code must save half a cycle for each call. For size, a byte outweighs 250 cycles, so time only
// breaks ties.
constexpr CostModel kForSpeed{.perCycle = 1, .perByte = 0.25};
constexpr CostModel kForSize{.perCycle = 0.004, .perByte = 1};

struct Routine {
    std::vector<Block> blocks;  // the entry first. A removed block keeps its number
    std::vector<Loop> loops;    // each before those inside it. Allocation is their last user, and clears them
    std::vector<Transfer> transfers;
    std::vector<uint32_t> order;  // set by layout: the blocks as they lie in memory

    // If the allocator chooses the calling convention, it does so by giving places to these. Parameters hold their
    // values on entry, and results at each Rts.
    std::vector<Port> parameters;
    std::vector<Port> results;
    // If the convention is fixed, this is what callers set, and the Transfer of each Rts reads the results.
    Lanes receives = 0;

    Register registerCount = kFirstVirtual;
    CostModel costs = kForSpeed;
    bool pinned = false;  // assembly or other subs depend on its insides, so its blocks keep their order

    Register newRegister() { return registerCount++; }
    bool isEntry(uint32_t block) const { return block == kEntryBlock || blocks[block].hasOutsideEntry; }
    bool contains(uint32_t loop, uint32_t block) const;

    // By block, in ascending order and without repeats.
    std::vector<std::vector<uint32_t>> predecessors() const;
};

// Visits the parameters and then the results. `AnyRoutine` is Routine, const or not.
template <typename AnyRoutine, typename Visit>
void forEachPort(AnyRoutine& routine, Visit visit) {
    for (auto& port : routine.parameters) visit(port);
    for (auto& port : routine.results) visit(port);
}

}  // namespace poly8::m68k
