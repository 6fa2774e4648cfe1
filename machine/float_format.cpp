#include "machine/float_format.hpp"

#include <bit>
#include <cmath>

namespace poly8 {
namespace {

// Commodore's five bytes, the first one lowest: an exponent with a bias of 128, then 32 bits of a mantissa in
// [0.5, 1) from the top down, whose leading 1 is replaced by the sign.
uint64_t commodoreFloat(double value) {
    int exponent = 0;
    auto mantissa = static_cast<uint64_t>(std::nearbyint(std::ldexp(std::frexp(std::fabs(value), &exponent), 32)));
    if (mantissa >> 32 != 0) {
        mantissa >>= 1;
        ++exponent;
    }
    if (value == 0 || exponent < -127) return 0;
    if (exponent > 127) {
        exponent = 127;
        mantissa = UINT32_MAX;
    }
    if (value > 0) mantissa &= INT32_MAX;
    return (uint64_t{__builtin_bswap32(static_cast<uint32_t>(mantissa))} << 8) | static_cast<uint64_t>(exponent + 128);
}

double fromCommodoreFloat(uint64_t bits) {
    const auto exponent = static_cast<int>(bits & UINT8_MAX);
    const uint32_t mantissa = __builtin_bswap32(static_cast<uint32_t>(bits >> 8));
    const double size = exponent == 0 ? 0 : std::ldexp(mantissa | 1U << 31, exponent - 128 - 32);
    return mantissa >> 31 != 0 ? -size : size;
}

}  // namespace

uint64_t floatBits(const Machine& machine, double value) {
    if (machine.is6502()) return commodoreFloat(value);
    return machine.cpu == Cpu::Vm ? std::bit_cast<uint64_t>(value) : std::bit_cast<uint32_t>(static_cast<float>(value));
}

double floatValue(const Machine& machine, uint64_t bits) {
    if (machine.is6502()) return fromCommodoreFloat(bits);
    return machine.cpu == Cpu::Vm ? std::bit_cast<double>(bits) : std::bit_cast<float>(static_cast<uint32_t>(bits));
}

}  // namespace poly8
