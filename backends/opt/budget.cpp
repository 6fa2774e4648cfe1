// The budget grows with the program's estimated size, and the price of a byte with its estimated running time, so
// that the same constants serve small and large programs. They are tuned, not derived.
//
// Sizes are estimated bytes, and the unit of time is what one byte of code takes. `calls` has each function's estimated
// calls in one run of the program, and `runs` each block's for one call. `eightBit` means the 6502.
#include "backends/opt/budget.hpp"

#include "backends/analysis/function/loops.hpp"

namespace poly8::opt {
namespace {

// On the 6502, -O2 may add these bytes, so that a small program can afford an unrolled loop or two, plus this share
// of the program. Once they are spent, only changes that shrink the code are made.
constexpr int kBaseBytes = 450;
constexpr int kPercentOfProgram = 15;

// The share of the whole running time that each added byte must save: 1% is worth 500 bytes.
constexpr double kLeastGainPerByte = 2e-5;

// The other CPUs are not confined to 64 KB. They get this many times the bytes, at that fraction of the price.
constexpr int kLargeMemoryFactor = 3;

}  // namespace

Budget growthBudget(const Module& module, const Policy& policy, const std::vector<double>& calls) {
    int size = 0;
    double time = 0;
    for (const FunctionId id : module.functionIds()) {
        const Function& function = module[id];
        if (function.kind != FunctionKind::Code) continue;

        const Dominators dominators(function);
        const std::vector<double> runs = blockFrequencies(function, dominators, Loops(function, dominators));
        size += policy.sizeOf(function);
        for (const BlockId block : dominators.order())
            time += calls[index(id)] * runs[index(block)] * policy.timeOf(function, block);
    }

    const int factor = policy.eightBit ? 1 : kLargeMemoryFactor;
    return {.bytes = std::min(factor * (kBaseBytes + size * kPercentOfProgram / 100), module.settings.allowance.bytes),
            .leastGainPerByte = time * kLeastGainPerByte / factor};
}

}  // namespace poly8::opt
