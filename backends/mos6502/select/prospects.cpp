#include "backends/mos6502/select/prospects.hpp"

#include <algorithm>

namespace poly8::mos6502 {

// Steps count down through a block.
Prospects::Prospects(const Routine& routine, const Flow& flow)
    : entries(routine.blocks.size()),
      ends(routine.blocks.size()),
      firstUpdates{0},
      nextUses(routine.values.size()),
      habits(routine.values.size()) {
    for (const BlockId id : flow.order) {
        const Block& block = routine.blocks[id];
        const size_t first = updates.size();
        ends[id] = step + 1;
        for (auto op = block.ops.rbegin(); op != block.ops.rend(); ++op) {
            firstUpdates.push_back(static_cast<uint32_t>(updates.size()));
            ++step;
            const auto note = [&](Value value) {
                if (value != kNone) updates.emplace_back(value, nextUses[value]);
            };
            const auto use = [&](Value value, Need need) {
                nextUses[value] = {step, need};
                if (habits[value] != Need::Index && need != Need::Operand) habits[value] = need;
            };
            forEachDefinition(routine, *op, note);
            forEachUse(routine, *op, note);
            forEachUse(routine, *op, [&](Value value) { use(value, Need::Operand); });
            if (op->code == Code::Flush) use(op->a, Need::Memory);
            if (op->code == Code::Add && op->a == op->result && (op->b == 1 || op->b == 255)) use(op->a, Need::Index);
            for (const Value operand : {op->a, op->b, op->result}) {
                if (!routine.isMemory(operand)) continue;
                use(routine.access(operand).index, Need::Index);
                use(routine.access(operand).low, Need::Memory);
                use(routine.access(operand).high, Need::Memory);
            }
            if (op->call != kNoCall)
                for (const Passed& passed : routine.calls[op->call].stored) use(passed.value, Need::Memory);
        }
        const size_t last = updates.size();
        firstUpdates.push_back(static_cast<uint32_t>(last));
        entries[id] = ++step;
        for (size_t i = first; i < last; ++i) {
            const Value value = updates[i].first;
            updates.emplace_back(value, nextUses[value]);
        }
    }
    firstUpdates.push_back(static_cast<uint32_t>(updates.size()));
}

void Prospects::enter(BlockId id) {
    if (step == entries[id] && end == ends[id]) return;
    step = entries[id] + 1;
    end = ends[id];
    advance();
}

void Prospects::advance() {
    --step;
    for (uint32_t i = firstUpdates[step]; i < firstUpdates[step + 1]; ++i)
        nextUses[updates[i].first] = updates[i].second;
}

int Prospects::of(Value value, Register which, bool isDirty) const {
    constexpr uint32_t kSoon = 4;
    const Use next = nextUses[value];
    const bool isHere = next.step >= end && next.step < step;
    const uint32_t distance = isHere ? step - next.step : kSoon + 1;
    const Need need = isHere ? next.need : habits[value];
    const bool isLeaving = !isHere && step == end;
    if (isLiteral(value)) return !isHere ? -1 : which == A && distance > 1 ? -2 : -4;
    if (need == Need::Memory && isHere) return isDirty ? kLoad : -1;
    if (which == A && (distance == 1 || isLeaving))
        return (need == Need::Index || isLeaving ? -3 : -kLoad) + (isDirty ? 3 : 0);
    if (which == A) return isDirty ? 5 : -1;
    if (need == Need::Index) return (distance <= kSoon ? -kLoad : -6) + (isDirty ? 3 : 0);
    return (distance <= kSoon ? -3 : -2) + (!isDirty ? 0 : isHere ? 4 : 7);
}

int Prospects::of(const State& state) const {
    int total = 0;
    std::array<int, 3> own{};
    for (const Register which : kRegisters) {
        const Value value = state.held[which];
        if (value == kNone) continue;
        total += own[which] = of(value, which, state.isDirty(which));
        // Of two registers with one value, only the better counts.
        const Register twin = which != A && state.held[A] == value   ? A
                              : which == Y && state.held[X] == value ? X
                                                                     : which;
        if (twin != which) total -= std::max(own[twin], own[which]) + (twin == A ? 1 : 0);
    }
    return total;
}

}  // namespace poly8::mos6502
