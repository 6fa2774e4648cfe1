// How a routine takes and gives each byte, and what it changes: all that its callers need to know.
#pragma once

#include "backends/mos6502/frames.hpp"

namespace poly8::mos6502 {

struct Spot {
    enum class In : uint8_t { Nothing, Register, Memory, Flag };

    In in = In::Nothing;
    Register which = A;
    ir::Location flag = ir::Location::Carry;
    Address address;
};

inline Spot inRegister(Register which) { return {.in = Spot::In::Register, .which = which}; }
inline Spot inMemory(Address address) { return {.in = Spot::In::Memory, .address = address}; }

struct Convention {
    std::vector<Spot> parameters;  // the bytes of all of them, in order
    std::vector<Spot> results;
    uint8_t clobbers = kAllRegisters;
    BitSet written;        // frame cells
    bool isFixed = false;  // settled before the routine is compiled, and not by its selector
};

// Follows the signature's locations. Bytes that have none take the free registers, and then the pool's first cells.
Convention fixedConvention(const ir::Module& module, const ir::Signature& signature, Frames& frames, PoolId pool);

// For listings: "takes A, X; gives A; keeps Y".
std::string describe(const ir::Module& module, const Convention& convention);

}  // namespace poly8::mos6502
