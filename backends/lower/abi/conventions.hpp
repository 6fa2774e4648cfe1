// The calling conventions that are fixed from outside: by what an asmsub or an extsub declares, or by Prog8's own rules
// for the subs that assembly or unknown callers may enter. For every other function the code generator chooses.
#pragma once

#include <optional>
#include <vector>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// The two float registers of Commodore's BASIC ROM. They lie in zero page, in a format of their own, so a float gets
// into or out of one only by a call of the ROM.
enum class FloatAccumulator : uint8_t { None, Fac1, Fac2 };

// How one argument or result travels.
struct Carrier {
    ir::Slot slot;                    // its type, and its CPU register unless it travels in memory
    std::optional<ir::Place> memory;  // a virtual register or a variable
    FloatAccumulator accumulator = FloatAccumulator::None;  // if there is one, `memory` is only a stop on the way
};

// It has a Carrier for each parameter and each result of the function's abstract signature.
struct Convention {
    std::vector<Carrier> parameters;
    std::vector<Carrier> results;
    std::vector<ir::Slot> preserved;  // the registers that a stub hands back as it got them
};

// Null if the code generator may choose. This makes the variables that the convention needs, so call it only once.
std::optional<Convention> fixedConventionOf(Lowering& lowering, FunctionId id);

// Reaches the library routines that the sub's convention may need. This belongs to the first phase of lowering.
void reachConventionHelpers(Lowering& lowering, const sema::Sub& sub);

}  // namespace poly8::lower
