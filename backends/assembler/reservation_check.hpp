// Refuses what lies on reserved memory. The layout has gone around it wherever it could, so what is left has an
// address that the programmer or the machine fixes.
#pragma once

#include "backends/assembler/assembler.hpp"
#include "machine/reserved_memory.hpp"

namespace poly8::assembler {

// What the finished layout had to go around.
std::vector<Reservation> reservedIn(const Assembled& assembled, Contents contents);

// The blocks with an address, `* = address` and --varsaddress.
void checkChosenAddresses(const Assembled& assembled, const Sources& sources, Diagnostics& diagnostics);

// All other segments, and what loading the file overwrites. No two segments may overlap.
void checkReservations(const Assembled& assembled, const Sources& sources, Diagnostics& diagnostics);

}  // namespace poly8::assembler
