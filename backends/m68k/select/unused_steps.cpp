// Dead code elimination over virtual registers. Selection computes a value even if every user then takes something else
// in its place, such as the word inside a widened long, and hoisting leaves old copies of constants behind.
//
// It is mark and sweep over whole registers, without regard to control flow: a register is needed if a step with a side
// effect mentions it, or a step that writes a needed register does. So a counter that only feeds itself goes too.
//
// A step is one two-address instruction, `target = target OP source`, and a Place is one of its operands.
#include <algorithm>

#include "backends/m68k/form/mentions.hpp"
#include "backends/m68k/passes.hpp"

namespace poly8::m68k {
namespace {

// The virtual register whose new value is the step's only effect, or else kNoRegister. Flags do not count: before
// allocation they are read only from comparisons and calls, which write no virtual register.
Register soleResultOf(const Step& step) {
    // A volatile read may be a device's. A source that moves its pointer is a pop. A Jmp through a table writes its
    // index register, and must not be taken for a step that does only that.
    const bool hasSideEffect = step.isVolatile() || step.source.movesPointer() || step.mnemonic == Mnemonic::Jmp;
    const bool writesVirtual = step.target.inVirtualRegister() && accessOfTarget(step).writes;
    return writesVirtual && !hasSideEffect ? step.target.base : kNoRegister;
}

// By Register.
std::vector<bool> findNeeded(const Routine& routine) {
    std::vector<std::vector<Register>> inputs(routine.registerCount);  // by Register: what it is computed from
    std::vector<Register> pending;
    for (const Port& result : routine.results) pending.push_back(result.place.base);
    for (const Block& block : routine.blocks) {
        for (const Step& step : block.steps) {
            const Register result = soleResultOf(step);
            std::vector<Register>& list = result == kNoRegister ? pending : inputs[result];
            for (const Mention& mention : mentionsOf(step)) list.push_back(mention.number);
        }
    }

    std::vector<bool> needed(routine.registerCount);
    while (!pending.empty()) {
        const Register number = pending.back();
        pending.pop_back();
        if (needed[number]) continue;

        needed[number] = true;
        pending.insert(pending.end(), inputs[number].begin(), inputs[number].end());
    }
    return needed;
}

}  // namespace

void removeUnusedSteps(Routine& routine) {
    const std::vector<bool> needed = findNeeded(routine);
    for (Block& block : routine.blocks) {
        std::erase_if(block.steps, [&](const Step& step) {
            const Register result = soleResultOf(step);
            return result != kNoRegister && !needed[result];
        });
    }
}

}  // namespace poly8::m68k
