// The 68000 reaches the lowest and the highest 32 KB with a one-word address, which can also be the displacement of
// an indexed access. The smallest variables go there: below the program if it runs from RAM, else at the top of RAM.
#pragma once

#include <vector>

#include "backends/link/builder.hpp"

namespace poly8::m68k {

class NearMemory {
public:
    explicit NearMemory(const ir::Module& source);

    // Whether symbol + offset is sure to be a short address, and stays one with a byte's displacement added.
    bool reaches(ir::SymbolId symbol, int32_t offset) const;

    // Takes in the variables that were added since, as far as they fit. Call it before the builder finishes.
    void close(link::Builder& builder);

    // The first address that the chosen variables take up. Valid once it is closed.
    uint32_t start() const;

    // Moves the chosen variables into segments of their own.
    void place(assembler::Program& program) const;

private:
    void choose(std::vector<ir::SymbolId> candidates, uint32_t limit);

    const ir::Module& module;
    uint32_t first = 0;  // of the window, for a program in RAM
    uint32_t last = 0;   // likewise, for a ROM
    uint32_t room = 0;
    uint32_t used = 0;
    std::vector<bool> chosen;     // by ir::SymbolId
    std::vector<bool> assembled;  // by assembler::SymbolId
};

}  // namespace poly8::m68k
