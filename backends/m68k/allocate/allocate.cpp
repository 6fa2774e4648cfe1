// Register allocation: gives every virtual register a real one, or replaces it by memory or by its constant.
//
// It works in rounds, as Chaitin's allocator does:
//
//  1. Build the interference graph, price each class of register for each live range, and colour.
//  2. Give each live range that got no colour a spill place.
//  3. Split such a range at the loops that use it, so that its piece in a loop gets another chance.
//  4. Rewrite the steps for what was spilled, or was put in a class that the instruction does not take.
//
// Steps 3 and 4 make new, short live ranges, so the next round colours everything afresh. The first round that spills
// nothing and needs no new register is the last.
//
// Spill places lie in a static frame. A short address is as fast as an offset from the stack pointer, needs no setting
// up, and leaves the stack to programs that push in one sub and pop in another. The price is that a recursive call
// overwrites the frame, so what is live in it is pushed around such a call, like a register that a call clobbers. This
// file lists those values in Transfer::saved, and saves.cpp writes the pushes.
//
// A step is one two-address instruction, `target = target OP source`, and a Place is one of its operands. A port is
// where a parameter or a result is passed: a register, memory or a flag. A Transfer records what a call or a return
// reads, gives and clobbers. A prespilled register is one that was left out of the interference graph, to keep that
// small. A colour is a real register, and the classes are data and address registers. A spill place is the slot in the
// frame, or the constant, that stands for a spilled register. A register's width is how many of its bytes hold its
// value, and 0 if no step mentions it. Its Constraint says what it may get: anything (None), a class in which all its
// steps are legal (LegalClass), or that and never memory (Unspillable), which is for the temporaries of step 4.
#include <algorithm>

#include "backends/m68k/allocate/allocation.hpp"
#include "backends/m68k/allocate/spill_places.hpp"
#include "backends/m68k/form/translate.hpp"
#include "backends/m68k/passes.hpp"
#include "support/internal_error.hpp"

