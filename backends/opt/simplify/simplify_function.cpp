// Three passes feed each other here. The simplifier decides branches and leaves operations unused; folding a branch
// leaves phis with one operand, for the simplifier; and removing dead code empties blocks, and leaves values with a
// single use, which many of the simplifier's rules ask for.
#include "backends/opt/simplify/simplify_function.hpp"

#include "backends/opt/rewrite/renumber.hpp"
#include "backends/opt/simplify/dead_code.hpp"
#include "backends/opt/simplify/simplifier.hpp"
#include "backends/opt/simplify/simplify_control_flow.hpp"

namespace poly8::opt {
namespace {

// Of the simplifier. It bounds the compile time; what is left then waits for the clean-up after the next pass.
constexpr int kMostRounds = 3;

// More than a third of the value numbers belong to removed instructions, for which every analysis pays. `interned` has
// the constants and addresses, which stand in no block.
bool isWorthRenumbering(const Function& function) {
    const size_t inUse = instructionCount(function) + function.interned.size();
    return 2 * function.values.size() > 3 * inUse;
}

}  // namespace

void simplifyFunction(const Context& context, Function& function, Effort effort) {
    // What the last pass has left behind would count as uses, and so hold rules back.
    removeDeadCode(context, function);
    simplifyControlFlow(function);

    for (int round = 0; round < kMostRounds; ++round) {
        // The range analysis is the costly part, so only the first round has it.
        const Effort roundEffort = round == 0 ? effort : Effort::Quick;
        if (!Simplifier(context, function, roundEffort).run()) break;

        removeDeadCode(context, function);
        const bool blocksChanged = simplifyControlFlow(function);
        if (blocksChanged) removeDeadCode(context, function);

        // One walk simplifies its own results. Another is needed only for changed blocks, or for the conversions that
        // a round with ranges adds to narrowed phis after its walk.
        if (!blocksChanged && roundEffort == Effort::Quick) break;
    }

    if (isWorthRenumbering(function)) renumber(function);
}

}  // namespace poly8::opt
