// An operation is done in 64 bits and then cut to the result's width, which gives the IR's wrapping. The operands have
// at most 32 bits, so none of C++'s undefined cases can arise, not even for the most negative I32 divided by -1.
#include "backends/ir/evaluate.hpp"

#include <algorithm>

namespace poly8::ir {
namespace {

// Any larger count shifts all bits out just as this one does, but may be undefined in C++.
constexpr uint64_t kLongestShift = 32;

std::optional<uint64_t> evaluateWide(Op op, Type operand, uint64_t left, uint64_t right) {
    const int64_t signedLeft = signedValue(operand, left);
    const int64_t signedRight = signedValue(operand, right);
    const uint64_t count = std::min<uint64_t>(right, kLongestShift);

    // The IR specifies a division by zero only for UDiv. The others give whatever the CPU or its helper routine does.
    if (right == 0 && (op == Op::SDiv || op == Op::URem || op == Op::SRem)) return std::nullopt;

    switch (op) {
        case Op::Add: return left + right;
        case Op::Sub: return left - right;
        case Op::Mul: return left * right;
        case Op::UDiv: return right == 0 ? UINT64_MAX : left / right;
        case Op::SDiv: return signedLeft / signedRight;
        case Op::URem: return left % right;
        case Op::SRem: return signedLeft % signedRight;
        case Op::And: return left & right;
        case Op::Or: return left | right;
        case Op::Xor: return left ^ right;
        case Op::Shl: return left << count;
        case Op::LShr: return left >> count;
        case Op::AShr: return signedLeft >> count;

        case Op::Eq: return left == right;
        case Op::Ne: return left != right;
        case Op::ULt: return left < right;
        case Op::ULe: return left <= right;
        case Op::SLt: return signedLeft < signedRight;
        case Op::SLe: return signedLeft <= signedRight;

        case Op::ZExt:
        case Op::Trunc: return left;
        case Op::SExt: return signedLeft;
        case Op::High: return left >> (bitsOf(operand) / 2);
        case Op::Concat: return left | right << bitsOf(operand);
        default: return std::nullopt;
    }
}

}  // namespace

std::optional<uint64_t> evaluate(Op op, Type result, Type operand, uint64_t left, uint64_t right) {
    if (!isInteger(result) || !isInteger(operand)) return std::nullopt;

    const std::optional<uint64_t> value = evaluateWide(op, operand, left, right);
    if (!value) return std::nullopt;
    return *value & maskOf(result);
}

}  // namespace poly8::ir
