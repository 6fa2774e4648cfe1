// Walks an address's expression down to constants, invariants and a counter, and multiplies it out on the way.
//
// The difficulty is wrapping. Indices are mostly bytes and words, and with a byte i of 255, `table[i + 1]` is
// `table[0]`, where a 32-bit pointer would go on to `table[256]`. So every narrow operation on the way, and the counter
// itself, must be shown by range analysis to stay within its type. 32-bit operations wrap just as the pointer does.
//
// An access is a load or a store, and its address is symbol + offset + base + zext(index). The offset is its
// `immediate`, and a base or an index that it lacks is the constant 0.
//
// A counter (Induction) is a header's `phi`, which is `start` on entry and `next` = phi + `step` afterwards; its
// `stride` is the step as a signed number, if that is constant. A CountedExit is a branch in `block`, which every trip
// passes, and which stays in the loop while `counter relation limit` holds. It compares `next` if `testsNext`, and
// otherwise the phi. startIs(r) says that `start r limit` is known before the loop, and Below and Above are the
// unsigned relations. Ranges are unsigned here.
//
// An operation's range is taken where the access stands, with what the branches before it show. That is enough: the
// pointer needs to be right only on the trips that make the access.
#include "backends/m68k/prepare/linear_address.hpp"

#include <cstdlib>

#include "backends/analysis/program/effects.hpp"

namespace poly8::m68k {
namespace {

using analysis::Relation;
using ir::Op;
using ir::Type;
using ir::ValueId;

// A pointer moves by the counter's factor times its stride, and loop_pointers.cpp makes none unless that product fits a
// signed word. A larger factor cannot pass there, so the walk gives up early. The limit also keeps products of factors
// from overflowing.
constexpr int64_t kLargestFactor = INT16_MAX;
constexpr int64_t kLongestShift = 14;  // the longest whose factor is within that

// Whether results from `least` to `most`, taken without wrapping, are what an operation of this type gives.
bool cannotWrap(Type type, int64_t least, int64_t most) {
    return type == Type::I32 || (least >= 0 && most <= static_cast<int64_t>(maskOf(type)));
}

// A counter that moves by 1 and ends the loop when it equals the limit cannot jump over that limit. So it meets the
// limit before it wraps, if it starts below the limit and goes up, or above it and goes down.
bool meetsLimitFirst(const LoopView& view, const analysis::Induction& counter, const analysis::Range& start) {
    const std::optional<analysis::CountedExit>& exit = view.exit;
    const bool endsOnEquality = exit && exit->induction.phi == counter.phi && exit->relation == Relation::NotEqual;
    if (!endsOnEquality || std::abs(*counter.stride) != 1) return false;

    // From 0 upwards, or from the largest value downwards, it meets any limit within one round. At worst that is on the
    // very step that wraps, which then ends the loop.
    const bool goesUp = *counter.stride > 0;
    const auto most = static_cast<int64_t>(maskOf(view.function[counter.phi].type));
    if (start.isConstant() && start.min == (goesUp ? 0 : most)) return true;

    // A test of the next value misses a limit that equals the start: `i = 5; do i++ while i != 5` goes all the way
    // round.
    if (exit->testsNext) return view.startIs(goesUp ? Relation::Below : Relation::Above);
    return view.startIs(goesUp ? Relation::BelowOrEqual : Relation::AboveOrEqual);
}

// Whether the counter never wraps on a step after which the loop goes on. There are four ways to show that.
bool neverWraps(const LoopView& view, const analysis::Induction& counter) {
    const analysis::Ranges& ranges = view.known.ranges;
    const Type type = view.function[counter.phi].type;
    const int64_t stride = *counter.stride;

    // It has room for another step whenever the back edge is taken.
    const analysis::Range before = ranges.onEdge(counter.phi, view.latch, view.loop.header);
    if (cannotWrap(type, before.min + stride, before.max + stride)) return true;

    // A step that wraps lands within one stride of the type's other end: a byte that rises by 3 wraps to 0, 1 or 2. So
    // if the next value is never there on the back edge, none has wrapped.
    const analysis::Range after = ranges.onEdge(counter.next, view.latch, view.loop.header);
    if (stride > 0 ? after.min >= stride : after.max <= static_cast<int64_t>(maskOf(type)) + stride) return true;

    // The loop has too few trips for the counter to get from its start to the type's end. `tripCount` is the most times
    // that the header runs, so the back edge is taken once less.
    const analysis::Range start = ranges.at(counter.start, view.preheader);
    if (view.loop.tripCount) {
        const int64_t travel = stride * static_cast<int64_t>(*view.loop.tripCount - 1);
        if (cannotWrap(type, start.min + travel, start.max + travel)) return true;
    }
    return meetsLimitFirst(view, counter, start);
}

class AddressReader {
public:
    AddressReader(const LoopView& view, const ir::Instruction& access)
        : view(view), function(view.function), access(access), address{.offset = access.immediate} {}

