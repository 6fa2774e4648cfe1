// Reaching definitions for status flags, found on demand by a walk back through the control flow graph. Few subs read a
// flag at all, so no data flow analysis is run over every function.
//
// Terms: a *definition* is a statement that sets a flag; it is *explicit* if that is its only purpose
// (status_flags.hpp). A sub is Pinned if it holds assembly or is entered or left by a jump, and Escapes if its address
// is taken. Either way it may have callers that the IR does not show.
#include "backends/lower/flags/flag_flow.hpp"

#include <algorithm>

namespace poly8::lower {

std::set<DefinitionId> definitionsReaching(Lowering& lowering, FunctionId id, BlockId start, DefinitionId lastInBlock,
                                           StatusFlag flag) {
    if (lastInBlock != kNoDefinition) return {lastInBlock};
    FlagRecord& record = lowering.routine(id).flags;

    // Each pending block's start is connected to `start` by a path that defines nothing.
    std::set<DefinitionId> found;
    std::set<BlockId> seen;
    std::vector<BlockId> pending{start};
    while (!pending.empty()) {
        const BlockId block = pending.back();
        pending.pop_back();

        // The cache keeps a long row of `if_cs` from walking back to the start each time.
        if (const auto cached = record.reaching.find({block, flag}); cached != record.reaching.end()) {
            found.insert(cached->second.begin(), cached->second.end());
            continue;
        }

        // Only the entry counts as a path without a definition. A label that other code jumps to adds none.
        if (block == BlockId::Entry) found.insert(kNoDefinition);
        for (const BlockId predecessor : lowering.module[id][block].predecessors) {
            const DefinitionId definition = record.last(predecessor, flag);
            if (definition != kNoDefinition)
                found.insert(definition);
            else if (seen.insert(predecessor).second)
                pending.push_back(predecessor);
        }
    }

    record.reaching[{start, flag}] = found;
    return found;
}

std::vector<BlockId> returningBlocks(const ir::Function& function) {
    std::vector<BlockId> blocks = function.blockIds();
    std::erase_if(blocks, [&](BlockId block) { return function[function.terminator(block)].op != Op::Return; });
    return blocks;
}

bool returnsExplicitCarry(Lowering& lowering, FunctionId id) {
    const FlagRecord& record = lowering.routine(id).flags;
    if (std::ranges::none_of(record.definitions, &FlagDefinition::isExplicit)) return false;

    for (const BlockId block : returningBlocks(lowering.module[id])) {
        const DefinitionId last = record.last(block, StatusFlag::Carry);
        for (const DefinitionId each : definitionsReaching(lowering, id, block, last, StatusFlag::Carry))
            if (each != kNoDefinition && record.definitions[each].isExplicit) return true;
    }
    return false;
}

// What a library sub's last statement happens to be is no part of its interface. So it leaves only the flags that it
// means to: by an explicit carry, or by assembly, which pins it.
bool leavesFlags(Lowering& lowering, FunctionId id) {
    const ir::Function& function = lowering.module[id];
    return !function.is(ir::FromLibrary) || function.is(ir::Pinned) || returnsExplicitCarry(lowering, id);
}

bool takesCarry(Lowering& lowering, FunctionId id) {
    const ir::Function& function = lowering.module[id];
    const Routine& routine = lowering.routine(id);

    // No statement of the program's comes before main.start or a block variable's initializer, which has no sub. The
    // library needs no carry.
    if (routine.sub == nullptr || routine.sub == lowering.program.start || function.is(ir::FromLibrary)) return false;
    if (!function.is(ir::Pinned | ir::Escapes)) return true;

    // A sub with unknown callers makes every indirect call pass a carry, so it takes one only if it reads it itself,
    // and not just to hand it on. On the VM those callers have no CPU flag to pass it in.
    return !lowering.onVm() && std::ranges::count(routine.flags.reads, StatusFlag::Carry, &FlagRead::flag) != 0;
}

}  // namespace poly8::lower
