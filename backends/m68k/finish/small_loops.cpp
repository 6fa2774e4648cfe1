// Speeds up loops of one block, in two ways that need real registers and finished steps.
//
// A register that only ever takes bytes is cleared once, before the loop. That saves 4 cycles on each trip:
//
//                                          moveq #0,d0
//     l: moveq #0,d0                    l: move.b (a0)+,d0
//        move.b (a0)+,d0        ->         add.w d0,d1
//        add.w d0,d1; dbra d2,l            dbra d2,l
//
// A short dbra loop with a constant count is unrolled. Each trip that this saves is 10 cycles:
//
//        moveq #99,d2                      moveq #24,d2
//     l: clr.w (a0)+            ->      l: clr.w (a0)+; clr.w (a0)+; clr.w (a0)+; clr.w (a0)+
//        dbra d2,l                         dbra d2,l
//
// A step is one two-address instruction, `target = target OP source`, and a Place is one of its operands. A lane is one
// of the three parts of a register (its low byte, the next byte, its upper word), or a group of flags.
#include <algorithm>

#include "backends/m68k/form/step_effects.hpp"
#include "backends/m68k/form/translate.hpp"
#include "backends/m68k/passes.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

// What the copies of a body may take up together. A longer body is copied less often, or not at all.
constexpr uint32_t kMostBytes = 96;

// A body that takes longer than this is not unrolled, since the dbra is then under 8% of a trip.
constexpr uint32_t kMostCycles = 120;

// How often a body is copied if the loop stays. By then the dbra takes less than a cycle for each copy.
constexpr uint32_t kMostCopies = 16;

constexpr int32_t kLowWord = 0xffff;

bool clearsWholeRegister(const Step& step) { return step.clearsRegister() && step.size == Size::Long; }

// A clear can move out if nothing else in the loop writes the lanes whose zeros are read. The lanes that something does
// write, such as the low byte above, must be overwritten before they are read.
void hoistClears(const Routine& routine, Block& preheader, Block& loop, Lanes liveOut) {
    const std::vector<Lanes> liveAfter = liveAfterSteps(routine, loop, liveOut);
    const Lanes liveIn = effectsOf(routine, loop.steps[0]).liveBefore(liveAfter[0]);

    // A clear at the end of the preheader would change the flags.
    if ((liveIn & kFlags) != 0) return;

    Lanes otherwiseWritten = 0;
    Lanes zerosRead = 0;
    Lanes clearedForFlags = 0;
    for (size_t at = 0; at < loop.steps.size(); ++at) {
        const Lanes written = effectsOf(routine, loop.steps[at]).writes;
        if (!clearsWholeRegister(loop.steps[at])) {
            otherwiseWritten |= written;
            continue;
        }

        // A clear whose flags are read must set them on every trip.
        const Lanes read = written & liveAfter[at];
        zerosRead |= read;
        if ((read & kFlags) != 0) clearedForFlags |= written;
    }

    // A register that is live into the loop holds another value there, which an earlier clear would destroy.
    const Lanes obstacles = liveIn | clearedForFlags | (otherwiseWritten & zerosRead);
    for (Register number = 0; isDataRegister(number); ++number) {
        const auto clearsIt = [&](const Step& step) { return clearsWholeRegister(step) && step.target.is(number); };
        const auto clear = std::ranges::find_if(loop.steps, clearsIt);
        if (clear == loop.steps.end() || (obstacles & lanesOf(number)) != 0) continue;

        preheader.steps.insert(preheader.steps.end() - 1, *clear);
        std::erase_if(loop.steps, clearsIt);
    }
}

// The move that gives the counter a constant start. Null if there is none, or if a later step of the preheader uses
// the counter, since that would see the changed count.
Step* findStart(const Routine& routine, Block& preheader, Register counter) {
    for (auto step = preheader.steps.rbegin(); step != preheader.steps.rend(); ++step) {
        if (!effectsOf(routine, *step).touches(counter)) continue;

        const bool setsLowWord = step->mnemonic == Move && step->target.is(counter) && step->size != Size::Byte;
        return setsLowWord && step->source.isNumber() ? &*step : nullptr;
    }
    return nullptr;
}

// Later steps may rely on the upper word, which dbra leaves alone.
void setLowWord(Step& move, uint32_t value) {
    move.source.value = (move.source.value & ~kLowWord) | static_cast<int32_t>(value);
}

// Null if the body cannot be repeated: it uses the counter, whose values change, or it calls, which takes long anyway.
std::optional<Price> priceOfBody(const Routine& routine, const std::vector<Step>& body, Register counter) {
    Price total;
    for (const Step& step : body) {
        if (step.transfer != kNone || effectsOf(routine, step).touches(counter)) return std::nullopt;

        const Price price = *priceOf(step);
        total.cycles += price.cycles;
        total.bytes += price.bytes;
    }
    return total;
}

// Adds copies of the body before the block's terminator.
void appendCopies(Block& block, const std::vector<Step>& body, uint32_t count) {
    for (uint32_t copy = 0; copy < count; ++copy) block.steps.insert(block.steps.end() - 1, body.begin(), body.end());
}

// The loop ends in a dbra to itself.
void unroll(const Routine& routine, Block& preheader, Block& loop) {
    const Register counter = loop.steps.back().target.base;
    const std::vector<Step> body(loop.steps.begin(), loop.steps.end() - 1);

    // An empty loop is there to pass time.
    const std::optional<Price> price = priceOfBody(routine, body, counter);
    if (body.empty() || !price || price->cycles > kMostCycles) return;
    Step* start = findStart(routine, preheader, counter);
    if (start == nullptr) return;

    const uint32_t trips = (start->source.value & kLowWord) + 1U;
    const uint32_t copiesThatFit = kMostBytes / price->bytes;

    // If all trips fit, the loop goes. The counter gets the -1 that dbra would have left, in case anything reads it.
    if (trips <= copiesThatFit) {
        setLowWord(*start, kLowWord);
        loop.steps.back() = {.mnemonic = Bra, .span = loop.steps.back().span};
        loop.successors.erase(loop.successors.begin());
        appendCopies(loop, body, trips - 1);
        return;
    }

    // The trips that are left over run first, as copies in the preheader. Those count against the limit too.
    const uint32_t most = std::min(copiesThatFit, kMostCopies);
    uint32_t copies = most;
    while (copies > 1 && copies + trips % copies > most) --copies;
    if (copies < 2) return;

    setLowWord(*start, trips / copies - 1);
    appendCopies(preheader, body, trips % copies);
    appendCopies(loop, body, copies - 1);
}

}  // namespace

void speedUpSmallLoops(Routine& routine) {
    const auto predecessors = routine.predecessors();
    const std::vector<Lanes> liveOut = findLiveOut(routine);

    for (uint32_t number = kEntryBlock + 1; number < routine.blocks.size(); ++number) {
        // The block must be entered only from itself, and from one other that goes nowhere else.
        Block& loop = routine.blocks[number];
        const std::vector<uint32_t>& waysIn = predecessors[number];
        if (waysIn.size() != 2 || std::ranges::count(loop.successors, number) == 0) continue;
        Block& preheader = routine.blocks[waysIn[0] == number ? waysIn[1] : waysIn[0]];
        if (!preheader.endsIn(Bra)) continue;

        // Clears go first, so that they are not copied.
        hoistClears(routine, preheader, loop, liveOut[number]);
        if (loop.endsIn(Dbcc) && loop.successors[0] == number) unroll(routine, preheader, loop);
    }
}

}  // namespace poly8::m68k
