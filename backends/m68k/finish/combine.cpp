// The peephole optimizer: removes dead steps, and joins neighbouring steps that one 68000 instruction can do. Registers
// are real by now.
//
// It walks each block backwards, so it knows at each step which lanes are live. Each rule looks at a window that starts
// with the step at hand and goes on with those that follow it. What a rule makes is put back among the steps still to
// be visited, so rules build on each other, and liveness stays exact.
//
// A rule checks that its rewrite keeps the meaning, and where the new code can be dearer, that it pays. Whether the
// 68000 has the new instruction is left to replace(), which refuses the rewrite if not.
//
// The savings shown are for words, with x at a short address.
//
// Mnemonics are general: an Add whose target is an address register stands for addq, adda.l or lea. Adda is only the
// form that sign-extends a word, `adda.w d0,a0`. An Indirect place is `value(base)`, an Absolute one a fixed address,
// and Ccr is the flags as an operand. An *address constant* is an immediate with a symbol, `#table+4`.
//
// A step is one two-address instruction, `target = target OP source`, and a Place is one of its operands. A lane is one
// of the three parts of a register (its low byte, the next byte, its upper word), or a group of flags. A step has a
// `transfer` if it is a call, a return or a jump out of the routine, which use registers that their operands do not
// show. An operand is volatile if a device or an interrupt handler may notice the access. A rule keeps the number, size
// and order of such accesses.
//
// The traits of mnemonics that the rules ask for: GivesLong (a word step that writes a whole register), MakesAddress
// (its target is an address register), CountsBits (its source is a shift count or a bit number), and Narrowable (the
// result's low word depends only on the operands' low words). `scratch` is a register that a pattern uses in passing,
// and `home` is where the result ends up.
#include <algorithm>
#include <cstdlib>

#include "backends/m68k/form/mentions.hpp"
#include "backends/m68k/form/step_effects.hpp"
#include "backends/m68k/form/translate.hpp"
#include "backends/m68k/passes.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

// In steps: how far an access and the change of its pointer may be apart. Further ones stay two instructions.
constexpr size_t kFurthestSearch = 16;

// What the step adds to an address register, if that is a constant which fits a displacement. Otherwise 0, which the
// rules take for "no such step".
int32_t strideOf(const Step& step) {
    const bool hasShortConstant = step.source.isNumber() && fitsWord(step.source.value);
    if (!step.target.inAddressRegister() || step.size != Size::Long || !hasShortConstant) return 0;

    if (step.mnemonic == Add) return step.source.value;
    return step.mnemonic == Sub ? -step.source.value : 0;
}

bool branchesOnZero(const Step& step) {
    return step.mnemonic == Bcc && (step.condition == Condition::Ne || step.condition == Condition::Eq);
}

bool shareRegister(const Place& first, const Place& second) { return (lanesUsedBy(first) & lanesUsedBy(second)) != 0; }

// The step's operand that is exactly offset(base), if it accesses that memory and its other operand does not use the
// register. Otherwise null.
Place* soleAccess(Step& step, Register base, int32_t offset) {
    // A call and a lea take an address, and read nothing there. A movem needs no test: it is made only for saves around
    // calls, with -(sp) or (sp)+, so its operand is never Indirect.
    if (step.transfer != kNone || step.mnemonic == Lea) return nullptr;
    if (step.source.mentions(base) == step.target.mentions(base)) return nullptr;

    Place& place = step.source.mentions(base) ? step.source : step.target;
    const bool matches = place.kind == Kind::Indirect && !place.hasSymbol() && place.value == offset;
    return matches ? &place : nullptr;
}

