// What the steps of keepFloatsInMemory() share: fixed places that hold a float, and the accesses to them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "backends/mos6502/prepare/names.hpp"

namespace poly8::mos6502::prepare {

// Five bytes at a constant offset in a variable.
struct FloatPlace {
    SymbolId symbol = SymbolId::None;
    int64_t offset = 0;

    auto operator<=>(const FloatPlace&) const = default;
};

// The place that the instruction loads or stores, if it is a Plain access to a float with no pointer and no index. Such
// an access can be repeated, moved or dropped. Null for any other instruction.
std::optional<FloatPlace> floatPlaceOf(const Module& module, const Function& function, const Instruction& access);

// These make the instruction, for the caller to put in a block.
Instruction loadFloat(Function& function, FloatPlace place);
Instruction storeFloat(Function& function, FloatPlace place, ValueId value);

// A new variable of working storage, named after `owner` if there is one.
FloatPlace addFloatVariable(Module& module, const std::string& name, FunctionId owner = FunctionId::None);

// A constant needs an address to be copied from. Each gets one read-only variable, named after its bytes.
class FloatConstants {
public:
    explicit FloatConstants(Module& module) : module(module) {}

    FloatPlace operator[](uint64_t bits);

private:
    Module& module;
    std::map<uint64_t, FloatPlace> constants;
};

// The numbered variables into which float values are spilled. Each is made when it is first asked for.
class FloatSlots {
public:
    // `owner` is None for the slots that all functions share.
    explicit FloatSlots(Module& module, FunctionId owner = FunctionId::None) : module(module), owner(owner) {}

    FloatPlace operator[](uint32_t number);

private:
    Module& module;
    FunctionId owner;
    std::vector<FloatPlace> slots;
};

}  // namespace poly8::mos6502::prepare
