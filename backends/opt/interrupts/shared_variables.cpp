#include "backends/opt/interrupts/shared_variables.hpp"

#include <array>
#include <bit>

namespace poly8::opt {
namespace {

template <typename Action>
void forEachNamedAccess(Function& function, Action action) {
    for (const Block& block : function.blocks)
        for (const ValueId value : block.code)
            if (isAccess(function[value]) && function[value].symbol != SymbolId::None) action(value);
}

}  // namespace

void markSharedVariables(Module& module, const Threads& threads) {
    const AddressFlow& flow = threads.routes.flow;
    std::vector<Thread> users(module.symbols.size());
    for (const FunctionId id : module.functionIds())
        forEachNamedAccess(module[id], [&](ValueId access) {
            Thread& user = users[index(module[id][access].symbol)];
            user = join(user, threads.of(id));
        });
    std::array<Thread, 32> regionUsers{};
    for (const AddressFlow::Access& access : flow.accesses())
        for (uint32_t regions = flow.regionsOf(access) | (flow.mayBeNumber(access) ? kOutsideVariables : 0);
             regions != 0; regions &= regions - 1) {
            Thread& user = regionUsers[std::countr_zero(regions)];
            user = join(user, threads.of(access.function));
        }

    for (uint32_t at = 0; at < module.symbols.size(); ++at) {
        const auto id = static_cast<SymbolId>(at);
        if (module[id].kind != SymbolKind::Variable || (!flow.isWritten(id) && !flow.escapes(id))) continue;
        if (flow.regionOf(id) != 0) users[at] = join(users[at], regionUsers[std::countr_zero(flow.regionOf(id))]);
        if (flow.escapes(id)) users[at] = join(users[at], regionUsers[0]);
        if (users[at] == Thread::Several && !module[id].is(Scratch)) module[id].traits |= Volatile;
    }
    for (const FunctionId id : module.functionIds())
        forEachNamedAccess(module[id], [&](ValueId value) {
            if (Instruction& access = module[id][value]; module[access.symbol].is(Volatile)) access.flags &= ~Plain;
        });
}

}  // namespace poly8::opt
