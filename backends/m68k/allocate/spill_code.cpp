// Rewrites the steps after a round of colouring, so that each is a legal instruction under those colours.
//
// Most 68000 instructions take memory or an immediate, so a spilled register is first just replaced by its spill place.
// Only where that gives no instruction does an operand go through a temporary register. The same cure serves for a
// register of the wrong class, and for an operand that selection chose and the CPU never takes:
//
//     add.w x,a       ->   add.w slot,a                                 x is spilled
//     add.w x,y       ->   move.w slot,t; add.w t,slot2                 both are
//     move.b (x),a    ->   move.l slot,t; move.b (t),a
//     and.w #15,z     ->   move.w z,t; and.w #15,t; move.w t,z          z has an address register
//
// The temporaries are virtual, and get their real registers in the next round, ahead of all others.
//
// A step is one two-address instruction, `target = target OP source`, and a Place is one of its operands. A mention is
// one use or definition of a register in a step. A spill place is the slot in the frame, or the constant, that stands
// for a spilled register. An address is near if it fits a signed word. A register's width is how many of its bytes hold
// its value. A mention `kills` its register if nothing of the old value matters afterwards. placeOf() gives a register
// itself, or the part of its spill place that a step of that size means.
//
// A register's *colour* is the real register that this round gave it, and a spilled one has none. withColours() gives
// the step with those, or null if the 68000 has no such instruction. Movea is `movea.w`, which sign-extends a word into
// an address register.
#include <algorithm>

#include "backends/m68k/allocate/allocation.hpp"
#include "backends/m68k/allocate/spill_places.hpp"
#include "backends/m68k/form/mentions.hpp"
#include "support/internal_error.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

// Either may be Size::None.
Size wider(Size first, Size second) { return bytesOf(first) > bytesOf(second) ? first : second; }

Step moveFor(const Step& user, Size size, const Place& source, const Place& target) {
    return {.mnemonic = Move, .size = size, .source = source, .target = target, .span = user.span};
}

// Rewrites one block.
class SpillWriter {
public:
    explicit SpillWriter(Allocation& allocation) : allocation(allocation) {}

    std::vector<Step> run(const std::vector<Step>& steps) {
        for (const Step& step : steps) add(step);
        return std::move(output);
    }

private:
    // Adds the step to the output, between the moves that it needs.
    void add(Step step) {
        if (vanishes(step)) return;

        for (Place* place : {&step.source, &step.target})
            if (place->isMemory()) legalizeAddress(*place, step.span);

        std::vector<Step> movesAfter;
        if (!isLegal(step)) legalizeOperands(step, movesAfter);
        output.push_back(withSpillPlaces(step));
        output.insert(output.end(), movesAfter.begin(), movesAfter.end());
    }

    Step withSpillPlaces(Step step) const {
        for (Place* place : {&step.source, &step.target})
            if (place->isRegister()) *place = allocation.placeOf(place->base, step.size);
        return step;
    }

    bool isLegal(const Step& step) const { return allocation.withColours(withSpillPlaces(step)).has_value(); }

    // Two moves need no code. `move #5,x`, where x is spilled to the constant #5, since each use gets the constant
    // itself. And `move slot,x` or `move x,slot`, where that is x's own slot.
    bool vanishes(const Step& step) const {
        if (step.mnemonic != Move || step.isVolatile()) return false;
        if (!allocation.isSpilled(step.source.base) && !allocation.isSpilled(step.target.base)) return false;

        const Step replaced = withSpillPlaces(step);
        return replaced.target.kind == Kind::Immediate ||
               (replaced.target.kind == Kind::Absolute && replaced.source == replaced.target);
    }

    Register addTemporary(uint32_t width) {
        return allocation.addRegister(Constraint::Unspillable, static_cast<uint8_t>(width));
    }

    // Copies a register into a new temporary. That move may need legalizing itself.
    Register reload(Mnemonic move, Size size, Register number, Span span) {
        const Register temporary = addTemporary(bytesOf(size));
        add({.mnemonic = move, .size = size, .source = in(number), .target = in(temporary), .span = span});
        return temporary;
    }

    // A base must be in an address register, and an index in a register of either class. The test of the base's colour
    // also catches a spilled base, which has none. A base that was not in this round is the stack pointer, or a new
    // register that the next round will judge.
    void legalizeAddress(Place& place, Span span) {
        if (rematerializeBase(place, span)) return;

        if (allocation.isSpilled(place.index))
            place.index = reload(Move, place.longIndex ? Size::Long : Size::Word, place.index, span);
        if (allocation.wasInRound(place.base) && !isAddressRegister(allocation.colours[place.base]))
            place.base = reload(Move, Size::Long, place.base, span);
    }