    std::optional<LinearAddress> run() {
        // Both terms start with the factor 1, at the depth 0. An address without a counter is invariant, and gains
        // nothing from a pointer.
        const bool isLinear = add(access.operands[ir::kBase], 1, 0) && add(access.operands[ir::kIndex], 1, 0);
        if (!isLinear || address.counter.phi == ValueId::None) return std::nullopt;
        return std::move(address);
    }

private:
    // As it is where the access stands.
    analysis::Range rangeOf(ValueId id) const { return view.known.ranges.at(id, access.block); }

    // Adds factor * value to the address. False if the value is not linear.
    bool add(ValueId id, int64_t factor, int depth) {
        if (depth > kDeepestExpression || std::abs(factor) > kLargestFactor) return false;

        const ir::Instruction& instruction = function[id];
        if (instruction.op == Op::Const) {
            address.offset += factor * instruction.immediate;
            return true;
        }

        // A symbol's address stands in no block, and so counts as invariant. A phi that is no suitable counter is
        // refused further down, since it is neither a conversion nor arithmetic. Factors may cancel, as in a[i - i].
        // The sum is still right, and loop_pointers.cpp makes no pointer whose stride is 0.
        const bool isInvariant = !view.contains(instruction.block);
        if (isInvariant || (instruction.op == Op::Phi && takeAsCounter(id))) {
            address.factors[id] += factor;
            return true;
        }

        if (keepsValue(instruction)) return add(instruction.operands[0], factor, depth + 1);
        return addArithmetic(instruction, factor, depth + 1);
    }

    // Whether it is a conversion whose result is the same unsigned number as its operand.
    bool keepsValue(const ir::Instruction& instruction) const {
        switch (instruction.op) {
            case Op::ZExt: return true;
            case Op::SExt: return rangeOf(instruction.operands[0]).isNonNegative();
            // Only the truncation of a word is looked through. That of a long which fits would be just as right, but is
            // not handled: `table[lsw(n)]` with a long counter n keeps its indexed access, and gets no pointer.
            case Op::Trunc:
                return function[instruction.operands[0]].type == Type::I16 &&
                       rangeOf(instruction.operands[0]).fitsUnsigned(instruction.type);
            default: return false;
        }
    }

    // `depth` is that of the operands.
    bool addArithmetic(const ir::Instruction& instruction, int64_t factor, int depth) {
        if (!has(instruction.op, ir::Arithmetic)) return false;
        ++address.operations;

        const Type type = instruction.type;
        const ValueId left = instruction.operands[0];
        const ValueId right = instruction.operands[1];

        // x - 1 comes as x + $ff, so the constant is read with its sign first. If that might wrap, it may still be a
        // sum of unsigned numbers, below.
        if (instruction.op == Op::Add && function.isConstant(right)) {
            const int64_t addend = ir::signedValue(type, function.constantOf(right));
            if (cannotWrap(type, rangeOf(left).min + addend, rangeOf(left).max + addend)) {
                address.offset += factor * addend;
                return add(left, factor, depth);
            }
        }

        // A product or a sum of unsigned numbers can only wrap upwards, and a difference only downwards. The 0 stands
        // for the bound that needs no check.
        if (const int64_t scale = scaleOf(instruction); scale != 0)
            return cannotWrap(type, 0, rangeOf(left).max * scale) && add(left, factor * scale, depth);
        if (instruction.op == Op::Add)
            return cannotWrap(type, 0, rangeOf(left).max + rangeOf(right).max) && add(left, factor, depth) &&
                   add(right, factor, depth);
        if (instruction.op == Op::Sub)
            return cannotWrap(type, rangeOf(left).min - rangeOf(right).max, 0) && add(left, factor, depth) &&
                   add(right, -factor, depth);
        return false;
    }

    // What a shift or a product by a constant multiplies its left operand by. 0 for anything else, or too much.
    int64_t scaleOf(const ir::Instruction& instruction) const {
        if (!function.isConstant(instruction.operands[1])) return 0;

        const auto constant = static_cast<int64_t>(function.constantOf(instruction.operands[1]));
        if (instruction.op == Op::Shl && constant <= kLongestShift) return int64_t{1} << constant;
        return instruction.op == Op::Mul && constant <= kLargestFactor ? constant : 0;
    }

    // The first suitable phi becomes the address's counter, and no other is accepted after it.
    bool takeAsCounter(ValueId phi) {
        if (address.counter.phi != ValueId::None) return address.counter.phi == phi;

        const auto induction = analysis::inductionOf(function, view.known.loops, view.loop, phi);
        if (!induction || !induction->stride || !neverWraps(view, *induction)) return false;

        address.counter = *induction;
        return true;
    }

    const LoopView& view;
    const ir::Function& function;
    const ir::Instruction& access;
    LinearAddress address;
};

}  // namespace

std::optional<LinearAddress> linearAddressOf(const LoopView& view, const ir::Instruction& access) {
    return AddressReader(view, access).run();
}

}  // namespace poly8::m68k
