// Finds the writes whose place the source states: a name or a number, perhaps with an offset added. They tell the
// layout which memory the program has taken for itself (reservations.cpp), and show stores to ROM
// (refusals/rom_stores.cpp).
//
//     @($3000) = 1                        exactly 1 byte at $3000
//     sys.memset($2000, 8000, 0)          exactly 8000 bytes at $2000
//     @($3000 + row) = 1                  at most 256 bytes at $3000, if `row` is a byte
//     diskio.load(name, $4000)            any number of bytes at $4000
//     p = $5000  ...  @(p) = 1            perhaps at $5000, through a pointer
//     @(p + 4) = 1                        nothing, if `p` may be anything
#pragma once

#include <vector>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

struct FixedWrite {
    SymbolId symbol = SymbolId::None;  // what is written to, or None if only `address` says where
    uint32_t address = 0;              // an offset into the symbol, unless that is None or memory-mapped
    uint32_t size = 1;

    // Whether the source says how many bytes it writes. If not, `size` is the most. With a `symbol` it is not even
    // that, since an offset may be unknown; nothing reads the size of such a write.
    bool isExact = true;

    bool isAssembly = false;
    bool isThroughPointer = false;  // which is given this address, but may never be written through while it has it
    Span span;
};

// Those of the program's own code and assembly. It must be called before applyConventions, while arguments are still
// the operands of their calls.
std::vector<FixedWrite> findFixedWrites(Lowering& lowering);

}  // namespace poly8::lower
