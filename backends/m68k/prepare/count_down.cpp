// Makes a loop whose number of trips can be computed in advance end by a new counter, which runs down to -1:
//
//     i = phi(first, next)                     left = phi(limit - first - 1, fewer)
//     next = i + 1                    ->       fewer = left - 1
//     branch next != limit                     branch fewer != $ffff
//
// That is what dbra does, in 10 cycles, where addq, cmp and bne take 18 or more. dbra counts in a word, so the loop may
// have up to 65536 trips. The old counter is removed afterwards, if nothing else uses it.
//
// A counter (Induction) is a header's `phi`, which is `start` on entry and `next` = phi + `step` afterwards; its
// `stride` is the step as a signed number, if that is constant. A CountedExit is a branch in `block`, which every trip
// passes, and which stays in the loop while `counter relation limit` holds. It compares `next` if `testsNext`, and
// otherwise the phi. Below and Above are the unsigned relations. startIs(r) says that `start r limit` is known before
// the loop. The loop has one preheader and one latch.
//
// Other exits of the loop stay as they are. The new counter steps in the exit's block, so it counts the runs of that
// test exactly.
#include <algorithm>
#include <cstdlib>

#include "backends/ir/edit.hpp"
#include "backends/m68k/prepare/loop_view.hpp"
#include "backends/opt/rewrite/blocks.hpp"
#include "backends/opt/rewrite/inserter.hpp"

