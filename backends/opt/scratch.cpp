#include "backends/opt/scratch.hpp"

#include <algorithm>

#include "backends/opt/shared_variables.hpp"
#include "backends/opt/slots.hpp"

namespace poly8::opt {
namespace {

// How one function treats one variable.
struct Treatment {
    MemorySlot slot;  // its loads and stores, in the order in which they run
    bool startsByReading = false;
    bool startsWithAddress = false;
    bool isStoredWhole = false;
    bool isReturned = false;
};

using Treatments = std::map<SymbolId, Treatment>;

bool liesWithin(const Module& module, ScopeId inner, ScopeId outer) {
    while (inner != ScopeId::None && inner != outer) inner = module[inner].parent;
    return inner == outer;
}

void noteAddress(const Function& function, ValueId user, SymbolId variable, Treatments& treatments) {
    const auto [entry, isNew] = treatments.try_emplace(variable);
    entry->second.startsWithAddress |= isNew;
    const ValueId exit = function.terminator(function[user].block);
    entry->second.isReturned |=
        function[exit].op == Op::Return &&
        (user == exit || (function[user].op == Op::Add && std::ranges::count(function[exit].operands, user) != 0));
}

Treatments treatmentsIn(const Module& module, const Function& function) {
    Treatments treatments;
    for (const BlockId block : reversePostorder(function))
        for (const ValueId value : function[block].code) {
            const Instruction& instruction = function[value];
            for (const ValueId operand : instruction.operands)
                if (function[operand].op == Op::Address)
                    noteAddress(function, value, function[operand].symbol, treatments);
            if (!isAccess(instruction) || instruction.symbol == SymbolId::None) continue;

            const auto [entry, isNew] = treatments.try_emplace(instruction.symbol);
            entry->second.slot.accesses.push_back(value);
            entry->second.startsByReading |= isNew && instruction.op == Op::Load;
            entry->second.isStoredWhole |=
                instruction.op == Op::Store &&
                module.sizeOf(accessType(function, instruction)) == module[instruction.symbol].size;
        }
    return treatments;
}

class Marker {
public:
    Marker(Module& module, const CallGraph& graph, const Threads& threads)
        : module(module), graph(graph), threads(threads), routes(threads.routes) {}

    std::map<SymbolId, SymbolId> run(const Handlers& handlers) {
        findCandidates(handlers);
        for (const FunctionId id : module.functionIds()) judgeUsesIn(id);
        for (const auto& [piece, owner] : routes.addresses.pieces())
            forEachMention(routes, routes.nodeOf(piece), [&](SymbolId variable) {
                if (!isOwn(variable, module[piece].scope)) candidates.erase(variable);
            });

        std::map<SymbolId, SymbolId> conditions;
        for (const auto& [variable, verdict] : candidates) {
            if (verdict == Verdict::Unused) continue;
            module[variable].traits |= Scratch;
            if (verdict == Verdict::Scratch) continue;
            module[variable].traits |= Volatile;  // its accesses stay between the counter's
            conditions.emplace(variable, counterOf(module[variable].owner));
        }
        return conditions;
    }

private:
    enum class Verdict : uint8_t { Unused, Scratch, ScratchWhileActive };

    // A sub that a handler enters in the middle may well talk to it through its variables.
    void findCandidates(const Handlers& handlers) {
        std::vector<bool> mayOverlap(module.functions.size());
        for (size_t at = 0; at < handlers.gates.size(); ++at) {
            const Threads::Tree& tree = threads.trees()[at];
            for (const Routes::Node node : tree.nodes)
                if (routes.functionOf(node) != FunctionId::None &&
                    (threads.of(node) == Thread::Several || mayRestart(handlers.gates[at], tree)))
                    mayOverlap[node] = true;
        }
        for (const Gate& gate : handlers.gates)
            if (!gate.isAtStart) mayOverlap[index(gate.function)] = false;

        for (uint32_t at = 0; at < module.symbols.size(); ++at) {
            const Symbol& symbol = module.symbols[at];
            if (symbol.kind == SymbolKind::Variable && !symbol.removed && !symbol.is(Scratch | Slab) &&
                symbol.owner != FunctionId::None && mayOverlap[index(symbol.owner)])
                candidates.emplace(static_cast<SymbolId>(at), Verdict::Unused);
        }
    }

    bool isOwn(SymbolId variable, ScopeId scope) const {
        return !candidates.contains(variable) || liesWithin(module, scope, module[module[variable].owner].scope);
    }

    // Nested subs run while the owner does, so they may do as they like. Any other sub must write before it reads.
    void judgeUsesIn(FunctionId id) {
        bool hasCandidates = false;
        forEachMention(routes, Routes::nodeOf(id), [&](SymbolId each) { hasCandidates |= candidates.contains(each); });
        if (!hasCandidates) return;

        SlotLiveness liveness(module, graph, id);
        for (const auto& [variable, treatment] : treatmentsIn(module, module[id])) {
            if (!candidates.contains(variable)) continue;
            const bool isOwner = module[variable].owner == id;
            if (!isOwner && isOwn(variable, module[id].scope)) continue;

            const bool isScalar = treatment.isStoredWhole || module[variable].is(Automatic);
            if (isScalar && !treatment.startsWithAddress && !liveness.of(treatment.slot).liveOnEntry)
                candidates[variable] = Verdict::Scratch;
            else if (isScalar || !isOwner || treatment.startsByReading || !mayChange(variable))
                candidates.erase(variable);
            else
                candidates[variable] = treatment.isReturned ? Verdict::Scratch : Verdict::ScratchWhileActive;
        }
    }

    bool mayChange(SymbolId variable) const { return routes.flow.isWritten(variable) || routes.flow.escapes(variable); }

    SymbolId counterOf(FunctionId id) {
        const auto [entry, isNew] = counters.try_emplace(id);
        if (!isNew) return entry->second;
        Function& function = module[id];
        const Symbol& named = module[function.symbol];
        entry->second = module.add(Symbol{.name = named.name + ".active_calls",
                                          .assemblyName = "prog8_active_calls",
                                          .scope = function.scope,
                                          .span = named.span,
                                          .traits = Volatile,
                                          .size = 1});

        addToByte(module, function, Cursor::atStart(function, BlockId::Entry), entry->second, 1);
        for (const BlockId block : function.blockIds())
            if (const Op op = function[function.terminator(block)].op; op == Op::Return || op == Op::Goto)
                addToByte(module, function, Cursor::atEnd(function, block), entry->second, -1);
        return entry->second;
    }

    Module& module;
    const CallGraph& graph;
    const Threads& threads;
    const Routes& routes;
    std::map<SymbolId, Verdict> candidates;
    std::map<FunctionId, SymbolId> counters;
};

}  // namespace

std::map<SymbolId, SymbolId> markScratchVariables(Module& module, const CallGraph& graph, const Handlers& handlers,
                                                  const Threads& threads) {
    return Marker(module, graph, threads).run(handlers);
}

}  // namespace poly8::opt