// Makes the step mean the same when `base` holds `change` more than it did: 6(a0) becomes 4(a0) for a change of 2.
// False if that cannot be done, or would cost.
bool compensate(Step& step, Register base, int32_t change) {
    // These use registers that their operands do not show, or end the block.
    if (step.transfer != kNone || step.mnemonic == Movem || hasTrait(step.mnemonic, EndsBlock)) return false;

    for (Place* place : {&step.source, &step.target}) {
        if (!place->mentions(base)) continue;

        const bool isBaseOfAddress =
            (place->kind == Kind::Indirect || place->kind == Kind::Indexed) && place->index != base;
        // A plain (a0) would grow by an extension word. In `table(a0)` the symbol is known to fit a displacement, but
        // `table-2` might not.
        const bool hasNumericDisplacement = place->value != 0 && !place->hasSymbol();
        if (!isBaseOfAddress || !hasNumericDisplacement) return false;

        place->value -= change;
    }
    return true;
}

class Combiner {
public:
    Combiner(const Routine& routine, Block& block, Lanes liveOut)
        : routine(routine), block(block), waiting(std::move(block.steps)), liveOut(liveOut) {}

    void run() {
        while (!waiting.empty()) {
            const Step next = waiting.back();
            waiting.pop_back();
            visit(next);
        }

        block.steps.clear();
        for (auto entry = visited.rbegin(); entry != visited.rend(); ++entry) block.steps.push_back(entry->step);
    }

private:
    struct Visited {
        Step step;
        Lanes liveBefore;
        Lanes liveAfter;
    };

    void visit(const Step& next) {
        const Lanes liveAfter = visited.empty() ? liveOut : visited.back().liveBefore;
        const StepEffects effects = effectsOf(routine, next);

        // A step that writes only dead lanes is dropped, by not being added to `visited`.
        if (!effects.hasSideEffect && (effects.writes & liveAfter) == 0) return;

        // `move d0,d0` does nothing but set the flags.
        const bool movesOntoItself = next.mnemonic == Move && next.source.isRegister() && next.source == next.target;
        if (movesOntoItself && (effects.writes & liveAfter & kFlags) == 0) return;

        visited.push_back({next, effects.liveBefore(liveAfter), liveAfter});
        applyFirstRule();
    }

    // The first two rules look at three steps, and come before those that would take their patterns apart.
    bool applyFirstRule() {
        return makeDbra() || updateInPlace() || foldMove() || commuteIntoTarget() || makeLea() ||
               mergeLaterIncrement() || mergeIntoLaterAccess() || branchOnFlags() || narrowToWord();
    }

    // The window. Step 0 is the one at hand, and the others follow it in the block.
    size_t stepsLeft() const { return visited.size(); }
    const Step& step(size_t number) const { return visited[visited.size() - 1 - number].step; }
    bool isDeadAfter(size_t number, Lanes lanes) const {
        return (visited[visited.size() - 1 - number].liveAfter & lanes) == 0;
    }

    // Replaces the first `count` steps of the window, unless the 68000 lacks one of the new ones.
    bool replace(size_t count, std::vector<Step> steps) {
        if (!std::ranges::all_of(steps, [](const Step& made) { return priceOf(made).has_value(); })) return false;

        // A new step without a source position takes that of the last one that it replaces.
        for (Step& made : steps)
            if (!made.span.valid()) made.span = step(count - 1).span;
        visited.resize(visited.size() - count);
        waiting.insert(waiting.end(), steps.begin(), steps.end());
        return true;
    }

    // For the rules whose one step can be dearer than the two that it replaces.
    bool replaceTwoIfCheaper(const Step& made) {
        const std::optional<Price> price = priceOf(made);
        if (!price) return false;

        const double before = routine.costs.of(*priceOf(step(0))) + routine.costs.of(*priceOf(step(1)));
        return routine.costs.of(*price) < before && replace(2, {made});
    }

