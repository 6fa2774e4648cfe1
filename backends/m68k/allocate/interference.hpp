// The interference graph: which virtual registers are live together, and so cannot share a real one. Real registers are
// no nodes of it. They are live only within a block, around calls, and appear as each node's forbidden set.
#pragma once

#include <vector>

#include "backends/m68k/form/routine.hpp"

namespace poly8::m68k {

struct CrossedCall {
    uint32_t transfer;
    uint32_t block;
};

// The live range of one virtual register.
struct Node {
    std::vector<Register> neighbours;  // in ascending order
    RegisterSet forbidden = 0;
    std::vector<CrossedCall> calls;  // those that it is live across
    uint32_t length = 0;             // how many steps it is live across
    uint8_t width = 0;               // how many of its bytes any step touches; 0 if no step mentions it

    // It was left out of the graph to keep that small, so its neighbours and calls are not all known. It must be
    // spilled.
    bool isPrespilled = false;

    bool isUsed() const { return width != 0; }
    Size savedSize() const { return width > bytesOf(Size::Word) ? Size::Long : Size::Word; }  // on the stack
};

struct Interference {
    std::vector<Node> nodes;                    // by Register
    std::vector<std::vector<Register>> liveIn;  // by block, in ascending order
};

Interference findInterference(const Routine& routine);

}  // namespace poly8::m68k
