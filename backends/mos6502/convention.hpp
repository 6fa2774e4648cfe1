// A calling convention: where a routine takes and gives each byte, and what it changes. It is all that a caller needs
// to know. Each routine has its own, which is mostly a result of compiling it: see compile_function.cpp.
#pragma once

#include "backends/mos6502/frames.hpp"

namespace poly8::mos6502 {

// Where one byte of a parameter or a result travels.
struct ByteLocation {
    enum class In : uint8_t {
        Nothing,  // an unused parameter, or a result of a routine that never returns
        Register,
        Memory,
        Flag,
    };

    In in = In::Nothing;
    Register which = A;
    ir::Location flag = ir::Location::Carry;
    Address address;
};

inline ByteLocation inRegister(Register which) { return {.in = ByteLocation::In::Register, .which = which}; }
inline ByteLocation inMemory(Address address) { return {.in = ByteLocation::In::Memory, .address = address}; }
inline ByteLocation inFlag(ir::Location flag) { return {.in = ByteLocation::In::Flag, .flag = flag}; }

struct Convention {
    std::vector<ByteLocation> parameters;  // the bytes of all of them, in order, each one's lowest byte first
    std::vector<ByteLocation> results;
    uint8_t clobbers = kAllRegisters;
    BitSet writtenCells;   // the frame cells that it or its callees may change, by Frames::numberOf
    bool isFixed = false;  // the locations were decided before the routine was compiled
};

// Follows the signature's locations. A slot that has none takes free registers if all its bytes fit, in the order A, X,
// Y, and else the next of the pool's first cells.
Convention fixedConvention(const ir::Module& module, const ir::Signature& signature, Frames& frames, PoolId pool);

// For listings: "takes A, X; gives A; keeps Y".
std::string describe(const ir::Module& module, const Convention& convention);

}  // namespace poly8::mos6502
