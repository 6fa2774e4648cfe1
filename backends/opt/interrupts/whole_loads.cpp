#include "backends/opt/interrupts/whole_loads.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <utility>

#include "backends/ir/edit.hpp"
#include "backends/ir/reorder.hpp"

namespace poly8::opt {
namespace {

Instruction loadByte(const Module& module, Function& function, SymbolId variable) {
    return {.op = Op::Load,
            .type = Type::I8,
            .symbol = variable,
            .operands = {function.constant(module.pointerType(), 0), function.constant(Type::I8, 0)}};
}

// The loads of one value: both halves of a split array's element are read, with only arithmetic between them.
struct Reading {
    ValueId first;
    ValueId last;
};

class WholeLoads {
public:
    WholeLoads(Module& module, const Handlers& handlers, const Threads& threads)
        : module(module), handlers(handlers), threads(threads), routes(threads.routes), writers(module.symbols.size()) {
        for (const AddressFlow::Access& access : routes.flow.accesses())
            if (!access.isNamed) pointedAt[{access.function, access.instruction}] = routes.flow.regionsOf(access);
        for (uint32_t at = 0; at < module.symbols.size(); ++at) {
            const uint32_t region = routes.flow.regionOf(static_cast<SymbolId>(at));
            if (region != 0) members[std::countr_zero(region)].push_back(static_cast<SymbolId>(at));
        }
    }

    void run() {
        std::vector<bool> writes(handlers.gates.size());
        for (size_t at = 0; at < handlers.gates.size(); ++at)
            if (!handlers.gates[at].isLibraryEntry)
                for (const Routes::Node node : threads.trees()[at].nodes)
                    if (noteWrites(node, threads.trees()[at].thread)) writes[at] = true;

        std::vector<std::pair<FunctionId, std::vector<Reading>>> readings;
        for (const FunctionId id : module.functionIds()) readings.emplace_back(id, readingsIn(id));
        for (const auto& [id, own] : readings) protect(module[id], own);
        for (size_t at = 0; at < handlers.gates.size() && counter != SymbolId::None; ++at)
            if (writes[at]) countRuns(handlers.gates[at]);
    }

private:
    // Calls `action` with each variable that the access may reach.
    template <typename Action>
    void forEachTarget(FunctionId function, ValueId access, Action action) const {
        if (module[function][access].symbol != SymbolId::None) return action(module[function][access].symbol);
        const auto found = pointedAt.find({function, access});
        for (uint32_t regions = found == pointedAt.end() ? 0 : found->second; regions != 0; regions &= regions - 1)
            std::ranges::for_each(members[std::countr_zero(regions)], action);
    }

    // True if it may write a value of several bytes that other code shares. A device is never read twice.
    bool noteWrites(Routes::Node node, Thread thread) {
        bool found = false;
        const auto note = [&](SymbolId id) {
            const Symbol& variable = module[id];
            const bool isDevice =
                variable.kind == SymbolKind::Fixed && contains(module.machine.ioRegions, variable.value);
            if (variable.size < 2 || !variable.is(Volatile) || variable.is(Scratch) || isDevice) return;
            writers[index(id)] = join(writers[index(id)], thread);
            found = true;
        };
        if (const auto piece = routes.pieceOf(node); piece && module[*piece].flow.isProgramsOwn)
            std::ranges::for_each(module[*piece].flow.writes, note);
        const FunctionId id = routes.functionOf(node);
        if (id == FunctionId::None) return found;

        // Single bytes through pointers are text and pixels.
        for (const Block& block : module[id].blocks)
            for (const ValueId value : block.code)
                if (const Instruction& store = module[id][value];
                    store.op == Op::Store &&
                    (store.symbol != SymbolId::None || accessType(module[id], store) != Type::I8))
                    forEachTarget(id, value, note);
        return found;
    }

