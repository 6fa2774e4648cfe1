// Unroll-and-jam for the 6502, whose quickest access to an array is a fixed address plus a byte: `sta screen,x`. One
// trip does the work of several that lie far apart. Each of those gets a fixed address of its own, and they share the
// index and the test. There are two forms.
//
// Rows: the outer loop of a nest is unrolled fully, and its copies go into the inner loop.
//
//     for r in 0..2 { for x in 0..39 { a[r * 40 + x] = 0 } }
//     ->  for x in 0..39 { a[x] = 0;  a[40 + x] = 0;  a[80 + x] = 0 }
//
// Sections: one loop is cut into equal parts, which run side by side.
//
//     for i in 0..999 { a[i] = 0 }
//     ->  for i in 0..249 { a[i] = 0;  a[250 + i] = 0;  a[500 + i] = 0;  a[750 + i] = 0 }
//
// Both change the order of the trips, which must therefore not depend on each other. Both take only a loop whose body
// is one block, so that a copy of a trip is a copy of its accesses and of what they need. The addresses become fixed
// when the simplifier runs next. Sizes and times are in Policy's units.
//
// In the IR an address is symbol + immediate + base + index. A *counter*, or Induction, is a phi that moves by a
// *stride* on each trip. A *Floating* value is a constant or a symbol's address. The budget grants code growth if the
// time that it saves is worth the bytes.
//
// reorderableAccesses() gives a loop's loads and stores, or null if it does anything else that matters: a call, a
// device access, an exit outside its latch, or a value that is used after it. So a copy of a trip needs nothing more. A
// CountedExit is a test of a counter against a `limit`, in `block`, which leaves to `exit`. Strides gives the stride of
// any value or address, or null if it has none.
#include "backends/mos6502/prepare/jam_loops.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "backends/ir/edit.hpp"
#include "backends/mos6502/prepare/trip_order.hpp"

namespace poly8::mos6502::prepare {
namespace {

// Enough for the rows of a text screen. A nest with more is not jammed.
constexpr uint64_t kMostRows = 32;

// A long loop gets as few sections as bring each within a page, and a short one gets four, which save three quarters of
// its tests. If that number does not divide the trips, the next that does is taken, up to the most.
constexpr uint64_t kSectionsOfShortLoop = 4;
constexpr uint64_t kMostSections = 8;
// In trips. Shorter sections gain too little, and such a loop is left to unrolling.
constexpr uint64_t kShortestSection = 8;

// Operations between an address and the counters that it is made from. A deeper one is not taken to become fixed.
constexpr int kDeepestAddress = 4;

// For each byte of an access in a copy: `lda table,x`.
constexpr int kIndexedAccessSize = 3;
// The loop over pages that indexByBytes() would otherwise put around a long loop.
constexpr int kPageLoopSize = 12;

// Heuristics for what a trip saves besides its test: for each access that needs no pointer any more, and for its steps.
// A nest's figure also has a share of the outer loop's work.
constexpr int kPointerTime = 1;
constexpr int kStepTimeInNest = 2;
constexpr int kStepTime = 1;

// Makes one more trip's accesses at the end of a block, with the counters at other values.
class TripCopier {
public:
    // `counterValues` gives the value for each phi that differs. Other phis, such as the shared index, stay.
    TripCopier(Function& function, const CanonicalLoops& canonical, const Loop& loop, BlockId block,
               std::map<ValueId, ValueId> counterValues)
        : function(function), canonical(canonical), loop(loop), block(block), copies(std::move(counterValues)) {}

    void copyAll(const std::vector<ValueId>& accesses) {
        for (const ValueId id : accesses) copy(id);
    }

private:
    ValueId copy(ValueId id) {
        if (const auto known = copies.find(id); known != copies.end()) return known->second;

        // All copies share what the loop does not change. Anything else is copied once, so a load that several stores
        // need is not repeated. The accesses are asked for in their order, which the copy therefore keeps.
        if (canonical.isInvariant(loop, id) || function[id].op == Op::Phi) return id;

        Instruction instruction = function[id];
        for (ValueId& operand : instruction.operands) operand = copy(operand);
        const ValueId made = insertBeforeTerminator(function, block, std::move(instruction));
        copies[id] = made;
        return made;
    }

