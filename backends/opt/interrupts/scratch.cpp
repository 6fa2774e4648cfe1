#include "backends/opt/interrupts/scratch.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "backends/opt/interrupts/whole_loads.hpp"
#include "backends/opt/rewrite/slots.hpp"

namespace poly8::opt {
namespace {

// How one function, with the subs nested in it, treats one variable.
struct Treatment {
    MemorySlot slot;  // the function's own loads and stores, in the order in which they run
    bool startsByReading = false;
    bool startsByStoring = false;  // in the function itself
    bool isStoredWhole = false;
    bool mayBeFilled = false;  // else there is at most one store, of one element at some index
    int stores = 0;
};

using Treatments = std::map<SymbolId, Treatment>;

bool liesWithin(const Module& module, ScopeId inner, ScopeId outer) {
    while (inner != ScopeId::None && inner != outer) inner = module[inner].parent;
    return inner == outer;
}

class Surveyor {
public:
    Surveyor(const Module& module, FunctionId id) : module(module), outer(module[id]), visited{id} { visit(outer); }

    Treatments treatments;

private:
    void visit(const Function& function) {
        const bool loops = hasCycle(function);
        for (const BlockId block : reversePostorder(function))
            for (const ValueId value : function[block].code) {
                const Instruction& instruction = function[value];
                for (const ValueId operand : instruction.operands)
                    if (function[operand].op == Op::Address) treatments[function[operand].symbol].mayBeFilled = true;
                if (isAccess(instruction) && instruction.symbol != SymbolId::None) noteAccess(function, value, loops);
                if (instruction.op != Op::Call) continue;

                const FunctionId callee = module[instruction.symbol].function;
                if (module[callee].kind == FunctionKind::Code &&
                    liesWithin(module, module[callee].scope, outer.scope) && visited.insert(callee).second)
                    visit(module[callee]);
            }
    }

    void noteAccess(const Function& function, ValueId value, bool loops) {
        const Instruction& access = function[value];
        const auto [entry, isNew] = treatments.try_emplace(access.symbol);
        Treatment& treatment = entry->second;
        if (&function == &outer) treatment.slot.accesses.push_back(value);
        treatment.startsByReading |= isNew && access.op == Op::Load;
        if (access.op == Op::Load) return;

        treatment.startsByStoring |= isNew && &function == &outer;
        treatment.isStoredWhole |= module.sizeOf(accessType(function, access)) == module[access.symbol].size;
        treatment.mayBeFilled |= isDirect(function, access) ||
                                 ((access.flags & HighLane) == 0 && ++treatment.stores > 1) ||
                                 (loops && blocksAfter(function, access.block)[index(access.block)]);
    }

    const Module& module;
    const Function& outer;
    std::set<FunctionId> visited;
};

// Whether an address in the array may be among the function's results: by way of sums, variables and calls.
bool mayReturn(const Module& module, const Function& function, SymbolId array) {
    std::set<SymbolId> variables;
    std::vector<bool> isAddress(function.values.size());
    const auto carries = [&](ValueId value) {
        return isAddress[index(value)] || (function[value].op == Op::Address && function[value].symbol == array);
    };
    for (bool changed = true; std::exchange(changed, false);)
        for (const Block& block : function.blocks)
            for (const ValueId value : block.code) {
                const Instruction& instruction = function[value];
                const bool isGiven = std::ranges::any_of(instruction.operands, carries);
                if (instruction.op == Op::Return && isGiven) return true;
                if (instruction.op == Op::Store && carries(instruction.operands[kStored]))
                    changed |= variables.insert(instruction.symbol).second;

                const bool fits = instruction.type == module.pointerType() || instruction.op == Op::Call;
                const bool gives = instruction.op == Op::Load
                                       ? instruction.symbol != SymbolId::None && variables.contains(instruction.symbol)
                                       : isGiven;
                if (fits && gives && !isAddress[index(value)]) changed = isAddress[index(value)] = true;
            }
    return false;
}

class Marker {
public:
    Marker(Module& module, const CallGraph& graph, const Threads& threads)
        : module(module), graph(graph), threads(threads), routes(threads.routes) {}

