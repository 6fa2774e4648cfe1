// Repeats the body of a short dbra loop whose count is a constant, so that fewer trips pay for the dbra.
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
        *start = {
            .mnemonic = Move, .size = start->size, .source = number(-1), .target = start->target, .span = start->span};
        for (uint32_t copy = 1; copy < trips; ++copy) loop.steps.insert(loop.steps.begin(), body.begin(), body.end());
        return;
    }
    // The trips that do not fill a round go first.
    uint32_t copies = most;
    while (copies > 1 && copies + trips % copies > most) --copies;
    if (copies < 2) return;
    start->source.value = static_cast<int32_t>(trips / copies - 1);
    for (uint32_t copy = 0; copy < trips % copies; ++copy)
        before.steps.insert(before.steps.end() - 1, body.begin(), body.end());
    for (uint32_t copy = 1; copy < copies; ++copy) loop.steps.insert(loop.steps.begin(), body.begin(), body.end());
}

}  // namespace

void unrollLoops(Routine& routine) {
    const auto predecessors = routine.predecessors();
    for (uint32_t number = 1; number < routine.blocks.size(); ++number) {
        Block& loop = routine.blocks[number];
        if (loop.steps.empty() || loop.steps.back().mnemonic != Dbcc || loop.successors[0] != number ||
            predecessors[number].size() != 2)
            continue;
        Block& before = routine.blocks[predecessors[number][predecessors[number][0] == number ? 1 : 0]];
        if (before.steps.back().mnemonic == Bra) unroll(routine, before, loop);
    }
}

}  // namespace poly8::m68k
