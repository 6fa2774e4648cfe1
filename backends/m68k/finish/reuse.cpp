// Follows forwards what registers and flags already hold, and drops or shortens the steps that fetch it again. Bytes
// that are zero are followed round loops; the rest only into blocks that have one way in.
#include <algorithm>

#include "backends/m68k/lanes.hpp"
#include "backends/m68k/passes.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

bool isClear(const Step& step) { return step.mnemonic == Move && step.source.isNumber(0) && step.target.isRegister(); }

Lanes zeroLanesOf(int32_t value, Register number) {
    const Lanes lanes = ((value & 0xff) == 0 ? 1 : 0) | ((value & 0xff00) == 0 ? 2 : 0) | (value >> 16 == 0 ? 4 : 0);
    return lanes << 3 * number;
}

// A clear counts only for the lanes that are live, since it may be dropped for the others' sake.
Lanes zerosAfter(const Step& step, const Touch& touch, Lanes zeros, Lanes live) {
    Lanes made = 0;
    if (step.target.isRegister() && (step.mnemonic == Move || step.mnemonic == And)) {
        const Register target = step.target.base;
        if (step.source.isNumber()) made = zeroLanesOf(step.source.value, target);
        if (step.source.isRegister()) made = (zeros >> 3 * step.source.base & 7) << 3 * target;
        if (step.mnemonic == And || isClear(step)) made = (made & live) | zeros;
        made &= lanesOf(target, step.size);
        if (!isClear(step)) made &= live;
    }
    return (zeros & ~touch.writes) | made;
}

bool isSimple(const Place& place) {
    return !place.isVolatile && !place.steps() && place.kind != Kind::Ccr && place.kind != Kind::List;
}

// A register equals a place, so far up.
struct Fact {
    Register number;
    Size size;
    Place place;
};

struct State {
    std::vector<Fact> facts;
    std::vector<Step> tests;      // comparisons whose outcome is in the flags
    std::vector<Step> addresses;  // steps that made an address which is still in its register
    bool onlyZeroAndSign = false;
};

class Reuser {
public:
    explicit Reuser(Routine& code)
        : routine(code),
          liveAtEnd(liveAtEnds(code)),
          predecessors(code.predecessors()),
          zerosAtStart(code.blocks.size(), ~Lanes{0}) {}

    void run() {
        for (uint32_t block = 0; block < routine.blocks.size(); ++block)
            live.push_back(liveAfterSteps(routine, routine.blocks[block], liveAtEnd[block]));
        findZeros();
        std::vector<std::pair<uint32_t, State>> pending;
        for (uint32_t block = 0; block < routine.blocks.size(); ++block)
            if (!inherits(block)) pending.emplace_back(block, State{});
        while (!pending.empty()) {
            const uint32_t block = pending.back().first;
            state = std::move(pending.back().second);
            pending.pop_back();
            rewrite(block);
            std::vector<uint32_t> successors = routine.blocks[block].successors;
            std::ranges::sort(successors);
            successors.erase(std::ranges::unique(successors).begin(), successors.end());
            for (const uint32_t next : successors)
                if (inherits(next)) pending.emplace_back(next, state);
        }
    }

private:
    bool isEntry(uint32_t block) const { return block == 0 || routine.blocks[block].anchored; }
    bool inherits(uint32_t block) const { return predecessors[block].size() == 1 && !isEntry(block); }

    void findZeros() {
        std::vector<uint32_t> pending;
        for (uint32_t block = 0; block < routine.blocks.size(); ++block) {
            if (isEntry(block)) zerosAtStart[block] = 0;
            if (isEntry(block)) pending.push_back(block);
        }
        while (!pending.empty()) {
            const uint32_t number = pending.back();
            const Block& block = routine.blocks[number];
            pending.pop_back();
            Lanes zeros = zerosAtStart[number];
            for (size_t at = 0; at < block.steps.size(); ++at)
                zeros = zerosAfter(block.steps[at], touchOf(routine, block.steps[at]), zeros, live[number][at]);
            for (const uint32_t next : block.successors) {
                if ((zerosAtStart[next] & ~zeros) == 0) continue;
                zerosAtStart[next] &= zeros;
                pending.push_back(next);
            }
        }
    }

    void rewrite(uint32_t number) {
        std::vector<Step> kept;
        Lanes zeros = zerosAtStart[number];
        for (size_t at = 0; at < routine.blocks[number].steps.size(); ++at) {
            Step step = routine.blocks[number].steps[at];
            const Lanes after = live[number][at];
            const Touch touch = touchOf(routine, step);
            const bool isZeroAlready = isClear(step) && (touch.writes & after & ~zeros) == 0;
            zeros = zerosAfter(step, touch, zeros, after);
            if (isZeroAlready) continue;
            substitute(step);
            if (isKnown(step, touch, after)) continue;
            learn(step, touch, after);
            kept.push_back(step);
        }
        routine.blocks[number].steps = std::move(kept);
    }

    static bool says(const Fact& fact, const Place& place, Size size) {
        return fact.place == place && (place.isMemory() ? fact.size == size : fact.size >= size);
    }

    bool holds(const Place& holder, const Place& place, Size size) const {
        return holder.isRegister() && std::ranges::any_of(state.facts, [&](const Fact& fact) {
                   return fact.number == holder.base && says(fact, place, size);
               });
    }

