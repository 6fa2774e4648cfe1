// An operation is done in doubles, and then rounded to the machine's format. Rounding twice could go wrong where the
// first result lands exactly between two of the machine's floats. So an inexact double is first given an odd last bit,
// on the side of the true value, which keeps it off every such midpoint (Boldo and Melquiond, "When double rounding is
// odd").
#include "backends/evaluator/floats.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "machine/float_format.hpp"

namespace poly8::evaluator {
namespace {

using ir::Op;

// Marks the number of a result, as opposed to a constant. The limit on steps keeps both below it.
constexpr Value kIsResult = Value{1} << 31;

// What the double `sum` lacks of the true sum, exactly (Knuth's TwoSum).
double excessOfSum(double left, double right, double sum) {
    const double ofRight = sum - left;
    return (left - (sum - ofRight)) + (right - ofRight);
}

// Towards zero, and then the low 32 bits.
Value toInteger(double value) {
    constexpr double kModulus = 4294967296.0;
    return std::isfinite(value) ? static_cast<uint32_t>(static_cast<int64_t>(std::fmod(value, kModulus))) : 0;
}

}  // namespace

double Floats::decode(Value bits) const {
    if (!isNumbered) return floatValue(machine, bits);

    // Code that writes a float's bytes itself can make any number.
    const std::deque<double>& table = (bits & kIsResult) != 0 ? results : constants;
    const Value entry = bits & ~kIsResult;
    return entry < table.size() ? table[entry] : std::numeric_limits<double>::quiet_NaN();
}

Value Floats::encode(double value) {
    // The host's NaN may have a sign, and that of the 68000's library has none.
    if (!isNumbered) return floatBits(machine, std::isnan(value) && !areDoubles() ? std::fabs(value) : value);

    results.push_back(value);
    return kIsResult | (results.size() - 1);
}

// Lowering knows the bits of zero.
Value Floats::encodeConstant(double value) {
    if (!isNumbered) return floatBits(machine, value);
    if (value == 0) return 0;

    constants.push_back(value);
    return constants.size() - 1;
}

// Only the sign of `excess` counts: the true value less `nearest`.
Value Floats::rounded(double nearest, double excess) {
    const bool isInexact = !areDoubles() && std::isfinite(excess) && excess != 0;
    if (isInexact && std::bit_cast<uint64_t>(nearest) % 2 == 0)
        nearest = std::nextafter(nearest, std::copysign(HUGE_VAL, excess));
    return encode(nearest);
}

Value Floats::squareRoot(double value) {
    const double root = std::sqrt(value);
    return rounded(root, std::fma(-root, root, value));
}

// Lowering has checked that a divisor is not zero.
Value Floats::calculate(Op op, Value left, Value right) {
    if (op == Op::IntToFloat) return encode(static_cast<double>(ir::signedValue(ir::Type::I32, number(left))));

    const double a = decode(left);
    const double b = decode(right);
    switch (op) {
        case Op::FAdd: return rounded(a + b, excessOfSum(a, b, a + b));
        case Op::FSub: return rounded(a - b, excessOfSum(a, -b, a - b));
        case Op::FMul: return rounded(a * b, std::fma(a, b, -(a * b)));
        case Op::FDiv: return rounded(a / b, std::fma(-(a / b), b, a) / b);
        case Op::FNeg: return encode(-a);
        case Op::FEq: return a == b;
        case Op::FLt: return a < b;
        // The libraries have no routine for this one, and lowering writes `not (b < a)`, which differs for a NaN.
        case Op::FLe: return areDoubles() ? a <= b : !(b < a);
        default: return toInteger(a);
    }
}

}  // namespace poly8::evaluator
