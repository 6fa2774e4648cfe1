// Once Variables have been merged, finds the operations that change a byte or a word where it lies.
#include "backends/mos6502/passes.hpp"

namespace poly8::mos6502 {
namespace {

// v = op [home of v]  ->  v = op v
void nameHomes(const Routine& routine, Block& block) {
    std::vector<Op> output;
    for (Op op : block.ops) {
        const ValueInfo& result = routine.values[op.result];
        if (op.code != Code::Copy && result.homed && routine.isMemory(op.a) && op.b != op.result) {
            const Access& access = routine.access(op.a);
            const bool isOnlyUse = !routine.isMemory(op.b) || routine.access(op.b).isStatic();
            if (access.isStatic() && access.address == result.address && access.extent.plain() && isOnlyUse) {
                output.push_back({.code = Code::Define, .result = op.result, .span = op.span});
                op.a = op.result;
            }
        }
        output.push_back(op);
    }
    block.ops = std::move(output);
}

bool addsInPlace(const Op& op) { return op.code == Code::Add && op.result == op.a; }

// low += 1, high += carry  ->  inc low / bne / inc high. Likewise downwards.
void fuseWordSteps(Block& block) {
    std::vector<Op>& ops = block.ops;
    for (size_t first = 0; first < ops.size(); ++first) {
        const Op low = ops[first];
        if (!addsInPlace(low) || low.carryIn != 0 || low.carryOut == kNone || (low.b != 1 && low.b != 255)) continue;
        size_t last = first + 1;
        while ((ops[last].code == Code::Flush && ops[last].a == low.a) ||
               (ops[last].code == Code::Define && ops[last].result != low.a))
            ++last;
        const Op high = ops[last];
        if (!addsInPlace(high) || high.carryIn != low.carryOut || high.carryOut != kNone ||
            high.b != (low.b == 1 ? 0U : 255U))
            continue;
        ops[first] = {
            .code = low.b == 1 ? Code::IncrementWord : Code::DecrementWord, .a = low.a, .b = high.a, .span = low.span};
        ops[last].code = Code::Removed;
        std::stable_partition(ops.begin() + static_cast<ptrdiff_t>(first), ops.begin() + static_cast<ptrdiff_t>(last),
                              [](const Op& op) { return op.code == Code::Define; });
    }
    sweep(block);
}

}  // namespace

void fuseInPlace(Routine& routine) {
    for (Block& block : routine.blocks) {
        nameHomes(routine, block);
        fuseWordSteps(block);
    }
}

}  // namespace poly8::mos6502
