// Puts the smallest variables where a short address reaches them.
//
// The 68000 sign-extends a one-word address, so that reaches the lowest and the highest 32 KB: "near" memory. Such an
// access is 2 bytes shorter and 4 cycles quicker, and the address can also be the displacement in `table(a0)`.
//
// A program that runs from RAM uses the free RAM below itself. A ROM uses the top of its RAM, with the stack below
// that. Variables are chosen before any code is generated, because selection must know which are near. Frames, which
// come into being meanwhile, get the room that is left.
#pragma once

#include <vector>

#include "backends/link/builder.hpp"

namespace poly8::m68k {

class NearMemory {
public:
    explicit NearMemory(const ir::Module& module);

    // Whether symbol + offset is sure to be a short address, and stays one with a byte's displacement added.
    bool reaches(ir::SymbolId symbol, int32_t offset) const;

    // Takes in the variables that were added since, as far as they fit. Call it before the builder finishes.
    void close(link::Builder& builder);

    // The first address that the chosen variables take up. Valid once it is closed.
    uint32_t start() const;

    // Moves the chosen variables into segments of their own.
    void place(assembler::Program& program) const;

private:
    void findWindowAtTopOfRam();
    void findWindowBelowProgram();
    void choose(std::vector<ir::SymbolId> candidates, uint32_t limit);

    const ir::Module& module;

    // The window is filled upwards from `first` below a program, and downwards from `last` in a ROM's RAM.
    uint32_t first = 0;
    uint32_t last = 0;
    uint32_t room = 0;  // in bytes; 0 if the machine has no near memory to spare
    uint32_t used = 0;

    std::vector<bool> chosen;              // by ir::SymbolId
    std::vector<bool> chosenForAssembler;  // the same variables, by assembler::SymbolId
};

}  // namespace poly8::m68k
