// Refuses the fixed addresses at which a program cannot have what it expects. memory/reservations.cpp calls these as it
// comes to each address. Those named `refuseOn...` and `refuseUnderKernal` decide for themselves whether there is an
// error.
#pragma once

#include <string>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// The memory of a symbol of the kind Fixed, which must not be empty. An address in a mirror of RAM gives the RAM
// itself.
AddressRange rangeOfFixed(const Machine& machine, const ir::Symbol& fixed);

// That of cx16.r0 to r15.
AddressRange virtualRegisterRange(Lowering& lowering);

// For a memory-mapped variable of the program's.
void refuseOnScratchBytes(Lowering& lowering, const sema::Variable& declared, AddressRange range, bool isOnlyWritten);
void refuseOnUsedRegister(Lowering& lowering, const sema::Variable& declared, SymbolId id, AddressRange range);

// For memory that is written and read back, in a program that does not switch the ROMs itself.
void refuseUnderBasic(Lowering& lowering, const std::string& name, Span span);
void refuseUnderKernal(Lowering& lowering, AddressRange range, const std::string& name, Span span);

// For an extsub of the library that lies where the program's own ROM does.
void refuseHiddenRomRoutine(Lowering& lowering, const ir::Symbol& routine, Span use);

}  // namespace poly8::lower
