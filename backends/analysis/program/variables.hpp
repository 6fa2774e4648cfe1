// How the whole program uses each Variable, and what it holds at the start. If a variable is not `hidden`, the Loads
// and Stores that name it are all that ever touch it, so a pass may reason from those alone.
#pragma once

#include <vector>

#include "backends/analysis/ir_names.hpp"

namespace poly8::analysis {

struct VariableUse {
    FunctionId user = FunctionId::None;  // one of the functions that access it by name
    bool shared = false;                 // there are others
    bool hidden = false;                 // a pointer, assembly or an interrupt may get at it
    bool indexed = false;                // some access adds a base or an index to its address
    bool loaded = false;
    bool stored = false;
};

// By index(SymbolId). Symbols of other kinds are hidden.
std::vector<VariableUse> surveyVariables(const Module& module);

// The number in `size` bytes of a variable's initial data, in the machine's byte order. Relocations are ignored.
uint64_t initialBits(const Module& module, const Symbol& variable, int64_t offset, int64_t size);

// What a Load gives before the program has stored anything, as a constant or an address of `function`. None if the
// bytes are outside the variable, or hold only part of an address.
ValueId initialValue(const Module& module, Function& function, SymbolId variable, int64_t offset, Type type);

}  // namespace poly8::analysis