    std::map<SymbolId, SymbolId> run(const Handlers& handlers) {
        releaseLibraryResults();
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
                symbol.owner != FunctionId::None && mayOverlap[index(symbol.owner)]) {
                candidates.emplace(static_cast<SymbolId>(at), Verdict::Unused);
                owners.insert(symbol.owner);
            }
        }
    }

    bool isOwn(SymbolId variable, ScopeId scope) const {
        return !candidates.contains(variable) || liesWithin(module, scope, module[module[variable].owner].scope);
    }

    // Nested subs run while the owner does, so they may do as they like. Any other sub must write before it reads.
    void judgeUsesIn(FunctionId id) {
        std::set<SymbolId> mentioned;
        forEachMention(routes, Routes::nodeOf(id), [&](SymbolId each) {
            if (candidates.contains(each)) mentioned.insert(each);
        });
        if (mentioned.empty() && !owners.contains(id)) return;

        SlotLiveness liveness(module, graph, id);
        for (const auto& [variable, treatment] : Surveyor(module, id).treatments) {
            if (!candidates.contains(variable)) continue;
            const bool isOwner = module[variable].owner == id;
            if (!isOwner && (!mentioned.contains(variable) || isOwn(variable, module[id].scope))) continue;

            const bool isScalar = treatment.isStoredWhole || module[variable].is(Automatic);
            if (isScalar && treatment.startsByStoring && !liveness.of(treatment.slot).liveOnEntry)
                candidates[variable] = Verdict::Scratch;
            else if (!isOwner || treatment.startsByReading || !treatment.mayBeFilled || !mayChange(variable))
                candidates.erase(variable);
            else
                candidates[variable] =
                    mayReturn(module, module[id], variable) ? Verdict::Scratch : Verdict::ScratchWhileActive;
        }
    }

    // If only one thread has the library work in a variable, another that names it is reading the result.
    void releaseLibraryResults() {
        std::vector<Thread> workers(module.symbols.size());
        for (Routes::Node node = 0; node < routes.size(); ++node) {
            const FunctionId function = routes.functionOf(node);
            const auto piece = routes.pieceOf(node);
            const bool isLibrary = piece ? !module[*piece].flow.isProgramsOwn
                                         : function != FunctionId::None && module[function].is(FromLibrary);
            if (isLibrary && threads.of(node) != Thread::None)
                forEachMention(routes, node,
                               [&](SymbolId id) { workers[index(id)] = join(workers[index(id)], threads.of(node)); });
        }
        for (uint32_t at = 0; at < workers.size(); ++at)
            if (module.symbols[at].owner == FunctionId::None && !module.symbols[at].is(Exposed) &&
                workers[at] > Thread::Several && threads.of(static_cast<SymbolId>(at)) == Thread::Several)
                module.symbols[at].traits &= ~Scratch;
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

        addToByte(module, function, Inserter::atStart(function, BlockId::Entry), entry->second, 1);
        for (const BlockId block : function.blockIds())
            if (const Op op = function[function.terminator(block)].op; op == Op::Return || op == Op::Goto)
                addToByte(module, function, Inserter::atEnd(function, block), entry->second, -1);
        return entry->second;
    }

    Module& module;
    const CallGraph& graph;
    const Threads& threads;
    const Routes& routes;
    std::map<SymbolId, Verdict> candidates;
    std::set<FunctionId> owners;
    std::map<FunctionId, SymbolId> counters;
};

}  // namespace

std::map<SymbolId, SymbolId> markScratchVariables(Module& module, const CallGraph& graph, const Handlers& handlers,
                                                  const Threads& threads) {
    return Marker(module, graph, threads).run(handlers);
}

}  // namespace poly8::opt