    Function& function;
    const CanonicalLoops& canonical;
    const Loop& loop;
    BlockId block;
    std::map<ValueId, ValueId> copies;
};

// Null if no number of sections suits.
std::optional<uint64_t> sectionsFor(uint64_t trips) {
    uint64_t sections = trips > kPageSize ? (trips + kPageSize - 1) / kPageSize : kSectionsOfShortLoop;
    while (sections <= kMostSections && trips % sections != 0) ++sections;
    if (sections > kMostSections || trips / sections < kShortestSection) return std::nullopt;
    return sections;
}

class Jammer {
public:
    Jammer(const Context& context, Function& function, const CanonicalLoops& canonical, Budget& budget,
           double callCount)
        : module(context.module),
          policy(context.policy),
          function(function),
          canonical(canonical),
          uses(function),
          budget(budget),
          callCount(callCount) {}

    bool run() {
        bool changed = false;
        for (const Loop& loop : canonical.loops.all()) {
            if (loop.blocks.size() != 1) continue;

            // A loop that has taken in rows is not cut into sections too, since the analyses do not know its new
            // accesses.
            const bool hasJammedRows = loop.parent != LoopId::None && jamRows(canonical.loops[loop.parent], loop);
            changed |= hasJammedRows || jamSections(loop);
        }

        // Edges change only now, when no loop needs the analyses any more.
        for (const CountedExit& exit : spentOuterLoops) makeJump(function, exit.block, exit.exit);
        return changed;
    }

private:
    // The loop's phis, if they are all counters with a constant stride that start at a value from outside `outer`.
    // Otherwise none: such a phi may carry something from trip to trip, or differ from row to row.
    std::vector<Induction> countersOf(const Loop& loop, const Loop& outer) const {
        std::vector<Induction> counters;
        for (size_t at = 0, count = phiCount(function, loop.header); at < count; ++at) {
            const std::optional<Induction> counter =
                inductionOf(function, canonical.loops, loop, function[loop.header].code[at]);
            if (!counter || !counter->stride || !canonical.isInvariant(outer, counter->start)) return {};
            counters.push_back(*counter);
        }
        return counters;
    }

    // Whether the value is made only of constants, addresses, and counters that start as one of those.
    bool becomesFixed(ValueId value, const std::vector<Induction>& counters, int depth = kDeepestAddress) const {
        const auto counter = std::ranges::find(counters, value, &Induction::phi);
        if (counter != counters.end()) return has(function[counter->start].op, Floating);

        const Instruction& instruction = function[value];
        if (has(instruction.op, Floating)) return true;
        if (depth == 0 || !isIntegerOperation(instruction.op)) return false;
        return std::ranges::all_of(instruction.operands,
                                   [&](ValueId operand) { return becomesFixed(operand, counters, depth - 1); });
    }

    // The size of one more trip in the loop's body. The phis, their steps, the test and the branch are shared, and so
    // do not count.
    int sizeOfCopy(const Loop& loop) const {
        int size = 0;
        for (const ValueId id : function[loop.header].code) {
            const Instruction& instruction = function[id];
            const bool isStep = instruction.op == Op::Add && function[instruction.operands[0]].op == Op::Phi;
            if (isStep || instruction.op == Op::Phi || has(instruction.op, Compares | Terminates)) continue;

            if (isAccess(instruction))
                size += kIndexedAccessSize * static_cast<int>(module.sizeOf(accessType(function, instruction)));
            else
                size += policy.sizeOf(function, instruction);
        }
        return size;
    }

