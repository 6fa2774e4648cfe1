// The registers that a signature can name for a parameter or a result, as in `asmsub put(ubyte code @A, uword at @R0)`.
// The checker needs to know only what each can hold, and which of them overlap. Names are without their `@`.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "frontend/program/types.hpp"
#include "machine/machine.hpp"

namespace poly8::sema {

struct Register {
    enum class Holds : uint8_t {
        Flag,      // Pc, Pz, Pn and Pv: the status flags
        Byte,      // the 6502's A, X and Y
        UpToWord,  // its pairs AX, AY and XY, and the virtual registers R0 to R15
        Long,      // the pairs R0R1 to R14R15
        UpToLong,  // the 68000's D0 to D7 and A0 to A6
        Float,     // the BASIC ROM's FAC1 and FAC2, and the 68000's FP0 to FP7
    };

    Holds holds = Holds::Byte;
    uint64_t units = 0;  // a bit for each single register that it takes up: AY has those of A and of Y

    bool canHold(const Type& type, const Machine& machine) const;
};

// Each gives nothing for any other name.
std::optional<Register> findVirtualRegister(std::string_view name);  // cx16.r0 and its kin, which lie in memory
std::optional<Register> find68000Register(std::string_view name);
std::optional<Register> findRegister(std::string_view name, const Machine& machine);  // any that the machine has

}  // namespace poly8::sema
