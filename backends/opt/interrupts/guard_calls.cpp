#include "backends/opt/interrupts/guard_calls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "backends/analysis/function/control_flow.hpp"
#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/blocks.hpp"
#include "backends/opt/rewrite/inserter.hpp"

namespace poly8::opt {
namespace {

class GuardCalls {
public:
    GuardCalls(Module& module, const Routes& routes, Guard& guard, const Gate& gate)
        : module(module), routes(routes), guard(guard), gate(gate), function(module[gate.function]) {}

    void run() {
        for (const BlockId block : gate.blocks(module)) {
            for (const ValueId value : std::vector(function[block].code)) surround(value);
            if (gate.labels.contains(function[block].label)) saveAtLabel(block);
        }
        if (gate.isAtStart) saveAtStart();
    }

    // An exit that can also be reached without passing `start` needs a guard that knows whether it has saved.
    void runFrom(ValueId start) {
        const BlockId first = function[start].block;
        const Dominators dominators(function);
        const std::vector<bool> follows = blocksAfter(function, first);
        call(Inserter::before(function, start), guard.savers);
        for (const BlockId block : function.blockIds()) {
            if ((block != first && !follows[index(block)]) || !function[block].successors.empty()) continue;
            surround(function.terminator(block));
            if (!dominators.dominates(first, block)) guard.levels = 2;
        }
    }

private:
    // Assembly that control can leave or enter runs outside the guard.
    void surround(ValueId value) {
        const Op op = function[value].op;
        if (op == Op::Goto) call(Inserter::before(function, value), guard.restorers);
        if (op == Op::Return) {
            const std::vector<ValueId> results = call(Inserter::before(function, value), guard.restorers,
                                                      function.signature.results, function[value].operands);
            function[value].operands = results;
        }

        const std::vector<AssemblyId> pieces = routes.pastedBy(function[value]);
        const auto isBreak = [&](AssemblyId piece) {
            return module[piece].flow.leaves() || gate.pieces.contains(piece);
        };
        if (std::ranges::none_of(pieces, isBreak)) return;
        call(Inserter::before(function, value), guard.restorers);
        if (module[pieces.back()].flow.fallsThrough) call(Inserter::after(function, value), guard.savers);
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
            call(Inserter::atStart(function, BlockId::Entry), guard.savers, slots, parameters);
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
        call(Inserter::atStart(function, block), guard.savers);
    }

    // Gives the values as they come back.
    std::vector<ValueId> call(Inserter inserter, std::vector<FunctionId>& routines, const std::vector<Slot>& slots = {},
                              std::vector<ValueId> values = {}) {
        const ValueId made = inserter.add({.op = Op::Call, .symbol = routineFor(routines, slots), .operands = values});
        for (size_t at = 0; at < values.size(); ++at)
            values[at] = inserter.add(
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

}  // namespace

void addGuardCalls(Module& module, const Routes& routes, Guard& guard, const Gate& gate, ValueId start) {
    GuardCalls calls(module, routes, guard, gate);
    start == ValueId::None ? calls.run() : calls.runFrom(start);
}

}  // namespace poly8::opt
