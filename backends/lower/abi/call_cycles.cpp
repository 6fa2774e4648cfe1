#include "backends/lower/abi/call_cycles.hpp"

#include <algorithm>

#include "backends/lower/passes.hpp"

namespace poly8::lower {
namespace {

using Graph = std::vector<std::vector<uint32_t>>;

// Gives the nodes of each cycle one number. Tarjan's algorithm, with its own stack.
std::vector<uint32_t> numberCycles(const Graph& callees) {
    constexpr uint32_t kUnset = UINT32_MAX;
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

// By symbol: whether it may hold anything but what its relocations, and the stores that name it, put there.
std::vector<bool> findOpenSymbols(const ir::Module& module) {
    std::vector<bool> isOpen;
    for (const ir::Symbol& symbol : module.symbols) {
        const bool isPrivate = symbol.kind == ir::SymbolKind::Variable && !symbol.is(ir::Exposed) &&
                               !symbol.is(ir::Keep) && !symbol.is(ir::Volatile);
        const bool hasNumbers = std::ranges::any_of(symbol.initial, [](uint8_t byte) { return byte != 0; });
        isOpen.push_back(!isPrivate || hasNumbers);
    }

    for (const ir::Symbol& symbol : module.symbols)
        for (const ir::Relocation& relocation : symbol.relocations) isOpen[index(relocation.symbol)] = true;
    for (const ir::Assembly& piece : module.assembly)
        for (const SymbolId symbol : piece.references) isOpen[index(symbol)] = true;
    for (const ir::Function& function : module.functions)
        for (const ir::Instruction& instruction : function.values)
            if (instruction.symbol != SymbolId::None && instruction.op != Op::Load && instruction.op != Op::Store)
                isOpen[index(instruction.symbol)] = true;
    return isOpen;
}

}  // namespace

FunctionId functionHolding(const ir::Module& module, SymbolId symbol) {
    const ir::Symbol& named = module[symbol];
    if (named.kind == ir::SymbolKind::Function) return named.function;
    return named.kind == ir::SymbolKind::Label ? named.owner : FunctionId::None;
}

std::vector<uint32_t> findCycles(const ir::Module& module) {
    Graph callees(module.functions.size());
    for (const FunctionId id : module.functionIds())
        for (const ir::Instruction& instruction : module[id].values)
            if (instruction.op == Op::Call && instruction.block != BlockId::None)
                callees[index(id)].push_back(index(module[instruction.symbol].function));
    return numberCycles(callees);
}

CallCycles::CallCycles(const ir::Module& whole, Indirect how) : module(whole), indirect(how) {
    Graph graph(anywhere() + 1);
    for (const FunctionId id : module.functionIds()) {
        const ir::Function& function = module[id];
        if (function.is(ir::Escapes)) graph[anywhere()].push_back(index(id));
        for (const ir::AssemblyId piece : function.assembly) addNamed(function, piece, graph[index(id)]);
        for (const ir::Block& block : function.blocks) {
            if (block.label != SymbolId::None && !module[block.label].is(ir::Breakpoint))
                graph[anywhere()].push_back(index(id));
            for (const ValueId value : block.code) {
                const ir::Instruction& instruction = function[value];
                addTargets(function, instruction, graph[index(id)]);
                if (instruction.op == Op::Store && instruction.symbol != SymbolId::None)
                    addPointedTo(function, instruction.operands[ir::kStored], graph[contentsOf(instruction.symbol)]);
            }
        }
    }

    const std::vector<bool> isOpen = findOpenSymbols(module);
    for (uint32_t at = 0; at < module.symbols.size(); ++at) {
        std::vector<uint32_t>& held = graph[contentsOf(static_cast<SymbolId>(at))];
        for (const ir::Relocation& relocation : module.symbols[at].relocations) addHeld(relocation.symbol, held);
        if (indirect == Indirect::Anywhere && isOpen[at]) held.push_back(anywhere());
    }
    cycles = numberCycles(graph);
}

// What is not a sub or a label of one may be machine code that the program wrote.
void CallCycles::addHeld(SymbolId symbol, std::vector<uint32_t>& nodes) const {
    addEntered(symbol, nodes);
    if (indirect == Indirect::Anywhere && functionHolding(module, symbol) == FunctionId::None)
        nodes.push_back(anywhere());
}

void CallCycles::addEntered(SymbolId symbol, std::vector<uint32_t>& nodes) const {
    if (const FunctionId id = functionHolding(module, symbol); id != FunctionId::None) nodes.push_back(index(id));
}

// An address may be converted, or be joined from the halves of a split array.
void CallCycles::addPointedTo(const ir::Function& function, ValueId address, std::vector<uint32_t>& nodes) const {
    std::set<ValueId> seen;
    for (std::vector<ValueId> pending{address}; !pending.empty();) {
        const ValueId value = pending.back();
        pending.pop_back();
        if (!seen.insert(value).second) continue;

        const ir::Instruction& source = function[value];
        const bool isNull = source.op == Op::Const && source.immediate == 0;
        if (source.op >= Op::ZExt && source.op <= Op::Concat)
            pending.insert(pending.end(), source.operands.begin(), source.operands.end());
        else if (source.op == Op::Address)
            addHeld(source.symbol, nodes);
        else if (source.op == Op::Load && source.symbol != SymbolId::None)
            nodes.push_back(contentsOf(source.symbol));
        else if (indirect == Indirect::Anywhere && !isNull)
            nodes.push_back(anywhere());
    }
}

void CallCycles::addNamed(const ir::Function& function, ir::AssemblyId piece, std::vector<uint32_t>& nodes) const {
    if (indirect != Indirect::Anywhere) return;
    for (const SymbolId symbol : module[piece].references) {
        const bool isOwnLabel = symbol != function.symbol && module[symbol].owner == module[function.symbol].function;
        if (!isOwnLabel) addEntered(symbol, nodes);
    }
    if (module[piece].unknownEffects && module[piece].span.valid() && !function.is(ir::FromLibrary))
        nodes.push_back(anywhere());
}

void CallCycles::addTargets(const ir::Function& function, const ir::Instruction& call,
                            std::vector<uint32_t>& nodes) const {
    if (call.op == Op::Call) addEntered(call.symbol, nodes);
    if (call.op == Op::Asm) addNamed(function, static_cast<ir::AssemblyId>(call.immediate), nodes);
    if (call.op != Op::CallIndirect && call.op != Op::Goto) return;

    // A label of its own starts no new call of the function.
    const ir::Instruction& target = function[call.operands[0]];
    if (target.op == Op::Address && module[target.symbol].owner == module[function.symbol].function) return;

    if (target.op == Op::Address)
        addEntered(target.symbol, nodes);
    else if (target.op != Op::Const)
        addPointedTo(function, call.operands[0], nodes);
}

std::set<ValueId> CallCycles::reentries(FunctionId id) const {
    const ir::Function& function = module[id];
    std::set<ValueId> found;
    std::vector<uint32_t> nodes;
    for (const ir::Block& block : function.blocks)
        for (const ValueId value : block.code) {
            nodes.clear();
            addTargets(function, function[value], nodes);
            if (std::ranges::any_of(nodes, [&](uint32_t node) { return cycles[node] == cycles[index(id)]; }))
                found.insert(value);
        }
    return found;
}

}  // namespace poly8::lower
