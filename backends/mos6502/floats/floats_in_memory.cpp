// On the 6502 a float is five bytes that only the library computes with. Its operations are already calls, with their
// operands in the library's variables, so all that compiled code ever does with a float is copy it. Left as SSA values,
// floats would be split into five byte temporaries and copied through those, at some 45 bytes for each operation.
//
// This pass puts them in memory instead, so that each use is a copy from one fixed place to another:
//   float_passing.cpp      arguments and results travel in variables
//   float_allocation.cpp   a value stays in the variable that it came from, or is spilled to a slot
//   float_copies.cpp       the copies to and from the busiest variables become calls
//
// Slots are static, and are overlaid by the call graph: a function takes those above the highest that any of its
// callees uses. So functions that are never active together share them, and no call destroys its caller's. A recursive
// function cannot have static slots. A *pinned* one, which has assembly or labels that other code may jump to, cannot
// be rewritten. Their floats stay values.
#include "backends/mos6502/floats/floats_in_memory.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "backends/mos6502/floats/float_allocation.hpp"
#include "backends/mos6502/floats/float_copies.hpp"
#include "backends/mos6502/floats/float_passing.hpp"

namespace poly8::mos6502::prepare {
namespace {

bool holdsFloats(const Function& function) {
    return !function.removed && std::ranges::count(function.values, Type::Float, &Instruction::type) != 0;
}

// Uses the slots from `firstSlot` on, and returns the number after its last.
uint32_t convertFunction(const Context& context, const CallGraph& graph, FunctionId id, FloatSlots& slots,
                         uint32_t firstSlot, size_t firstNewSymbol) {
    FloatAllocation allocation{.slots = slots, .firstSlot = firstSlot, .firstNewSymbol = firstNewSymbol};
    if (!canChangeSignature(context.module, graph, id)) return allocateFloats(context, context.module[id], allocation);

    // Arguments come first, so that allocation sees them as loads. The result comes last, when it is known where the
    // returned values lie. Every slot is dead by then, so the first can carry it.
    FloatPassing passing(context.module, graph, id);
    allocation.unchangingVariables = passing.passArguments();
    const uint32_t end = allocateFloats(context, context.module[id], allocation);
    const bool usesSlotForResult = passing.passResult(slots[firstSlot]);
    return usesSlotForResult ? std::max(end, firstSlot + 1) : end;
}

}  // namespace

bool keepFloatsInMemory(Context context, const CallGraph& graph) {
    Module& module = context.module;
    if (std::ranges::none_of(module.functions, holdsFloats)) return false;

    // These describe the program as it is now, and know nothing of the variables that are about to be added.
    const Effects effects(module, graph);
    context.effects = &effects;
    const std::vector<double> calls = callFrequencies(module, graph);
    const size_t firstNewSymbol = module.symbols.size();

    // Callees come first. So their slots are known, and their calls are already stores and loads when a caller's turn
    // comes. A function that is skipped still hands its callees' count on.
    FloatSlots sharedSlots(module);
    std::map<uint32_t, uint32_t> slotsUsedByCycle;  // of the call graph, callees included
    for (const FunctionId id : graph.calleesFirst()) {
        uint32_t& used = slotsUsedByCycle[graph.cycle(id)];
        for (const FunctionId callee : graph.callees(id)) used = std::max(used, slotsUsedByCycle[graph.cycle(callee)]);

        const Function& function = module[id];
        const bool canRewrite = function.kind == FunctionKind::Code && !function.is(Pinned) && !graph.isRecursive(id);
        if (!canRewrite || !holdsFloats(function)) continue;

        // The call graph does not show what is active while an Isolated function runs, so it gets slots of its own.
        if (function.is(Isolated)) {
            FloatSlots ownSlots(module, id);
            convertFunction(context, graph, id, ownSlots, 0, firstNewSymbol);
        } else {
            used = convertFunction(context, graph, id, sharedSlots, used, firstNewSymbol);
        }
    }

    shareFloatCopies(context, calls);
    return true;
}

}  // namespace poly8::mos6502::prepare
