// What the routines of one program know of each other: where arguments travel, what a call clobbers, and addresses.
#pragma once

#include <map>

#include "backends/analysis/program/call_graph.hpp"
#include "backends/link/builder.hpp"
#include "backends/m68k/near_memory.hpp"
#include "backends/m68k/routine.hpp"

namespace poly8::m68k {

// A port of the kind Ccr is one flag, and its value is that flag's bits. One of the kind None is not needed.
struct Convention {
    std::vector<Port> parameters;
    std::vector<Port> results;
    RegisterSet clobbers = kAllRegisters;
    bool isSettled = false;  // else the function's own allocator is still to choose the ports
    bool usesStack = false;  // it may look at the stack, or leave it changed
};

// These take d0 and d1, and give d0. A 16-bit division works like the instruction, but never traps. A 32-bit one
// gives the remainder in d1.
enum class Helper : uint8_t { Multiply32, DivideUnsigned16, DivideSigned16, DivideUnsigned32, DivideSigned32 };

constexpr int32_t kCarryBits = 0x11;  // with the extend flag
constexpr int32_t kOverflowBit = 2;
constexpr int32_t kZeroBit = 4;
constexpr int32_t kNegativeBit = 8;

Port portAt(ir::Slot slot);  // which must have a location

class Linkage {
public:
    Linkage(ir::Module& source, link::Builder& output);

    ir::Module& module;
    link::Builder& builder;
    const analysis::CallGraph graph;
    NearMemory nearMemory;

    Place address(ir::SymbolId symbol, int64_t offset);      // of the kind Absolute; the symbol may be None
    Place reserve(ir::FunctionId function, uint32_t bytes);  // in the function's static frame

    // Completes the interrupt handlers' guards with the frames of the functions that they run.
    void finishGuards();

    Convention& convention(ir::FunctionId function) { return conventions[index(function)]; }
    Convention convention(const ir::Signature& signature) const;

    // Adds the routine on first need.
    assembler::SymbolId symbolOf(Helper helper);
    static RegisterSet clobbersOf(Helper helper);

private:
    void settle(ir::FunctionId id);
    std::vector<Port> assignPorts(ir::FunctionId id, const std::vector<ir::Slot>& slots);

    std::vector<Convention> conventions;
    std::map<ir::FunctionId, ir::SymbolId> frames;
    std::map<Helper, assembler::SymbolId> helpers;
};

}  // namespace poly8::m68k
