// The intervals are built as for a linear scan, in one backward walk over all blocks. Giving each interval a content
// is the value-based interference of Boissinot and others, "Revisiting Out-of-SSA Translation for Correctness, Code
// Quality, and Efficiency".
//
// A Variable is a virtual register of one byte. One that is assigned only once keeps the properties of SSA form: its
// definition dominates its uses, so a copy of it cannot be live when it is defined again in a loop. That is why the two
// hold the same byte wherever both are live.
//
// Each operation has two positions: it reads at the even one, and writes at the odd one after it. An interval excludes
// its `end`. So an operand that dies in an operation does not overlap the result, and the two may share a byte.
#include "backends/mos6502/forms/live_ranges.hpp"

#include <iterator>
#include <numeric>

namespace poly8::mos6502 {
namespace {

// By Value: the value whose byte it holds wherever it is live. That is itself, or the first of a chain of copies.
// kNone for a Variable that is assigned more than once, and so has no one content.
std::vector<Value> findFixedContents(const Routine& routine, const FlowGraph& flow) {
    std::vector<Value> contents(routine.values.size());
    std::iota(contents.begin(), contents.end(), 0);

    std::vector<bool> isDefined(routine.values.size());
    for (const Value parameter : routine.parameters) isDefined[parameter] = true;
    for (const BlockId id : flow.order)
        for (const Op& op : routine.blocks[id].ops)
            forEachDefinition(routine, op, [&](Value value) {
                if (isDefined[value]) contents[value] = kNone;
                isDefined[value] = true;
            });

    // In reverse postorder a copy's source is resolved before the copy, so one pass follows whole chains.
    for (const BlockId id : flow.order) {
        for (const Op& op : routine.blocks[id].ops) {
            const bool isMove = op.code == Code::Copy && routine.isVariable(op.result) && !routine.isMemory(op.a);
            if (isMove && contents[op.result] != kNone && contents[op.a] != kNone) contents[op.result] = contents[op.a];
        }
    }
    return contents;
}

// The backward walk left the intervals last first, and cut at every block's start. An interval that begins at an even
// position begins at such a cut, and one that begins at an odd position begins at a definition, which stays apart.
void reverseAndJoin(LiveRange& range) {
    std::ranges::reverse(range);

    size_t count = 0;
    for (const Interval& interval : range) {
        const bool continuesLast = count > 0 && interval.begin % 2 == 0 && range[count - 1].end == interval.begin &&
                                   range[count - 1].content == interval.content;
        if (continuesLast)
            range[count - 1].end = interval.end;
        else
            range[count++] = interval;
    }
    range.resize(count);
}

}  // namespace

std::vector<LiveRange> findLiveRanges(const Routine& routine, const FlowGraph& flow, const Liveness& liveness) {
    const std::vector<Value> contents = findFixedContents(routine, flow);
    std::vector<LiveRange> ranges(routine.values.size());

    uint32_t position = 0;
    for (const BlockId id : flow.order) position += 2 * static_cast<uint32_t>(routine.blocks[id].ops.size());

    // Going backwards, the last use opens an interval that reaches up to the block's start. A definition then cuts it.
    for (auto id = flow.order.rbegin(); id != flow.order.rend(); ++id) {
        const Block& block = routine.blocks[*id];
        const uint32_t blockStart = position - 2 * static_cast<uint32_t>(block.ops.size());
        const auto liveUntil = [&](Value value, uint32_t end) {
            LiveRange& range = ranges[value];
            const bool isOpen = !range.empty() && range.back().begin == blockStart;

            // A Variable with no one content names itself, and so interferes with all that it overlaps.
            if (!isOpen) range.push_back({blockStart, end, contents[value] == kNone ? value : contents[value]});
        };

        for (const BlockId next : block.successors)
            for (const Value value : liveness.liveIn[next]) liveUntil(value, position);

        for (auto op = block.ops.rbegin(); op != block.ops.rend(); ++op) {
            position -= 2;
            forEachDefinition(routine, *op, [&](Value value) {
                if (!routine.isVariable(value)) return;

                // Even a result that nothing reads is written, and so takes up one position.
                liveUntil(value, position + 2);
                Interval& interval = ranges[value].back();
                interval.begin = position + 1;

                // A Variable with several assignments still holds a known byte from this copy to the block's end.
                if (op->code == Code::Copy && routine.isVariable(op->a) && contents[op->a] != kNone)
                    interval.content = contents[op->a];
            });
            forEachUse(routine, *op, [&](Value value) {
                if (routine.isVariable(value)) liveUntil(value, position + 1);
            });
        }
    }

    for (LiveRange& range : ranges) reverseAndJoin(range);
    return ranges;
}

// Searches the longer range for each interval of the shorter, because merged ranges grow long and most others are tiny.
bool interfere(const LiveRange& first, const LiveRange& second) {
    if (first.size() > second.size()) return interfere(second, first);

    auto from = second.begin();
    for (const Interval& interval : first) {
        from = std::partition_point(from, second.end(), [&](const Interval& at) { return at.end <= interval.begin; });
        for (auto other = from; other != second.end() && other->begin < interval.end; ++other)
            if (other->content != interval.content) return true;
    }
    return false;
}

// Intervals that overlap have the same content, since the ranges do not interfere, so they can become one.
void mergeInto(LiveRange& into, const LiveRange& from) {
    LiveRange all;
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
