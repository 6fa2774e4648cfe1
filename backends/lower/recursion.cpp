// Recursion over static variables. A reentrant sub's scalars become SSA values in the optimizer; those that must stay
// in memory are saved on the stack here. An unmarked sub keeps Prog8's behaviour, with a warning where it shows.
#include <algorithm>

#include "backends/lower/passes.hpp"

namespace poly8::lower {
namespace {

std::vector<std::vector<uint32_t>> calleesOf(const ir::Module& module) {
    std::vector<std::vector<uint32_t>> callees(module.functions.size());
    for (const FunctionId id : module.functionIds())
        for (const ir::Instruction& instruction : module[id].values)
            if (instruction.op == Op::Call && instruction.block != BlockId::None)
                callees[index(id)].push_back(index(module[instruction.symbol].function));
    return callees;
}

class Recursion {
public:
    Recursion(Lowering& shared, FunctionId which, const std::vector<uint32_t>& cycles)
        : lowering(shared), module(shared.module), function(module[which]), routine(shared.routine(which)) {
        for (const BlockId block : function.blockIds())
            for (const ValueId value : function[block].code)
                if (function[value].op == Op::Call &&
                    cycles[index(module[function[value].symbol].function)] == cycles[index(which)])
                    calls.insert(value);
    }

    void run() {
        if (function.is(ir::Reentrant)) {
            refuseAddresses();
            saveOnStack();
        } else if (!calls.empty() && !function.is(ir::FromLibrary)) {
            for (const Local& local : routine.locals)
                if (local.isNamed) warnIfOverwritten(local.symbol);
        }
    }

private:
    std::string shortName(SymbolId symbol) const {
        return module[symbol].name.substr(module[symbol].name.rfind('.') + 1);
    }

    bool isLocal(SymbolId symbol) const {
        return std::ranges::any_of(routine.locals, [&](const Local& local) { return local.symbol == symbol; });
    }

    // Follows the addresses of locals through arithmetic and variables, in any order.
    void refuseAddresses() {
        std::vector<SymbolId> origins(function.values.size(), SymbolId::None);
        std::map<SymbolId, SymbolId> held;
        for (bool changed = true; std::exchange(changed, false);) {
            for (size_t at = 0; at < origins.size(); ++at) {
                const ir::Instruction& instruction = function.values[at];
                SymbolId origin = SymbolId::None;
                if (instruction.op == Op::Address && isLocal(instruction.symbol)) origin = instruction.symbol;
                if (instruction.op == Op::Load && held.contains(instruction.symbol)) origin = held[instruction.symbol];
                if (instruction.op == Op::Store && instruction.symbol != SymbolId::None)
                    origin = origins[index(instruction.operands[ir::kStored])];
                if (instruction.op == Op::Add || instruction.op == Op::Phi)
                    for (const ValueId operand : instruction.operands)
                        if (operand != ValueId::None) origin = std::min(origin, origins[index(operand)]);
                if (origin == SymbolId::None || origins[at] != SymbolId::None) continue;
                origins[at] = origin;
                if (instruction.op == Op::Store) held.emplace(instruction.symbol, origin);
                changed = true;
            }
        }
        for (const ValueId call : calls)
            for (const ValueId argument : function[call].operands)
                if (origins[index(argument)] != SymbolId::None)
                    lowering.diagnostics.error(function[call].span,
                                               "the address of '" + shortName(origins[index(argument)]) +
                                                   "' cannot be passed into the recursion of a reentrant sub, where "
                                                   "each call has its own variable");
    }

