#include "backends/mos6502/frames.hpp"

#include <fmt/core.h>

#include <map>

#include "backends/link/builder.hpp"

namespace poly8::mos6502 {
namespace {

constexpr uint32_t kNoCell = UINT32_MAX;

// The positions at which one cell is in use.
class Occupancy {
public:
    bool isFreeFor(const Lifetime& lifetime) const {
        return std::ranges::none_of(lifetime, [&](const Interval& interval) {
            const auto after = beginsByEnd.upper_bound(interval.begin);
            return after != beginsByEnd.end() && after->second < interval.end;
        });
    }

    void add(const Lifetime& lifetime) {
        for (const Interval& interval : lifetime) beginsByEnd.emplace(interval.end, interval.begin);
    }

private:
    std::map<uint32_t, uint32_t> beginsByEnd;
};

class Assigner {
public:
    Assigner(Frames& all, Routine& assigned, const Flow& flow, const Liveness& liveness)
        : frames(all), routine(assigned), lifetimes(findLifetimes(assigned, flow, liveness)) {
        for (const BlockId id : flow.order)
            for (const Op& op : routine.blocks[id].ops) {
                if (op.code == Code::Call) callNumbers.push_back(static_cast<uint32_t>(calls.size()));
                calls.push_back(op.call);
            }
        for (Value value = kNone + 1; value < routine.values.size(); ++value)
            if (routine.values[value].homed) occupy(value, routine.values[value].address);
    }

    void assign(Value value, PoolId pool) {
        const ValueInfo info = routine.values[value];
        std::vector<Value> bytes{value};
        if (info.partner != kNone) bytes.insert(info.isHigh ? bytes.begin() : bytes.end(), info.partner);
        std::vector<BitSet> written(bytes.size());
        bool crossesCall = false;
        for (size_t i = 0; i < bytes.size(); ++i)
            allCrossed(lifetimes[bytes[i]], callNumbers, [&](uint32_t number) {
                written[i].insertAll(routine.calls[calls[number]].written);
                return crossesCall = true;
            });
        // What runs during a pinned sub's calls is not known.
        if (routine.pinned && crossesCall) pool = ownPool ? *ownPool : ownPool.emplace(frames.addPool());
        if (bytes.size() == 2 && !crossesCall && pool == kMainPool &&
            std::ranges::none_of(bytes, [&](Value byte) { return isPassed(byte); }))
            for (const Address word : frames.scratchWords())
                if (tryAt(word, bytes)) return;
        for (size_t number = 0;; ++number) {
            const Address first = bytes.size() == 2 ? frames.pair(pool, number) : frames.single(pool, number);
            const uint32_t cell = frames.numberOf(first).value_or(kNoCell);
            if (!written[0].contains(cell) && !written.back().contains(cell + bytes.size() - 1) && tryAt(first, bytes))
                return;
        }
    }

private:
    bool isPassed(Value value) const {
        return std::ranges::count(routine.parameters, value) + std::ranges::count(routine.results, value) != 0;
    }

    bool tryAt(Address first, const std::vector<Value>& bytes) {
        for (size_t i = 0; i < bytes.size(); ++i)
            if (!cells[first + static_cast<int32_t>(i)].isFreeFor(lifetimes[bytes[i]])) return false;
        for (size_t i = 0; i < bytes.size(); ++i) occupy(bytes[i], first + static_cast<int32_t>(i));
        return true;
    }

    void occupy(Value value, Address address) {
        routine.values[value].homed = true;
        routine.values[value].address = address;
        cells[address].add(lifetimes[value]);
    }

    Frames& frames;
    Routine& routine;
    std::vector<Lifetime> lifetimes;
    std::vector<uint32_t> calls;  // by operation
    std::vector<uint32_t> callNumbers;
    std::map<Address, Occupancy> cells;
    std::optional<PoolId> ownPool;
};

}  // namespace

Frames::Frames(ir::Module& whole) : module(whole) {
    const ZeroPage& zeroPage = module.machine.zeroPage;
    if (link::freeZeroPage(module.machine, module.settings).count() < 4)
        scratch = {{.offset = zeroPage.scratchW2}, {.offset = zeroPage.scratchW1}};
}

PoolId Frames::addPool() {
    pools.emplace_back();
    return static_cast<PoolId>(pools.size() - 1);
}

Address Frames::cellOf(std::vector<ir::SymbolId>& list, size_t number, uint32_t size) {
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

void Frames::assign(Routine& routine, const Flow& flow, const Liveness& liveness, const std::vector<float>& heat,
                    PoolId pool) {
    std::vector<Value> order;
    for (Value value = kNone + 1; value < heat.size(); ++value)
        if (heat[value] > 0 && !routine.values[value].homed) order.push_back(value);
    if (order.empty()) return;
    std::ranges::stable_sort(order, {}, [&](Value value) { return -heat[value]; });
    Assigner assigner(*this, routine, flow, liveness);
    for (const Value value : order)
        if (!routine.values[value].homed) assigner.assign(value, pool);
}

}  // namespace poly8::mos6502
