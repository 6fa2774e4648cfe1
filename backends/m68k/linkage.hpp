// What the functions of one program know of each other: calling conventions, static frames, the addresses of symbols
// and the run-time helpers.
//
// There is no single calling convention. Callees are compiled first, and each one's register allocator chooses where
// its parameters and results go. Only a function that may be called without that knowledge has a fixed convention.
#pragma once

#include <map>

#include "backends/analysis/program/call_graph.hpp"
#include "backends/link/builder.hpp"
#include "backends/m68k/form/routine.hpp"
#include "backends/m68k/near_memory.hpp"

namespace poly8::m68k {

// A port of the kind Ccr is one flag, and its value is that flag's bits. One of the kind None is a parameter that the
// function never reads.
struct Convention {
    std::vector<Port> parameters;
    std::vector<Port> results;
    RegisterSet clobbers = kAllRegisters;
    bool isFixed = false;    // the ports are known from the start, and not chosen by the function's allocator
    bool usesStack = false;  // it may read the caller's stack, or leave it changed, so nothing may be pushed around it
};

// The routines of runtime_helpers.cpp. They take d0 and d1, and give d0. A 16-bit division works like the instruction,
// but never traps. A 32-bit one gives the remainder in d1.
enum class Helper : uint8_t { Multiply32, DivideUnsigned16, DivideSigned16, DivideUnsigned32, DivideSigned32 };

// The flags' bits in the condition code register. Assembly takes a carry in through X, with addx or roxl, so a carry
// argument sets both C and X.
constexpr int32_t kCarryBits = 0x11;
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

    Place address(ir::SymbolId symbol, int64_t offset);  // of the kind Absolute; the symbol may be None

    // A new place in the function's frame, which is a static variable that grows as needed.
    Place reserve(ir::FunctionId function, uint32_t bytes);

    // A guard saves the working storage that an interrupt handler shares with the code that it interrupts. This adds
    // the frames to each, and writes its code, so call it once all functions are compiled.
    void finishGuards();

    Convention& convention(ir::FunctionId function) { return conventions[index(function)]; }
    static Convention indirectConvention(const ir::Signature& signature);

    // Adds the routine to the program on first need.
    assembler::SymbolId symbolOf(Helper helper);
    static RegisterSet clobbersOf(Helper helper);

private:
    void startConvention(ir::FunctionId id);
    std::vector<Port> assignPorts(ir::FunctionId id, const std::vector<ir::Slot>& slots);

    std::vector<Convention> conventions;
    std::map<ir::FunctionId, ir::SymbolId> frames;
    std::map<Helper, assembler::SymbolId> helpers;
};

}  // namespace poly8::m68k
