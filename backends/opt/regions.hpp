// Reading masks of regions. AddressFlow sorts the variables whose addresses are taken into groups, called regions, and
// says what a pointer may reach as a mask with one bit for each. A region's number is the position of its bit.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace poly8::opt {

constexpr size_t kRegionBits = 32;  // the size of a table by region number

// `region` has exactly one bit, like the result of AddressFlow::regionOf() for a variable whose address is taken.
constexpr int regionNumber(uint32_t region) { return std::countr_zero(region); }

// Calls `action` with the number of each region in the mask, lowest first.
template <typename Action>
void forEachRegion(uint32_t regions, Action action) {
    for (; regions != 0; regions &= regions - 1) action(regionNumber(regions));
}

}  // namespace poly8::opt