    // subq.w #1,d0; cmp.w #-1,d0; bne l   ->   dbra d0,l             saves 12 cycles and 4 bytes
    // subq.b #1,x;  cmp.b #-1,x;  bne l   ->   subq.b #1,x; bcc l    for other sizes, and for memory
    //
    // The second form works because the subtraction borrows just when the result is -1.
    //
    // Only `Add #-1` is matched, since that is how the IR says x - 1; it is written out as subq. The second form needs
    // a real Sub, because the carry of a sum is not defined: translate.cpp may turn one into a subtraction. The rule
    // looks only at a block's last three steps.
    //
    // replace() cannot refuse either form, so the successors may be exchanged before it: dbra takes any data register,
    // and `subq #1` takes every operand that the Add did.
    bool makeDbra() {
        if (stepsLeft() != 3 || !branchesOnZero(step(2))) return false;

        const Place counter = step(0).target;
        const Size size = step(0).size;
        const bool decrements = step(0).mnemonic == Add && step(0).source.isNumber(-1);
        const bool testsForMinusOne =
            step(1).mnemonic == Cmp && step(1).source.isNumber(-1) && step(1).target == counter && step(1).size == size;
        if (!decrements || !testsForMinusOne) return false;

        // Neither form reads the counter again. A device or a handler may give that read another value, and (a0)+ is
        // another place the second time.
        if (counter.isVolatile || counter.movesPointer()) return false;

        // An address register has no dbra, and sets no carry. Neither form leaves the flags that the cmp did.
        if (counter.inAddressRegister() || !isDeadAfter(2, kFlags)) return false;

        // Both forms branch while the counter has not run out.
        if (step(2).condition == Condition::Eq) std::swap(block.successors[0], block.successors[1]);
        if (counter.isRegister() && size == Size::Word)
            return replace(3, {{.mnemonic = Dbcc, .size = size, .target = counter, .condition = Condition::F}});
        return replace(3, {{Sub, size, number(1), counter}, {.mnemonic = Bcc, .condition = Condition::Cc}});
    }

    // Whether the window is `move ...,scratch; OP ...,scratch; move scratch,home`, and OP could work on home directly.
    bool isLoadChangeStore() const {
        if (stepsLeft() < 3 || step(0).mnemonic != Move || step(2).mnemonic != Move) return false;

        const Place& scratch = step(0).target;
        const Step& change = step(1);
        const Place& home = step(2).target;
        if (!scratch.isRegister() || change.target != scratch || step(2).source != scratch) return false;
        if (step(0).size != change.size || step(2).size != change.size) return false;

        // It must update its target, and at its own size: a product or a quotient takes the whole register.
        const Access access = accessOfTarget(change);
        const bool multipliesOrDivides =
            hasTrait(change.mnemonic, GivesLong) && !hasTrait(change.mnemonic, MakesAddress);
        if (!access.reads || !access.writes || multipliesOrDivides) return false;

        // Home must be the same place before the change as after it.
        if (home.mentions(scratch.base) || home.movesPointer() || change.source.movesPointer()) return false;

        // The scratch register no longer gets the result. The new step sets Z and N by its result, as the last move
        // did: bset and its like are never selected, and address registers are dealt with below. But that move also
        // cleared C and V.
        if (!isDeadAfter(2, lanesOf(scratch.base) | kCarryAndOverflow)) return false;

        // Between registers of different classes the operation itself differs: in an address register it changes all
        // 32 bits, and sets no flags.
        const bool involvesAddressRegister =
            home.isRegister() && (home.inAddressRegister() || scratch.inAddressRegister());
        return !involvesAddressRegister || (change.size == Size::Long && isDeadAfter(2, kFlags));
    }

