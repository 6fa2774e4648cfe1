// Walks each block backwards, knowing what is live, and joins neighbouring steps that one instruction can do.
#include <algorithm>

#include "backends/m68k/lanes.hpp"
#include "backends/m68k/passes.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

constexpr size_t kFurthestSearch = 16;  // steps between an access and the change of its pointer

bool commutes(Mnemonic mnemonic) { return mnemonic == Add || mnemonic == And || mnemonic == Or || mnemonic == Eor; }
bool isAddress(const Place& place) { return place.isRegister() && isAddressRegister(place.base); }

// What it adds to an address register, or 0.
int32_t strideOf(const Step& step) {
    if (!isAddress(step.target) || !step.source.isNumber() || step.size != Size::Long || !fitsWord(step.source.value))
        return 0;
    return step.mnemonic == Add ? step.source.value : step.mnemonic == Sub ? -step.source.value : 0;
}

class Combiner {
public:
    Combiner(Routine& code, Block& which, Lanes atEnd)
        : routine(code), block(which), waiting(std::move(which.steps)), liveAtEnd(atEnd) {}

    void run() {
        while (!waiting.empty()) {
            const Step step = waiting.back();
            waiting.pop_back();
            const Lanes after = done.empty() ? liveAtEnd : done.back().before;
            const Touch touch = touchOf(routine, step);
            if (!touch.isFixed && (touch.writes & after) == 0) continue;
            if (step.mnemonic == Move && step.source == step.target && step.source.isRegister() &&
                (after & kFlags & touch.writes) == 0)
                continue;
            done.push_back({step, touch.before(after), after});
            (void)(countDown() || changeInPlace() || skipRegister() || workInTarget() || loadAddress() || stepAfter() ||
                   stepBefore() || branchOnFlag() || narrow());
        }
        block.steps.clear();
        for (auto entry = done.rbegin(); entry != done.rend(); ++entry) block.steps.push_back(entry->step);
    }

private:
    struct Entry {
        Step step;
        Lanes before;
        Lanes after;
    };

    // Number 0 is the step at hand, and the others follow it.
    bool has(size_t count) const { return done.size() >= count; }
    const Step& step(size_t number) const { return done[done.size() - 1 - number].step; }
    bool isDead(size_t number, Lanes lanes) const { return (done[done.size() - 1 - number].after & lanes) == 0; }

    // Looks at the new steps again.
    bool replace(size_t count, std::vector<Step> steps) {
        if (!std::ranges::all_of(steps, [](const Step& made) { return priceOf(made).has_value(); })) return false;
        for (Step& made : steps)
            if (!made.span.valid()) made.span = step(count - 1).span;
        done.resize(done.size() - count);
        waiting.insert(waiting.end(), steps.begin(), steps.end());
        return true;
    }

    // subq.w #1,d0; cmp.w #-1,d0; bne  ->  dbra d0
    bool countDown() {
        if (done.size() != 3 || step(2).mnemonic != Bcc ||
            (step(2).condition != Condition::Ne && step(2).condition != Condition::Eq))
            return false;
        const Place counter = step(0).target;
        if (step(0).mnemonic != Add || !step(0).source.isNumber(-1) || step(1).mnemonic != Cmp ||
            !step(1).source.isNumber(-1) || step(1).target != counter || step(0).size != step(1).size ||
            isAddress(counter) || !isDead(2, kFlags))
            return false;
        if (step(2).condition == Condition::Eq) std::swap(block.successors[0], block.successors[1]);
        if (counter.isRegister() && step(0).size == Size::Word)
            return replace(3, {{Dbcc, Size::Word, {}, counter, false, Condition::F}});
        return replace(3, {{Sub, step(0).size, number(1), counter}, {.mnemonic = Bcc, .condition = Condition::Cc}});
    }

    // move x,d0; add d1,d0; move d0,x  ->  add d1,x
    bool changeInPlace() {
        if (!has(3) || step(0).mnemonic != Move || step(2).mnemonic != Move || !step(0).target.isRegister())
            return false;
        const Place held = step(0).target;
        const Place home = step(2).target;
        Step change = step(1);
        if (change.target != held || step(2).source != held || step(0).size != change.size ||
            step(2).size != change.size || !accessOfTarget(change).reads || !accessOfTarget(change).writes ||
            change.mnemonic == Mulu || change.mnemonic == Muls || change.mnemonic == Divu || change.mnemonic == Divs ||
            home.mentions(held.base) || home.steps() || change.source.steps() ||
            !isDead(2, lanesOf(held.base) | kCarryAndOverflow))
            return false;
        if (change.mnemonic == Add && change.source == held && home.isMemory())
            change = {Lsl, change.size, number(1), held};
        if (change.source.mentions(held.base) && !(change.source == held && home.isRegister())) return false;
        if (home.isRegister() && (isAddress(home) || isAddress(held)) &&
            (change.size != Size::Long || !isDead(2, kFlags)))
            return false;
        if (step(0).source == home) {
            const Place source = change.source == held ? home : change.source;
            if (replace(3, {{change.mnemonic, change.size, source, home}})) return true;
            const bool mayLoadFirst = source.isMemory() && !(source.isVolatile && home.isVolatile);
            return mayLoadFirst &&
                   replace(3, {{Move, change.size, source, held}, {change.mnemonic, change.size, held, home}});
        }
        return change.source == home && commutes(change.mnemonic) &&
               replace(3, {step(0), {change.mnemonic, change.size, held, home}});
    }

