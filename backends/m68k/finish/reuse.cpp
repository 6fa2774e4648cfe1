// Redundancy elimination with real registers: follows what registers and flags already hold, and drops or shortens the
// steps that would fetch it again. The optimizer cannot remove these repeats, since spilling and two-address code make
// most of them after its turn.
//
//     move.w d0,x; move.w x,d0          ->   move.w d0,x                     saves 12 cycles and 4 bytes
//     move.w d0,x; add.w x,d1           ->   move.w d0,x; add.w d0,d1        saves 8 and 2
//     move.w d0,d1; add.w d1,d2         ->   move.w d0,d1; add.w d0,d2       so that the copy may become dead
//     sub.w d1,d0; tst.w d0; beq        ->   sub.w d1,d0; beq                saves 4 and 2
//     movea.w d0,a0; ...; movea.w d0,a0 ->   movea.w d0,a0; ...              saves 4 and 2
//     moveq #0,d0; move.b (a0),d0       ->   move.b (a0),d0                  if the upper bytes are still zero
//
// It works forwards over extended basic blocks: what is known passes into a block only if that has one way in. Zero
// bytes are the exception, and are followed through the whole routine (known_zeros.hpp).
//
// The steps that this makes dead are left for combine.cpp.
//
// A step is one two-address instruction, `target = target OP source`, and a Place is one of its operands. A lane is one
// of the three parts of a register (its low byte, the next byte, its upper word), or a group of flags. A clear is a
// move of 0 into a register, and a tst is a Cmp with 0.
//
// A step is dropped if its *live* lanes come out the same without it, so a dead lane may afterwards hold something else
// than it did. That does not harm the Knowledge, which is learnt on the way, from the steps that stay. It does matter
// to the known zeros, which are found beforehand: see rewrite().
#include <algorithm>

#include "backends/m68k/finish/known_zeros.hpp"
#include "backends/m68k/form/translate.hpp"
#include "backends/m68k/passes.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

// Whether reading the place twice gives the same value, and does nothing else. Not so if it is volatile (a device or an
// interrupt handler may notice the access), or if it moves its pointer, as (a0)+ and -(a0) do. Ccr, the flags as an
// operand, and List, the registers of a movem, are no single value.
bool isRepeatable(const Place& place) {
    return !place.isVolatile && !place.movesPointer() && place.kind != Kind::Ccr && place.kind != Kind::List;
}

// The low `size` bytes of a register equal a place: memory, a constant, or the register that it is a copy of.
struct Equality {
    Register holder;
    Size size;
    Place place;

    // The low part of a register or a constant is the same operand. That of memory lies at another address.
    bool covers(Size used) const { return place.isMemory() ? size == used : size >= used; }
};

// What is known at one point.
class Knowledge {
public:
    // Makes the step read a register in place of memory or a constant, and an original in place of its copy.
    void substitute(Step& step, const CostModel& costs) const {
        // A step with a `transfer` is a call, a return or a jump out of the routine. Its operand, like that of a lea or
        // a movem, is an address or a list, and not a value that a register could stand for. btst reads a byte of
        // memory but all of a register, so its bit number would change its meaning.
        if (step.transfer != kNone || step.mnemonic == Lea || step.mnemonic == Movem || step.mnemonic == Btst) return;
        // With (a0)+ or -(a0) the pointer changes between the two operands, so what is known of it holds for one at
        // most.
        if (step.source.movesPointer() || step.target.movesPointer()) return;

        for (const Equality& equality : equalities)
            if (equality.covers(step.size)) substituteOne(step, equality, costs);
    }

    // Whether all that is live after the step would be the same without it.
    bool makesRedundant(const Step& step, const StepEffects& effects, Lanes liveAfter) const {
        // The same lea or movea has run before, and neither its operand nor its register has changed since. It sets no
        // flags, so nothing else of it can be wanted.
        if (contains(addresses, step)) return true;
        if (step.mnemonic == Cmp) {
            // After `sub d1,d0`, a `tst d0` is redundant for beq or bmi, but not for bgt, which also reads V.
            const bool needsUnknownFlags = onlyZeroAndSign && (liveAfter & kCarryAndOverflow) != 0;
            return !needsUnknownFlags && contains(comparisons, step);
        }

        // A clear is dropped only by the known zeros, in rewrite(). Their analysis has run already, and has taken every
        // other clear to stay: a later clear may go because this one has left its zeros.
        if (step.mnemonic != Move || step.clearsRegister()) return false;

        // The move's flags may be wanted. So may the upper word of an address register, which a word move fills with
        // the sign.
        const Lanes liveWrites = effects.writes & liveAfter;
        const Lanes moved = step.target.isRegister() ? lanesOf(step.target.base, step.size) : 0;
        if ((liveWrites & kFlags) != 0 || (step.target.isRegister() && (liveWrites & ~moved) != 0)) return false;

        // Either a register is loaded with what it holds, or it is stored to a place that has its value already.
        return holds(step.target, step.source, step.size) || holds(step.source, step.target, step.size);
    }

