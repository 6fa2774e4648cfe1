// The shapes of blocks and steps are checked first, because the checks of data flow run the same liveness analyses as
// the passes do, and those rely on the shapes.
//
// verify.hpp lists what is promised at each stage. A step is one two-address instruction, `target = target OP source`,
// and a Place is one of its operands. A lane is one of the three parts of a register (its low byte, the next byte, its
// upper word), or a group of flags. A Transfer records what a call or a return reads, gives and clobbers. A port is
// where a parameter or a result is passed. A function is pinned if it contains assembly or is entered at a label, so
// that control may arrive in it by ways that its edges do not show. A preheader is the one block outside a loop that
// leads into it.
#include "backends/m68k/form/verify.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "backends/m68k/form/mentions.hpp"
#include "backends/m68k/form/step_effects.hpp"
#include "backends/m68k/form/translate.hpp"
#include "support/internal_error.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

// The real registers whose values are needed. Only the lowest byte tells: steps do read undefined bytes above a value,
// as when a byte is moved as a word, but every value includes its register's lowest byte.
RegisterSet valuesIn(Lanes live) {
    RegisterSet set = 0;
    for (Register number = 0; number < kStackPointer; ++number)
        if ((live & lanesOf(number, Size::Byte)) != 0) set |= setOf(number);
    return set;
}

class Verifier {
public:
    Verifier(const Routine& routine, Stage stage, const Names& names, std::string_view after)
        : routine(routine), stage(stage), names(names), after(after) {}

    void run() {
        require(!routine.blocks.empty() && !routine.blocks[kEntryBlock].isRemoved(), "there is no entry block");
        forEachPort(routine, [&](const Port& port) { checkPlace(port.place); });
        forEachBlock([&](const Block& block) { checkShape(block); });
        checkOrder();

        if (stage == Stage::Virtual) {
            checkLoops();
            checkVirtualDefinitions();
            forEachBlock([&](const Block& block) { checkRealRegistersAreLocal(block); });
        } else {
            const std::vector<Lanes> liveOut = findLiveOut(routine);
            forEachBlock([&](const Block& block) { checkRealDataFlow(block, liveOut[blockNumber]); });
        }
    }

private:
    [[noreturn]] void fail(std::string_view problem) const {
        std::string where;
        if (blockNumber != kNone) where = fmt::format(" in b{}", blockNumber);
        if (stepNumber != kNone) where += fmt::format(", step {}", stepNumber + 1);

        const Span span = stepNumber == kNone ? Span{} : routine.blocks[blockNumber].steps[stepNumber].span;
        internalError(fmt::format("bad 68000 code after {}{}: {}\n{}", after, where, problem, print(routine, names)),
                      span);
    }

    void require(bool holds, std::string_view problem) const {
        if (!holds) fail(problem);
    }

    void requireNone(RegisterSet faulty, std::string_view problem) const {
        if (faulty != 0) fail(fmt::format("{} {}", registerName(std::countr_zero(faulty)), problem));
    }

    bool isBlock(uint32_t number) const {
        return number < routine.blocks.size() && !routine.blocks[number].isRemoved();
    }

    template <typename Check>
    void forEachBlock(Check check) {
        for (blockNumber = 0; blockNumber < routine.blocks.size(); ++blockNumber) {
            const Block& block = routine.blocks[blockNumber];
            if (block.isRemoved())
                require(block.successors.empty(), "a removed block has successors");
            else
                check(block);
        }
        blockNumber = kNone;
    }

    template <typename Check>
    void forEachStep(const Block& block, Check check) {
        for (stepNumber = 0; stepNumber < block.steps.size(); ++stepNumber) check(block.steps[stepNumber]);
        stepNumber = kNone;
    }

    // Shapes.

    void checkShape(const Block& block) {
        forEachStep(block, [&](const Step& step) {
            checkStep(step);
            const bool isLast = &step == &block.steps.back();
            require(!isLast || hasTrait(step.mnemonic, EndsBlock), "the block does not end in a terminator");
            require(isLast || !hasTrait(step.mnemonic, EndsBlock), "a terminator is not last in its block");
        });

        for (const uint32_t next : block.successors) require(isBlock(next), "a successor does not exist");
        require(hasRightSuccessors(block), "the successors do not suit the terminator");
        require(block.loop == kNone || block.loop < routine.loops.size(), "the block's loop does not exist");
        require(routine.pinned || !block.hasOutsideEntry, "only a pinned routine may be entered from outside");

        if (stage == Stage::Virtual && block.endsIn(Bcc)) {
            const Mnemonic before = block.steps.size() > 1 ? block.steps[block.steps.size() - 2].mnemonic : Nop;
            require(before == Cmp || before == Btst, "a conditional branch does not follow its comparison");
        }
    }