    // The outer loop's exit, if the nest is a rectangle of a few rows with nothing else in it.
    std::optional<CountedExit> exitOfPerfectNest(const Loop& outer, const Loop& inner) const {
        // A header that leads straight into the inner loop, that loop, and a latch with the test.
        if (outer.blocks.size() != 3 || function[outer.header].successors.size() != 1) return std::nullopt;
        if (!outer.tripCount || *outer.tripCount > kMostRows) return std::nullopt;

        // A loop with a trip count has a counted exit. With that in the latch, every row is a whole one.
        const std::optional<CountedExit> rows = countedExit(function, canonical.dominators, canonical.loops, outer);
        if (rows->block != CanonicalLoops::latch(outer)) return std::nullopt;

        // The rows are to share the inner counters, so those must start and end alike in each.
        const std::optional<CountedExit> columns = countedExit(function, canonical.dominators, canonical.loops, inner);
        if (!columns || !canonical.isInvariant(outer, columns->limit) || countersOf(inner, outer).empty())
            return std::nullopt;
        return rows;
    }

    // The rows are independent if each store, with every access that may reach the same memory, stays inside a window
    // that is no longer than the step from one row's base to the next. In the example at the top the window is the
    // offsets 0 to 39, and the step is 40. mayEverAlias() is true of a store and itself, so the window is never empty.
    bool rowsAreDisjoint(const Loop& outer, const std::vector<ValueId>& accesses) {
        Strides strides(module, function, canonical, outer);
        for (const ValueId id : accesses) {
            const Instruction& store = function[id];
            if (store.op != Op::Store) continue;

            // The window, as offsets from the base.
            int64_t first = INT64_MAX;
            int64_t end = INT64_MIN;
            for (const ValueId each : accesses) {
                const Instruction& other = function[each];
                if (!mayEverAlias(module, store, other)) continue;

                // With another base, nothing is known of the distance between the two.
                if (other.symbol != store.symbol || other.operands[kBase] != store.operands[kBase]) return false;

                const Range offset = canonical.ranges().of(other.operands[kIndex]);
                first = std::min(first, other.immediate + offset.min);
                end = std::max(end, other.immediate + offset.max + module.sizeOf(accessType(function, other)));
            }

            // A base with no stride counts as standing still, which no window fits. Rows that together span all memory
            // could meet again from the other end.
            const int64_t rowStride = std::abs(strides.of(store.operands[kBase]).value_or(0));
            const bool wrapsRoundMemory = *outer.tripCount * rowStride > maskOf(module.pointerType());
            if (end - first > rowStride || wrapsRoundMemory) return false;
        }
        return true;
    }

    bool jamRows(const Loop& outer, const Loop& inner) {
        const std::optional<CountedExit> exit = exitOfPerfectNest(outer, inner);
        if (!exit) return false;
        const std::optional<std::vector<ValueId>> accesses = reorderableAccesses(function, canonical, outer, uses);
        const std::vector<Induction> rowCounters = countersOf(outer, outer);
        if (!accesses || rowCounters.empty()) return false;

        // An access outside the inner loop runs once a row, and cannot move into it. A copy that still needed a pointer
        // would gain nothing. Its index stays, as the one that the rows share.
        const auto getsFixedBase = [&](ValueId id) {
            return function[id].block == inner.header && becomesFixed(function[id].operands[kBase], rowCounters);
        };
        if (!std::ranges::all_of(*accesses, getsFixedBase) || !rowsAreDisjoint(outer, *accesses)) return false;

        // The body grows by a copy for each further row, and the outer loop's latch goes, with its steps and its test.
        const uint64_t rows = *outer.tripCount;
        const int growth = static_cast<int>(rows - 1) * sizeOfCopy(inner) - policy.sizeOf(function, exit->block);
        const int savedPerTrip =
            policy.loopTestTime() + kStepTimeInNest + kPointerTime * static_cast<int>(accesses->size());
        if (!budget.spend(growth, callCount * canonical.runsOf(inner.header) * savedPerTrip)) return false;

        // The original is row 0, so the outer loop then has to run only once.
        for (uint64_t row = 1; row < rows; ++row) {
            std::map<ValueId, ValueId> values;
            for (const Induction& counter : rowCounters)
                values[counter.phi] = Inserter::atEnd(function, canonical.preheader(outer))
                                          .plus(counter.start, static_cast<int64_t>(row) * *counter.stride);
            TripCopier(function, canonical, outer, inner.header, std::move(values)).copyAll(*accesses);
        }
        spentOuterLoops.push_back(*exit);
        return true;
    }

