#include "backends/opt/interrupts/guards.hpp"

#include <algorithm>

#include "backends/opt/interrupts/guard_calls.hpp"
#include "backends/opt/interrupts/guard_needs.hpp"

namespace poly8::opt {
namespace {

// A handler that lets interrupts in, or a library, has room for this many calls of itself on top of the first.
constexpr uint32_t kRestarts = 2;

std::vector<Guard::Bytes> scratchBytes(const ZeroPage& page) {
    return {{.offset = page.scratchB1, .size = 1},
            {.offset = page.scratchReg, .size = 1},
            {.offset = page.scratchW1, .size = 2},
            {.offset = page.scratchW2, .size = 2},
            {.offset = page.scratchPtr, .size = 2}};
}

class Designer {
public:
    Designer(Module& module, const Threads& threads, const std::map<SymbolId, SymbolId>& conditions)
        : module(module), threads(threads), routes(threads.routes), conditions(conditions) {}

    void add(const Gate& gate, const Threads::Tree& tree, const GuardPlan& plan) {
        gates.push_back(&gate);
        if (firstTree == nullptr) firstTree = &tree;
        guard.mayRestart |= mayRestart(gate, tree);
        guard.interruptsOnlyItself = gate.isLibraryEntry;
        guard.clearsDecimalMode |= gate.isRaw && gate.isCertain && mayBeDecimal();

        const bool isAlsoCalled = threads.of(gate.function) == Thread::Several || !gate.isAtStart;
        const bool nests = gate.isLibraryEntry || tree.unmasksInterrupts;
        const auto levels = static_cast<uint32_t>(gate.vectors.size()) + (isAlsoCalled ? 1 : 0);
        guard.levels = std::max(guard.levels, levels + (nests ? kRestarts : 0));

        // Where zero page is short, the code generator uses them too.
        savesScratchBytes |= gate.isLibraryEntry && module.machine.is6502();
        results.insert(plan.results.begin(), plan.results.end());
        for (uint32_t at = 0; at < 32; ++at)
            if ((plan.registers >> at & 1) != 0) addFixed({.offset = module.machine.virtualRegisters + at, .size = 1});
        for (const Routes::Node node : tree.nodes) {
            if (routes.functionOf(node) != FunctionId::None) functions.insert(routes.functionOf(node));
            const auto piece = routes.pieceOf(node);
            savesScratchBytes |= gate.isRaw && piece && module[*piece].flow.usesScratchBytes;
            forEachMention(routes, node, [&](SymbolId symbol) { mentioned.insert(symbol); });
        }
    }

    // False if there is nothing to guard.
    bool finish() {
        if (savesScratchBytes)
            for (const Guard::Bytes& bytes : scratchBytes(module.machine.zeroPage)) addFixed(bytes);
        for (const SymbolId id : mentioned) {
            const Symbol& variable = module[id];
            if (variable.kind != SymbolKind::Variable || !variable.is(Scratch) || variable.is(ReadOnly) ||
                results.contains(id))
                continue;
            const auto condition = conditions.find(id);
            guard.add({id, 0, variable.size, condition == conditions.end() ? SymbolId::None : condition->second},
                      threads.of(id) == Thread::Several);
        }

        guard.functions.assign(functions.begin(), functions.end());
        const auto sharesTemporaries = [&](FunctionId id) {
            return module[id].kind == FunctionKind::Code && module[id].is(Overlaps);
        };
        if (guard.saved.empty() && !guard.mayRestart && !guard.clearsDecimalMode &&
            std::ranges::none_of(functions, sharesTemporaries))
            return false;

        const FunctionId first = gates[0]->function;
        const bool mayWait = guard.levels == 1 && !guard.clearsDecimalMode && !mayLeaveByAssembly(module[first]);
        if (mayWait) start = latestStart(routes, *firstTree, guard, first);
        return true;
    }

    void insert() {
        for (const Gate* gate : gates) addGuardCalls(module, routes, guard, *gate, start);
        if (!guard.savers.empty()) module.guards.push_back(std::move(guard));
    }

private:
    bool mayLeaveByAssembly(const Function& function) const {
        const auto leaves = [&](AssemblyId piece) { return module[piece].flow.leaves(); };
        return function.is(Pinned) || std::ranges::any_of(function.values, [&](const Instruction& instruction) {
                   return instruction.block != BlockId::None &&
                          std::ranges::any_of(routes.pastedBy(instruction), leaves);
               });
    }

    void addFixed(const Guard::Bytes& bytes) {
        Guard::Bytes* last = guard.saved.empty() ? nullptr : &guard.saved.back();
        if (last != nullptr && last->offset + last->size == bytes.offset)
            last->size += bytes.size;
        else
            guard.add(bytes, true);
    }

    // Only the first 6502 leaves decimal mode on in an interrupt.
    bool mayBeDecimal() const {
        const auto sets = [&](const auto& entry) { return module[entry.first].flow.setsDecimalMode; };
        return module.machine.cpu == Cpu::Mos6502 && module.machine.hasDecimalMode &&
               std::ranges::any_of(routes.addresses.pieces(), sets);
    }

    Module& module;
    const Threads& threads;
    const Routes& routes;
    const std::map<SymbolId, SymbolId>& conditions;
    Guard guard;
    std::vector<const Gate*> gates;
    const Threads::Tree* firstTree = nullptr;
    std::set<FunctionId> functions;
    std::set<SymbolId> mentioned;
    std::set<SymbolId> results;
    bool savesScratchBytes = false;
    ValueId start = ValueId::None;
};

}  // namespace

void addGuards(Module& module, const Handlers& handlers, const Threads& threads, const std::vector<GuardPlan>& plans,
               const std::map<SymbolId, SymbolId>& conditions) {
    // All are designed before any is inserted, since `threads` does not know the new code.
    std::deque<Designer> designers;
    Designer* library = nullptr;
    for (size_t at = 0; at < handlers.gates.size(); ++at) {
        const Gate& gate = handlers.gates[at];
        if (module[gate.function].removed) continue;
        Designer* designer = gate.isLibraryEntry ? library : nullptr;
        if (designer == nullptr) designer = &designers.emplace_back(module, threads, conditions);
        if (gate.isLibraryEntry) library = designer;
        designer->add(gate, threads.trees()[at], plans[at]);
    }
    std::vector<Designer*> needed;
    for (Designer& designer : designers)
        if (designer.finish()) needed.push_back(&designer);
    for (Designer* designer : needed) designer->insert();
}

}  // namespace poly8::opt
