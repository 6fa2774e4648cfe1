// A FloatPlace is the address of a Load or Store whose base and index are both 0. These convert between the two. A
// *plain* access is one that reaches only RAM that no device or interrupt handler shares, and a *direct* one has a
// constant address.
#include "backends/mos6502/floats/float_places.hpp"

#include <fmt/core.h>

#include "backends/analysis/program/effects.hpp"

namespace poly8::mos6502::prepare {

std::optional<FloatPlace> floatPlaceOf(const Module& module, const Function& function, const Instruction& access) {
    if (!isAccess(access) || accessType(function, access) != Type::Float) return std::nullopt;

    const bool namesVariable = access.symbol != SymbolId::None && module[access.symbol].kind == SymbolKind::Variable;
    if (!namesVariable || !isDirect(function, access) || !isPlain(access)) return std::nullopt;
    return FloatPlace{access.symbol, access.immediate};
}

Instruction loadFloat(Function& function, FloatPlace place) {
    return {.op = Op::Load,
            .type = Type::Float,
            .flags = Plain,
            .symbol = place.symbol,
            .immediate = place.offset,
            .operands = {function.constant(Type::I16, 0), function.constant(Type::I8, 0)}};
}

Instruction storeFloat(Function& function, FloatPlace place, ValueId value) {
    Instruction store = loadFloat(function, place);
    store.op = Op::Store;
    store.type = Type::Void;
    store.operands.push_back(value);
    return store;
}

FloatPlace addFloatVariable(Module& module, const std::string& name, FunctionId owner) {
    // It is written before it is read, so start-up need not clear it. As Scratch, it is saved by an interrupt handler
    // that uses it too. Region 0 says that no pointer reaches it.
    Symbol variable{.name = name,
                    .assemblyName = "p8_" + name,
                    .traits = Uncleared | Scratch,
                    .size = module.sizeOf(Type::Float),
                    .region = 0};
    if (owner != FunctionId::None) {
        variable.name = module[module[owner].symbol].name + "." + name;
        variable.scope = module[owner].scope;
    }
    return {module.add(std::move(variable))};
}

FloatPlace FloatConstants::operator[](uint64_t bits) {
    if (const auto known = constants.find(bits); known != constants.end()) return known->second;

    std::vector<uint8_t> bytes;
    std::string name = "float_";
    for (uint32_t at = 0; at < module.sizeOf(Type::Float); ++at) {
        bytes.push_back(static_cast<uint8_t>(bits >> (8 * at)));
        name += fmt::format("{:02x}", bytes.back());
    }

    const FloatPlace place = addFloatVariable(module, name);
    module[place.symbol].initial = std::move(bytes);
    module[place.symbol].traits = ReadOnly;
    constants.emplace(bits, place);
    return place;
}

FloatPlace FloatSlots::operator[](uint32_t number) {
    while (slots.size() <= number)
        slots.push_back(addFloatVariable(module, "float_" + std::to_string(slots.size()), owner));
    return slots[number];
}

}  // namespace poly8::mos6502::prepare
