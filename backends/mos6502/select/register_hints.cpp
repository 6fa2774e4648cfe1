// Both hints come from counting uses. They only steer the search, so a bad one costs quality and no more. Neither
// carries anything from block to block in a *pinned* routine: one that has assembly or labels, by which control may
// enter its blocks with unknown registers.
//
// A register is *dirty* if its value is not in memory yet, and else *clean*. The Values 0 to 255 are those literals.
#include "backends/mos6502/select/register_hints.hpp"

namespace poly8::mos6502 {
namespace {

// How much one loop wants a value in an index register: the frequencies of its uses there.
struct Demand {
    float forEither = 0;
    float forYOnly = 0;       // as the index of a pointer
    bool isAssigned = false;  // in the loop, so it comes round the back edge dirty
};

using Demands = std::map<Value, Demand>;

// Only what is there when the loop is entered can be in its entry state: a literal, or a Variable that is live into the
// header. The index kNone, of an access that has none, is neither. A counter is wanted in X or Y as an index is, since
// it can be stepped there in 2 cycles.
void addDemands(const Routine& routine, const Liveness& liveness, BlockId header, const Block& block, float frequency,
                Demands& demands) {
    const auto isThereAtEntry = [&](Value value) { return isLiteral(value) || liveness.isLiveIn(header, value); };
    for (const Op& op : block.ops) {
        forEachAccess(routine, op, [&](const Access& access) {
            if (!isThereAtEntry(access.index)) return;
            Demand& demand = demands[access.index];
            (access.isIndirect() ? demand.forYOnly : demand.forEither) += frequency;
        });
        if ((stepsCounter(op) || isWordStep(op)) && isThereAtEntry(op.a)) demands[op.a].forEither += frequency;
        forEachDefinition(routine, op, [&](Value value) {
            if (liveness.isLiveIn(header, value)) demands[value].isAssigned = true;
        });
    }
}

// kNone if nothing wants the register.
Value mostWanted(const Demands& demands, Register which, Value taken) {
    Value best = kNone;
    float bestWorth = 0;
    for (const auto& [value, demand] : demands) {
        const float worth = demand.forEither + (which == Y ? demand.forYOnly : 0);
        if (value == taken || worth <= bestWorth) continue;
        best = value;
        bestWorth = worth;
    }
    return best;
}

CpuState stateFor(const Demands& demands, Register firstPick, Register secondPick) {
    CpuState state;
    state.held[firstPick] = mostWanted(demands, firstPick, kNone);
    state.held[secondPick] = mostWanted(demands, secondPick, state.held[firstPick]);

    // A counter that had to be clean at the header would be stored in every round.
    for (const Register which : {X, Y})
        if (state.held[which] != kNone && demands.at(state.held[which]).isAssigned) state.dirty |= bitOf(which);
    return state;
}

}  // namespace

std::vector<LiteralSet> findLiteralsWorthKeeping(const Routine& routine, const FlowGraph& flow) {
    // By block. `loaded` has the literals that go into a register, which a second operand does not.
    std::vector<LiteralSet> kept(routine.blocks.size());
    std::vector<LiteralSet> loaded(routine.blocks.size());
    std::vector<LiteralSet> loadedInLoop(routine.blocks.size());  // by header

    for (const BlockId id : flow.order) {
        const auto noteLoad = [&](Value value) {
            if (!isLiteral(value)) return;

            // Within one block, remembering a literal pays only if it is loaded twice.
            if (loaded[id][value]) kept[id].set(value);
            loaded[id].set(value);
        };
        for (const Op& op : routine.blocks[id].ops) {
            noteLoad(op.a);
            // An index is kept even after one use, since the next one is often an iny away.
            forEachAccess(routine, op, [&](const Access& access) {
                noteLoad(access.index);
                if (isLiteral(access.index)) kept[id].set(access.index);
            });
            if (op.call != kNoCall) std::ranges::for_each(routine.calls[op.call].arguments, noteLoad);
        }
        if (flow[id].loop != kNoBlock) loadedInLoop[flow[id].loop] |= loaded[id];
    }
    if (routine.isPinned) return kept;

    // A block also keeps what a successor loads, and what the next round of its loop does.
    for (const BlockId id : flow.order) {
        if (flow[id].loop != kNoBlock) kept[id] |= loadedInLoop[flow[id].loop];
        for (const BlockId next : flow[id].successors) kept[id] |= loaded[next];
    }
    return kept;
}

std::map<BlockId, std::vector<CpuState>> suggestLoopStates(const Routine& routine, const FlowGraph& flow,
                                                           const Liveness& liveness) {
    if (routine.isPinned) return {};

    // A block counts for every loop around it.
    std::map<BlockId, Demands> demandsByLoop;
    for (const BlockId id : flow.order)
        for (BlockId loop = flow[id].loop; loop != kNoBlock; loop = flow[loop].outerLoop)
            addDemands(routine, liveness, loop, routine.blocks[id], flow[id].frequency, demandsByLoop[loop]);

    // It is left to the search which of the two registers should have the first pick.
    std::map<BlockId, std::vector<CpuState>> states;
    for (const auto& [loop, demands] : demandsByLoop) states[loop] = {stateFor(demands, Y, X), stateFor(demands, X, Y)};
    return states;
}

}  // namespace poly8::mos6502
