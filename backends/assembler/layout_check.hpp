// The checks on an assembled program that keep a broken image from being written.
#pragma once

#include "backends/assembler/assembler.hpp"

namespace poly8::assembler {

// Every segment fits in its memory, no two overlap, and none lies on reserved memory.
void checkLayout(const Assembled& assembled, const Sources& sources, Diagnostics& diagnostics);

// No inline assembly stores to an address that is in ROM.
void checkStores(const Assembled& assembled, Diagnostics& diagnostics);

// Where a segment's bytes lie in a region: at the address where it runs, or where it is stored, or not at all.
std::optional<AddressRange> extentIn(const Assembled& assembled, const PlacedSegment& segment, size_t region);

}  // namespace poly8::assembler