    // If the base is a spilled constant, another addressing mode may do without it. True if one does.
    bool rematerializeBase(Place& place, Span span) {
        if (!allocation.isSpilled(place.base)) return false;
        const Place constant = allocation.spillPlaces[place.base];
        if (constant.kind != Kind::Immediate) return false;

        // 4(base)  ->  table+4. An address cannot be the sum of two symbols.
        const Place fixed = atConstantBase(place, constant);
        if (place.kind == Kind::Indirect && !place.hasSymbol()) {
            place = fixed;
            return true;
        }

        // 4(base,i.w)  ->  movea.w i,t; table+4(t), if the address fits a displacement. The index becomes the base.
        if (place.kind == Kind::Indexed && constant.isNear) {
            const Register base = place.longIndex ? reload(Move, Size::Long, place.index, span)
                                                  : reload(Movea, Size::Word, place.index, span);
            place = {.kind = Kind::Indirect,
                     .isVolatile = place.isVolatile,
                     .base = base,
                     .symbol = fixed.symbol,
                     .value = fixed.value};
            return true;
        }
        return false;
    }

    // Puts the source, the target or both in temporaries.
    void legalizeOperands(Step& step, std::vector<Step>& movesAfter) {
        // A temporary for the source takes one move, and one for the target mostly two, a load and a store, so the
        // target moves only if the source is not enough.
        if (!sourceTemporarySuffices(step) && step.target.inVirtualRegister()) {
            routeThroughTemporary(step, step.target.base, movesAfter);
            if (isLegal(step)) return;
        }

        ensure(step.source.kind != Kind::None, "a 68000 step cannot be made legal", step.span);
        if (step.source.inVirtualRegister()) return routeThroughTemporary(step, step.source.base, movesAfter);

        // The source is memory or an immediate that this instruction does not take.
        const Register temporary = addTemporary(bytesOf(step.size));
        output.push_back(moveFor(step, step.size, step.source, in(temporary)));
        step.source = in(temporary);
    }

    // In `add x,x` the source is the target too, and cannot move alone.
    bool sourceTemporarySuffices(const Step& step) const {
        if (step.source.kind == Kind::None || step.source == step.target) return false;

        // The temporary has no colour yet. A data register is the likeliest to suit a source, so d0 stands for it.
        constexpr Register kAnyDataRegister = 0;
        Step tried = step;
        tried.source = in(kAnyDataRegister);
        return isLegal(tried);
    }

    // Makes the step use a temporary wherever it has this register as a whole operand. The temporary is loaded before
    // the step if that reads it, and stored after the step if that writes it.
    void routeThroughTemporary(Step& step, Register number, std::vector<Step>& movesAfter) {
        Size loaded = Size::None;
        Size stored = Size::None;
        for (const Mention& mention : mentionsOf(step)) {
            if (mention.number != number || mention.inAddress) continue;
            loaded = wider(loaded, mention.read);
            stored = wider(stored, mention.written);

            // Part of a slot can be stored alone. But a move into a register leaves the bytes above its size undefined.
            // So when a step changes the low byte of a zero-extended value that is in the wrong class of register, the
            // whole value goes to the temporary and back.
            const bool updates = mention.written != Size::None && !mention.kills;
            if (updates && !allocation.isSpilled(number)) {
                loaded = sizeOfBytes(allocation.widths[number]);
                stored = loaded;
            }
        }
        // `move.w #table,t` does not exist, since the address may not fit a word. So it is loaded whole, however little
        // of it is used.
        if (allocation.spillPlaces[number].isAddressConstant()) loaded = Size::Long;

        const Register temporary = addTemporary(allocation.widths[number]);
        if (loaded != Size::None)
            output.push_back(moveFor(step, loaded, allocation.placeOf(number, loaded), in(temporary)));

        // A jump through a table ends its block, so no move can follow it. It changes its index only as scratch, so
        // none is needed.
        if (stored != Size::None && step.mnemonic != Jmp)
            movesAfter.push_back(moveFor(step, stored, in(temporary), allocation.placeOf(number, stored)));

        for (Place* place : {&step.source, &step.target})
            if (place->is(number)) place->base = temporary;
    }

    Allocation& allocation;
    std::vector<Step> output;
};

}  // namespace

bool insertSpillCode(Allocation& allocation) {
    Routine& routine = allocation.routine;
    const Register countBefore = routine.registerCount;
    for (Block& block : routine.blocks) block.steps = SpillWriter(allocation).run(block.steps);
    return routine.registerCount != countBefore;
}

}  // namespace poly8::m68k
