// How the whole program uses each Variable.
#pragma once

#include <vector>

#include "backends/analysis/ir_names.hpp"

namespace poly8::analysis {

struct VariableUse {
    FunctionId user = FunctionId::None;  // one of the functions that access it by name
    bool shared = false;                 // there are others
    bool hidden = false;                 // a pointer, assembly or an interrupt may get at it
    bool indexed = false;
    bool loaded = false;
    bool stored = false;
};

// By index(SymbolId). Symbols of other kinds are hidden.
std::vector<VariableUse> surveyVariables(const Module& module);

// The first value of `size` bytes of a variable, leaving out any addresses in it.
uint64_t initialBits(const Module& module, const Symbol& variable, int64_t offset, int64_t size);

// What a variable holds before the program stores anything; None if that is no constant or address.
ValueId initialValue(const Module& module, Function& function, SymbolId variable, int64_t offset, Type type);

}  // namespace poly8::analysis
