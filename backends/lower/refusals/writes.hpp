// The writes whose place the source states: a name or a number, perhaps with an offset added. They are stores, or calls
// of the library's subs that fill memory. A pointer counts if it starts from constants, and not otherwise.
#pragma once

#include <vector>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

struct Write {
    SymbolId symbol = SymbolId::None;  // what is written to, or None if only `address` says where
    uint32_t address = 0;
    uint32_t size = 1;
    bool isExact = true;  // otherwise it writes at most `size` bytes, and the source does not say how many
    bool isAssembly = false;
    Span span;
    bool isThroughPointer = false;  // which is given this address, but may never be written through while it has it
};

// Those of the program's own code, but for the start-up routines of a board that run before variables have their
// values, and so may clear or test all RAM. Arguments must still be operands of their calls.
std::vector<Write> findWrites(Lowering& lowering);

}  // namespace poly8::lower
