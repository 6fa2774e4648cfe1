// Each variable is traced back from its uses, so the work is in proportion to the answer.
#include "backends/mos6502/liveness.hpp"

#include <iterator>
#include <numeric>
#include <utility>

namespace poly8::mos6502 {

Liveness::Liveness(const Routine& routine, const Flow& flow) : liveIn(routine.blocks.size()) {
    struct Event {
        Value value;
        bool isUse;
        BlockId block;
        auto operator<=>(const Event&) const = default;
    };
    std::vector<Event> events;
    std::vector<BlockId> definedIn(routine.values.size(), kNoBlock);
    for (const BlockId id : flow.order) {
        for (const Op& op : routine.blocks[id].ops) {
            forEachUse(routine, op, [&](Value value) {
                if (routine.isVariable(value) && definedIn[value] != id) events.push_back({value, true, id});
            });
            forEachDefinition(routine, op, [&](Value value) {
                if (std::exchange(definedIn[value], id) != id) events.push_back({value, false, id});
            });
        }
    }
    std::ranges::sort(events);
    std::vector<Value> defines(routine.blocks.size(), kNone);
    std::vector<BlockId> work;
    for (const Event& event : events) {
        if (!event.isUse) {
            defines[event.block] = event.value;
            continue;
        }
        for (work.push_back(event.block); !work.empty();) {
            const BlockId id = work.back();
            work.pop_back();
            if (!liveIn[id].empty() && liveIn[id].back() == event.value) continue;
            liveIn[id].push_back(event.value);
            for (const BlockId predecessor : flow[id].predecessors)
                if (defines[predecessor] != event.value) work.push_back(predecessor);
        }
    }
}

namespace {

// By Value: the one whose content it always has, or kNone if it is assigned more than once.
std::vector<Value> findContents(const Routine& routine, const Flow& flow) {
    std::vector<Value> contents(routine.values.size());
    std::iota(contents.begin(), contents.end(), 0);
    std::vector<bool> defined(routine.values.size());
    for (const Value parameter : routine.parameters) defined[parameter] = true;
    for (const BlockId id : flow.order)
        for (const Op& op : routine.blocks[id].ops)
            forEachDefinition(routine, op, [&](Value value) {
                if (defined[value]) contents[value] = kNone;
                defined[value] = true;
            });
    for (const BlockId id : flow.order)
        for (const Op& op : routine.blocks[id].ops)
            if (op.code == Code::Copy && routine.isVariable(op.result) && !routine.isMemory(op.a) &&
                contents[op.result] != kNone && contents[op.a] != kNone)
                contents[op.result] = contents[op.a];
    return contents;
}

// Turns the intervals round, and joins those that meet at the start of a block.
void finish(Lifetime& lifetime) {
    std::ranges::reverse(lifetime);
    size_t count = 0;
    for (const Interval& interval : lifetime) {
        Interval* last = count == 0 ? nullptr : &lifetime[count - 1];
        if (last != nullptr && last->end == interval.begin && interval.begin % 2 == 0 &&
            last->content == interval.content)
            last->end = interval.end;
        else
            lifetime[count++] = interval;
    }
    lifetime.resize(count);
}

}  // namespace

std::vector<Lifetime> findLifetimes(const Routine& routine, const Flow& flow, const Liveness& liveness) {
    const std::vector<Value> contents = findContents(routine, flow);
    std::vector<Lifetime> lifetimes(routine.values.size());
    uint32_t position = 0;
    for (const BlockId id : flow.order) position += 2 * static_cast<uint32_t>(routine.blocks[id].ops.size());
    // Backwards. A use opens an interval from the block's start, and a definition cuts it short.
    for (auto id = flow.order.rbegin(); id != flow.order.rend(); ++id) {
        const Block& block = routine.blocks[*id];
        const uint32_t start = position - 2 * static_cast<uint32_t>(block.ops.size());
        const auto use = [&](Value value, uint32_t end) {
            Lifetime& lifetime = lifetimes[value];
            if (lifetime.empty() || lifetime.back().begin != start)
                lifetime.push_back({start, end, contents[value] == kNone ? value : contents[value]});
        };
        for (const BlockId next : block.successors)
            for (const Value value : liveness.liveIn[next]) use(value, position);
        for (auto op = block.ops.rbegin(); op != block.ops.rend(); ++op) {
            position -= 2;
            forEachDefinition(routine, *op, [&](Value value) {
                if (!routine.isVariable(value)) return;
                use(value, position + 2);
                Interval& interval = lifetimes[value].back();
                interval.begin = position + 1;
                if (op->code == Code::Copy && routine.isVariable(op->a) && contents[op->a] != kNone)
                    interval.content = contents[op->a];
            });
            forEachUse(routine, *op, [&](Value value) {
                if (routine.isVariable(value)) use(value, position + 1);
            });
        }
    }
    for (Lifetime& lifetime : lifetimes) finish(lifetime);
    return lifetimes;
}

bool interfere(const Lifetime& first, const Lifetime& second) {
    if (first.size() > second.size()) return interfere(second, first);
    auto from = second.begin();
    for (const Interval& interval : first) {
        from = std::partition_point(from, second.end(), [&](const Interval& at) { return at.end <= interval.begin; });
        for (auto other = from; other != second.end() && other->begin < interval.end; ++other)
            if (other->content != interval.content) return true;
    }
    return false;
}

void mergeInto(Lifetime& into, const Lifetime& from) {
    Lifetime all;
    all.reserve(into.size() + from.size());
    std::ranges::merge(into, from, std::back_inserter(all), {}, &Interval::begin, &Interval::begin);
    into.clear();
    for (const Interval& interval : all) {
        if (!into.empty() && interval.begin < into.back().end)
            into.back().end = std::max(into.back().end, interval.end);
        else
            into.push_back(interval);
    }
}

}  // namespace poly8::mos6502
