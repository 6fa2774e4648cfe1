// For the 6502, whose quickest access is a fixed address plus an index: makes one trip of a loop do the work of
// several that lie far apart, so that they share the index and the test. Those are the rows of a nest of two loops,
// or equal sections of one long loop. The trips must not depend on each other.
#include "backends/mos6502/prepare/jam_loops.hpp"

#include <algorithm>

#include "backends/ir/edit.hpp"
#include "backends/mos6502/prepare/trip_order.hpp"
#include "backends/opt/rewrite/inserter.hpp"

namespace poly8::mos6502::prepare {
namespace {

constexpr uint64_t kMostRows = 32;
constexpr uint64_t kMostSections = 8;
constexpr uint64_t kSectionsOfShortLoop = 4;
constexpr uint64_t kShortestSection = 8;  // trips
constexpr int kPointerTime = 1;           // what an access gains by having no pointer
constexpr int kStepTime = 2;

class Jammer {
public:
    Jammer(const Context& context, Function& function, const CanonicalLoops& shaped, Budget& budget, double calls)
        : module(context.module),
          policy(context.policy),
          function(function),
          shaped(shaped),
          uses(function),
          budget(budget),
          calls(calls) {}

    bool run() {
        std::vector<std::pair<BlockId, BlockId>> finished;  // outer loops' latches and exits
        bool changed = false;
        for (const Loop& loop : shaped.loops.all()) {
            if (loop.blocks.size() != 1) continue;
            if (const std::optional<CountedExit> exit =
                    loop.parent == LoopId::None ? std::nullopt : jamRows(shaped.loops[loop.parent], loop))
                finished.emplace_back(exit->block, exit->exit);
            else
                changed |= jamSections(loop);
        }
        for (const auto& [latch, exit] : finished) makeJump(function, latch, exit);
        return changed || !finished.empty();
    }

private:
    // Empty unless every phi is a counter that starts at a value from outside `outer`.
    std::vector<Induction> countersOf(const Loop& loop, const Loop& outer) const {
        std::vector<Induction> counters;
        for (size_t at = 0, count = phiCount(function, loop.header); at < count; ++at) {
            const std::optional<Induction> counter =
                inductionOf(function, shaped.loops, loop, function[loop.header].code[at]);
            if (!counter || !counter->stride || !shaped.isInvariant(outer, counter->start)) return {};
            counters.push_back(*counter);
        }
        return counters;
    }

    // Whether the value is a constant or an address once the loop's counters are.
    bool becomesFixed(ValueId value, const std::vector<Induction>& counters, int depth = 4) const {
        const Instruction& instruction = function[value];
        if (const auto counter = std::ranges::find(counters, value, &Induction::phi); counter != counters.end())
            return has(function[counter->start].op, Floating);
        if (has(instruction.op, Floating)) return true;
        return depth > 0 && instruction.op >= Op::Add && instruction.op <= Op::Concat &&
               std::ranges::all_of(instruction.operands,
                                   [&](ValueId operand) { return becomesFixed(operand, counters, depth - 1); });
    }

    int sizeOfCopy(const Loop& loop) const {
        int size = 0;
        for (const ValueId id : function[loop.header].code) {
            const Instruction& instruction = function[id];
            const bool counts = instruction.op == Op::Phi || has(instruction.op, Compares | Terminates) ||
                                (instruction.op == Op::Add && function[instruction.operands[0]].op == Op::Phi);
            size += isAccess(instruction) ? 3 * static_cast<int>(module.sizeOf(accessType(function, instruction)))
                    : counts              ? 0
                                          : policy.sizeOf(function, instruction);
        }
        return size;
    }

    // What one trip of the outer loop stores, and what may be the same place, lies within one step of its base.
    bool rowsAreApart(const Loop& outer, const std::vector<ValueId>& accesses) {
        Strides strides(module, function, shaped, outer);
        for (const ValueId id : accesses) {
            const Instruction& store = function[id];
            if (store.op != Op::Store) continue;
            int64_t first = INT64_MAX;
            int64_t end = INT64_MIN;
            for (const ValueId each : accesses) {
                const Instruction& other = function[each];
                if (!mayEverAlias(module, store, other)) continue;
                if (other.symbol != store.symbol || other.operands[kBase] != store.operands[kBase]) return false;
                const Range offset = shaped.ranges().of(other.operands[kIndex]);
                first = std::min(first, other.immediate + offset.min);
                end = std::max(end, other.immediate + offset.max + module.sizeOf(accessType(function, other)));
            }
            const int64_t stride = std::abs(strides.of(store.operands[kBase]).value_or(0));
            if (end - first > stride || *outer.tripCount * stride > maskOf(module.pointerType())) return false;
        }
        return true;
    }