    // move x,d0; add d1,d0; move d0,x   ->   add d1,x                  saves 12 cycles and 6 bytes
    // move x,d0; add y,d0;  move d0,x   ->   move y,d0; add d0,x       saves 8 and 4
    // move y,d0; add x,d0;  move d0,x   ->   move y,d0; add d0,x       likewise, if the operation commutes
    bool updateInPlace() {
        if (!isLoadChangeStore()) return false;

        const Place scratch = step(0).target;
        const Place home = step(2).target;
        Step change = step(1);

        // There is no `add x,x` in memory, but there is a shift by one. It exists only for words, and replace() refuses
        // the others.
        if (change.mnemonic == Add && change.source == scratch && home.isMemory())
            change = {Lsl, change.size, number(1), scratch};

        // The scratch register is no longer loaded. As an operand it can give way to home, but only to a register.
        const bool usesItself = change.source == scratch && home.isRegister();
        if (change.source.mentions(scratch.base) && !usesItself) return false;

        // If the first move does not load home, only the third form is left.
        const Step fromScratch{change.mnemonic, change.size, scratch, home};
        if (step(0).source != home) {
            return change.source == home && hasTrait(change.mnemonic, Commutes) && replace(3, {step(0), fromScratch});
        }

        const Place source = usesItself ? home : change.source;
        if (replace(3, {{change.mnemonic, change.size, source, home}})) return true;

        // The CPU has no arithmetic from memory to memory. Loading the source instead reads it before home, which is
        // the other order, and two volatile accesses must keep theirs.
        const bool mayLoadSourceFirst = source.isMemory() && !(source.isVolatile && home.isVolatile);
        return mayLoadSourceFirst && replace(3, {{Move, change.size, source, scratch}, fromScratch});
    }

    // move x,d0; add d0,d1   ->   add x,d1      saves 4 cycles and 2 bytes
    // move x,d0; cmp #5,d0   ->   cmp #5,x
    bool foldMove() {
        if (stepsLeft() < 2 || step(0).mnemonic != Move || !step(0).target.isRegister()) return false;

        const Step& move = step(0);
        const Place& origin = move.source;
        const Place& scratch = move.target;
        Step user = step(1);

        // Only a move can have the flags as its source. A call takes its arguments in registers, and so does a shift
        // its count. btst shares the shifts' trait, and is left alone with them.
        if (origin.kind == Kind::Ccr || user.transfer != kNone || hasTrait(user.mnemonic, CountsBits)) return false;

        // The user must have the register as one whole operand that it only reads, and nowhere else.
        const bool foldsIntoTarget =
            user.mnemonic == Cmp && user.target == scratch && !user.source.mentions(scratch.base);
        const bool foldsIntoSource = user.source == scratch && !user.target.mentions(scratch.base);
        if (!foldsIntoTarget && !foldsIntoSource) return false;

        // `move.l d1,d0; add.w d0,d2` may become `add.w d1,d2`, and likewise with a number. But the low word of a long
        // in memory is at x+2, and not at x. And `#table` cannot be a word operand, since the address may not fit.
        const bool needsSameSize = origin.isMemory() || origin.isAddressConstant();
        if (needsSameSize ? user.size != move.size : user.size > move.size) return false;

        // Nothing else may want what the move wrote: the register, or the flags.
        const Size written = scratch.inAddressRegister() ? Size::Long : move.size;
        if (!isDeadAfter(1, lanesOf(scratch.base, written))) return false;
        if (!isDeadAfter(0, effectsOf(routine, move).writes & kFlags)) return false;

        // Within one instruction, (a0)+ and another use of a0 need not happen in the order that the two steps had.
        const bool racesWithTarget =
            (origin.movesPointer() || user.target.movesPointer()) && shareRegister(origin, user.target);
        const bool racesWithSource = foldsIntoTarget && origin.movesPointer() && shareRegister(origin, user.source);
        if (racesWithTarget || racesWithSource) return false;

        if (foldsIntoTarget)
            user.target = origin;
        else
            user.source = origin;
        return replaceTwoIfCheaper(user);
    }

