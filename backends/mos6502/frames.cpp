// Homes are given out by priority and first fit: the most used Variable first, each into the lowest cell that is free
// for its live range. That gathers the uses in few cells, which are then worth their place in zero page.
//
// A Variable is a virtual register of one byte, and its *home* is the byte of memory that holds it while no register
// does. A *cell* is a static byte that serves as such homes, and a *pool* is the cells that some routines share. A
// *pinned* routine is one that has assembly, or labels that other code may jump to.
//
// A pointer is two Variables, its *halves*, which need a *pair* of neighbouring cells. Any other Variable takes a
// *single*. Cells are numbered through the whole program, a pair's two in a row, and a call's `writtenCells` is a set
// of those numbers.
//
// A cell is safe for a Variable if no other Variable has it meanwhile, and no call that it lives across may write it.
// Callees are compiled first, so that is known. It is not known for a recursive call, but nothing lives across one:
// leave_ssa.cpp has put it all on the stack.
#include "backends/mos6502/frames.hpp"

#include <fmt/core.h>

#include <map>

#include "backends/link/builder.hpp"
#include "backends/mos6502/forms/live_ranges.hpp"

namespace poly8::mos6502 {
namespace {

constexpr uint32_t kNoCell = UINT32_MAX;

// In free bytes of zero page. With fewer, not even the two pointers of a copying loop fit, so the scratch words help.
constexpr size_t kRoomForTwoPointers = 4;

// The positions in the routine at which one byte of memory is in use.
class Occupancy {
public:
    bool isFreeFor(const LiveRange& range) const {
        return std::ranges::none_of(range, [&](const Interval& interval) {
            // The intervals here are disjoint. So of those that end after this one begins, only the first needs a look.
            const auto next = beginsByEnd.upper_bound(interval.begin);
            return next != beginsByEnd.end() && next->second < interval.end;
        });
    }

    void add(const LiveRange& range) {
        for (const Interval& interval : range) beginsByEnd.emplace(interval.end, interval.begin);
    }

private:
    std::map<uint32_t, uint32_t> beginsByEnd;
};

// Gives out the homes of one routine.
class HomeAssigner {
public:
    HomeAssigner(Frames& all, Routine& assigned, const FlowGraph& flow, const Liveness& liveness)
        : frames(all), routine(assigned), ranges(findLiveRanges(assigned, flow, liveness)) {
        for (const BlockId id : flow.order) {
            for (const Op& op : routine.blocks[id].ops) {
                if (op.code == Code::Call) callOperations.push_back(static_cast<uint32_t>(callOf.size()));
                callOf.push_back(op.call);
            }
        }

        // Some cells are taken from the start, as the parameters and results of callees.
        for (Value value = kFirstNonLiteral; value < routine.values.size(); ++value)
            if (routine.values[value].hasHome) occupy(value, routine.values[value].address);
    }

    // Half of a pointer brings its other half along.
    void assign(Value value, PoolId pool) {
        const ValueInfo info = routine.values[value];
        std::vector<Value> bytes{value};
        if (info.otherHalf != kNone) bytes.insert(info.isHighHalf ? bytes.begin() : bytes.end(), info.otherHalf);
        const bool isPointer = bytes.size() == 2;

        // For each byte: the cells that are written by the calls which it is live across. The predicate always holds,
        // so that allCrossed() visits them all.
        std::vector<BitSet> overwritten(bytes.size());
        bool crossesCall = false;
        for (size_t i = 0; i < bytes.size(); ++i)
            allCrossed(ranges[bytes[i]], callOperations, [&](uint32_t number) {
                overwritten[i].insertAll(routine.calls[callOf[number]].writtenCells);
                crossesCall = true;
                return true;
            });

        // What runs during a pinned routine's calls is not known, so only cells that no other code has are safe. A new
        // pool is such a set.
        if (routine.isPinned && crossesCall) {
            if (!privatePool) privatePool = frames.addPool();
            pool = *privatePool;
        }

        // The scratch words are zero page that the machine sets aside for any code's short use. So they cannot hold a
        // pointer across a call, or pass one to or from a caller. Code in another pool may interrupt their user, and
        // must not touch them. The list is empty unless zero page is nearly full.
        const bool mayUseScratch = isPointer && !crossesCall && pool == kMainPool &&
                                   std::ranges::none_of(bytes, [&](Value byte) { return isPassed(byte); });
        if (mayUseScratch)
            for (const Address word : frames.scratchWords())
                if (tryAt(word, bytes)) return;

        // This ends, because the pool grows, and a new cell is free.
        for (size_t number = 0;; ++number) {
            const Address first = isPointer ? frames.pair(pool, number) : frames.single(pool, number);

            // `first` is a cell, so it has a number, and kNoCell is never taken.
            const uint32_t cell = frames.numberOf(first).value_or(kNoCell);
            const bool survivesCalls =
                !overwritten[0].contains(cell) && !(isPointer && overwritten[1].contains(cell + 1));
            if (survivesCalls && tryAt(first, bytes)) return;
        }
    }

private:
    bool isPassed(Value value) const {
        return std::ranges::count(routine.parameters, value) + std::ranges::count(routine.results, value) != 0;
    }

