// Pushes the values that the allocator listed for each call (Transfer::saved), and pops them after it. All saving is
// the caller's, since it knows both what is live and what the callee clobbers.
//
//     jsr f     ->     move.w d2,-(sp); move.l a1,-(sp); jsr f; move.l (sp)+,a1; move.w (sp)+,d2
//
// The pushes come after the arguments are set, and the pops before the results are read. That matters where flags go
// into the call or come out of it, because a move changes them. Registers then go by movem, which does not. Memory
// cannot, so around those moves the flags wait in the frame.
//
// A step is one instruction. A call's Transfer records which registers and flags it `reads` and `gives`. Each saved
// Port is a place and a size: a register that the callee clobbers, or a slot of the routine's static frame if the call
// may run this routine again. No saved register holds a result, so the pops destroy none.
#include <algorithm>

#include "backends/m68k/passes.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

// From how many registers on a pair of movem replaces single moves. The pair is 8 bytes, where each register's moves
// are 4. In time it also wins from 3 registers on: 20 + 8n cycles for n words, against 16n. The higher number for speed
// is a heuristic; single moves have the advantage that the peephole passes can still improve them.
constexpr size_t kLeastForMovemForSize = 3;
constexpr size_t kLeastForMovemForSpeed = 6;

// The saved registers, each once.
std::vector<Port> registersToSave(const Transfer& call) {
    std::vector<Port> registers;
    for (const Port& port : call.saved) {
        if (!port.place.isRegister()) continue;

        // Two live values share a register if one is a copy of the other, or of its low part.
        const auto known = std::ranges::find(registers, port.place, &Port::place);
        if (known == registers.end())
            registers.push_back(port);
        else
            known->size = std::max(known->size, port.size);
    }
    return registers;
}

bool passesFlags(const Transfer& call) { return ((call.reads | call.gives) & kFlags) != 0; }

bool prefersMovem(const Routine& routine, const Transfer& call, const std::vector<Port>& registers) {
    if (registers.empty()) return false;
    if (passesFlags(call)) return true;
    if (routine.costs.favoursSize()) return registers.size() >= kLeastForMovemForSize;

    // A movem has one size, so among longs it would move the words as longs too, which is no quicker than word moves.
    const bool haveOneSize =
        std::ranges::all_of(registers, [&](const Port& port) { return port.size == registers[0].size; });
    return haveOneSize && registers.size() >= kLeastForMovemForSpeed;
}

// In order: memory first, and then registers.
std::vector<Step> pushesFor(const Routine& routine, const Transfer& call) {
    std::vector<Step> pushes;
    for (const Port& port : call.saved)
        if (!port.place.isRegister()) pushes.push_back({Move, port.size, port.place, kPush});

    const std::vector<Port> registers = registersToSave(call);
    if (!prefersMovem(routine, call, registers)) {
        for (const Port& port : registers) pushes.push_back({Move, port.size, port.place, kPush});
        return pushes;
    }

    // A List's `value` is its set of registers. A movem of words sign-extends what it pops, which is harmless: a value
    // that is saved as a word has nothing in its upper word.
    Step movem{Movem, Size::Word, {.kind = Kind::List}, kPush};
    for (const Port& port : registers) {
        movem.source.value |= setOf(port.place.base);
        movem.size = std::max(movem.size, port.size);
    }
    pushes.push_back(movem);
    return pushes;
}

void addWithSaves(const Routine& routine, const Step& call, const ReserveInFrame& reserve, std::vector<Step>& output) {
    const Transfer& transfer = routine.transfers[call.transfer];
    const std::vector<Step> pushes = pushesFor(routine, transfer);
    std::vector<Step> pops;
    for (auto push = pushes.rbegin(); push != pushes.rend(); ++push)
        pops.push_back({push->mnemonic, push->size, kPop, push->source});

    // With flags about, registers go by movem, and memory comes first. So a first push that is a Move means that there
    // is memory to save. The flags' slot is never live across the call itself, so recursion does it no harm.
    const bool parksFlags = passesFlags(transfer) && !pushes.empty() && pushes[0].mnemonic == Move;
    const Place flagSlot = parksFlags ? reserve(bytesOf(Size::Word)) : Place{};
    const auto add = [&](Step step) {
        step.span = call.span;
        output.push_back(step);
    };
    const auto addKeepingFlags = [&](const std::vector<Step>& moves) {
        if (parksFlags) add({Move, Size::Word, kCcr, flagSlot});
        for (const Step& move : moves) add(move);
        if (parksFlags) add({Move, Size::Word, flagSlot, kCcr});
    };

    addKeepingFlags(pushes);
    add(call);
    addKeepingFlags(pops);
}

}  // namespace

void saveAroundCalls(Routine& routine, const ReserveInFrame& reserve) {
    for (Block& block : routine.blocks) {
        std::vector<Step> output;
        for (const Step& step : block.steps) {
            if (step.mnemonic == Jsr)
                addWithSaves(routine, step, reserve, output);
            else
                output.push_back(step);
        }
        block.steps = std::move(output);
    }
}

}  // namespace poly8::m68k
