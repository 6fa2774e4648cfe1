// Finds the operations that change a byte or a word where it lies, for which the 6502 has inc, dec and the shifts. They
// show only after coalescing, when an operand and a result have become one Variable or have got one home.
//
// A Variable is a virtual register of one byte, and its *home* is the byte of memory that holds it while no register
// does. DefineAtHome and Flush are what remains of a load from that byte and of a store to it. The Values 0 to 255 are
// those literals, and a `carryIn` of 0 is a clc. An operand may also be a Memory value, which stands for an access. If
// that is the result too, the scheduler has found that memory is changed in place.
#include "backends/mos6502/bytes/passes.hpp"

namespace poly8::mos6502 {
namespace {

// Whether the operation's first operand is a load, folded by the scheduler, from the very home of its result. A Copy of
// that kind has been dealt with by coalescing. A load that is not plain, as of a device, must really be made.
bool readsHomeOfResult(const Routine& routine, const Op& op) {
    const ValueInfo& result = routine.values[op.result];
    if (op.code == Code::Copy || !result.hasHome || !routine.isMemory(op.a)) return false;
    const Access& access = routine.access(op.a);
    if (!access.isAbsolute() || access.address != result.address || !access.alias.isPlain()) return false;

    // The Variable is about to be defined before the operation, so its old value must not be the other operand, nor be
    // able to be that one's index.
    const bool otherIsIndexed = routine.isMemory(op.b) && !routine.access(op.b).isAbsolute();
    return op.b != op.result && !otherIsIndexed;
}

// v = op [home of v]  ->  v = athome / v = op v. Then the selector sees that the operand is the result.
void readOwnHomes(const Routine& routine, Block& block) {
    std::vector<Op> output;
    for (Op op : block.ops) {
        if (readsHomeOfResult(routine, op)) {
            output.push_back({.code = Code::DefineAtHome, .result = op.result, .span = op.span});
            op.a = op.result;
        }
        output.push_back(op);
    }
    block.ops = std::move(output);
}

bool addsInPlace(const Op& op) { return op.code == Code::Add && op.result == op.a; }

// A word's step has no room for a load between its two halves, and only X can index an inc or a dec. So two elements,
// as in the word lo[i], hi[j], must have one index.
bool needTwoIndexes(const Routine& routine, Value low, Value high) {
    const auto indexOf = [&](Value byte) { return routine.isMemory(byte) ? routine.access(byte).index : kNone; };
    return indexOf(low) != kNone && indexOf(high) != kNone && indexOf(low) != indexOf(high);
}

// low += 1, high += carry  ->  inc low / bne + / inc high. Downwards it is lda low / bne + / dec high / + dec low.
// Neither goes through A's addition, and the high byte is mostly skipped.
void fuseWordSteps(const Routine& routine, Block& block) {
    std::vector<Op>& ops = block.ops;
    for (size_t first = 0; first < ops.size(); ++first) {
        const Op low = ops[first];

        // The lowest byte of a wider `+ 1` or `- 1`, the latter being `+ 255`.
        if (!stepsCounter(low) || low.carryIn != 0 || low.carryOut == kNone) continue;
        const bool goesUp = low.b == 1;

        // What remains of the low byte's store and of the high byte's load may stand between the two additions. The
        // terminator stops this search at the latest.
        const auto mayStandBetween = [&](const Op& op) {
            return (op.code == Code::Flush && op.a == low.a) || (op.code == Code::DefineAtHome && op.result != low.a);
        };
        size_t last = first + 1;
        while (mayStandBetween(ops[last])) ++last;

        // An inc gives no carry, so a third byte rules it out.
        const Op high = ops[last];
        const bool takesOnlyCarry = high.carryIn == low.carryOut && high.b == (goesUp ? 0U : 255U);
        if (!addsInPlace(high) || !takesOnlyCarry || high.carryOut != kNone) continue;
        if (needTwoIndexes(routine, low.a, high.a)) continue;

        ops[first] = {
            .code = goesUp ? Code::IncrementWord : Code::DecrementWord, .a = low.a, .b = high.a, .span = low.span};
        ops[last].code = Code::Removed;

        // The high byte is now read by the fused operation, so its definition moves before that.
        std::stable_partition(ops.begin() + static_cast<ptrdiff_t>(first), ops.begin() + static_cast<ptrdiff_t>(last),
                              [](const Op& op) { return op.code == Code::DefineAtHome; });
    }
    eraseRemoved(block);
}

}  // namespace

void fuseInPlace(Routine& routine) {
    for (Block& block : routine.blocks) {
        readOwnHomes(routine, block);
        fuseWordSteps(routine, block);
    }
}

}  // namespace poly8::mos6502
