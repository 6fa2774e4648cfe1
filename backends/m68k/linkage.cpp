// Callees are compiled first, so each chooses its own registers. A function that may be called before it is compiled
// gets its ports here instead.
#include "backends/m68k/linkage.hpp"

#include <algorithm>

#include "backends/link/guard_writer.hpp"
#include "support/internal_error.hpp"

namespace poly8::m68k {
namespace {

using ir::Location;

constexpr Register kPassingRegisters = 6;  // the other data registers are left for moving values about

bool isPlaced(const ir::Slot& slot) { return slot.location != Location::Any; }

RegisterSet registersOf(const std::vector<Port>& ports) {
    RegisterSet set = 0;
    for (const Port& port : ports)
        if (port.place.isRegister()) set |= setOf(port.place.base);
    return set;
}

}  // namespace

Port portAt(ir::Slot slot) {
    const auto flag = [](int32_t bits) { return Port{{.kind = Kind::Ccr, .value = bits}, Size::Byte}; };
    switch (slot.location) {
        case Location::Carry: return flag(kCarryBits);
        case Location::Overflow: return flag(kOverflowBit);
        case Location::Zero: return flag(kZeroBit);
        case Location::Negative: return flag(kNegativeBit);
        default:
            ensure(slot.location >= Location::D0, "the 68000 has no such register");
            return {in(index(slot.location) - index(Location::D0)), sizeOf(slot.type)};
    }
}

Linkage::Linkage(ir::Module& source, link::Builder& output)
    : module(source), builder(output), graph(source), nearMemory(source), conventions(source.functions.size()) {
    for (const ir::FunctionId id : module.functionIds()) settle(id);
}

void Linkage::settle(ir::FunctionId id) {
    const ir::Function& function = module[id];
    const ir::Signature& signature = function.signature;
    Convention& made = convention(id);
    const bool isCode = function.kind == ir::FunctionKind::Code;
    made.usesStack = !isCode || function.is(ir::Pinned);
    made.isSettled = made.usesStack || graph.isRecursive(id) || graph.hasHiddenCallers(id) ||
                     std::ranges::any_of(signature.parameters, isPlaced) ||
                     std::ranges::any_of(signature.results, isPlaced);
    if (!made.isSettled) return;
    made.parameters = assignPorts(id, signature.parameters);
    made.results = assignPorts(id, signature.results);
    if (!isCode)
        made.clobbers = (function.clobbers >> index(Location::D0) & kAllRegisters) | registersOf(made.parameters) |
                        registersOf(made.results);
}

std::vector<Port> Linkage::assignPorts(ir::FunctionId id, const std::vector<ir::Slot>& slots) {
    std::vector<Port> ports(slots.size());
    for (size_t at = 0; at < slots.size(); ++at)
        if (isPlaced(slots[at])) ports[at] = portAt(slots[at]);
    const RegisterSet taken = registersOf(ports);
    Register next = 0;
    for (size_t at = 0; at < slots.size(); ++at) {
        if (isPlaced(slots[at])) continue;
        while (next < kPassingRegisters && (taken & setOf(next)) != 0) ++next;
        const Size size = sizeOf(slots[at].type);
        ports[at] = {next < kPassingRegisters ? in(next++) : reserve(id, bytesOf(size)), size};
    }
    return ports;
}

Convention Linkage::convention(const ir::Signature& signature) const {
    Convention made{.isSettled = true, .usesStack = true};
    for (const ir::Slot& slot : signature.parameters) made.parameters.push_back(portAt(slot));
    for (const ir::Slot& slot : signature.results) made.results.push_back(portAt(slot));
    return made;
}

Place Linkage::address(ir::SymbolId symbol, int64_t offset) {
    if (symbol == ir::SymbolId::None) return absolute(assembler::SymbolId::None, static_cast<int32_t>(offset));
    if (module[symbol].kind == ir::SymbolKind::Fixed) return address(ir::SymbolId::None, module[symbol].value + offset);
    Place place = absolute(builder.symbol(symbol), static_cast<int32_t>(offset));
    place.isNear = nearMemory.reaches(symbol, place.value);
    return place;
}

Place Linkage::reserve(ir::FunctionId function, uint32_t bytes) {
    const auto [entry, isNew] = frames.try_emplace(function);
    if (isNew) {
        const ir::Symbol& owner = module[module[function].symbol];
        entry->second = module.add(ir::Symbol{.name = owner.name + ".frame",
                                              .assemblyName = "prog8_frame",
                                              .scope = module[function].scope,
                                              .span = owner.span,
                                              .traits = ir::Uncleared,
                                              .owner = function,
                                              .alignment = 2});
    }
    ir::Symbol& frame = module[entry->second];
    const uint32_t offset = frame.size;
    frame.size += (bytes + 1) & ~1U;
    return absolute(builder.symbol(entry->second), static_cast<int32_t>(offset));
}

void Linkage::finishGuards() {
    for (ir::Guard& guard : module.guards) {
        for (const ir::FunctionId id : guard.functions)
            if (const auto frame = frames.find(id); frame != frames.end())
                guard.add({frame->second, 0, module[frame->second].size}, module[id].is(ir::Overlaps));
        link::writeGuard(module, guard);
    }
}

}  // namespace poly8::m68k