    void saveOnStack() {
        for (const ir::Instruction& instruction : function.values)
            if (instruction.op == Op::Address && isLocal(instruction.symbol))
                module[instruction.symbol].traits &= ~ir::Automatic;
        std::vector<Local> saved;
        for (const Local& local : routine.locals) {
            if (function.is(ir::Pinned)) module[local.symbol].traits &= ~ir::Automatic;
            if (!module[local.symbol].is(ir::Automatic)) saved.push_back(local);
        }
        if (saved.empty()) return;
        if (routine.returnsInAssembly)
            lowering.diagnostics.error(routine.sub->span, "a reentrant sub cannot return from its assembly");
        {
            Insertion entry(module, function, BlockId::Entry, positionAfter(function, BlockId::Entry, ValueId::None));
            for (const Local& local : saved)
                entry.emit(Op::Push, Type::Void, {entry.load(local.type, {.symbol = local.symbol})});
        }
        std::ranges::reverse(saved);
        for (const BlockId block : function.blockIds()) {
            const Op last = function[function.terminator(block)].op;
            if (last != Op::Return && last != Op::Goto) continue;
            Insertion exit(module, function, block, function[block].code.size() - 1);
            for (const Local& local : saved) exit.store({.symbol = local.symbol}, exit.emit(Op::Pop, local.type));
        }
    }

    // Walks back from each read to the stores that it sees; a recursive call on the way has overwritten them.
    void warnIfOverwritten(SymbolId symbol) {
        struct Walk {
            BlockId block;
            size_t position;
            ValueId read;
        };
        std::vector<Walk> walks;
        for (const BlockId block : function.blockIds())
            for (size_t at = 0; at < function[block].code.size(); ++at)
                if (const ValueId id = function[block].code[at];
                    function[id].op == Op::Load && function[id].symbol == symbol)
                    walks.push_back({block, at, id});
        std::vector<bool> entered(function.blocks.size());
        for (size_t next = 0; next < walks.size(); ++next) {
            auto [block, position, read] = walks[next];
            bool isStopped = false;
            while (position != 0 && !isStopped) {
                const ValueId id = function[block].code[--position];
                isStopped = function[id].symbol == symbol;
                if (calls.contains(id)) return warn(symbol, id, read);
            }
            if (isStopped) continue;
            for (const BlockId previous : function[block].predecessors) {
                if (!entered[index(previous)]) walks.push_back({previous, function[previous].code.size(), read});
                entered[index(previous)] = true;
            }
        }
    }

    void warn(SymbolId symbol, ValueId call, ValueId read) {
        lowering.diagnostics
            .warning(function[call].span, "this recursive call overwrites '" + shortName(symbol) +
                                              "', which is read afterwards; mark the sub `reentrant` to give each call "
                                              "its own")
            .note(function[read].span, "it is read here");
    }

    Lowering& lowering;
    ir::Module& module;
    ir::Function& function;
    Routine& routine;
    std::set<ValueId> calls;  // those that may lead back here
};

}  // namespace

// Tarjan's algorithm, with its own stack.
std::vector<uint32_t> findCycles(const ir::Module& module) {
    constexpr uint32_t kUnset = UINT32_MAX;
    const std::vector<std::vector<uint32_t>> callees = calleesOf(module);
    std::vector<uint32_t> cycles(callees.size(), kUnset), numbers = cycles, lowest = cycles, open;
    std::vector<std::pair<uint32_t, size_t>> path;
    uint32_t count = 0;
    const auto enter = [&](uint32_t function) {
        numbers[function] = lowest[function] = count++;
        open.push_back(function);
        path.emplace_back(function, 0);
    };
    for (uint32_t root = 0; root < callees.size(); ++root) {
        if (numbers[root] == kUnset) enter(root);
        while (!path.empty()) {
            const uint32_t function = path.back().first;
            if (path.back().second < callees[function].size()) {
                const uint32_t callee = callees[function][path.back().second++];
                if (numbers[callee] == kUnset)
                    enter(callee);
                else if (cycles[callee] == kUnset)
                    lowest[function] = std::min(lowest[function], numbers[callee]);
                continue;
            }
            path.pop_back();
            if (!path.empty()) lowest[path.back().first] = std::min(lowest[path.back().first], lowest[function]);
            if (lowest[function] != numbers[function]) continue;
            for (; cycles[function] == kUnset; open.pop_back()) cycles[open.back()] = function;
        }
    }
    return cycles;
}

void protectRecursion(Lowering& lowering, const std::vector<uint32_t>& cycles) {
    for (const FunctionId id : lowering.module.functionIds())
        if (lowering.module[id].kind == ir::FunctionKind::Code) Recursion(lowering, id, cycles).run();
}

}  // namespace poly8::lower
