// A variable becomes Volatile if it can be written, and more than one thread (the main program, one vector's interrupt
// handlers, a callback) may load or store it. Pointers count, as in
//
//     sub tick() { player.x++ }               ; `player` points to `hero`
//     while hero.x < 100 { }                  ; must load hero.x on every trip
//
// Two runs of a handler that can interrupt itself count as two threads.
//
// A pointer's targets are known by region, which is a group of variables that AddressFlow does not tell apart. Merely
// taking an address is no use of the variable, which is why Threads::of(variable) does not serve here.
//
// No access to a Volatile variable is dropped, merged or reordered. Plain is the flag of an access that may be. A
// variable *escapes* if assembly or a system may have its address.
#include "backends/opt/interrupts/shared_variables.hpp"

#include <array>

#include "backends/opt/regions.hpp"

namespace poly8::opt {
namespace {

template <typename Action>
void forEachNamedAccess(Function& function, Action action) {
    for (const Block& block : function.blocks)
        for (const ValueId value : block.code)
            if (isAccess(function[value]) && function[value].symbol != SymbolId::None) action(function[value]);
}

// By index(SymbolId): the threads that load or store it by name.
std::vector<Thread> findUsersByName(Module& module, const Threads& threads) {
    std::vector<Thread> users(module.symbols.size());
    for (const FunctionId id : module.functionIds())
        forEachNamedAccess(module[id], [&](const Instruction& access) {
            users[index(access.symbol)] = join(users[index(access.symbol)], threads.ofAccessesIn(id));
        });
    return users;
}

// By region number: the threads that load or store there through pointers. A pointer that may be a plain number can
// reach every variable whose address has escaped, and is counted under kOutsideVariables.
std::array<Thread, kRegionBits> findUsersByPointer(const Threads& threads) {
    const AddressFlow& flow = threads.graph.flow;
    std::array<Thread, kRegionBits> users{};
    for (const AddressFlow::Access& access : flow.accesses()) {
        const uint32_t regions = flow.regionsOf(access) | (flow.mayBeNumber(access) ? kOutsideVariables : 0);
        forEachRegion(regions,
                      [&](int region) { users[region] = join(users[region], threads.ofAccessesIn(access.function)); });
    }
    return users;
}

}  // namespace

void markSharedVariables(Module& module, const Threads& threads) {
    const AddressFlow& flow = threads.graph.flow;
    const std::vector<Thread> usersByName = findUsersByName(module, threads);
    const std::array<Thread, kRegionBits> usersByPointer = findUsersByPointer(threads);

    for (uint32_t at = 0; at < module.symbols.size(); ++at) {
        // Constant data cannot change under anyone. Nor can Scratch, which is working storage that a handler restores
        // before it returns. Of the other symbols, memory at fixed addresses is Volatile from the start, or made so by
        // planGuards().
        const auto id = static_cast<SymbolId>(at);
        if (module[id].kind != SymbolKind::Variable || module[id].is(Scratch)) continue;
        if (!flow.isWritten(id) && !flow.escapes(id)) continue;

        Thread users = usersByName[at];
        if (flow.regionOf(id) != 0) users = join(users, usersByPointer[regionNumber(flow.regionOf(id))]);
        if (flow.escapes(id)) users = join(users, usersByPointer[regionNumber(kOutsideVariables)]);
        if (users == Thread::Several) module[id].traits |= Volatile;
    }

    // Passes look at the access's flag, and not at the symbol. This also covers what other interrupt passes have made
    // Volatile. Accesses through pointers get the flag only later, from recordProvenance(), which heeds the trait.
    for (const FunctionId id : module.functionIds())
        forEachNamedAccess(module[id], [&](Instruction& access) {
            if (module[access.symbol].is(Volatile)) access.flags &= ~Plain;
        });
}

}  // namespace poly8::opt