    // move x,d0; add d0,d1  ->  add x,d1
    bool skipRegister() {
        if (!has(2) || step(0).mnemonic != Move || !step(0).target.isRegister() || step(0).source.kind == Kind::Ccr ||
            step(1).transfer != kNone)
            return false;
        const Place held = step(0).target;
        const Place& origin = step(0).source;
        Step user = step(1);
        const bool isTested = user.mnemonic == Cmp && user.target == held && !user.source.mentions(held.base);
        if (!isTested && (user.source != held || user.target.mentions(held.base))) return false;
        const bool isShift =
            user.mnemonic == Lsl || user.mnemonic == Lsr || user.mnemonic == Asr || user.mnemonic == Btst;
        if (isShift || (origin.isMemory() || origin.isAddress() ? user.size != step(0).size : user.size > step(0).size))
            return false;
        if (!isDead(1, lanesOf(held.base, isAddress(held) ? Size::Long : step(0).size)) ||
            ((origin.steps() || user.target.steps()) && (lanesUsedBy(origin) & lanesUsedBy(user.target)) != 0))
            return false;
        if (!isDead(0, kFlags & touchOf(routine, step(0)).writes) ||
            (isTested && origin.steps() && (lanesUsedBy(origin) & lanesUsedBy(user.source)) != 0))
            return false;
        (isTested ? user.target : user.source) = origin;
        return isCheaper(user, 2) && replace(2, {user});
    }

    bool isCheaper(const Step& made, size_t count) const {
        const std::optional<Price> price = priceOf(made);
        double cost = 0;
        for (size_t number = 0; number < count; ++number)
            cost += routine.costs.of(1, priceOf(step(number))->cycles, priceOf(step(number))->bytes);
        return price && routine.costs.of(1, price->cycles, price->bytes) < cost;
    }

    // add d1,d0; move d0,d1  ->  add d0,d1
    bool workInTarget() {
        if (!has(2) || !commutes(step(0).mnemonic) || step(1).mnemonic != Move || step(0).size != step(1).size)
            return false;
        const Step& first = step(0);
        if (!first.target.isRegister() || first.source.steps() || first.source != step(1).target ||
            first.target != step(1).source || first.source.mentions(first.target.base) ||
            !isDead(1, lanesOf(first.target.base) | kFlags) || (isAddress(first.source) && first.size != Size::Long))
            return false;
        return replace(2, {{first.mnemonic, first.size, first.target, first.source}});
    }

    // movea.l a0,a1; adda.w d0,a1; addq.l #2,a1  ->  lea 2(a0,d0.w),a1
    bool loadAddress() {
        if (!has(2) || !isAddress(step(0).target) || step(1).target != step(0).target || step(0).size != Size::Long)
            return false;
        const Place target = step(0).target;
        Place sum = step(0).source;
        if (step(0).mnemonic == Move && isAddress(sum))
            sum = at(sum.base);
        else if (strideOf(step(0)) != 0)
            sum = at(target.base, strideOf(step(0)));
        else if (step(0).mnemonic != Lea || sum.symbol != assembler::SymbolId::None)
            return false;
        const Step& addition = step(1);
        if (strideOf(addition) != 0 && sum.kind != Kind::Absolute) {
            sum.value += strideOf(addition);
        } else if (sum.kind == Kind::Indirect && addition.source.isRegister() && addition.source != target &&
                   (addition.mnemonic == Adda || (addition.mnemonic == Add && addition.size == Size::Long))) {
            sum = {.kind = Kind::Indexed,
                   .longIndex = addition.size == Size::Long,
                   .base = sum.base,
                   .index = addition.source.base,
                   .value = sum.value};
        } else {
            return false;
        }
        const Step made{Lea, Size::Long, sum, target};
        return isCheaper(made, 2) && replace(2, {made});
    }

