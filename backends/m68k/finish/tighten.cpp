// Speeds up loops of one block. A register that only ever takes bytes is cleared once, before the loop. A short dbra
// loop whose count is a constant has its body repeated, so that fewer trips pay for the dbra.
#include <algorithm>

#include "backends/m68k/lanes.hpp"
#include "backends/m68k/passes.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

constexpr uint32_t kMostBytes = 96;    // of a body once it is repeated
constexpr uint32_t kMostCycles = 120;  // of one trip; beside more, the dbra hardly shows
constexpr uint32_t kMostCopies = 16;

// The move that gives the counter its start, if that is all that the block does with it.
Step* findStart(const Routine& routine, Block& block, Register counter) {
    for (auto step = block.steps.rbegin(); step != block.steps.rend(); ++step) {
        const Touch touch = touchOf(routine, *step);
        if (((touch.reads | touch.writes) & lanesOf(counter)) == 0) continue;
        return step->mnemonic == Move && step->source.isNumber() && step->size != Size::Byte && step->target.is(counter)
                   ? &*step
                   : nullptr;
    }
    return nullptr;
}

// moveq #0,d0; move.b (a0)+,d0
void hoistClears(const Routine& routine, Block& before, Block& loop, Lanes liveAtEnd) {
    const std::vector<Lanes> live = liveAfterSteps(routine, loop, liveAtEnd);
    const Lanes liveAtStart = touchOf(routine, loop.steps[0]).before(live[0]);
    const auto isClear = [](const Step& step) {
        return step.mnemonic == Move && step.source.isNumber(0) && step.target.isRegister() && step.size == Size::Long;
    };
    Lanes changed = liveAtStart;
    Lanes needed = 0;
    for (size_t at = 0; at < loop.steps.size(); ++at) {
        const Lanes written = touchOf(routine, loop.steps[at]).writes;
        if (!isClear(loop.steps[at])) changed |= written;
        if (isClear(loop.steps[at])) needed |= (written & live[at] & kFlags) != 0 ? ~Lanes{0} : written & live[at];
    }
    for (Register number = 0; number < kA0 && (liveAtStart & kFlags) == 0; ++number) {
        const auto clears = [&](const Step& step) { return isClear(step) && step.target.is(number); };
        const auto clear = std::ranges::find_if(loop.steps, clears);
        if (clear == loop.steps.end() || ((liveAtStart | (changed & needed)) & lanesOf(number)) != 0) continue;
        before.steps.insert(before.steps.end() - 1, *clear);
        std::erase_if(loop.steps, clears);
    }
}

// Later steps may rely on the upper word, which dbra leaves alone.
void setLowWord(Step& move, uint32_t value) {
    move.source.value = (move.source.value & ~0xffff) | static_cast<int32_t>(value);
}

void unroll(Routine& routine, Block& before, Block& loop) {
    const Register counter = loop.steps.back().target.base;
    const std::vector<Step> body(loop.steps.begin(), loop.steps.end() - 1);
    Price price;
    for (const Step& step : body) {
        const Touch touch = touchOf(routine, step);
        if (((touch.reads | touch.writes) & lanesOf(counter)) != 0 || step.transfer != kNone) return;
        price.bytes += priceOf(step)->bytes;
        price.cycles += priceOf(step)->cycles;
    }
    Step* start = findStart(routine, before, counter);
    if (start == nullptr || body.empty() || price.cycles > kMostCycles) return;
    const uint32_t trips = (start->source.value & 0xffff) + 1U;
    const uint32_t most = std::min(kMostBytes / price.bytes, kMostCopies);
    if (trips <= std::min(kMostBytes / price.bytes, 3 * kMostCopies)) {
        loop.steps.back() = {.mnemonic = Bra, .span = loop.steps.back().span};
        loop.successors.erase(loop.successors.begin());
        setLowWord(*start, 0xffff);
        for (uint32_t copy = 1; copy < trips; ++copy) loop.steps.insert(loop.steps.begin(), body.begin(), body.end());
        return;
    }
    // The trips that do not fill a round go first.
    uint32_t copies = most;
    while (copies > 1 && copies + trips % copies > most) --copies;
    if (copies < 2) return;
    setLowWord(*start, trips / copies - 1);
    for (uint32_t copy = 0; copy < trips % copies; ++copy)
        before.steps.insert(before.steps.end() - 1, body.begin(), body.end());
    for (uint32_t copy = 1; copy < copies; ++copy) loop.steps.insert(loop.steps.begin(), body.begin(), body.end());
}

}  // namespace

void tightenLoops(Routine& routine) {
    const auto predecessors = routine.predecessors();
    const std::vector<Lanes> live = liveAtEnds(routine);
    for (uint32_t number = 1; number < routine.blocks.size(); ++number) {
        Block& loop = routine.blocks[number];
        if (std::ranges::count(loop.successors, number) == 0 || predecessors[number].size() != 2) continue;
        Block& before = routine.blocks[predecessors[number][predecessors[number][0] == number ? 1 : 0]];
        if (before.steps.back().mnemonic != Bra) continue;
        hoistClears(routine, before, loop, live[number]);
        if (loop.steps.back().mnemonic == Dbcc && loop.successors[0] == number) unroll(routine, before, loop);
    }
}

}  // namespace poly8::m68k
