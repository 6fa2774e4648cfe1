// Questions about memory at addresses that the program states, as opposed to variables that the layout places.
//
// Such memory can have several names: `cx16.r0`, `cx16.r0L` and `@($02)` may all be one byte. So the interrupt passes
// compare it by address, and not by symbol. Of most interest are the virtual registers cx16.r0 to r15, which are
// sixteen words of ordinary RAM that Prog8 programs use like CPU registers.
#pragma once

#include <cstdint>
#include <optional>

#include "backends/opt/names.hpp"

namespace poly8::opt {

// The address of a Load or Store, if it is a number that is known at compile time.
std::optional<int64_t> fixedAddressOf(const Module& module, const Function& function, const Instruction& access);

// A set of bytes of the virtual registers. Bit n stands for the byte at Machine::virtualRegisters + n.
using RegisterBytes = uint32_t;

// The bytes of the virtual registers among the `size` bytes at `address`.
RegisterBytes registerBytesAt(const Module& module, int64_t address, uint32_t size);

// Those that a symbol covers. There are none unless it is of the kind Fixed. It may be None.
RegisterBytes registerBytesOf(const Module& module, SymbolId symbol);

}  // namespace poly8::opt
