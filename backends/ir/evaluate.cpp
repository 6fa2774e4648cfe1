#include "backends/ir/evaluate.hpp"

#include <algorithm>

namespace poly8::ir {
namespace {

std::optional<uint64_t> unmasked(Op op, Type operand, uint64_t left, uint64_t right) {
    const int64_t signedLeft = signedValue(operand, left);
    const int64_t signedRight = signedValue(operand, right);
    const uint64_t count = std::min<uint64_t>(right, 32);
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
    const std::optional<uint64_t> value = unmasked(op, operand, left, right);
    if (!value) return std::nullopt;
    return *value & maskOf(result);
}

}  // namespace poly8::ir