    // add d1,d0; move d0,d1   ->   add d0,d1      saves 4 cycles and 2 bytes. d1 may be memory too
    //
    // Only add, and, or and eor have the trait Commutes. mulu does not, because it writes the upper word too.
    bool commuteIntoTarget() {
        if (stepsLeft() < 2 || !hasTrait(step(0).mnemonic, Commutes) || step(1).mnemonic != Move) return false;

        const Step& operation = step(0);
        const Place& scratch = operation.target;
        const Place& home = operation.source;
        const bool movesResultBack =
            step(1).source == scratch && step(1).target == home && step(1).size == operation.size;
        if (!scratch.isRegister() || !movesResultBack) return false;

        // Home must be the same place both times.
        if (home.movesPointer() || home.mentions(scratch.base)) return false;

        // The scratch register no longer gets the result. The flags change too: the move set them by the result,
        // whereas an operation on an address register sets none, and one elsewhere sets C and V in its own way. One
        // test for dead flags covers both. It also refuses a beq after a data register or memory, which would have been
        // right.
        if (!isDeadAfter(1, lanesOf(scratch.base) | kFlags)) return false;

        // A word sum in an address register would carry into its upper word.
        if (home.inAddressRegister() && operation.size != Size::Long) return false;
        return replace(2, {{operation.mnemonic, operation.size, scratch, home}});
    }

    // What the step leaves in its target, an address register, as the operand of a lea. Null if none says that.
    static std::optional<Place> addressMadeBy(const Step& first) {
        if (first.mnemonic == Move && first.source.inAddressRegister()) return at(first.source.base);
        if (strideOf(first) != 0) return at(first.target.base, strideOf(first));

        // With more added, a symbol might leave the range of a displacement.
        if (first.mnemonic == Lea && !first.source.hasSymbol()) return first.source;
        return std::nullopt;
    }

    // movea.l a0,a1; addq.l #2,a1      ->   lea 2(a0),a1         saves 4 cycles
    // addq.l #2,a1; adda.w d0,a1       ->   lea 2(a1,d0.w),a1    saves 4 cycles
    // lea (a0,d0.w),a1; addq.l #2,a1   ->   lea 2(a0,d0.w),a1    saves 8 cycles and 2 bytes
    //
    // None of these sets flags, so liveness plays no part.
    bool makeLea() {
        if (stepsLeft() < 2 || !step(0).target.inAddressRegister() || step(0).size != Size::Long) return false;

        const Place target = step(0).target;
        const Step& addition = step(1);
        std::optional<Place> sum = addressMadeBy(step(0));
        if (!sum || addition.target != target) return false;

        // The index is read before the lea writes its target, so it cannot be the target itself.
        const bool addsToAll = addition.mnemonic == Adda || (addition.mnemonic == Add && addition.size == Size::Long);
        const bool addsIndex = addsToAll && addition.source.isRegister() && addition.source != target;

        // Only a sum with a base register takes the constant. `lea $400,a1; addq.l #2,a1` could become `lea $402,a1`
        // too, but is not handled, and stays two steps. Only an Indirect sum has room for an index.
        if (strideOf(addition) != 0 && sum->kind != Kind::Absolute) {
            sum->value += strideOf(addition);
        } else if (addsIndex && sum->kind == Kind::Indirect) {
            sum = Place{.kind = Kind::Indexed,
                        .longIndex = addition.size == Size::Long,
                        .base = sum->base,
                        .index = addition.source.base,
                        .value = sum->value};
        } else {
            return false;
        }
        return replaceTwoIfCheaper({Lea, Size::Long, *sum, target});
    }

    // move (a0),d0; add 6(a0),d0; addq.l #2,a0   ->   move (a0)+,d0; add 4(a0),d0      saves 8 cycles and 2 bytes
    //
    // The increment moves up to the access, so the steps in between see a higher pointer. It sets no flags, so none are
    // lost with it. The base is never the stack pointer, which (sp)+ moves by 2 even for a byte: no step adds a
    // constant to that.
    bool mergeLaterIncrement() {
        for (const Place* place : {&step(0).target, &step(0).source}) {
            if (place->kind != Kind::Indirect || place->value != 0) continue;

            const Register base = place->base;
            std::vector<Step> steps{step(0)};
            Place* access = soleAccess(steps[0], base, 0);
            if (access == nullptr) continue;
            access->kind = Kind::PostIncrement;

            const auto width = static_cast<int32_t>(bytesOf(step(0).size));
            for (size_t later = 1; later < std::min(kFurthestSearch, stepsLeft()); ++later) {
                Step next = step(later);
                if (next.target.is(base) && strideOf(next) == width) return replace(later + 1, std::move(steps));
                if (!compensate(next, base, width)) break;
                steps.push_back(next);
            }
        }
        return false;
    }

