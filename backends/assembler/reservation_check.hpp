// Refuses code and data that lie on reserved memory: devices, ROM, the system's variables, memory-mapped variables and
// the like (machine/reserved_memory.hpp). The layout has stepped over those wherever it could, so whatever still meets
// one has an address that the programmer or the machine fixes. checkLayout() calls the two checks.
#pragma once

#include "backends/assembler/assembler.hpp"
#include "machine/reserved_memory.hpp"

namespace poly8::assembler {

// The reservations that the finished layout had to step over.
std::vector<Reservation> reservedIn(const Assembled& assembled, Contents contents);

// Checks the addresses that the programmer chose: `%address`, a block's address, `* = address` and --varsaddress.
void checkChosenAddresses(const Assembled& assembled, const Sources& sources, Diagnostics& diagnostics);

// Checks all other segments, and what loading the file overwrites. The caller has made sure that no segments overlap.
void checkReservations(const Assembled& assembled, const Sources& sources, Diagnostics& diagnostics);

}  // namespace poly8::assembler
