// Checks that an assembled program fits its machine. The layout itself refuses nothing, because an early pass may place
// things badly that a later one places well, so these checks are what keeps a broken image from being written.
#pragma once

#include "backends/assembler/assembler.hpp"

namespace poly8::assembler {

// Every segment fits in its memory, no two overlap, and none lies on reserved memory.
void checkLayout(const Assembled& assembled, const Sources& sources, Diagnostics& diagnostics);

// In a program that is to run from ROM, no inline assembly stores to the ROM, as self-modifying code would.
void checkStores(const Assembled& assembled, Diagnostics& diagnostics);

// Where a segment's bytes lie in a region: at the address where it runs, or where it is stored, or not at all.
std::optional<AddressRange> extentIn(const Assembled& assembled, const PlacedSegment& segment, size_t region);

}  // namespace poly8::assembler