namespace poly8::m68k {
namespace {

// Splitting, and the choice of an illegal class, both make new registers and so another round. After this many rounds
// neither is allowed any more. Only spilling then goes on, and that runs out of registers to spill.
constexpr int kUnconstrainedRounds = 4;

// Reaching this is a fault in the allocator, and an internal error.
constexpr int kMostRounds = 64;

// A byte's slot is a word too. Slots start at even addresses anyway, and it can then be pushed as a word.
constexpr uint8_t kNarrowestSlot = 2;

void colourGraph(Allocation& allocation) {
    const Routine& routine = allocation.routine;
    allocation.graph = findInterference(routine);

    // A piece that was split off shares the slot of the whole range. Its own steps may touch fewer bytes, but the
    // offset of the low bytes in that slot depends on the slot's width.
    for (Register number = kFirstVirtual; number < routine.registerCount; ++number) {
        Node& node = allocation.graph.nodes[number];
        if (node.isUsed() && allocation.spillPlaces[number].isMemory()) node.width = allocation.widths[number];
        allocation.widths[number] = node.width;
    }

    const std::vector<ClassCosts> costs = findClassCosts(routine, allocation.graph, allocation.spillPlaces);
    allocation.colours = colour(routine, allocation.graph, costs, allocation.constraints);
}

void giveFrameSlot(Allocation& allocation, Register number, const ReserveInFrame& reserve) {
    uint8_t& width = allocation.widths[number];
    width = std::max(width, kNarrowestSlot);
    const Port slot{reserve(width), sizeOfBytes(width)};
    allocation.spillPlaces[number] = slot.place;

    // Only a call during which this routine may run again harms the frame. `maySave` is false for such a call only if
    // it is an %asm statement, across which no value lives.
    const auto saveIfReentered = [&](Transfer& transfer) {
        if (transfer.reenters && transfer.maySave) transfer.saved.push_back(slot);
    };

    // It is not known which calls a prespilled register crosses, so it is taken to cross all.
    const Node& node = allocation.graph.nodes[number];
    std::vector<Transfer>& transfers = allocation.routine.transfers;
    if (node.isPrespilled)
        std::ranges::for_each(transfers, saveIfReentered);
    else
        for (const CrossedCall& call : node.calls) saveIfReentered(transfers[call.transfer]);
}

// True if any register was spilled in this round.
bool assignSpillPlaces(Allocation& allocation, const ReserveInFrame& reserve) {
    bool anySpilled = false;
    for (Register number = kFirstVirtual; number < allocation.routine.registerCount; ++number) {
        const bool isUsed = allocation.widths[number] != 0;
        if (!isUsed || !allocation.isSpilled(number)) continue;

        ensure(allocation.constraints[number] != Constraint::Unspillable,
               "the 68000 has too few registers for one instruction");
        anySpilled = true;

        // A constant has its spill place from the start, and a piece has that of its whole range.
        if (allocation.spillPlaces[number].kind == Kind::None) giveFrameSlot(allocation, number, reserve);
    }

    // A spilled parameter or result is passed in its slot. One that no step mentions is not passed at all.
    forEachPort(allocation.routine, [&](Port& port) {
        if (!port.place.isRegister() || !allocation.isSpilled(port.place.base)) return;

        const uint32_t width = allocation.widths[port.place.base];
        ensure(width == 0 || width >= bytesOf(port.size), "a 68000 port is wider than its place in the frame");
        port.place = width == 0 ? Place{} : allocation.placeOf(port.place.base, port.size);
    });
    return anySpilled;
}

// This runs after the last round, in which nothing was spilled, so each register that crosses a call has a colour. The
// interference graph has kept it out of the registers that a call clobbers if nothing may be pushed around that call.
void listSavedRegisters(Allocation& allocation) {
    for (Register number = kFirstVirtual; number < allocation.routine.registerCount; ++number) {
        const Node& node = allocation.graph.nodes[number];
        const Register real = allocation.colours[number];
        for (const CrossedCall& call : node.calls) {
            Transfer& transfer = allocation.routine.transfers[call.transfer];
            if ((transfer.clobbers & setOf(real)) != 0) transfer.saved.push_back({in(real), node.savedSize()});
        }
    }
}

void applyColours(Allocation& allocation) {
    Routine& routine = allocation.routine;
    for (Block& block : routine.blocks) {
        std::vector<Step> steps;
        for (const Step& step : block.steps) {
            const std::optional<LegalForm> real = allocation.withColours(step);
            ensure(real.has_value(), "a 68000 step has no instruction", step.span);

            const bool copiesOntoItself = real->step.isCopy() && real->step.source == real->step.target;
            if (!copiesOntoItself) steps.push_back(real->step);
        }
        block.steps = std::move(steps);
    }

    forEachPort(routine,
                [&](Port& port) { rename(port.place, [&](Register number) { return allocation.colours[number]; }); });
}

// Later passes join, copy and remove blocks, and have no use for loops that they would have to keep true.
void forgetLoops(Routine& routine) {
    routine.loops.clear();
    for (Block& block : routine.blocks) block.loop = kNone;
}

}  // namespace

Allocation::Allocation(Routine& routine)
    : routine(routine),
      spillPlaces(findConstants(routine)),
      constraints(routine.registerCount, Constraint::None),
      widths(routine.registerCount),
      splitDepths(routine.registerCount) {}

Register Allocation::addRegister(Constraint constraint, uint8_t width, Place spillPlace, uint32_t splitDepth) {
    spillPlaces.push_back(spillPlace);
    constraints.push_back(constraint);
    widths.push_back(width);
    splitDepths.push_back(splitDepth);
    return routine.newRegister();
}

Place Allocation::placeOf(Register number, Size size) const {
    return isSpilled(number) ? partOf(spillPlaces[number], widths[number], size) : in(number);
}

std::optional<LegalForm> Allocation::withColours(Step step) const {
    // Temporaries that are newer than the colouring get a sample register, of whatever class suits their position.
    const uint32_t targetWidth = step.target.isRegister() ? widths[step.target.base] : 0;
    rename(step, [&](Register number) { return wasInRound(number) ? colours[number] : number; });
    return legalFormOf(withSampleRegisters(step), targetWidth);
}

void allocateRegisters(Routine& routine, const ReserveInFrame& reserve) {
    Allocation allocation(routine);
    for (int round = 0;; ++round) {
        ensure(round < kMostRounds, "68000 register allocation does not end");
        if (round == kUnconstrainedRounds)
            std::ranges::replace(allocation.constraints, Constraint::None, Constraint::LegalClass);

        colourGraph(allocation);
        const bool anySpilled = assignSpillPlaces(allocation, reserve);
        if (anySpilled && round < kUnconstrainedRounds) splitAroundLoops(allocation);
        const bool anyTemporaries = insertSpillCode(allocation);
        if (!anySpilled && !anyTemporaries) break;
    }

    listSavedRegisters(allocation);
    applyColours(allocation);
    forgetLoops(routine);
}

}  // namespace poly8::m68k