    // Puts the bytes side by side from `first` on, if there is room for them all.
    bool tryAt(Address first, const std::vector<Value>& bytes) {
        for (size_t i = 0; i < bytes.size(); ++i)
            if (!occupancies[first + static_cast<int32_t>(i)].isFreeFor(ranges[bytes[i]])) return false;
        for (size_t i = 0; i < bytes.size(); ++i) occupy(bytes[i], first + static_cast<int32_t>(i));
        return true;
    }

    void occupy(Value value, Address address) {
        routine.values[value].hasHome = true;
        routine.values[value].address = address;
        occupancies[address].add(ranges[value]);
    }

    Frames& frames;
    Routine& routine;
    std::vector<LiveRange> ranges;         // by Value
    std::vector<uint32_t> callOf;          // by the number of an operation: its Op::call
    std::vector<uint32_t> callOperations;  // the numbers of the Calls
    std::map<Address, Occupancy> occupancies;
    std::optional<PoolId> privatePool;
};

}  // namespace

Frames::Frames(ir::Module& whole) : module(whole) {
    const ZeroPage& zeroPage = module.machine.zeroPage;
    if (link::freeZeroPage(module.machine, module.settings).count() < kRoomForTwoPointers)
        scratch = {{.offset = zeroPage.scratchW2}, {.offset = zeroPage.scratchW1}};
}

PoolId Frames::addPool() {
    pools.emplace_back();
    return static_cast<PoolId>(pools.size() - 1);
}

// Each single or pair is a symbol of its own, so that zero page can be given to them one by one.
Address Frames::symbolAt(std::vector<ir::SymbolId>& list, size_t number, uint32_t size) {
    while (list.size() <= number) {
        const std::string name = fmt::format("{}_{}", size == 2 ? "pointer" : "temporary", cellCount);
        list.push_back(module.add(
            ir::Symbol{.name = name, .assemblyName = "prog8_" + name, .traits = ir::Uncleared, .size = size}));

        firstNumbers.resize(module.symbols.size(), kNoCell);
        firstNumbers.back() = cellCount;
        cellCount += size;
    }
    return {list[number]};
}

std::optional<uint32_t> Frames::numberOf(Address address) const {
    const uint32_t symbol = ir::index(address.symbol);
    if (symbol >= firstNumbers.size() || firstNumbers[symbol] == kNoCell) return {};
    return firstNumbers[symbol] + static_cast<uint32_t>(address.offset);
}

void Frames::assignHomes(Routine& routine, const FlowGraph& flow, const Liveness& liveness,
                         const std::vector<float>& weights, PoolId pool) {
    // A weight is how much the code uses the Variable's home. One of 0 lives in registers alone, and needs none.
    std::vector<Value> order;
    for (Value value = kFirstNonLiteral; value < weights.size(); ++value)
        if (weights[value] > 0 && !routine.values[value].hasHome) order.push_back(value);
    if (order.empty()) return;
    std::ranges::stable_sort(order, {}, [&](Value value) { return -weights[value]; });

    // The second half of a pointer has got its home with the first.
    HomeAssigner assigner(*this, routine, flow, liveness);
    for (const Value value : order)
        if (!routine.values[value].hasHome) assigner.assign(value, pool);
}

}  // namespace poly8::mos6502
