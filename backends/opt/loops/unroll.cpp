// Unrolls inner loops whose number of trips is known, or is known to be a multiple of something. The loops of the
// whole program compete for the budget by the time that they gain for each byte.
#include "backends/opt/loops/unroll.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "backends/analysis/function/induction.hpp"
#include "backends/ir/edit.hpp"
#include "backends/opt/loops/canonical_loops.hpp"
#include "backends/opt/loops/strides.hpp"
#include "backends/opt/rewrite/duplicator.hpp"

namespace poly8::opt {
namespace {

constexpr uint64_t kMostWholeCopies = 32;
constexpr int kLargestWhole = 320;    // bytes
constexpr int kLargestPartial = 120;  // so that a short branch closes the loop
constexpr int kLargestTrip = 36;      // bytes; beside more than these, the test costs too little to matter
constexpr uint64_t kMostPartialCopies = 8;

struct Candidate {
    FunctionId function;
    std::vector<BlockId> blocks;
    BlockId preheader;
    BlockId latch;
    CountedExit exit;
    uint64_t copies = 1;
    int growth = 0;
    double gain = 0;
};

struct Costs {
    int size = 0;           // of one trip
    int foldedSize = 0;     // of what is left of it once the counters are constants
    double foldedTime = 0;  // what that saves
};

Costs costsOf(const Policy& policy, const Function& function, const CanonicalLoops& shaped, const Loop& loop) {
    Costs costs;
    std::set<ValueId> known;
    const auto isKnown = [&](ValueId id) { return has(function[id].op, Floating) || known.contains(id); };
    for (const BlockId block : loop.blocks)
        for (const ValueId id : function[block].code) {
            const Instruction& instruction = function[id];
            const int size = instruction.op == Op::Phi ? 0 : policy.sizeOf(function, instruction);
            const double share = shaped.runsOf(block) / shaped.runsOf(loop.header);
            costs.size += size;
            const std::optional<Induction> counter = inductionOf(function, shaped.loops, loop, id);
            const bool computes =
                (instruction.op >= Op::Add && instruction.op <= Op::Concat) || instruction.op == Op::Branch;
            if (counter ? counter->stride && isKnown(counter->start)
                        : computes && std::ranges::all_of(instruction.operands, isKnown)) {
                known.insert(id);
                if (!counter) costs.foldedTime += share * policy.timeOf(function, instruction);
            } else if (isAccess(instruction) && !isDirect(function, instruction) &&
                       isKnown(instruction.operands[kBase]) && isKnown(instruction.operands[kIndex])) {
                const int left = policy.sizeOfDirect(accessType(function, instruction), instruction.op);
                costs.foldedSize += left;
                costs.foldedTime += share * std::max(size - left, 0);
            } else {
                costs.foldedSize += size;
            }
        }
    return costs;
}

// A loop that only counts is there to take time.
bool doesWork(const Function& function, const Loop& loop) {
    return loop.blocks.size() > 1 || function[loop.header].code.size() > 4;
}

// A number that divides the loop's trips.
uint64_t tripDivisor(const CanonicalLoops& shaped, const Loop& loop, const CountedExit& exit) {
    if (loop.tripCount) return *loop.tripCount;
    if (exit.relation != Relation::NotEqual || !exit.testsNext || std::abs(exit.induction.stride.value_or(0)) != 1)
        return 1;
    const Ranges& ranges = shaped.ranges();
    const Range start = ranges.of(exit.induction.start);
    return uint64_t{1} << std::min(std::countr_one(apply(Op::Sub, start.type, ranges.of(exit.limit), start).zeros), 7);
}

void assess(const Policy& policy, const Function& function, const CanonicalLoops& shaped, const Loop& loop,
            Unrolling how, Candidate& candidate) {
    const Costs costs = costsOf(policy, function, shaped, loop);
    const double trips = shaped.runsOf(loop.header);
    if (how == Unrolling::Full) {
        if (!loop.tripCount || *loop.tripCount > kMostWholeCopies) return;
        const int size = static_cast<int>(*loop.tripCount) * costs.foldedSize;
        if (size > kLargestWhole) return;
        candidate.copies = *loop.tripCount;
        candidate.growth = size - costs.size - 2;
        candidate.gain = trips * costs.foldedTime + 1;
        return;
    }
    const int test = policy.loopTestTime();
    if (costs.size > kLargestTrip) return;
    const uint64_t divisor = tripDivisor(shaped, loop, candidate.exit);
    for (uint64_t copies = 2; copies <= kMostPartialCopies && copies < loop.tripCount.value_or(UINT64_MAX); ++copies) {
        const int size = std::max(costs.size - test, 2);
        // More copies must still save a fair share of what is left.
        if (divisor % copies != 0 || static_cast<int>(copies) * size > kLargestPartial ||
            (candidate.copies > 2 && size > 4 * test))
            continue;
        if (candidate.copies >= 4 && policy.eightBit) break;
        candidate.copies = copies;
        candidate.growth = static_cast<int>(copies - 1) * size;
        candidate.gain = trips * test * static_cast<double>(copies - 1) / static_cast<double>(copies);
    }
}

// A walk over structs of an odd size is at an even address on every other trip. Two trips in one let the 68000 see
// that.
void assessForAlignment(const Context& context, Function& function, const CanonicalLoops& shaped, const Loop& loop,
                        Candidate& candidate) {
    const int size = costsOf(context.policy, function, shaped, loop).size;
    if (size > kLargestPartial || tripDivisor(shaped, loop, candidate.exit) % 2 != 0) return;

    Strides strides(context.module, function, shaped, loop);
    for (const BlockId block : loop.blocks)
        for (const ValueId id : function[block].code) {
            const Instruction& access = function[id];
            if (!isAccess(access) || accessType(function, access) == Type::I8 || (access.flags & Aligned) != 0)
                continue;
            if (strides.ofAddress(id).value_or(0) % 2 != 0)
                candidate.gain += shaped.runsOf(block) * context.policy.timeOf(function, function[id]);
        }
    candidate.copies = 2;
    candidate.growth = size;
}

// The copies come before the original, and only the original tests the counter.
void unroll(Function& function, const Candidate& loop, Unrolling how, Duplicator& duplicator) {
    const BlockId header = loop.blocks.front();
    const std::vector<BlockId>& targets = function[loop.exit.block].successors;
    const BlockId inside = targets[targets[0] == loop.exit.exit ? 1 : 0];
    BlockId from = loop.preheader;
    BlockId firstHeader = BlockId::None;
    for (uint64_t copy = 1; copy < loop.copies; ++copy) {
        duplicator.duplicate(loop.blocks, {from});
        makeJump(function, duplicator.copyOf(loop.exit.block), inside == header ? header : duplicator.copyOf(inside));
        from = duplicator.copyOf(loop.latch);
        if (copy == 1) firstHeader = duplicator.copyOf(header);
    }
    if (how == Unrolling::Full) return makeJump(function, loop.exit.block, loop.exit.exit);
    std::vector<ValueId> carried;
    for (size_t at = 0, count = phiCount(function, header); at < count; ++at)
        carried.push_back(incoming(function, function[header].code[at], loop.latch));
    std::vector<BlockId> next = function[loop.latch].successors;
    std::ranges::replace(next, header, firstHeader);
    setSuccessors(function, loop.latch, std::move(next));
    for (size_t at = 0; at < carried.size(); ++at)
        function[function[firstHeader].code[at]].operands.back() = carried[at];
}

}  // namespace

ChangedFunctions unrollLoops(const Context& context, const std::vector<double>& calls, Budget& budget, Unrolling how) {
    std::vector<Candidate> candidates;
    for (const FunctionId id : context.module.functionIds()) {
        Function& function = context.module[id];
        if (function.kind != FunctionKind::Code || function.is(Pinned) || !hasCycle(function)) continue;
        const CanonicalLoops shaped(context.module, function);
        for (const Loop& loop : shaped.loops.all()) {
            const std::optional<CountedExit> exit =
                loop.innermost ? countedExit(function, shaped.dominators, shaped.loops, loop) : std::nullopt;
            if (!exit || (!doesWork(function, loop) && loop.tripCount != 1)) continue;
            Candidate candidate{id, loop.blocks, shaped.preheader(loop), CanonicalLoops::latch(loop), *exit};
            if (how == Unrolling::Partial && context.module.machine.wordAlignment() != 1)
                assessForAlignment(context, function, shaped, loop, candidate);
            else
                assess(context.policy, function, shaped, loop, how, candidate);
            candidate.gain *= calls[index(id)];
            if (candidate.gain > 0) candidates.push_back(std::move(candidate));
        }
    }
    std::ranges::stable_sort(candidates, std::greater{},
                             [](const Candidate& each) { return each.gain / std::max(each.growth, 1); });
    std::map<FunctionId, Duplicator> duplicators;
    for (const Candidate& candidate : candidates) {
        if (!budget.spend(candidate.growth, candidate.gain)) continue;
        Function& function = context.module[candidate.function];
        unroll(function, candidate, how, duplicators.try_emplace(candidate.function, function).first->second);
    }
    ChangedFunctions changed;
    for (auto& [id, duplicator] : duplicators) {
        if (!duplicator.finish()) removeUnreachableBlocks(context.module[id]);
        changed.push_back(id);
    }
    return changed;
}

}  // namespace poly8::opt