    static bool hasRightSuccessors(const Block& block) {
        const std::vector<uint32_t>& successors = block.successors;
        const Step& last = block.steps.back();
        if (last.jumpsThroughTable()) return !successors.empty();

        switch (last.mnemonic) {
            case Bra: return successors.size() == 1;
            // A Bcc with one destination is always made a Bra. A Dbcc cannot be, since it also counts.
            case Bcc: return successors.size() == 2 && successors[0] != successors[1];
            case Dbcc: return successors.size() == 2;
            default: return successors.empty();
        }
    }

    void checkStep(const Step& step) const {
        require(isStepMnemonic(step.mnemonic), "no step may have this mnemonic");
        checkTransfer(step);

        const bool isAssembly = step.mnemonic == Jsr && step.target.kind == Kind::None;
        const bool sourceIsRight = (step.source.kind != Kind::None) == hasTrait(step.mnemonic, HasSource);
        const bool targetIsRight = (step.target.kind != Kind::None) == hasTrait(step.mnemonic, HasTarget);
        require(sourceIsRight && (targetIsRight || isAssembly), "the operands do not suit the mnemonic");
        checkPlace(step.source);
        checkPlace(step.target);

        const bool needsSize = step.target.kind != Kind::None && step.transfer == kNone;
        require(!needsSize || step.size != Size::None, "the step has no size");
        require(step.target.kind != Kind::Immediate, "the target is a constant");
        require(!step.keepsUpper || step.mnemonic == Move, "only a move can keep the upper bytes");
        require(step.condition == Condition::T || hasTrait(step.mnemonic, Conditional), "the step takes no condition");

        // Before allocation any operands will do, since the allocator routes those that do not suit through registers.
        if (stage != Stage::Virtual) require(priceOf(step).has_value(), "the 68000 has no such instruction");
    }

    void checkTransfer(const Step& step) const {
        const bool needsOne = step.mnemonic == Jsr || step.mnemonic == Rts;
        if (step.transfer == kNone) return require(!needsOne, "a call or a return has no transfer");

        require(needsOne || step.mnemonic == Jmp, "only a call, a return or a jump has a transfer");
        require(step.transfer < routine.transfers.size(), "the transfer does not exist");

        const Transfer& transfer = routine.transfers[step.transfer];
        require(transfer.maySave || transfer.saved.empty(), "values are saved around a call that uses the stack");
        for (const Port& port : transfer.saved) checkPlace(port.place);
    }

    void checkPlace(const Place& place) const {
        const bool baseIsRight = (place.base != kNoRegister) == (place.isRegister() || place.isThroughRegister());
        const bool indexIsRight = (place.index != kNoRegister) == (place.kind == Kind::Indexed);
        require(baseIsRight && indexIsRight, "an operand's registers do not suit its mode");

        for (const Register number : {place.base, place.index}) {
            if (!isVirtual(number)) continue;
            require(stage == Stage::Virtual, "a virtual register is left after allocation");
            require(number < routine.registerCount, "a virtual register does not exist");
        }
    }

    void checkOrder() {
        // There is no order before the blocks are laid out.
        if (routine.order.empty()) return;
        require(routine.order[0] == kEntryBlock, "the layout does not start with the entry");

        std::vector<uint32_t> listings(routine.blocks.size());
        for (const uint32_t number : routine.order) {
            require(isBlock(number), "the layout lists a block that does not exist");
            ++listings[number];
        }
        forEachBlock([&](const Block&) { require(listings[blockNumber] == 1, "the layout must list the block once"); });
    }

    // Before allocation.

