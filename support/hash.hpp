// Hashing: one function for text, and one for the few small numbers that make the key of a hash table.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace poly8 {

// The 32-bit FNV-1a hash of Fowler, Noll and Vo. Its values must never change: they are the checksum of a .p8vm file,
// and part of the labels of strings.
constexpr uint32_t hashBytes(std::string_view bytes) {
    constexpr uint32_t kOffsetBasis = 0x811c9dc5;
    constexpr uint32_t kPrime = 0x01000193;

    uint32_t hash = kOffsetBasis;
    for (const char byte : bytes) hash = (hash ^ static_cast<uint8_t>(byte)) * kPrime;
    return hash;
}

// Multiplicative hashing of up to five numbers: each is multiplied by a large odd factor of its own, and the products
// are added. The multiplications do not wait for each other, which suits the inner loops that use this. A product's
// low bits depend only on the number's low bits, so take a table's slot from the middle or high bits.
template <typename... Numbers>
constexpr uint32_t hashNumbers(Numbers... numbers) {
    constexpr std::array<uint32_t, 5> kFactors{0x9e3779b1, 0x85ebca6b, 0xc2b2ae35, 0x27d4eb2f, 0x165667b1};
    static_assert(sizeof...(Numbers) <= kFactors.size());

    uint32_t hash = 0;
    size_t next = 0;
    ((hash += static_cast<uint32_t>(numbers) * kFactors[next++]), ...);
    return hash;
}

}  // namespace poly8
