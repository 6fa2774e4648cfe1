// Which virtual registers cannot share a real one. Real registers are live only within a block, around calls.
#pragma once

#include <vector>

#include "backends/m68k/routine.hpp"

namespace poly8::m68k {

struct Node {
    std::vector<Register> neighbours;  // virtual ones, in ascending order
    RegisterSet forbidden = 0;
    bool isCrowdedOut = false;  // it must not get a register, and its neighbours and calls are not all known
    uint32_t length = 0;        // how many steps it is live across
    uint8_t width = 0;          // how many of its bytes any step touches; 0 if no step mentions it
    std::vector<std::pair<uint32_t, uint32_t>> calls;  // the transfers that it is live across, with their blocks
};

struct Interference {
    std::vector<Node> nodes;                    // by Register
    std::vector<std::vector<Register>> liveIn;  // by block, in ascending order
};

// The virtual registers that are live into each block, in ascending order.
std::vector<std::vector<Register>> liveRegisters(const Routine& routine);

Interference findInterference(const Routine& routine);

}  // namespace poly8::m68k
