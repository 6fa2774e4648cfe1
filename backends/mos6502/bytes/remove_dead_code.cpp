// Removes the bytes that nothing needs, by marking from the operations with effects and sweeping the rest. So a byte
// that only feeds itself round a loop goes too. The pass that splits IR values into bytes relies on this: it builds
// every byte of every result.
//
// The routine is in SSA form, with block parameters in place of phis, and a Jump passes the block's `arguments` to
// them. A carry is a value like any other. The Values 0 to 255 are those literals, and a `carryIn` of 0 is a clc.
#include "backends/mos6502/bytes/passes.hpp"

namespace poly8::mos6502 {
namespace {

// By Value.
std::vector<bool> findNeeded(const Routine& routine) {
    // An operation, or else a block's parameter; neither for a constant or a parameter of the routine.
    struct Definition {
        const Op* op = nullptr;
        BlockId block = kNoBlock;
        size_t parameter = 0;
    };
    std::vector<Definition> definitions(routine.values.size());
    std::vector<bool> needed(routine.values.size());
    std::vector<Value> work;
    const auto need = [&](Value value) {
        if (!needed[value]) work.push_back(value);
        needed[value] = true;
    };

    for (BlockId id = 0; id < routine.blocks.size(); ++id) {
        const Block& block = routine.blocks[id];
        for (size_t i = 0; i < block.parameters.size(); ++i)
            definitions[block.parameters[i]] = {.block = id, .parameter = i};
        for (const Op& op : block.ops) {
            forEachDefinition(routine, op, [&](Value value) { definitions[value].op = &op; });
            if (hasEffects(routine, op)) forEachUse(routine, op, need);
        }
    }

    // A Jump's argument is needed only if its parameter is.
    const auto predecessors = findPredecessors(routine);
    while (!work.empty()) {
        const Definition definition = definitions[work.back()];
        work.pop_back();
        if (definition.op != nullptr) forEachUse(routine, *definition.op, need);
        if (definition.block == kNoBlock) continue;
        for (const BlockId from : predecessors[definition.block])
            need(routine.blocks[from].arguments[definition.parameter]);
    }
    return needed;
}

// The result and the carry are dropped one by one, and the operation only once it has neither.
void dropUnneededResults(Routine& routine, Op& op, const std::vector<bool>& needed) {
    const bool gaveCarry = op.carryOut != kNone;
    forEachDefinition(routine, op, [&](Value& value) {
        if (!needed[value]) value = kNone;
    });
    if (op.call != kNoCall)
        std::erase_if(routine.calls[op.call].memoryResults,
                      [](const PassedInMemory& passed) { return passed.value == kNone; });
    if (op.result != kNone) return;

    // The carry of x + k  ->  that of x - (256 - k). A cmp gives that in any register, with no clc, and keeps x. Both
    // say whether x >= 256 - k. For k = 0 that is no byte.
    if (gaveCarry && op.code == Code::Add && isLiteral(op.b) && op.b != 0 && op.carryIn == 0) {
        op.code = Code::Subtract;
        op.b = 256 - op.b;
        op.carryIn = 1;
    }
    if (op.carryOut == kNone && !hasEffects(routine, op)) op.code = Code::Removed;
}

}  // namespace

void removeDeadCode(Routine& routine) {
    const std::vector<bool> needed = findNeeded(routine);
    for (Block& block : routine.blocks) {
        for (Op& op : block.ops) dropUnneededResults(routine, op, needed);
        eraseRemoved(block);

        size_t kept = 0;
        for (size_t i = 0; i < block.arguments.size(); ++i)
            if (needed[routine.blocks[block.successors[0]].parameters[i]]) block.arguments[kept++] = block.arguments[i];
        block.arguments.resize(kept);
    }

    // Only now, because the arguments were matched with them by position.
    for (Block& block : routine.blocks) std::erase_if(block.parameters, [&](Value value) { return !needed[value]; });
}

}  // namespace poly8::mos6502