    // Goes from before the step to after it.
    void advance(const Step& step, const StepEffects& effects, Lanes liveAfter) {
        forgetWhatChanges(step, effects);

        // Movea is `movea.w`, which sign-extends a word into an address register. `lea 4(a0),a0` changes its own
        // operand, so a second one is no repeat.
        const bool makesAddress = step.mnemonic == Movea || step.mnemonic == Lea;
        if (makesAddress && isRepeatable(step.source) && !changes(step, effects, step.source))
            addresses.push_back(step);
        if (step.mnemonic == Move) learnMove(step, effects, liveAfter);
        if ((effects.writes & kFlags) != 0) learnFlags(step, effects);
    }

private:
    static bool contains(const std::vector<Step>& known, const Step& step) {
        return std::ranges::any_of(known, [&](const Step& each) {
            return each.mnemonic == step.mnemonic && each.size == step.size && each.source == step.source &&
                   each.target == step.target;
        });
    }

    bool holds(const Place& holder, const Place& place, Size size) const {
        return holder.isRegister() && std::ranges::any_of(equalities, [&](const Equality& equality) {
                   return equality.holder == holder.base && equality.place == place && equality.covers(size);
               });
    }

    // For a copy, the holder gives way to the original. For memory or a constant, that gives way to the holder.
    static void substituteOne(Step& step, const Equality& equality, const CostModel& costs) {
        const bool isCopy = equality.place.isRegister();
        const Place from = isCopy ? in(equality.holder) : equality.place;
        const Place to = isCopy ? equality.place : in(equality.holder);

        // A step between the two places themselves, and a clear, are left for makesRedundant() and the known zeros,
        // which may drop them altogether. A step that writes `from` too, as `add d1,d1` does, is left alone.
        const bool replacesSource =
            step.source == from && step.target != from && step.target != to && !step.clearsRegister();

        // A comparison only reads its target. But the tst of a copy stays, since the flags of the move that made the
        // copy may make it redundant.
        const bool testsRegister = step.source.isNumber(0) && !from.isMemory();
        const bool replacesTarget = step.mnemonic == Cmp && step.target == from && !testsRegister;
        if (!replacesSource && !replacesTarget) return;

        // A step has no price if the 68000 has no instruction that does just that. This is what keeps `move.w a0,d0;
        // cmp.w #5,d0` from comparing a0: cmpa looks at all 32 bits, so only a long Cmp of an address register has a
        // price.
        Step changed = step;
        if (replacesSource) changed.source = to;
        if (replacesTarget) changed.target = to;
        const std::optional<Price> before = priceOf(step);
        const std::optional<Price> after = priceOf(changed);
        if (!before || !after) return;

        // Reading the original costs the same as reading the copy. Its gain comes when the copy is dead.
        const double gain = costs.of(*before) - costs.of(*after);
        if (gain > 0 || (gain == 0 && isCopy)) step = changed;
    }

    // Whether the step may change what the place means or holds. There is no alias analysis here: any store may hit any
    // memory, but for a push, which goes below everything that is in use.
    static bool changes(const Step& step, const StepEffects& effects, const Place& place) {
        const bool mayStoreThere = place.isMemory() && effects.writesMemory && step.target != kPush;
        return mayStoreThere || (lanesUsedBy(place) & effects.writes) != 0;
    }

    void forgetWhatChanges(const Step& step, const StepEffects& effects) {
        const auto hasChangedOperand = [&](const Step& known) {
            return changes(step, effects, known.source) || changes(step, effects, known.target);
        };

        std::erase_if(equalities, [&](const Equality& equality) {
            return (lanesOf(equality.holder) & effects.writes) != 0 || changes(step, effects, equality.place);
        });
        std::erase_if(addresses, hasChangedOperand);
        if ((effects.writes & kFlags) != 0) comparisons.clear();
        std::erase_if(comparisons, hasChangedOperand);
    }

    // Whether an operand of a step still names the same thing after it. In `move.l (a0),a0` the source does not. Only
    // the registers are looked at, and not what a store does to the bytes there: see learnFlags().
    static bool outlasts(const Place& place, const StepEffects& effects) {
        return isRepeatable(place) && (place.isRegister() || (lanesUsedBy(place) & effects.writes) == 0);
    }

    // After a store the stored register holds the place, and after any other move the target does. A move from memory
    // to memory, or of a constant to memory, involves no register and teaches nothing.
    void learnMove(const Step& move, const StepEffects& effects, Lanes liveAfter) {
        if (!outlasts(move.source, effects) || !outlasts(move.target, effects) || move.source == move.target) return;

        if (!move.target.isRegister()) {
            if (move.source.isRegister()) equalities.push_back({move.source.base, move.size, move.target});
            return;
        }

        // A copy that is partly dead, such as `move.l d0,d1` of which only d1's low word is read, is not recorded. The
        // equality would be true, so this is a choice and no condition of correctness. Dropping a later `move.l d0,d1`
        // would keep all of d1 live in between, which can stop other passes from shortening or removing this copy, to
        // save the cheapest instruction there is. A load is dearer, so it is recorded however much of it is live.
        const Lanes written = lanesOf(move.target.base, move.size);
        if (!move.source.isRegister() || (liveAfter & written) == written)
            equalities.push_back({move.target.base, move.size, move.source});
    }

