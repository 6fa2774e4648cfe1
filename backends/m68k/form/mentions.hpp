// The uses and definitions of registers in a step's operands. This works for virtual and real registers alike;
// step_effects.hpp adds flags, memory and calls, for real ones.
#pragma once

#include <array>
#include <vector>

#include "backends/m68k/form/routine.hpp"

namespace poly8::m68k {

// One occurrence of a register in a step. `add.w d0,d0` has two.
struct Mention {
    Register number = kNoRegister;
    Size read = Size::None;     // how much of it is read, if any
    Size written = Size::None;  // likewise
    bool kills = false;         // nothing of the old value matters afterwards, so the register is not live before
    bool inAddress = false;     // it is the base or the index of a memory operand
};

// The source's come first. No step has more than a base and an index on each side.
struct Mentions {
    std::array<Mention, 4> items;
    uint8_t count = 0;

    void add(const Mention& mention) { items[count++] = mention; }
    const Mention* begin() const { return items.data(); }
    const Mention* end() const { return items.data() + count; }
};

// Those of its operands alone: not those of its Transfer, or of a movem's list.
Mentions mentionsOf(const Step& step);

// Whether the step reads and writes its target, be that a register or memory.
Access accessOfTarget(const Step& step);

// Visits mentionsOf(step), and at an Rts the routine's results too, which it reads.
template <typename Visit>
void forEachMention(const Routine& routine, const Step& step, Visit visit) {
    for (const Mention& mention : mentionsOf(step)) visit(mention);

    if (step.mnemonic != Mnemonic::Rts) return;
    for (const Port& result : routine.results)
        if (result.place.isRegister()) visit(Mention{.number = result.place.base, .read = result.size});
}

// By block: the virtual registers that are live into it, in ascending order.
std::vector<std::vector<Register>> findLiveIn(const Routine& routine);

}  // namespace poly8::m68k
