// Checks a Routine: first each block by itself, and then, over the whole graph, that every Variable is defined before
// it is used. Blocks that no root reaches are skipped, because the splitter leaves such blocks half built.
//
// routine.hpp states the rules. A *root* is a block at which control may arrive from outside. A Variable is a virtual
// register of one byte, and its *home* is the byte of memory that holds it while no register does. A Memory value
// stands for one load or store. The Values 0 to 255 are those literals, and kNone is an absent operand.
#include <fmt/core.h>

#include "backends/mos6502/forms/liveness.hpp"
#include "backends/mos6502/forms/text.hpp"
#include "backends/mos6502/forms/verify.hpp"
#include "support/internal_error.hpp"

namespace poly8::mos6502 {
namespace {

class RoutineVerifier {
public:
    RoutineVerifier(const ir::Module& whole, const Routine& checked, RoutineStage reached, std::string_view pass)
        : module(whole),
          routine(checked),
          stage(reached),
          after(pass),
          isDefined(checked.values.size()),
          isNamed(checked.values.size()) {}

    void run() {
        require(!routine.blocks.empty() && routine.blocks[kEntryBlock].isRoot, "the entry is no root");
        for (const Value parameter : routine.parameters)
            if (parameter != kNone) define(parameter);

        // The graph is walked here, and not by FlowGraph, which relies on the edges being sound.
        std::vector<bool> isReached(routine.blocks.size());
        std::vector<BlockId> work;
        for (BlockId id = 0; id < routine.blocks.size(); ++id)
            if (routine.blocks[id].isRoot) work.push_back(id);
        while (!work.empty()) {
            current = work.back();
            work.pop_back();
            if (isReached[current]) continue;
            isReached[current] = true;

            const Block& block = routine.blocks[current];
            checkShape(block);
            checkEdges(block);
            checkOperations(block);
            work.insert(work.end(), block.successors.begin(), block.successors.end());
        }

        checkDefinedBeforeUse();
    }

private:
    bool isSsa() const { return stage != RoutineStage::OutOfSsa; }

    void require(bool holds, std::string_view fault) const {
        if (holds) return;
        internalError(
            fmt::format("faulty 6502 routine after {}: in b{}, {}\n{}", after, current, fault, print(module, routine)),
            span);
    }

    void checkShape(const Block& block) const {
        require(!block.ops.empty(), "control reaches a removed block");
        for (const Op& op : block.ops) {
            require(op.code != Code::Removed, "a removed operation is left");
            require(has(op.code, Terminates) == (&op == &block.ops.back()), "there is not just one terminator, last");
        }
        require(isSsa() || block.parameters.empty(), "parameters are left out of SSA form");

        // A block that is a root only for its assembly may have some: the IR keeps them from living across that.
        const bool isEnteredFromOutside = current == kEntryBlock || block.label != ir::SymbolId::None;
        require(!isEnteredFromOutside || block.parameters.empty(), "the entry or a label has parameters");
    }

    void checkEdges(const Block& block) const {
        const Code exit = block.ops.back().code;
        require(hasRightTargetCount(exit, block.outcomes.size()), "the terminator has the wrong number of targets");
        require(exit == Code::Jump || block.arguments.empty(), "there are arguments but no jump");

        for (size_t number = 0; number < block.successors.size(); ++number) {
            const BlockId next = block.successors[number];
            require(next < routine.blocks.size() && next != kEntryBlock, "a target is the entry, or no block");
            require(std::ranges::count(block.successors, next) == 1, "a successor is listed twice");
            require(std::ranges::count(block.outcomes, number) != 0, "no outcome leads to a successor");
            require(routine.blocks[next].parameters.size() == block.arguments.size(),
                    "the arguments do not match the target's parameters");
        }
        for (const Value argument : block.arguments) require(isByte(argument), "an argument is no byte");
    }

    // Whether a register can hold it.
    bool isByte(Value value) const { return value != kNone && !routine.isMemory(value) && !routine.isCarry(value); }

    void define(Value value) {
        const bool mayRepeat = !isSsa() && routine.isVariable(value);
        require(routine.isVariable(value) || routine.isCarry(value), "a constant is defined");
        require(mayRepeat || !isDefined[value], "a value is defined twice");
        isDefined[value] = true;
    }

    void checkOperations(const Block& block) {
        for (const Value parameter : block.parameters) define(parameter);

        // There is one flag, so just one carry can wait at a time. Its use takes it.
        Value waitingCarry = kNone;
        for (const Op& op : block.ops) {
            span = op.span;
            checkOperands(op);
            checkMemory(op);
            if (op.call != kNoCall) checkCall(routine.calls[op.call]);
            forEachDefinition(routine, op, [&](Value value) { define(value); });

            if (routine.isCarry(op.carryIn)) {
                require(op.carryIn == waitingCarry, "a carry is used that the flag does not hold");
                waitingCarry = kNone;
            }
            if (clobbersCarry(op)) waitingCarry = op.carryOut;
        }
    }