    std::vector<Reading> readingsIn(FunctionId id) const {
        const Function& function = module[id];
        const auto mayChange = [&](ValueId load) {
            Thread writer = Thread::None;
            forEachTarget(id, load, [&](SymbolId variable) { writer = join(writer, writers[index(variable)]); });
            return writer != Thread::None && join(writer, threads.of(id)) == Thread::Several;
        };
        std::vector<Reading> readings;
        for (const Block& block : function.blocks) {
            ValueId half = ValueId::None;
            for (const ValueId value : block.code) {
                const Instruction& load = function[value];
                if (has(load.op, Pure)) continue;
                const ValueId before = std::exchange(half, ValueId::None);
                const bool isHalf = (load.flags & (LowLane | HighLane)) != 0;
                if (load.op != Op::Load || (load.type == Type::I8 && !isHalf) || !mayChange(value)) continue;
                if (!isHalf)
                    readings.push_back({value, value});
                else if (before != ValueId::None && ((function[before].flags ^ load.flags) & LowLane) != 0)
                    readings.push_back({before, value});
                else
                    half = value;
            }
        }
        return readings;
    }

    // Assembly may still have to save the registers, so there the count waits for code that changes them anyway.
    void countRuns(const Gate& gate) {
        Function& function = module[gate.function];
        if (!function.is(Pinned))
            return addToByte(module, function, Inserter::atStart(function, BlockId::Entry), counter, 1);
        const auto isCompiled = [&](ValueId value) {
            const Instruction& instruction = function[value];
            return isAccess(instruction) ||
                   (instruction.op == Op::Call && module.callee(instruction).kind == FunctionKind::Code);
        };
        for (const BlockId block : gate.blocks(module))
            if (const auto first = std::ranges::find_if(function[block].code, isCompiled);
                first != function[block].code.end())
                addToByte(module, function, Inserter::before(function, *first), counter, 1);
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
            counter = module.add(Symbol{.name = "handler_runs",
                                        .assemblyName = "prog8_handler_runs",
                                        .traits = Volatile | Uncleared,
                                        .size = 1});
        const auto positionOf = [&](ValueId value) {
            const std::vector<ValueId>& code = function[function[value].block].code;
            return static_cast<size_t>(std::ranges::find(code, value) - code.begin());
        };
        const BlockId loop = splitBlock(function, function[reading.first].block, positionOf(reading.first));
        const BlockId rest = splitBlock(function, loop, positionOf(reading.last) + 1);

        const ValueId before = Inserter::atStart(function, loop).add(loadByte(module, function, counter));
        Inserter inserter = Inserter::atEnd(function, loop);
        const ValueId changed =
            inserter.add(Op::Ne, Type::I8, {before, inserter.add(loadByte(module, function, counter))});
        Instruction& branch = function[function.terminator(loop)];
        branch.op = Op::Branch;
        branch.operands = {changed};
        setSuccessors(function, loop, {loop, rest});
        return {loop, rest};
    }

    Module& module;
    const Handlers& handlers;
    const Threads& threads;
    const Routes& routes;
    std::map<std::pair<FunctionId, ValueId>, uint32_t> pointedAt;  // regions
    std::array<std::vector<SymbolId>, 32> members;                 // of each region
    std::vector<Thread> writers;                                   // by symbol
    SymbolId counter = SymbolId::None;
};

}  // namespace

void addToByte(const Module& module, Function& function, Inserter inserter, SymbolId variable, int64_t step) {
    Instruction access = loadByte(module, function, variable);
    const ValueId sum = inserter.plus(inserter.add(access), step);
    access.op = Op::Store;
    access.type = Type::Void;
    access.operands.push_back(sum);
    inserter.add(access);
}

void keepLoadsWhole(Module& module, const Handlers& handlers, const Threads& threads) {
    if (module.machine.is6502() && !handlers.gates.empty()) WholeLoads(module, handlers, threads).run();
}

}  // namespace poly8::opt