    // A move that changes nothing, or a comparison that has been made.
    bool isKnown(const Step& step, const Touch& touch, Lanes after) const {
        const auto isSame = [&](const Step& made) {
            return made.mnemonic == step.mnemonic && made.size == step.size && made.source == step.source &&
                   made.target == step.target;
        };
        if (std::ranges::any_of(state.addresses, isSame)) return true;
        if (step.mnemonic == Move && (touch.writes & after & kFlags) == 0 && !isClear(step)) {
            const bool extends =
                step.target.isRegister() && (touch.writes & after & ~lanesOf(step.target.base, step.size)) != 0;
            return !extends &&
                   (holds(step.target, step.source, step.size) || holds(step.source, step.target, step.size));
        }
        return step.mnemonic == Cmp && !(state.onlyZeroAndSign && (after & kCarryAndOverflow) != 0) &&
               std::ranges::any_of(state.tests, isSame);
    }

    void tryInstead(Step& step, const Step& changed, bool onTie) const {
        const std::optional<Price> before = priceOf(step);
        const std::optional<Price> after = priceOf(changed);
        if (!before || !after) return;
        const double gain =
            routine.costs.of(1, before->cycles, before->bytes) - routine.costs.of(1, after->cycles, after->bytes);
        if (gain > 0 || (gain == 0 && onTie)) step = changed;
    }

    // Reads a register in place of memory or a constant, and an original in place of its copy.
    void substitute(Step& step) const {
        if (step.transfer != kNone || step.mnemonic == Lea || step.mnemonic == Movem || step.mnemonic == Btst) return;
        for (const Fact& fact : state.facts) {
            Step changed = step;
            const bool isCopy = fact.place.isRegister();
            const Place from = isCopy ? in(fact.number) : fact.place;
            const Place to = isCopy ? fact.place : in(fact.number);
            if (!(fact.place.isMemory() ? fact.size == step.size : fact.size >= step.size) || step.target.steps() ||
                step.source.steps())
                continue;
            if (step.source == from && step.target != from && step.target != to && !isClear(step)) changed.source = to;
            if (step.mnemonic == Cmp && step.target == from && !step.source.isNumber(0)) changed.target = to;
            if (step.mnemonic == Cmp && step.target == from && from.isMemory()) changed.target = to;
            if (changed.source != step.source || changed.target != step.target) tryInstead(step, changed, isCopy);
        }
    }

    void learn(const Step& step, const Touch& touch, Lanes after) {
        const auto isChanged = [&](const Place& place) {
            return (lanesUsedBy(place) & touch.writes) != 0 ||
                   (place.isMemory() && touch.writesMemory && step.target != kPush);
        };
        std::erase_if(state.facts, [&](const Fact& fact) {
            return (lanesOf(fact.number) & touch.writes) != 0 || isChanged(fact.place);
        });
        std::erase_if(state.tests, [&](const Step& test) {
            return (touch.writes & kFlags) != 0 || isChanged(test.source) || isChanged(test.target);
        });
        const auto lasts = [&](const Place& place) {
            return isSimple(place) && (place.isRegister() || (lanesUsedBy(place) & touch.writes) == 0);
        };
        std::erase_if(state.addresses,
                      [&](const Step& made) { return isChanged(made.source) || isChanged(made.target); });
        if ((step.mnemonic == Movea || step.mnemonic == Lea) && isSimple(step.source) && !isChanged(step.source))
            state.addresses.push_back(step);
        if (step.mnemonic == Move && lasts(step.source) && lasts(step.target) && step.source != step.target) {
            if (step.target.isRegister()) {
                // What is dead may be dropped from the steps that made it.
                const Lanes lanes = lanesOf(step.target.base, step.size);
                if (!step.source.isRegister() || (after & lanes) == lanes)
                    state.facts.push_back({step.target.base, step.size, step.source});
            } else if (step.source.isRegister()) {
                state.facts.push_back({step.source.base, step.size, step.target});
            }
        }
        if ((touch.writes & kFlags) != 0) learnFlags(step, lasts);
    }

    template <typename Lasts>
    void learnFlags(const Step& step, Lasts lasts) {
        static constexpr Mnemonic kLogical[] = {Move, And, Or, Eor, Not, Ext, Swap};
        static constexpr Mnemonic kArithmetic[] = {Add, Sub, Neg, Lsl, Lsr, Asr};
        state.onlyZeroAndSign = std::ranges::count(kArithmetic, step.mnemonic) != 0;
        if (step.mnemonic == Cmp && lasts(step.source) && lasts(step.target)) state.tests.push_back(step);
        if ((!state.onlyZeroAndSign && std::ranges::count(kLogical, step.mnemonic) == 0) ||
            step.target.kind == Kind::Ccr)
            return;
        if (lasts(step.target)) state.tests.push_back({Cmp, step.size, number(0), step.target});
        if (step.mnemonic == Move && lasts(step.source))
            state.tests.push_back({Cmp, step.size, number(0), step.source});
    }

    Routine& routine;
    const std::vector<Lanes> liveAtEnd;
    const std::vector<std::vector<uint32_t>> predecessors;
    std::vector<std::vector<Lanes>> live;
    std::vector<Lanes> zerosAtStart;
    State state;
};

}  // namespace

void reuseValues(Routine& routine) { Reuser(routine).run(); }

}  // namespace poly8::m68k
