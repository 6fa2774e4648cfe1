#include "backends/opt/guards.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/ir/edit.hpp"
#include "backends/opt/cursor.hpp"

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

// Adds the calls of a guard's routines to a gate.
class Inserter {
public:
    Inserter(Module& module, const Routes& routes, Guard& guard, const Gate& gate)
        : module(module), routes(routes), guard(guard), gate(gate), function(module[gate.function]) {}

    void run() {
        for (const BlockId block : gate.blocks(module)) {
            for (const ValueId value : std::vector(function[block].code)) surround(value);
            if (gate.labels.contains(function[block].label)) saveAtLabel(block);
        }
        if (gate.isAtStart) saveAtStart();
    }

private:
    // Assembly that control can leave or enter runs outside the guard.
    void surround(ValueId value) {
        const Op op = function[value].op;
        if (op == Op::Goto) call(Cursor::before(function, value), guard.restorers);
        if (op == Op::Return) {
            const std::vector<ValueId> results = call(Cursor::before(function, value), guard.restorers,
                                                      function.signature.results, function[value].operands);
            function[value].operands = results;
        }

        const std::vector<AssemblyId> pieces = routes.pastedBy(function[value]);
        const auto isBreak = [&](AssemblyId piece) {
            return module[piece].flow.leaves() || gate.pieces.contains(piece);
        };
        if (std::ranges::none_of(pieces, isBreak)) return;
        call(Cursor::before(function, value), guard.restorers);
        if (module[pieces.back()].flow.fallsThrough) call(Cursor::after(function, value), guard.savers);
    }

    void saveAtStart() {
        std::vector<ValueId> parameters;
        std::vector<Slot> slots;
        for (const ValueId value : function[BlockId::Entry].code) {
            if (function[value].op != Op::Param) continue;
            parameters.push_back(value);
            slots.push_back(function.signature.parameters[function[value].immediate]);
        }
        const std::vector<ValueId> passed =
            call(Cursor::atStart(function, BlockId::Entry), guard.savers, slots, parameters);
        if (passed.empty()) return;

        std::vector<ValueId> replacements(function.values.size(), ValueId::None);
        for (size_t at = 0; at < passed.size(); ++at) replacements[index(parameters[at])] = passed[at];
        replaceUses(function, replacements);
        function[function[passed[0]].operands[0]].operands = parameters;
    }

    // The sub's own jumps to the label are already inside the guard, or no interrupt's.
    void saveAtLabel(BlockId block) {
        if (!function[block].predecessors.empty()) {
            const BlockId entry = addJumpBlock(function, function[block].code[0]);
            setSuccessors(function, entry, {block});
            function[entry].label = std::exchange(function[block].label, SymbolId::None);
            block = entry;
        }
        call(Cursor::atStart(function, block), guard.savers);
    }

    // Gives the values as they come back.
    std::vector<ValueId> call(Cursor cursor, std::vector<FunctionId>& routines, const std::vector<Slot>& slots = {},
                              std::vector<ValueId> values = {}) {
        const ValueId made = cursor.add({.op = Op::Call, .symbol = routineFor(routines, slots), .operands = values});
        for (size_t at = 0; at < values.size(); ++at)
            values[at] = cursor.add(
                {.op = Op::Result, .type = slots[at].type, .immediate = static_cast<int64_t>(at), .operands = {made}});
        return values;
    }

    SymbolId routineFor(std::vector<FunctionId>& routines, const std::vector<Slot>& slots) {
        for (const FunctionId id : routines)
            if (module[id].signature.parameters == slots) return module[id].symbol;

        const char* verb = &routines == &guard.savers ? "save" : "restore";
        const std::string name = routines.empty() ? verb : fmt::format("{}_{}", verb, routines.size() + 1);
        const Symbol& handler = module[function.symbol];
        const FunctionId id = module.addFunction({.name = handler.name + "." + name,
                                                  .assemblyName = "prog8_" + name,
                                                  .scope = function.scope,
                                                  .span = handler.span},
                                                 {slots, slots});
        module[id].kind = FunctionKind::Assembly;
        module[id].traits = FromLibrary | InInterrupt | Isolated;
        module[id].clobbers = 0;
        routines.push_back(id);
        return module[id].symbol;
    }

    Module& module;
    const Routes& routes;
    Guard& guard;
    const Gate& gate;
    Function& function;
};

class Designer {
public:
    Designer(Module& module, const Threads& threads, const std::map<SymbolId, SymbolId>& conditions)
        : module(module), threads(threads), routes(threads.routes), conditions(conditions) {}

    void add(const Gate& gate, const Threads::Tree& tree, const GuardPlan& plan) {
        gates.push_back(&gate);
        guard.mayRestart |= mayRestart(gate, tree);
        guard.interruptsOnlyItself = gate.isLibraryEntry;
        guard.clearsDecimalMode |= gate.isRaw && gate.isCertain && mayBeDecimal();

        const bool isAlsoCalled = threads.of(gate.function) == Thread::Several || !gate.isAtStart;
        const bool nests = gate.isLibraryEntry || tree.unmasksInterrupts;
        const auto levels = static_cast<uint32_t>(gate.vectors.size()) + (isAlsoCalled ? 1 : 0);
        guard.levels = std::max(guard.levels, levels + (nests ? kRestarts : 0));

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

    void finish() {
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
            return;
        for (const Gate* gate : gates) Inserter(module, routes, guard, *gate).run();
        if (!guard.savers.empty()) module.guards.push_back(std::move(guard));
    }

private:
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
    std::set<FunctionId> functions;
    std::set<SymbolId> mentioned;
    std::set<SymbolId> results;
    bool savesScratchBytes = false;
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
    for (Designer& designer : designers) designer.finish();
}

}  // namespace poly8::opt
