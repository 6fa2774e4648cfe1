// Places the calls of an interrupt handler's guard, so that on every path one save comes before the compiled code and
// one restore after it. A missed restore leaves the handler's values in the interrupted code's variables.
//
//     sub raster() {
//                                         ; save
//         if idle
//             return                      ; restore, before the return
//         show(conv.str_ub(lives))
//         goto cbm.IRQDFRT                ; restore, before the jump
//     }
//
// The handler's arguments and results are passed through the two routines, which change no register. Otherwise they
// would be live across a call, and the code generator might keep them in a temporary that is not yet saved, or is about
// to be restored.
//
// A handler may be entered at its start, at labels (`handler.labels`), or inside %asm statements that fall into its
// compiled code (`handler.pieces`). An instruction *pastes* assembly if it is an %asm statement or a call of an inline
// asmsub. A Goto is a jump out of the function.
#include "backends/opt/interrupts/guard_calls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

#include "backends/analysis/function/control_flow.hpp"
#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/blocks.hpp"
#include "backends/opt/rewrite/inserter.hpp"

namespace poly8::opt {
namespace {

enum class Routine : uint8_t { Save, Restore };

// Guard::levels is how many runs of the handler may be active at once. With two or more, the routines count their
// calls, so that a restore without a save does nothing. This is the fewest that gives that behaviour.
constexpr uint32_t kCountingLevels = 2;

class GuardCallInserter {
public:
    GuardCallInserter(Module& module, const CodeGraph& graph, Guard& guard, const HandlerEntry& handler)
        : module(module), graph(graph), guard(guard), handler(handler), function(module[handler.function]) {}

    void guardFromEntries() {
        for (const BlockId block : handler.reachableBlocks(module)) {
            const std::vector<ValueId> original = function[block].code;  // a copy, since calls are inserted
            for (const ValueId value : original) restoreIfExit(value);
            if (handler.labels.contains(function[block].label)) saveAtLabel(block);
        }
        if (handler.isAtStart) saveAtStart();
    }

    // For a guard that starts late. guards.cpp allows that only if no assembly leaves the function, so its only exits
    // are the blocks without successors.
    void guardFrom(ValueId savePoint) {
        const BlockId saveBlock = function[savePoint].block;
        const Dominators dominators(function);
        const std::vector<bool> isAfterSave = blocksAfter(function, saveBlock);
        insertCall(Inserter::before(function, savePoint), Routine::Save);

        for (const BlockId block : function.blockIds()) {
            const bool mayHaveSaved = block == saveBlock || isAfterSave[index(block)];
            if (!mayHaveSaved || !function[block].successors.empty()) continue;
            restoreIfExit(function.terminator(block));

            // Some path comes to this exit without having saved, so the guard must know at run time whether it has.
            if (!dominators.dominates(saveBlock, block)) guard.levels = kCountingLevels;
        }
    }

private:
    void restoreIfExit(ValueId value) {
        const Op op = function[value].op;

        // A block that ends in Unreachable never gives control back to the interrupted code, and needs no restore.
        if (op == Op::Goto) insertCall(Inserter::before(function, value), Routine::Restore);
        if (op == Op::Return) {
            const std::vector<ValueId> results = insertCall(Inserter::before(function, value), Routine::Restore,
                                                            function.signature.results, function[value].operands);
            function[value].operands = results;
        }

        // No call can be put inside assembly. So if control can leave the function in the middle of some, or an
        // interrupt can enter there, all of it runs outside the guard:  restore; assembly; save. The save is left out
        // if control cannot run off the end of the assembly. An interrupt that enters in the middle meets only the
        // save.
        const std::vector<AssemblyId> pieces = graph.pastedBy(function[value]);
        const auto isEntered = [&](AssemblyId piece) { return handler.pieces.contains(piece); };
        if (!graph.pastesExit(function[value]) && std::ranges::none_of(pieces, isEntered)) return;

        insertCall(Inserter::before(function, value), Routine::Restore);
        if (module[pieces.back()].flow.fallsThrough) insertCall(Inserter::after(function, value), Routine::Save);
    }

