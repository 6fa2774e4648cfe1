// The IEEE formats are the host's own. The five-byte format is that of Commodore's BASIC, in the order of memory:
//
//     byte 0      the exponent plus 128, or 0 for the number zero
//     bytes 1-4   a mantissa in [0.5, 1), highest byte first; its leading bit is always 1, so the sign stands there
//
// So 1.0, which is 0.5 * 2^1, is 81 00 00 00 00, and -1.0 is 81 80 00 00 00. There are no denormals and no infinity.
#include "machine/float_format.hpp"

#include <bit>
#include <cmath>

namespace poly8 {
namespace {

constexpr int kExponentBias = 128;
constexpr int kLargestExponent = 127;  // and the smallest is its negative
constexpr int kMantissaBits = 32;
constexpr uint32_t kSignBit = 1U << (kMantissaBits - 1);

// A number that is too small becomes zero, and one that is too large the largest that there is.
uint64_t toCommodoreFloat(double value, FloatRounding rounding) {
    int exponent = 0;
    const double fraction = std::frexp(std::fabs(value), &exponent);
    const double scaled = std::ldexp(fraction, kMantissaBits);
    auto mantissa = static_cast<uint64_t>(rounding == FloatRounding::Nearest ? std::nearbyint(scaled) : scaled);

    // A fraction just below 1 rounds up to 1, which is 0.5 with the next exponent.
    if (mantissa >> kMantissaBits != 0) {
        mantissa >>= 1;
        ++exponent;
    }

    if (value == 0 || exponent < -kLargestExponent) return 0;
    if (exponent > kLargestExponent) {
        exponent = kLargestExponent;
        mantissa = UINT32_MAX;
    }
    if (value > 0) mantissa &= ~kSignBit;

    // The result is stored lowest byte first, like every integer of a 6502, so the mantissa's bytes are reversed.
    const uint64_t reversed = __builtin_bswap32(static_cast<uint32_t>(mantissa));
    return reversed << 8 | static_cast<uint64_t>(exponent + kExponentBias);
}

double fromCommodoreFloat(uint64_t bits) {
    const auto biased = static_cast<int>(bits & UINT8_MAX);
    const uint32_t mantissa = __builtin_bswap32(static_cast<uint32_t>(bits >> 8));
    const double magnitude = biased == 0 ? 0 : std::ldexp(mantissa | kSignBit, biased - kExponentBias - kMantissaBits);
    return (mantissa & kSignBit) != 0 ? -magnitude : magnitude;
}

}  // namespace

uint64_t floatBits(const Machine& machine, double value, FloatRounding rounding) {
    if (machine.is6502()) return toCommodoreFloat(value, rounding);
    return machine.cpu == Cpu::Vm ? std::bit_cast<uint64_t>(value) : std::bit_cast<uint32_t>(static_cast<float>(value));
}

double floatValue(const Machine& machine, uint64_t bits) {
    if (machine.is6502()) return fromCommodoreFloat(bits);
    return machine.cpu == Cpu::Vm ? std::bit_cast<double>(bits) : std::bit_cast<float>(static_cast<uint32_t>(bits));
}

}  // namespace poly8
