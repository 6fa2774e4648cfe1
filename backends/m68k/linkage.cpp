// Decides, before any function is compiled, which ones need a fixed calling convention, and gives those their ports.
// The other functions' conventions are filled in by generate.cpp as each is compiled.
//
// A port is where a parameter or a result is passed: a register, memory or a flag. A function is pinned if assembly or
// other subs depend on its insides, and may jump into it. A slot is a parameter or a result in the IR's signature, with
// the register or flag that the source names for it, if any. A function of another kind than Code is written in
// assembly or lies at a fixed address. A hidden caller is one that no Call instruction shows, such as assembly or a
// call through a pointer. The frame is a function's static memory for values that get no register.
#include "backends/m68k/linkage.hpp"

#include <algorithm>

#include "backends/link/guard_writer.hpp"
#include "support/internal_error.hpp"

namespace poly8::m68k {
namespace {

using ir::Location;

// A fixed convention passes values in d0 to d5, and further ones in the callee's frame. The last two data registers
// stay free for the caller to compute arguments in while the others are already taken.
constexpr Register kPassingRegisters = 6;

// By Register.
constexpr Location kRegisterLocations[] = {Location::D0, Location::D1, Location::D2, Location::D3, Location::D4,
                                           Location::D5, Location::D6, Location::D7, Location::A0, Location::A1,
                                           Location::A2, Location::A3, Location::A4, Location::A5, Location::A6};

bool hasLocation(const ir::Slot& slot) { return slot.location != Location::Any; }

RegisterSet registersOf(const std::vector<Port>& ports) {
    RegisterSet set = 0;
    for (const Port& port : ports)
        if (port.place.isRegister()) set |= setOf(port.place.base);
    return set;
}

RegisterSet declaredClobbers(const ir::Function& function) {
    RegisterSet set = 0;
    for (Register number = 0; number < std::size(kRegisterLocations); ++number)
        if ((function.clobbers & ir::bitOf(kRegisterLocations[number])) != 0) set |= setOf(number);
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
        default: break;
    }

    const Location* found = std::ranges::find(kRegisterLocations, slot.location);
    ensure(found != std::end(kRegisterLocations), "the 68000 has no such register");
    return {in(static_cast<Register>(found - kRegisterLocations)), sizeOf(slot.type)};
}

Linkage::Linkage(ir::Module& source, link::Builder& output)
    : module(source), builder(output), graph(source), nearMemory(source), conventions(source.functions.size()) {
    for (const ir::FunctionId id : module.functionIds()) startConvention(id);
}

void Linkage::startConvention(ir::FunctionId id) {
    const ir::Function& function = module[id];
    const ir::Signature& signature = function.signature;
    const bool isCompiled = function.kind == ir::FunctionKind::Code;
    Convention& made = convention(id);

    // Nothing is known of what assembly does with the stack.
    const bool involvesAssembly = !isCompiled || function.is(ir::Pinned);
    made.usesStack = involvesAssembly;

    // A recursive function has a caller that is compiled before it, and hidden callers are never compiled for it.
    const bool hasUninformedCaller = graph.isRecursive(id) || graph.hasHiddenCallers(id);
    const bool namesRegisters =
        std::ranges::any_of(signature.parameters, hasLocation) || std::ranges::any_of(signature.results, hasLocation);
    made.isFixed = involvesAssembly || hasUninformedCaller || namesRegisters;
    if (!made.isFixed) return;

    made.parameters = assignPorts(id, signature.parameters);
    made.results = assignPorts(id, signature.results);

    // Assembly may change the registers of its parameters without saying so.
    if (!isCompiled)
        made.clobbers = declaredClobbers(function) | registersOf(made.parameters) | registersOf(made.results);
}

// Slots that name a location get it. The others get the passing registers that are left, and then memory.
std::vector<Port> Linkage::assignPorts(ir::FunctionId id, const std::vector<ir::Slot>& slots) {
    std::vector<Port> ports(slots.size());
    for (size_t at = 0; at < slots.size(); ++at)
        if (hasLocation(slots[at])) ports[at] = portAt(slots[at]);

    const RegisterSet taken = registersOf(ports);
    Register next = 0;
    for (size_t at = 0; at < slots.size(); ++at) {
        if (hasLocation(slots[at])) continue;

        while (next < kPassingRegisters && (taken & setOf(next)) != 0) ++next;
        const Size size = sizeOf(slots[at].type);
        ports[at] = {next < kPassingRegisters ? in(next++) : reserve(id, bytesOf(size)), size};
    }
    return ports;
}

// The callee is unknown, so the worst is assumed of the registers and the stack. Every slot has a location, since
// lowering gives those to each function whose address is taken.
Convention Linkage::indirectConvention(const ir::Signature& signature) {
    Convention made{.isFixed = true, .usesStack = true};
    for (const ir::Slot& slot : signature.parameters) made.parameters.push_back(portAt(slot));
    for (const ir::Slot& slot : signature.results) made.results.push_back(portAt(slot));
    return made;
}

Place Linkage::address(ir::SymbolId symbol, int64_t offset) {
    if (symbol == ir::SymbolId::None) return absolute(assembler::SymbolId::None, static_cast<int32_t>(offset));

    // As a plain number, a known address can be judged short or long before the assembler runs.
    if (module[symbol].kind == ir::SymbolKind::Fixed) return address(ir::SymbolId::None, module[symbol].value + offset);

    Place place = absolute(builder.symbol(symbol), static_cast<int32_t>(offset));
    place.isNear = nearMemory.reaches(symbol, place.value);
    return place;
}

Place Linkage::reserve(ir::FunctionId function, uint32_t bytes) {
    const auto [entry, isNew] = frames.try_emplace(function);
    if (isNew) {
        const ir::Symbol& owner = module[module[function].symbol];

        // Each place is written before it is read, so start-up code need not clear the frame.
        entry->second = module.add(ir::Symbol{.name = owner.name + ".frame",
                                              .assemblyName = "prog8_frame",
                                              .scope = module[function].scope,
                                              .span = owner.span,
                                              .traits = ir::Uncleared,
                                              .owner = function,
                                              .alignment = 2});
    }

    // Each place starts at an even offset, since the CPU reaches words and longs only there.
    ir::Symbol& frame = module[entry->second];
    const uint32_t offset = frame.size;
    frame.size += bytes + bytes % 2;
    return absolute(builder.symbol(entry->second), static_cast<int32_t>(offset));
}

// A guard's `functions` are those whose working storage its interrupt handler saves. One that Overlaps may be active in
// the handler and in the interrupted code at once.
void Linkage::finishGuards() {
    for (ir::Guard& guard : module.guards) {
        for (const ir::FunctionId id : guard.functions)
            if (const auto frame = frames.find(id); frame != frames.end())
                guard.add({frame->second, 0, module[frame->second].size}, module[id].is(ir::Overlaps));
        link::writeGuard(module, guard);
    }
}

}  // namespace poly8::m68k
