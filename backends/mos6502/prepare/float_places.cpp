#include "backends/mos6502/prepare/float_places.hpp"

namespace poly8::mos6502::prepare {

std::optional<FloatPlace> floatPlaceOf(const Module& module, const Function& function, const Instruction& access) {
    if (!isAccess(access) || accessType(function, access) != Type::Float || !isPlain(access) ||
        !isDirect(function, access) || access.symbol == SymbolId::None ||
        module[access.symbol].kind != SymbolKind::Variable)
        return std::nullopt;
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
    const bool isOwned = owner != FunctionId::None;
    return {module.add(Symbol{.name = isOwned ? module[module[owner].symbol].name + "." + name : name,
                              .assemblyName = "p8_" + name,
                              .scope = isOwned ? module[owner].scope : ScopeId::Root,
                              .traits = Uncleared | Scratch,
                              .size = module.sizeOf(Type::Float),
                              .region = 0})};
}

FloatPlace FloatSlots::operator[](uint32_t number) {
    while (slots.size() <= number)
        slots.push_back(addFloatVariable(module, "float_" + std::to_string(slots.size()), owner));
    return slots[number];
}

}  // namespace poly8::mos6502::prepare