    void checkLoops() {
        for (uint32_t number = 0; number < routine.loops.size(); ++number) {
            const Loop& loop = routine.loops[number];
            require(loop.parent == kNone || loop.parent < number, "a loop comes before its parent");
            require(isBlock(loop.header) && routine.blocks[loop.header].loop == number, "a loop lacks its header");
        }

        const auto predecessors = routine.predecessors();
        for (uint32_t number = 0; number < routine.loops.size(); ++number) {
            const Loop& loop = routine.loops[number];
            if (loop.preheader == kNone) continue;

            std::vector<uint32_t> entries = predecessors[loop.header];
            std::erase_if(entries, [&](uint32_t block) { return routine.contains(number, block); });
            require(entries == std::vector{loop.preheader}, "a preheader is not its loop's only way in");
            require(routine.blocks[loop.preheader].endsIn(Bra), "a preheader does not end in bra");
        }

        forEachBlock([&](const Block&) { checkExitsInto(predecessors[blockNumber]); });
    }

    // The allocator stores a loop's values at the start of the block where the loop is left. Control that came there
    // another way would store registers that hold something else.
    void checkExitsInto(const std::vector<uint32_t>& predecessors) const {
        std::vector<uint32_t> loopsLeft;
        for (const uint32_t from : predecessors)
            for (uint32_t loop = routine.blocks[from].loop; loop != kNone && !routine.contains(loop, blockNumber);
                 loop = routine.loops[loop].parent)
                if (routine.loops[loop].preheader != kNone && std::ranges::count(loopsLeft, loop) == 0)
                    loopsLeft.push_back(loop);

        for (const uint32_t loop : loopsLeft)
            for (const uint32_t from : predecessors)
                require(routine.contains(loop, from), "a loop's exit is also reached from outside the loop");
    }

    void checkVirtualDefinitions() {
        const auto liveIn = findLiveIn(routine);
        const auto isParameter = [&](Register number) {
            return std::ranges::any_of(routine.parameters, [&](const Port& port) { return port.place.is(number); });
        };

        // Whatever is live into the entry has a path to a use on which nothing writes it. forEachBlock() only makes the
        // message name the block.
        forEachBlock([&](const Block&) {
            if (blockNumber != kEntryBlock) return;
            for (const Register number : liveIn[kEntryBlock])
                if (!isParameter(number)) fail(registerName(number) + " is read before it is written");
        });
    }

    void checkRealRegistersAreLocal(const Block& block) {
        RegisterSet defined = blockNumber == kEntryBlock ? registersIn(routine.receives) : 0;
        const auto requireDefined = [&](RegisterSet read) {
            requireNone(read & kAllRegisters & ~defined,
                        "is read, but is not set since the block's start or last call");
        };

        forEachStep(block, [&](const Step& step) {
            for (const Mention& mention : mentionsOf(step)) {
                if (isVirtual(mention.number)) continue;
                if (!mention.kills) requireDefined(setOf(mention.number));
                defined |= setOf(mention.number);
            }
            if (step.transfer == kNone) return;

            requireDefined(registersIn(routine.transfers[step.transfer].reads));

            // Even a register that the callee leaves alone counts as lost: the interference graph follows no real
            // register across a call.
            defined = registersIn(routine.transfers[step.transfer].gives);
        });
    }

    // After allocation.

    void checkRealDataFlow(const Block& block, Lanes liveOut) {
        const std::vector<Lanes> liveAfter = liveAfterSteps(routine, block, liveOut);

        if (blockNumber == kEntryBlock) {
            RegisterSet received = registersIn(routine.receives);
            for (const Port& parameter : routine.parameters)
                if (parameter.place.isRegister()) received |= setOf(parameter.place.base);

            const Lanes liveIn = effectsOf(routine, block.steps[0]).liveBefore(liveAfter[0]);
            requireNone(valuesIn(liveIn) & ~received, "is read before it is written");
        }

        // Until saves.cpp has added the pushes and pops, values do stay in registers that a call clobbers.
        if (stage != Stage::Saved) return;
        forEachStep(block, [&](const Step& step) {
            if (step.mnemonic != Jsr) return;

            const Transfer& call = routine.transfers[step.transfer];
            const RegisterSet destroyed = call.clobbers & ~registersIn(call.gives);
            requireNone(valuesIn(liveAfter[stepNumber]) & destroyed, "is live across a call that clobbers it");
        });
    }

    const Routine& routine;
    const Stage stage;
    const Names& names;
    const std::string_view after;

    // What is being checked, for the message.
    uint32_t blockNumber = kNone;
    uint32_t stepNumber = kNone;
};

}  // namespace

void verify(const Routine& routine, Stage stage, const Names& names, std::string_view after) {
    Verifier(routine, stage, names, after).run();
}

}  // namespace poly8::m68k