    // Against the operation's row in ops.inc.
    void checkOperands(const Op& op) const {
        const int count = infoOf(op.code).operands;
        require((op.a != kNone) == (count >= 1) && (op.b != kNone) == (count >= 2), "wrong number of operands");
        require(!routine.isCarry(op.a) && !routine.isCarry(op.b), "a carry is used as a byte");
        require(has(op.code, HasCall) == (op.call != kNoCall), "an operation does not match its call");
        require(!isSsa() || !has(op.code, AfterCoalescing), "an operation does not belong in SSA form");

        const bool resultFits =
            has(op.code, Computes) && (routine.isVariable(op.result) || routine.isMemory(op.result));
        require(op.result == kNone || resultFits, "wrong result");

        // The literals 0 and 1 are a clc and a sec. A call may take a carry as an argument, but need not.
        const bool isCarryIn = op.carryIn <= 1 || routine.isCarry(op.carryIn);
        const bool carryInFits =
            op.carryIn == kNone ? !has(op.code, TakesCarry) : isCarryIn && has(op.code, TakesCarry | HasCall);
        require(carryInFits, "wrong carry in");
        require(op.carryOut == kNone || (clobbersCarry(op) && routine.isCarry(op.carryOut)), "wrong carry out");
    }

    void checkMemory(const Op& op) {
        const bool reads = routine.isMemory(op.a) || routine.isMemory(op.b);
        const bool writes = routine.isMemory(op.result);
        if (stage == RoutineStage::Unscheduled)
            require(op.code == Code::Copy ? !(reads && writes) : !reads && !writes,
                    "memory is folded before scheduling");
        require(!reads || has(op.code, FoldsLoads), "the operation cannot have a memory operand");
        require(!writes || op.code == Code::Copy || op.result == op.a, "a result goes to memory, but not in place");

        // An operation that changes memory in place names its one access twice.
        for (const Value operand : {op.a, op.b, op.result == op.a ? kNone : op.result}) {
            if (!routine.isMemory(operand)) continue;
            require(!isNamed[operand], "two operations name one access");
            isNamed[operand] = true;

            const Access& access = routine.access(operand);
            require(access.isAbsolute() ? !access.isIndirect() : isByte(access.index), "wrong index");
            if (access.isIndirect()) checkPointer(access.low, access.high);
        }
    }

    // The halves must have neighbouring homes, or else be tied to each other so that they get such homes.
    void checkPointer(Value low, Value high) const {
        const ValueInfo& first = routine.values[low];
        const ValueInfo& second = routine.values[high];
        const bool areTied = first.otherHalf == high && second.otherHalf == low && second.isHighHalf;
        const bool areNeighbours = first.hasHome && second.hasHome && second.address == first.address + 1;
        require(routine.isVariable(low) && routine.isVariable(high) && (areTied || areNeighbours),
                "the halves of a pointer are no pair");
    }

    void checkCall(const Call& call) const {
        for (const Value argument : call.arguments)
            require(argument == kNone || isByte(argument), "an argument is no byte");
        if (call.low != kNone) checkPointer(call.low, call.high);
        if (isSsa()) return;

        require(call.statusIn == kNone && call.statusOut == kNone, "the status byte does not go through the stack");
        for (const PassedInMemory& passed : call.memoryArguments)
            require(routine.isVariable(passed.value), "an argument in memory has no Variable for its cell");
    }

    // A Variable that is live into the entry or into a label has a path to a use on which nothing defines it. In SSA
    // form that is the same as a definition which does not dominate the use. Other roots are skipped: control enters
    // them only inside their assembly, across which the IR lets nothing live.
    void checkDefinedBeforeUse() {
        const FlowGraph flow(routine);
        const Liveness liveness(routine, flow);
        span = {};
        for (const BlockId id : flow.order) {
            current = id;
            if (id != kEntryBlock && routine.blocks[id].label == ir::SymbolId::None) continue;
            for (const Value value : liveness.liveIn[id])
                require(id == kEntryBlock && std::ranges::count(routine.parameters, value) != 0,
                        "a path starts here that uses a value before it is defined");
        }
    }

    const ir::Module& module;
    const Routine& routine;
    RoutineStage stage;
    std::string_view after;
    std::vector<bool> isDefined;  // by Value
    std::vector<bool> isNamed;    // by Memory value
    BlockId current = kEntryBlock;
    Span span;
};

}  // namespace

bool hasRightTargetCount(Code terminator, size_t count) {
    switch (terminator) {
        case Code::Jump: return count == 1;
        case Code::BranchSign:
        case Code::BranchCarry: return count == 2;
        case Code::BranchCompare: return count == 3;
        case Code::JumpTable: return count > 0;
        default: return count == 0;
    }
}

void verify(const ir::Module& module, const Routine& routine, RoutineStage stage, std::string_view after) {
    RoutineVerifier(module, routine, stage, after).run();
}

}  // namespace poly8::mos6502
