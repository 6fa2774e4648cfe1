// An operation is allowed if its result is the same wherever the layout puts the variables.
#include "backends/evaluator/addresses.hpp"

#include "backends/evaluator/stop.hpp"
#include "backends/ir/evaluate.hpp"

namespace poly8::evaluator {

using ir::Op;

void refuseAddressAsNumber() { stop("it uses an address as a number, and addresses are chosen later"); }

Value Addresses::calculate(Op op, ir::Type type, Value left, Value right) const {
    const uint32_t bytes = ir::bitsOf(type) / 8;
    if (firstByteOf(left) == kMixedBytes || firstByteOf(right) == kMixedBytes) refuseAddressAsNumber();
    if (op == Op::Trunc) return left;
    if (op == Op::High) return upperPart(left, bytes / 2);
    if (op == Op::Concat && isAddress(left) && right == upperPart(left, bytes)) return left;

    const bool testsEquality = op == Op::Eq || op == Op::Ne;
    if (testsEquality && left == right) return op == Op::Eq;

    const auto isUsable = [&](Value operand) { return !isAddress(operand) || isWhole(operand, type); };
    if (!isUsable(left) || !isUsable(right)) refuseAddressAsNumber();

    if (op == Op::ZExt) return left;
    if (op == Op::Add) return sum(left, right);
    if (op == Op::Sub && !isAddress(right)) return moved(left, -right);

    // Two addresses in one object differ as their positions do.
    if (objectOf(left) == objectOf(right) && (op == Op::Sub || has(op, ir::Compares)))
        if (const auto result = ir::evaluate(op, type, type, positionOf(left), positionOf(right))) return *result;

    // No variable lies at the null address, or where another does.
    const auto isNullOrAddress = [](Value operand) { return operand == 0 || isAddress(operand); };
    if (testsEquality && isNullOrAddress(left) && isNullOrAddress(right)) return op == Op::Ne;
    refuseAddressAsNumber();
}

}  // namespace poly8::evaluator