    // Records the comparisons that would leave the flags as the step does. forgetWhatChanges() has cleared the older
    // ones. A mnemonic has the trait TestsResult if it leaves the flags as a tst of its result would, and TestsPartly
    // if that holds only for Z and N.
    void learnFlags(const Step& step, const StepEffects& effects) {
        onlyZeroAndSign = hasTrait(step.mnemonic, TestsPartly);
        if (step.mnemonic == Cmp && outlasts(step.source, effects) && outlasts(step.target, effects))
            comparisons.push_back(step);

        // A move to the flags sets them to its operand, and not by it.
        if (!hasTrait(step.mnemonic, TestsResult | TestsPartly) || step.target.kind == Kind::Ccr) return;

        if (outlasts(step.target, effects)) comparisons.push_back({Cmp, step.size, number(0), step.target});

        // The flags of a move describe its source too. After `move.w a0,d0` that records a word Cmp of a0, which is no
        // instruction, and so never matches a step.
        //
        // A move within memory may overlap its own source, as `move.l (a0),2(a0)` does.
        if (step.mnemonic == Move && outlasts(step.source, effects) && !changes(step, effects, step.source))
            comparisons.push_back({Cmp, step.size, number(0), step.source});
    }

    std::vector<Equality> equalities;
    std::vector<Step> addresses;    // the Lea and Movea steps whose results are still in their registers
    std::vector<Step> comparisons;  // the Cmp steps whose outcome is in the flags
    bool onlyZeroAndSign = false;   // C and V are not as those would leave them
};

class Reuser {
public:
    explicit Reuser(Routine& routine) : routine(routine), predecessors(routine.predecessors()) {
        const std::vector<Lanes> liveOut = findLiveOut(routine);
        for (uint32_t block = 0; block < routine.blocks.size(); ++block)
            liveAfter.push_back(liveAfterSteps(routine, routine.blocks[block], liveOut[block]));
        zerosIn = findZerosIn(routine, liveAfter);
    }

    // Each extended basic block is a tree, and is walked from its root.
    void run() {
        std::vector<Visit> pending;
        for (uint32_t block = 0; block < routine.blocks.size(); ++block)
            if (!hasOneWayIn(block)) pending.push_back({block, {}});

        while (!pending.empty()) {
            Visit visit = std::move(pending.back());
            pending.pop_back();
            rewrite(visit.block, visit.known);

            // A jump table may name a block many times.
            std::vector<uint32_t> successors = routine.blocks[visit.block].successors;
            std::ranges::sort(successors);
            successors.erase(std::ranges::unique(successors).begin(), successors.end());
            for (const uint32_t next : successors)
                if (hasOneWayIn(next)) pending.push_back({next, visit.known});
        }
    }

private:
    struct Visit {
        uint32_t block;
        Knowledge known;  // at its start
    };

    bool hasOneWayIn(uint32_t block) const { return predecessors[block].size() == 1 && !routine.isEntry(block); }

    // Leaves `known` as it is at the block's end.
    void rewrite(uint32_t block, Knowledge& known) {
        std::vector<Step>& steps = routine.blocks[block].steps;
        std::vector<Step> kept;
        Lanes zeros = zerosIn[block];

        for (size_t at = 0; at < steps.size(); ++at) {
            Step step = steps[at];
            const Lanes live = liveAfter[block][at];
            const StepEffects effects = effectsOf(routine, step);

            // Flags are never among the zeros, so a clear whose flags are live stays.
            //
            // zerosAfter() takes `live` because it must not count on zeros that a step writes to dead lanes. That step
            // may be dropped just below, and then those zeros are not there for a later clear to rely on.
            const bool clearsZeros = step.clearsRegister() && (effects.writes & live & ~zeros) == 0;
            zeros = zerosAfter(step, effects, zeros, live);
            if (clearsZeros) continue;

            // Substitution changes what the step reads, but `effects` need not be found again: from here on only its
            // writes are asked for.
            known.substitute(step, routine.costs);
            if (known.makesRedundant(step, effects, live)) continue;

            known.advance(step, effects, live);
            kept.push_back(step);
        }
        steps = std::move(kept);
    }

    Routine& routine;
    const std::vector<std::vector<uint32_t>> predecessors;
    std::vector<std::vector<Lanes>> liveAfter;  // by block and step, as they were before the pass
    std::vector<Lanes> zerosIn;                 // by block
};

}  // namespace

void reuseValues(Routine& routine) { Reuser(routine).run(); }

}  // namespace poly8::m68k