    // p = param; ... uses of p    ->    p = param; q = save(p); ... uses of q
    void saveAtStart() {
        std::vector<ValueId> parameters;
        std::vector<Slot> slots;
        for (const ValueId value : function[BlockId::Entry].code) {
            if (function[value].op != Op::Param) continue;
            parameters.push_back(value);
            slots.push_back(function.signature.parameters[function[value].immediate]);
        }

        const std::vector<ValueId> passedOn =
            insertCall(Inserter::atStart(function, BlockId::Entry), Routine::Save, slots, parameters);
        if (passedOn.empty()) return;

        std::vector<ValueId> replacements(function.values.size(), ValueId::None);
        for (size_t at = 0; at < passedOn.size(); ++at) replacements[index(parameters[at])] = passedOn[at];
        replaceUses(function, replacements);

        // That has replaced the call's own arguments too, which must stay the parameters.
        const ValueId call = function[passedOn[0]].operands[0];
        function[call].operands = parameters;
    }

    // The function's own edges into the labelled block must not save: they come from inside the guard, or from code
    // that is no interrupt's. So the label moves to a new block, which saves and then jumps to the old one.
    void saveAtLabel(BlockId labelled) {
        BlockId entry = labelled;
        if (!function[labelled].predecessors.empty()) {
            entry = addJumpBlock(function, function[labelled].code[0]);
            setSuccessors(function, entry, {labelled});
            function[entry].label = std::exchange(function[labelled].label, SymbolId::None);
        }
        insertCall(Inserter::atStart(function, entry), Routine::Save);
    }

    // Passes `values` through the routine in the registers that `slots` name, and gives them as they come back.
    std::vector<ValueId> insertCall(Inserter inserter, Routine routine, const std::vector<Slot>& slots = {},
                                    std::vector<ValueId> values = {}) {
        const SymbolId callee = routineFor(routine, slots);
        const ValueId call = inserter.add({.op = Op::Call, .symbol = callee, .operands = values});
        for (size_t at = 0; at < values.size(); ++at)
            values[at] = inserter.add(
                {.op = Op::Result, .type = slots[at].type, .immediate = static_cast<int64_t>(at), .operands = {call}});
        return values;
    }

    // A function has one signature, so there is a routine for each list of slots: NAME.save, NAME.save_2, and so on.
    SymbolId routineFor(Routine routine, const std::vector<Slot>& slots) {
        std::vector<FunctionId>& routines = routine == Routine::Save ? guard.savers : guard.restorers;
        for (const FunctionId id : routines)
            if (module[id].signature.parameters == slots) return module[id].symbol;

        std::string name = routine == Routine::Save ? "save" : "restore";
        if (!routines.empty()) name += fmt::format("_{}", routines.size() + 1);
        const Symbol& handlerSymbol = module[function.symbol];
        const FunctionId id = module.addFunction({.name = handlerSymbol.name + "." + name,
                                                  .assemblyName = "prog8_" + name,
                                                  .scope = function.scope,
                                                  .span = handlerSymbol.span},
                                                 {.parameters = slots, .results = slots});

        // An asmsub (a sub written in assembly), whose body is written once the code generator knows its temporaries.
        // FromLibrary marks it as not the user's code, and InInterrupt as running in a handler. Isolated keeps it from
        // sharing temporaries with other functions, and it changes (`clobbers`) no register.
        module[id].kind = FunctionKind::Assembly;
        module[id].traits = FromLibrary | InInterrupt | Isolated;
        module[id].clobbers = 0;
        routines.push_back(id);
        return module[id].symbol;
    }

    Module& module;
    const CodeGraph& graph;
    Guard& guard;
    const HandlerEntry& handler;
    Function& function;
};

}  // namespace

void addGuardCalls(Module& module, const CodeGraph& graph, Guard& guard, const HandlerEntry& handler,
                   ValueId savePoint) {
    GuardCallInserter inserter(module, graph, guard, handler);
    if (savePoint == ValueId::None)
        inserter.guardFromEntries();
    else
        inserter.guardFrom(savePoint);
}

}  // namespace poly8::opt
