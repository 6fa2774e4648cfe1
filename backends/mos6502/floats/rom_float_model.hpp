// What the steps of moveRomFloats() share: the variables that stand for the ROM's accumulators, the routines that move
// floats, and what an instruction may do to a float in memory or in an accumulator.
#pragma once

#include "backends/analysis/program/call_graph.hpp"
#include "backends/mos6502/floats/float_places.hpp"
#include "backends/opt/context.hpp"

namespace poly8::mos6502::prepare {

// A parameter that the library declares as `float other @AY`.
constexpr Slot kFloatByAddress{Type::Float, Location::AY};

class FloatModel {
public:
    FloatModel(const Context& context, const CallGraph& graph);

    Module& module() const { return context.module; }

    // Whether `other` may change, or read, the float that `access` loads or stores.
    bool mayChange(const Function& function, const Instruction& other, const Instruction& access) const;
    bool mayRead(const Function& function, const Instruction& other, const Instruction& access) const;

    // Whether it is a call of anything but the ROM's arithmetic.
    bool runsOtherCode(const Instruction& instruction) const;

    bool takesAddress(const Instruction& user, size_t operand) const;

    const Context& context;
    const CallGraph& graph;
    const size_t firstNewSymbol;  // the analysis of effects knows nothing of those from here on
    const FloatPlace fac1;
    const FloatPlace fac2;
    const SymbolId loadFac1;
    const SymbolId storeFac1;
    const SymbolId loadFac2;
    const bool hasTasks;  // any call may then let another task run the caller
    FloatConstants constants;
};

}  // namespace poly8::mos6502::prepare