    // The place in the step that is exactly (base), if nothing else in it uses the register.
    static Place* soleAccess(Step& step, Register base, int32_t offset) {
        if (step.transfer != kNone || step.mnemonic == Lea || step.source.mentions(base) == step.target.mentions(base))
            return nullptr;
        Place& place = step.source.mentions(base) ? step.source : step.target;
        return place.kind == Kind::Indirect && place.symbol == assembler::SymbolId::None && place.value == offset
                   ? &place
                   : nullptr;
    }

    // Lets the step see the register `change` higher than it did. False if it uses it for more than displacements.
    bool displace(Step& step, Register base, int32_t change) const {
        if (step.transfer != kNone || step.target.kind == Kind::None || step.mnemonic == Movem || step.mnemonic == Jmp)
            return false;
        for (Place* place : {&step.source, &step.target}) {
            if (!place->mentions(base)) continue;
            if ((place->kind != Kind::Indirect && place->kind != Kind::Indexed) || place->index == base ||
                place->value == 0 || place->symbol != assembler::SymbolId::None)
                return false;
            place->value -= change;
        }
        return true;
    }

    // move (a0),d0; ...; addq.l #2,a0  ->  move (a0)+,d0; ...
    bool stepAfter() {
        for (const Place* place : {&step(0).target, &step(0).source}) {
            if (place->kind != Kind::Indirect || place->value != 0) continue;
            const Register base = place->base;
            const auto width = static_cast<int32_t>(bytesOf(step(0).size));
            std::vector<Step> steps{step(0)};
            Place* access = soleAccess(steps[0], base, 0);
            if (access == nullptr) continue;
            access->kind = Kind::PostIncrement;
            for (size_t later = 1; later < kFurthestSearch && has(later + 1); ++later) {
                Step next = step(later);
                if (next.target.is(base) && strideOf(next) == width) return replace(later + 1, std::move(steps));
                if (!displace(next, base, width)) break;
                steps.push_back(next);
            }
        }
        return false;
    }

    // subq.l #2,a0; ...; move (a0),d0  ->  ...; move -(a0),d0, and likewise addq.l #2,a0; move -2(a0),d0  ->  move
    // (a0)+,d0
    bool stepBefore() {
        const int32_t stride = strideOf(step(0));
        const Register base = step(0).target.base;
        std::vector<Step> steps;
        for (size_t later = 1; stride != 0 && later < kFurthestSearch && has(later + 1); ++later) {
            Step next = step(later);
            Place* access = soleAccess(next, base, std::min(-stride, 0));
            if (access != nullptr && static_cast<int32_t>(bytesOf(next.size)) == std::abs(stride)) {
                access->kind = stride < 0 ? Kind::PreDecrement : Kind::PostIncrement;
                access->value = 0;
                steps.push_back(next);
                return replace(later + 1, std::move(steps));
            }
            if (!displace(next, base, -stride)) break;
            steps.push_back(next);
        }
        return false;
    }

    // scs d0; neg.b d0; bne  ->  bcs
    bool branchOnFlag() {
        if (done.size() != 3 || step(0).mnemonic != Scc || step(1).mnemonic != Neg || step(1).size != Size::Byte ||
            step(2).mnemonic != Bcc)
            return false;
        const Condition asked = step(2).condition;
        if (!step(0).target.isRegister() || step(1).target != step(0).target ||
            (asked != Condition::Ne && asked != Condition::Eq) ||
            !isDead(2, lanesOf(step(0).target.base, Size::Byte) | kFlags))
            return false;
        return replace(3, {{.mnemonic = Bcc,
                            .condition = asked == Condition::Ne ? step(0).condition : opposite(step(0).condition)}});
    }

    // Long arithmetic whose upper word nobody reads.
    bool narrow() {
        Step made = step(0);
        const bool worksUpwards = commutes(made.mnemonic) || made.mnemonic == Sub || made.mnemonic == Neg ||
                                  made.mnemonic == Not || made.mnemonic == Lsl;
        if (!worksUpwards || made.size != Size::Long || !made.target.isRegister() || isAddress(made.target) ||
            made.source.isMemory() || made.source.isAddress())
            return false;
        if (!isDead(0, kFlags | (lanesOf(made.target.base) & ~lanesOf(made.target.base, Size::Word)))) return false;
        made.size = Size::Word;
        return replace(1, {made});
    }

    Routine& routine;
    Block& block;
    std::vector<Step> waiting;
    std::vector<Entry> done;  // the last step first
    const Lanes liveAtEnd;
};

}  // namespace

void combineSteps(Routine& routine) {
    const std::vector<Lanes> live = liveAtEnds(routine);
    for (size_t block = 0; block < routine.blocks.size(); ++block)
        Combiner(routine, routine.blocks[block], live[block]).run();
}

}  // namespace poly8::m68k