    bool canRunSideBySide(const std::vector<ValueId>& accesses, const std::vector<Induction>& counters,
                          Strides& strides) const {
        // Each access must become a fixed address plus the one index.
        const auto walksFixedArray = [&](ValueId id) {
            return strides.ofAddress(id) == 1 && becomesFixed(function[id].operands[kBase], counters) &&
                   becomesFixed(function[id].operands[kIndex], counters);
        };
        if (!std::ranges::all_of(accesses, walksFixedArray)) return false;
        if (!tripsAreIndependent(module, function, strides, accesses)) return false;

        // In a[i] = i, each copy would have to compute its own counter, which takes more than the test that it saves. A
        // stored value with no stride, such as b[i], or with the stride 0, is fine.
        return std::ranges::none_of(accesses, [&](ValueId id) {
            return function[id].op == Op::Store && strides.of(function[id].operands[kStored]).value_or(0) != 0;
        });
    }

    // A loop that is longer than a page would otherwise walk by pointers, inside a loop over pages.
    bool spendOnSections(const Loop& loop, uint64_t sections, size_t accessCount) {
        const bool isLong = *loop.tripCount > kPageSize;
        const int growth = static_cast<int>(sections - 1) * sizeOfCopy(loop) - (isLong ? kPageLoopSize : 0);
        const int savedPerTrip =
            policy.loopTestTime() + (isLong ? kPointerTime * static_cast<int>(accessCount) : kStepTime);
        return budget.spend(growth, callCount * canonical.runsOf(loop.header) * savedPerTrip);
    }

    bool jamSections(const Loop& loop) {
        const std::optional<uint64_t> sections = loop.tripCount ? sectionsFor(*loop.tripCount) : std::nullopt;
        if (!sections) return false;
        const std::optional<std::vector<ValueId>> accesses = reorderableAccesses(function, canonical, loop, uses);
        const std::vector<Induction> counters = countersOf(loop, loop);
        if (!accesses || counters.empty()) return false;

        Strides strides(module, function, canonical, loop);
        if (!canRunSideBySide(*accesses, counters, strides)) return false;
        if (!spendOnSections(loop, *sections, accesses->size())) return false;

        // The original is section 0. Each other one sees the counters so many trips ahead.
        const auto length = static_cast<int64_t>(*loop.tripCount / *sections);
        for (int64_t section = 1; section < static_cast<int64_t>(*sections); ++section) {
            std::map<ValueId, ValueId> values;
            for (const Induction& counter : counters)
                values[counter.phi] =
                    Inserter::atEnd(function, loop.header).plus(counter.phi, section * length * *counter.stride);
            TripCopier(function, canonical, loop, loop.header, std::move(values)).copyAll(*accesses);
        }

        // The loop ends where section 1 begins. Its exit is in its only block and it has a trip count, so there is a
        // counted exit. The new test replaces the old one.
        const Induction& counter = strides.exit()->induction;
        strides.stayUnlessEqual(counter.next, strides.beforeLoop().plus(counter.start, length * *counter.stride));
        return true;
    }

    const Module& module;
    const Policy& policy;
    Function& function;
    const CanonicalLoops& canonical;
    const Uses uses;
    Budget& budget;
    double callCount;
    std::vector<CountedExit> spentOuterLoops;  // whose rows have all gone into their inner loops
};

}  // namespace

bool jamLoops(const Context& context, Function& function, Budget& budget, double callCount) {
    if (!hasCycle(function)) return false;

    const CanonicalLoops canonical(context.module, function);
    return Jammer(context, function, canonical, budget, callCount).run();
}

}  // namespace poly8::mos6502::prepare
