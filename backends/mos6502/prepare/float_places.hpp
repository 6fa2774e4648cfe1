// On the 6502 a float is five bytes that only the library computes with, so it is best kept whole, in memory.
// These are the steps that put it there, and what they share.
#pragma once

#include <optional>

#include "backends/mos6502/prepare/names.hpp"
#include "backends/opt/context.hpp"

namespace poly8::mos6502::prepare {

struct FloatPlace {
    SymbolId symbol = SymbolId::None;
    int64_t offset = 0;

    auto operator<=>(const FloatPlace&) const = default;
};

// Where a plain Load or Store of a float goes, if that is one fixed place in a variable.
std::optional<FloatPlace> floatPlaceOf(const Module& module, const Function& function, const Instruction& access);

Instruction loadFloat(Function& function, FloatPlace place);
Instruction storeFloat(Function& function, FloatPlace place, ValueId value);
FloatPlace addFloatVariable(Module& module, const std::string& name, FunctionId owner = FunctionId::None);

// Variables that hold floats for a while. The functions of one chain of calls use different ones.
class FloatSlots {
public:
    // Symbols from `firstNew` on are newer than the analyses. `owner` is None for the slots that functions share.
    FloatSlots(Module& module, size_t firstNew, FunctionId owner = FunctionId::None)
        : module(module), firstNew(firstNew), owner(owner) {}

    FloatPlace operator[](uint32_t number);
    bool isNew(SymbolId symbol) const { return index(symbol) >= firstNew; }

private:
    Module& module;
    size_t firstNew;
    FunctionId owner;
    std::vector<FloatPlace> slots;
};

// Afterwards each use of a float has a Load of its own just before it, but for values that go straight from one
// access to another. It uses the slots from `firstSlot` on, and gives the number after its last. `steady` are
// variables that keep their value while the function runs.
uint32_t giveFloatsHomes(const Context& context, Function& function, FloatSlots& slots, uint32_t firstSlot,
                         const std::vector<SymbolId>& steady);  // float_homes.cpp

// Makes calls of the copies to and from the busiest variables. `calls` is from callFrequencies.
void shareFloatCopies(const Context& context, const std::vector<double>& calls);  // float_copies.cpp

}  // namespace poly8::mos6502::prepare
