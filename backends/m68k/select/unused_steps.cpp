// Selection makes a value even where every user then folds it into an operand. This drops all the steps that make a
// virtual register which nothing needs.
#include <algorithm>

#include "backends/m68k/passes.hpp"

namespace poly8::m68k {
namespace {

// The virtual register that is the step's only effect, if there is one.
Register productOf(const Step& step) {
    const bool isPlain = !step.isVolatile() && !step.source.steps() && step.mnemonic != Mnemonic::Jmp;
    return isPlain && step.target.isRegister() && isVirtual(step.target.base) && accessOfTarget(step).writes
               ? step.target.base
               : kNoRegister;
}

}  // namespace

void removeUnusedSteps(Routine& routine) {
    std::vector<std::vector<Register>> inputs(routine.registerCount);
    std::vector<Register> pending;
    for (const Port& result : routine.results) pending.push_back(result.place.base);
    for (const Block& block : routine.blocks) {
        for (const Step& step : block.steps) {
            const Register product = productOf(step);
            for (const Mention& mention : mentionsOf(step))
                (product == kNoRegister ? pending : inputs[product]).push_back(mention.number);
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
    for (Block& block : routine.blocks)
        std::erase_if(block.steps,
                      [&](const Step& step) { return productOf(step) != kNoRegister && !needed[productOf(step)]; });
}

}  // namespace poly8::m68k
