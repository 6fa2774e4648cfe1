// Next uses are found by walking each block backwards once. That walk is recorded as a list of updates, so that the
// search, which goes forwards and many times over, can ask for any value's next use in constant time.
//
// The costs are a guess at what a register's contents will save or cost later, by which the beam search ranks its
// states. A Variable is a virtual register of one byte, and its *home* is the byte of memory that holds it while no
// register does. A register is *dirty* if it holds a Variable that is not at its home. The Values 0 to 255 are those
// literals. kNone, an absent operand, has an entry in the tables by Value, which is written but never asked for.
//
// A *step* is one operation, or a block's entry. Steps are numbered by the backward walk, so they count down as the
// search goes on. enter() goes to a block's entry, and advance() past one operation. A Need says where a use wants the
// value: as an Operand, in an Index register, or at its Home. `usualNeeds` has each value's Need for when its next use
// is in another block.
#include "backends/mos6502/select/lookahead.hpp"

#include <algorithm>

namespace poly8::mos6502 {
namespace {

// The cost model, in eighths of a load or a store. These numbers are heuristics. Read each as a chance in eight:
//
// - `saving` is the chance that the value is still in this register at its next use, and is of use there. That saves a
//   load.
// - `ifDirty` is the chance that it loses the register first, or is needed in memory. A dirty value then costs a store.
struct Outlook {
    int saving;
    int ifDirty;
};

// A literal is never dirty, and loading one is cheap.
constexpr Outlook kLiteralForLater{1, 0};  // its next use is in another block
constexpr Outlook kLiteralIdleInA{2, 0};   // other operations come first, and most of them need A
constexpr Outlook kLiteralAboutToServe{4, 0};

// A value that is wanted in memory gains next to nothing from a register, and if it is dirty the store is certain: 9
// less the saving of 1 is one whole store.
constexpr Outlook kWantedAtHome{1, 9};

// A keeps a value only until the next operation.
constexpr Outlook kInAForNextOperation{8, 3};
constexpr Outlook kInAToBeMoved{3, 3};  // it is wanted as an index, or in the next block: it may need a transfer
constexpr Outlook kInAForLater{1, 6};

// X and Y keep their values much longer, but only an index is used right there.
constexpr Outlook kIndexSoon{8, 3};
constexpr Outlook kIndexLater{6, 3};
constexpr Outlook kOperandSoon{3, 4};  // txa is a little cheaper than lda
constexpr Outlook kOperandLater{2, 4};
constexpr Outlook kOperandInAnotherBlock{2, 7};

// In operations: a next use within this distance is "soon".
constexpr uint32_t kSoon = 4;

// A value that is in A as well as in X or Y saves a little more than in the better of the two alone.
constexpr int kSavingOfCopyInA = 1;

}  // namespace

Lookahead::Lookahead(const Routine& routine, const FlowGraph& flow)
    : blockSteps(routine.blocks.size()),
      firstUpdates{0},  // there is no step 0, so that a Use of that step lies in no block
      nextUses(routine.values.size()),
      usualNeeds(routine.values.size()) {
    for (const BlockId id : flow.order) {
        const Block& block = routine.blocks[id];
        const size_t firstOfBlock = updates.size();
        blockSteps[id].terminator = step + 1;
        for (auto op = block.ops.rbegin(); op != block.ops.rend(); ++op) recordOperation(routine, *op);

        // The block's entry is a step too. Its updates set every value that the block mentions to its first use there.
        const size_t endOfBlock = updates.size();
        beginStep();
        blockSteps[id].entry = step;
        for (size_t i = firstOfBlock; i < endOfBlock; ++i) {
            const Value value = updates[i].value;
            updates.push_back({value, nextUses[value]});
        }
    }
    firstUpdates.push_back(static_cast<uint32_t>(updates.size()));
}

void Lookahead::beginStep() {
    firstUpdates.push_back(static_cast<uint32_t>(updates.size()));
    ++step;
}

// The walk goes backwards, so `nextUses` has the uses after this operation. Those are recorded, and then replaced.
void Lookahead::recordOperation(const Routine& routine, const Op& op) {
    beginStep();
    const auto record = [&](Value value) {
        if (value != kNone) updates.push_back({value, nextUses[value]});
    };
    forEachDefinition(routine, op, record);
    forEachUse(routine, op, record);

    // A value that is an index anywhere counts as one everywhere, since that is where a register gains most.
    const auto use = [&](Value value, Need need) {
        nextUses[value] = {step, need};
        if (usualNeeds[value] != Need::Index && need != Need::Operand) usualNeeds[value] = need;
    };

    // Every use is first taken for an operand, and the special ones are then corrected. A Flush stores a Variable to
    // its home, a counter can be an inx or a dey, and the halves of a pointer are read from memory by (zp),y.
    forEachUse(routine, op, [&](Value value) { use(value, Need::Operand); });
    if (op.code == Code::Flush) use(op.a, Need::Home);
    if (stepsCounter(op)) use(op.a, Need::Index);
    forEachAccess(routine, op, [&](const Access& access) {
        use(access.index, Need::Index);
        use(access.low, Need::Home);
        use(access.high, Need::Home);
    });
    if (op.call != kNoCall)
        for (const PassedInMemory& passed : routine.calls[op.call].memoryArguments) use(passed.value, Need::Home);
}

void Lookahead::enter(BlockId id) {
    // The selector asks about many entry states of one block in a row.
    const BlockSteps& steps = blockSteps[id];
    if (step == steps.entry && terminatorStep == steps.terminator) return;

    step = steps.entry + 1;
    terminatorStep = steps.terminator;
    advance();
}

void Lookahead::advance() {
    --step;
    for (uint32_t i = firstUpdates[step]; i < firstUpdates[step + 1]; ++i)
        nextUses[updates[i].value] = updates[i].nextUse;
}

int Lookahead::costOf(Value value, Register which, bool isDirty) const {
    const auto cost = [&](Outlook outlook) { return (isDirty ? outlook.ifDirty : 0) - outlook.saving; };

    // Steps count down, so the rest of this block is those below `step`, down to the terminator's. Any other number is
    // left over from another block, and says only that the next use is not here.
    const Use next = nextUses[value];
    const bool isInThisBlock = next.step >= terminatorStep && next.step < step;
    const bool isNext = isInThisBlock && step - next.step == 1;
    if (isLiteral(value)) {
        if (!isInThisBlock) return cost(kLiteralForLater);
        return cost(which == A && !isNext ? kLiteralIdleInA : kLiteralAboutToServe);
    }

    // A use in memory counts only in this block. From further away it is too unsure to charge a store for.
    const Need need = isInThisBlock ? next.need : usualNeeds[value];
    if (need == Need::Home && isInThisBlock) return cost(kWantedAtHome);

    if (which == A) {
        const bool isAtBlockEnd = step == terminatorStep;
        if (isAtBlockEnd) return cost(kInAToBeMoved);
        if (isNext) return cost(need == Need::Index ? kInAToBeMoved : kInAForNextOperation);
        return cost(kInAForLater);
    }

    const bool isSoon = isInThisBlock && step - next.step <= kSoon;
    if (need == Need::Index) return cost(isSoon ? kIndexSoon : kIndexLater);
    if (!isInThisBlock) return cost(kOperandInAnotherBlock);
    return cost(isSoon ? kOperandSoon : kOperandLater);
}

int Lookahead::costOf(const CpuState& state) const {
    int total = 0;
    std::array<int, 3> costs{};  // by Register
    for (const Register which : kRegisters) {
        const Value value = state.held[which];
        if (value == kNone) continue;
        costs[which] = costOf(value, which, state.isDirty(which));
        total += costs[which];

        // A value in two registers is still loaded or stored only once, so the worse of the two is taken out again. A
        // copy in A also saves a txa or a tya, which one in the other index register does not.
        if (which != A && state.held[A] == value)
            total -= std::max(costs[A], costs[which]) + kSavingOfCopyInA;
        else if (which == Y && state.held[X] == value)
            total -= std::max(costs[X], costs[Y]);
    }
    return total;
}

}  // namespace poly8::mos6502
