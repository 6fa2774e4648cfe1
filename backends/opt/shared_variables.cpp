#include "backends/opt/shared_variables.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <utility>

#include "backends/ir/edit.hpp"
#include "backends/ir/reorder.hpp"

namespace poly8::opt {
namespace {

template <typename Action>
void forEachNamedAccess(Function& function, Action action) {
    for (const Block& block : function.blocks)
        for (const ValueId value : block.code)
            if (isAccess(function[value]) && function[value].symbol != SymbolId::None) action(value);
}

Instruction loadByte(const Module& module, Function& function, SymbolId variable) {
    return {.op = Op::Load,
            .type = Type::I8,
            .symbol = variable,
            .operands = {function.constant(module.pointerType(), 0), function.constant(Type::I8, 0)}};
}

void markVolatile(Module& module, const Threads& threads) {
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

// The loads of one value: both halves of a split array's element are read, with only arithmetic between them.
struct Reading {
    ValueId first;
    ValueId last;
};

std::vector<Reading> readingsIn(const Function& function, const std::vector<bool>& mayChange) {
    std::vector<Reading> readings;
    for (const Block& block : function.blocks) {
        ValueId half = ValueId::None;
        for (const ValueId value : block.code) {
            const Instruction& load = function[value];
            if (has(load.op, Pure)) continue;
            const ValueId before = std::exchange(half, ValueId::None);
            if (load.op != Op::Load || index(load.symbol) >= mayChange.size() || !mayChange[index(load.symbol)])
                continue;
            if (load.type != Type::I8)
                readings.push_back({value, value});
            else if (before != ValueId::None && function[before].symbol == load.symbol &&
                     ((function[before].flags ^ load.flags) & (LowLane | HighLane)) == (LowLane | HighLane))
                readings.push_back({before, value});
            else
                half = value;
        }
    }
    return readings;
}

// Handlers count their stores to such values in one byte. A reading starts again if that has changed meanwhile.
class WholeLoads {
public:
    WholeLoads(Module& module, const Threads& threads)
        : module(module), threads(threads), writers(module.symbols.size()), isRead(module.symbols.size()) {}

    void run() {
        const std::vector<FunctionId> functions = module.functionIds();
        for (const FunctionId id : functions)
            for (const ValueId store : storesInInterrupt(id)) {
                Thread& writer = writers[index(module[id][store].symbol)];
                writer = join(writer, threads.of(id));
            }
        std::map<Thread, std::vector<bool>> changing;
        for (const FunctionId id : functions) {
            const auto [entry, isNew] = changing.try_emplace(threads.of(id));
            for (size_t at = 0; isNew && at < writers.size(); ++at)
                entry->second.push_back(writers[at] != Thread::None &&
                                        join(writers[at], entry->first) == Thread::Several);

            protect(module[id], readingsIn(module[id], entry->second));
        }
        for (const FunctionId id : functions)
            for (const ValueId store : storesInInterrupt(id))
                if (isRead[index(module[id][store].symbol)])
                    addToByte(module, module[id], Cursor::after(module[id], store), counter, 1);
    }

private:
    std::vector<ValueId> storesInInterrupt(FunctionId id) const {
        std::vector<ValueId> stores;
        if (!module[id].is(InInterrupt)) return stores;
        forEachNamedAccess(module[id], [&](ValueId value) {
            const Symbol& variable = module[module[id][value].symbol];
            if (module[id][value].op == Op::Store && variable.kind == SymbolKind::Variable && variable.size > 1 &&
                !variable.is(Scratch))
                stores.push_back(value);
        });
        return stores;
    }

    void protect(Function& function, const std::vector<Reading>& readings) {
        // From the last, so that each split moves little code.
        const std::vector<BlockId> oldBlocks = function.blockIds();
        std::map<BlockId, std::vector<BlockId>> followers;  // the last comes first
        for (size_t at = readings.size(); at-- > 0;) {
            std::vector<BlockId>& following = followers[function[readings[at].first].block];
            const auto [loop, rest] = repeatIfInterrupted(function, readings[at]);
            following.insert(following.end(), {rest, loop});
        }
        if (followers.empty() || !function.is(Pinned)) return;

        // Assembly may count on the order of a sub's code.
        std::vector<BlockId> order;
        for (const BlockId block : oldBlocks) {
            order.push_back(block);
            order.insert(order.end(), followers[block].rbegin(), followers[block].rend());
        }
        reorderBlocks(function, order);
    }

    // Gives the two new blocks: the reading, and what comes after it.
    std::pair<BlockId, BlockId> repeatIfInterrupted(Function& function, Reading reading) {
        if (counter == SymbolId::None)
            counter = module.add(Symbol{.name = "handler_stores",
                                        .assemblyName = "prog8_handler_stores",
                                        .traits = Volatile | Uncleared,
                                        .size = 1});
        isRead[index(function[reading.first].symbol)] = true;
        const auto positionOf = [&](ValueId value) {
            const std::vector<ValueId>& code = function[function[value].block].code;
            return static_cast<size_t>(std::ranges::find(code, value) - code.begin());
        };
        const BlockId loop = splitBlock(function, function[reading.first].block, positionOf(reading.first));
        const BlockId rest = splitBlock(function, loop, positionOf(reading.last) + 1);

        const ValueId before = Cursor::atStart(function, loop).add(loadByte(module, function, counter));
        Cursor cursor = Cursor::atEnd(function, loop);
        const ValueId changed = cursor.add(Op::Ne, Type::I8, {before, cursor.add(loadByte(module, function, counter))});
        Instruction& branch = function[function.terminator(loop)];
        branch.op = Op::Branch;
        branch.operands = {changed};
        setSuccessors(function, loop, {loop, rest});
        return {loop, rest};
    }

    Module& module;
    const Threads& threads;
    std::vector<Thread> writers;  // by symbol, as is the next
    std::vector<bool> isRead;
    SymbolId counter = SymbolId::None;
};

}  // namespace

void addToByte(const Module& module, Function& function, Cursor cursor, SymbolId variable, int64_t step) {
    Instruction access = loadByte(module, function, variable);
    const ValueId sum = cursor.plus(cursor.add(access), step);
    access.op = Op::Store;
    access.type = Type::Void;
    access.operands.push_back(sum);
    cursor.add(access);
}

void markSharedVariables(Module& module, const Threads& threads) {
    markVolatile(module, threads);
    if (module.machine.is6502()) WholeLoads(module, threads).run();
}

}  // namespace poly8::opt