    std::optional<CountedExit> jamRows(const Loop& outer, const Loop& inner) {
        const std::optional<CountedExit> rows = countedExit(function, shaped.dominators, shaped.loops, outer);
        const std::optional<CountedExit> columns = countedExit(function, shaped.dominators, shaped.loops, inner);
        if (outer.blocks.size() != 3 || outer.tripCount.value_or(UINT64_MAX) > kMostRows || !columns ||
            !shaped.isInvariant(outer, columns->limit) || rows->block != CanonicalLoops::latch(outer) ||
            function[outer.header].successors.size() != 1)
            return std::nullopt;
        const std::optional<std::vector<ValueId>> accesses = movableAccesses(function, shaped, outer, uses);
        const std::vector<Induction> counters = countersOf(outer, outer);
        if (!accesses || counters.empty() || countersOf(inner, outer).empty()) return std::nullopt;
        const auto gains = [&](ValueId id) {
            return function[id].block == inner.header && becomesFixed(function[id].operands[kBase], counters);
        };
        if (!std::ranges::all_of(*accesses, gains) || !rowsAreApart(outer, *accesses)) return std::nullopt;
        const int time = policy.loopTestTime() + kStepTime + kPointerTime * static_cast<int>(accesses->size());
        const int growth =
            static_cast<int>(*outer.tripCount - 1) * sizeOfCopy(inner) - policy.sizeOf(function, rows->block);
        if (!budget.spend(growth, calls * shaped.runsOf(inner.header) * time)) return std::nullopt;
        for (uint64_t row = 1; row < *outer.tripCount; ++row) {
            std::map<ValueId, ValueId> values;
            for (const Induction& counter : counters)
                values[counter.phi] = Inserter::atEnd(function, shaped.preheader(outer))
                                          .plus(counter.start, static_cast<int64_t>(row) * *counter.stride);
            repeatAccesses(function, shaped, outer, *accesses, std::move(values), inner.header);
        }
        return rows;
    }

    bool jamSections(const Loop& loop) {
        if (!loop.tripCount) return false;
        const uint64_t trips = *loop.tripCount;
        uint64_t sections = trips > 256 ? (trips + 255) / 256 : kSectionsOfShortLoop;
        while (sections <= kMostSections && trips % sections != 0) ++sections;
        if (sections > kMostSections || trips / sections < kShortestSection) return false;
        const std::optional<std::vector<ValueId>> accesses = movableAccesses(function, shaped, loop, uses);
        const std::vector<Induction> counters = countersOf(loop, loop);
        Strides strides(module, function, shaped, loop);
        const auto gains = [&](ValueId id) {
            return strides.ofAddress(id) == 1 && becomesFixed(function[id].operands[kBase], counters) &&
                   becomesFixed(function[id].operands[kIndex], counters);
        };
        if (!accesses || counters.empty() || !std::ranges::all_of(*accesses, gains) ||
            !tripsAreIndependent(module, function, strides, *accesses))
            return false;
        // A copy must not have to compute its own counter.
        for (const ValueId id : *accesses)
            if (function[id].op == Op::Store && strides.of(function[id].operands[kStored]).value_or(0) != 0)
                return false;
        const int time =
            policy.loopTestTime() + (trips > 256 ? kPointerTime * static_cast<int>(accesses->size()) : kStepTime / 2);
        if (!budget.spend(static_cast<int>(sections - 1) * sizeOfCopy(loop) - (trips > 256 ? 12 : 0),
                          calls * shaped.runsOf(loop.header) * time))
            return false;
        const auto length = static_cast<int64_t>(trips / sections);
        for (int64_t section = 1; section < static_cast<int64_t>(sections); ++section) {
            std::map<ValueId, ValueId> values;
            for (const Induction& counter : counters)
                values[counter.phi] =
                    Inserter::atEnd(function, loop.header).plus(counter.phi, section * length * *counter.stride);
            repeatAccesses(function, shaped, loop, *accesses, std::move(values), loop.header);
        }
        const Induction& counter = strides.exit()->induction;
        strides.stayUnlessEqual(counter.next, strides.beforeLoop().plus(counter.start, length * *counter.stride));
        return true;
    }

    const Module& module;
    const Policy& policy;
    Function& function;
    const CanonicalLoops& shaped;
    const Uses uses;
    Budget& budget;
    double calls;
};

}  // namespace

bool jamLoops(const Context& context, Function& function, Budget& budget, double calls) {
    return hasCycle(function) &&
           Jammer(context, function, CanonicalLoops(context.module, function), budget, calls).run();
}

}  // namespace poly8::mos6502::prepare