    // subq.l #2,a0; ...; move (a0),d0     ->   ...; move -(a0),d0      saves 6 cycles and 2 bytes
    // addq.l #2,a0; ...; move -2(a0),d0   ->   ...; move (a0)+,d0      saves 12 and 4
    //
    // The change moves down to the access, so the steps in between see the old pointer.
    bool mergeIntoLaterAccess() {
        const int32_t stride = strideOf(step(0));
        if (stride == 0) return false;

        // -(a0) reaches where the pointer is after the change, and (a0)+ where it was before.
        const Register base = step(0).target.base;
        const int32_t offset = stride < 0 ? 0 : -stride;

        std::vector<Step> steps;
        for (size_t later = 1; later < std::min(kFurthestSearch, stepsLeft()); ++later) {
            Step next = step(later);
            Place* access = soleAccess(next, base, offset);
            if (access != nullptr && static_cast<int32_t>(bytesOf(next.size)) == std::abs(stride)) {
                access->kind = stride < 0 ? Kind::PreDecrement : Kind::PostIncrement;
                access->value = 0;
                steps.push_back(next);
                return replace(later + 1, std::move(steps));
            }

            if (!compensate(next, base, -stride)) break;
            steps.push_back(next);
        }
        return false;
    }

    // scs d0; neg.b d0; bne l   ->   bcs l      saves 8 or 10 cycles, and 4 bytes
    //
    // This is a flag that a call gave, made into a bool only to be branched on. reuse.cpp has removed the tst. The
    // window must be the block's last three steps.
    bool branchOnFlags() {
        if (stepsLeft() != 3 || step(0).mnemonic != Scc || !branchesOnZero(step(2))) return false;

        const Place& flag = step(0).target;
        const bool makesBool = step(1).mnemonic == Neg && step(1).size == Size::Byte && step(1).target == flag;
        if (!flag.isRegister() || !makesBool) return false;

        // Neither the bool nor the flags of the neg are there any more.
        if (!isDeadAfter(2, lanesOf(flag.base, Size::Byte) | kFlags)) return false;

        const bool branchesIfSet = step(2).condition == Condition::Ne;
        const Condition condition = branchesIfSet ? step(0).condition : opposite(step(0).condition);
        return replace(3, {{.mnemonic = Bcc, .condition = condition}});
    }

    // add.l d1,d0   ->   add.w d1,d0      saves 4 cycles, if nothing reads the upper word
    bool narrowToWord() {
        Step made = step(0);
        if (!hasTrait(made.mnemonic, Narrowable) || made.size != Size::Long) return false;

        // An address register gains nothing, since the CPU changes all of it at any size. The low word of a long in
        // memory is at x+2, and not at x. And `#table` cannot be a word operand, since the address may not fit.
        const bool inDataRegister = made.target.isRegister() && isDataRegister(made.target.base);
        if (!inDataRegister || made.source.isMemory() || made.source.isAddressConstant()) return false;

        const Lanes upperWord = lanesOf(made.target.base) & ~lanesOf(made.target.base, Size::Word);
        if (!isDeadAfter(0, upperWord | kFlags)) return false;

        made.size = Size::Word;
        return replace(1, {made});
    }

    const Routine& routine;
    Block& block;
    std::vector<Step> waiting;     // in the block's order, so the next one to visit is the last
    std::vector<Visited> visited;  // in reverse order, so the step at hand is the last
    const Lanes liveOut;
};

}  // namespace

// No rule makes a block read more on entry, so liveness between blocks is found once.
void combineSteps(Routine& routine) {
    const std::vector<Lanes> liveOut = findLiveOut(routine);
    for (size_t block = 0; block < routine.blocks.size(); ++block)
        Combiner(routine, routine.blocks[block], liveOut[block]).run();
}

}  // namespace poly8::m68k