namespace poly8::m68k {
namespace {

using analysis::Relation;
using ir::Op;
using ir::Type;
using ir::ValueId;
using opt::Inserter;

constexpr uint64_t kMostTrips = 0x10000;
constexpr uint64_t kMinusOne = 0xffff;  // as an I16

// Register pressure is not known yet. A loop with more blocks, or more values carried round it, is guessed to have no
// register to spare for a second counter.
constexpr size_t kMostBlocks = 4;
constexpr size_t kMostPhis = 5;

// `while --i != -1`, on a word: a second counter would only copy this one.
bool suitsDbraAlready(const ir::Function& function, const analysis::CountedExit& exit) {
    return exit.induction.stride == -1 && exit.testsNext && function[exit.limit].type == Type::I16 &&
           function.isConstant(exit.limit, kMinusOne);
}

// Whether the number of trips is the distance from the start to the limit, and fits a word.
bool tripsAreDistance(const LoopView& view) {
    const analysis::CountedExit& exit = *view.exit;
    const bool goesUp = *exit.induction.stride > 0;
    if (std::abs(*exit.induction.stride) != 1) return false;

    // A long's start and limit must both fit a word, so that their distance does. With != that needs the start to lie
    // before the limit: otherwise the counter would wrap through all 32 bits.
    if (view.function[exit.limit].type == Type::I32) {
        const auto isWord = [&](ValueId id) {
            return view.known.ranges.at(id, view.preheader).fitsUnsigned(Type::I16);
        };
        if (!isWord(exit.induction.start) || !isWord(exit.limit)) return false;
        if (exit.relation == Relation::NotEqual) return view.startIs(goesUp ? Relation::Below : Relation::Above);
    }

    // A narrower counter may wrap on its way, since the distance is computed in its type and wraps alike.
    if (exit.relation == Relation::NotEqual) return true;

    // `i < limit` is the same as `i != limit`, if i starts below the limit and goes up, and likewise downwards. `i <=
    // limit` is not taken: it never ends if the limit is the type's largest value.
    const bool approachesLimit = analysis::isOrder(exit.relation) && analysis::isStrict(exit.relation) &&
                                 analysis::isUpperBound(exit.relation) == goesUp;
    return approachesLimit && view.startIs(exit.relation);
}

// Whether the old counter goes, once it no longer ends the loop: nothing uses it but its own step and the test, and
// nothing uses the test but the branch.
bool onlyCounts(const LoopView& view) {
    const analysis::Induction& counter = view.exit->induction;
    const analysis::Uses& users = view.known.users;
    const ValueId test = view.function[view.function.terminator(view.exit->block)].operands[0];

    const auto isPartOfCounting = [&](ValueId user) {
        return user == counter.phi || user == counter.next || user == test;
    };
    return users.of(test).size() == 1 && std::ranges::all_of(users.of(counter.phi), isPartOfCounting) &&
           std::ranges::all_of(users.of(counter.next), isPartOfCounting);
}

// If the old counter stays, the new one saves only the comparison on each trip, and costs a register and its setting
// up.
bool isWorthASecondCounter(const LoopView& view, bool tripsAreConstant) {
    // The dbra saves most at the bottom of a loop, where it is the branch back as well.
    if (view.forSize() || !view.loop.innermost || view.exit->block != view.latch) return false;

    const bool mayLackRegisters =
        view.loop.blocks.size() > kMostBlocks || ir::phiCount(view.function, view.loop.header) > kMostPhis;
    // A search, which is a loop with another way out, may end before it has paid for computing the count.
    return !mayLackRegisters && (tripsAreConstant || view.runsToItsEnd());
}

// Adds the code for the new counter's start to the preheader. That is how often the test lets the loop go on.
ValueId addTripsLessOne(const LoopView& view) {
    ir::Function& function = view.function;
    const analysis::CountedExit& exit = *view.exit;
    const bool goesUp = *exit.induction.stride > 0;
    const ValueId low = goesUp ? exit.induction.start : exit.limit;
    const ValueId high = goesUp ? exit.limit : exit.induction.start;

    // high - low - head start. A test of the next value is one step ahead. No optimizer runs after this, so constants
    // are folded here.
    const int64_t headStart = exit.testsNext ? 1 : 0;
    Inserter inserter = Inserter::atEnd(function, view.preheader);
    ValueId distance = ValueId::None;
    if (function.isConstant(low)) {
        distance = inserter.plus(high, -function[low].immediate - headStart);
    } else if (function.isConstant(high)) {
        const uint64_t reduced = function.constantOf(high) - static_cast<uint64_t>(headStart);
        distance = inserter.binary(Op::Sub, function.constant(function[high].type, reduced), low);
    } else {
        distance = inserter.plus(inserter.binary(Op::Sub, high, low), -headStart);
    }

    // A byte's distance has wrapped as the counter does, so it is extended with zeros: 256 trips give 255.
    return inserter.resize(distance, Type::I16);
}

}  // namespace

void countDown(const LoopView& view) {
    ir::Function& function = view.function;
    if (!view.exit || !view.exit->induction.stride || suitsDbraAlready(function, *view.exit)) return;
    const analysis::CountedExit& exit = *view.exit;

    // A constant count allows any stride. Otherwise the count must be computed at run time.
    const std::optional<uint64_t> trips = analysis::tripCountOf(function, exit);
    const bool countFitsWord = trips ? *trips <= kMostTrips : tripsAreDistance(view);
    if (!countFitsWord) return;
    if (!onlyCounts(view) && !isWorthASecondCounter(view, trips.has_value())) return;

    const ValueId start = trips ? function.constant(Type::I16, *trips - 1) : addTripsLessOne(view);
    const ValueId left = opt::addPhi(function, view.loop.header, Type::I16);

    // The decrement, the comparison and the branch must stand together to become one instruction.
    Inserter inserter = Inserter::atEnd(function, exit.block);
    const ValueId fewer = inserter.plus(left, -1);
    const bool staysIfTrue = function[exit.block].successors[0] != exit.exit;
    const ValueId test =
        inserter.add(staysIfTrue ? Op::Ne : Op::Eq, Type::I8, {fewer, function.constant(Type::I16, kMinusOne)});
    function[function.terminator(exit.block)].operands[0] = test;
    view.connect(left, start, fewer);
}

}  // namespace poly8::m68k
