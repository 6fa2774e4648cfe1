// Works out constant addresses from the terms of an access, and their overlap with the virtual registers cx16.r0 to
// r15.
#include "backends/opt/interrupts/analysis/fixed_addresses.hpp"

#include <algorithm>
#include <limits>

#include "machine/reserved_memory.hpp"

namespace poly8::opt {

static_assert(std::numeric_limits<RegisterBytes>::digits == kVirtualRegisterBytes);

// An access is at  symbol + immediate + base + index.  The sum is known if both operands are constants or addresses,
// and every symbol in it is Fixed. A Variable gets its address only in the layout.
std::optional<int64_t> fixedAddressOf(const Module& module, const Function& function, const Instruction& access) {
    const auto isKnown = [&](SymbolId id) { return id == SymbolId::None || module[id].kind == SymbolKind::Fixed; };
    const auto symbolPlusImmediate = [&](const Instruction& term) {
        return term.immediate + (term.symbol == SymbolId::None ? 0 : module[term.symbol].value);
    };

    if (!isKnown(access.symbol)) return {};
    int64_t address = symbolPlusImmediate(access);
    for (const size_t operand : {kBase, kIndex}) {
        const Instruction& term = function[access.operands[operand]];
        if (!has(term.op, Floating) || !isKnown(term.symbol)) return {};
        address += symbolPlusImmediate(term);
    }

    // Addresses wrap at the width of a pointer.
    return address & static_cast<int64_t>(maskOf(module.pointerType()));
}

RegisterBytes registerBytesAt(const Module& module, int64_t address, uint32_t size) {
    const int64_t offset = address - module.machine.virtualRegisters;
    const int64_t end = std::min<int64_t>(offset + size, kVirtualRegisterBytes);

    RegisterBytes bytes = 0;
    for (int64_t at = std::max<int64_t>(offset, 0); at < end; ++at) bytes |= 1U << at;
    return bytes;
}

RegisterBytes registerBytesOf(const Module& module, SymbolId symbol) {
    if (symbol == SymbolId::None || module[symbol].kind != SymbolKind::Fixed) return 0;
    return registerBytesAt(module, module[symbol].value, module[symbol].size);
}

}  // namespace poly8::opt
