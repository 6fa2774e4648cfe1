// Whether a place in memory can change while a loop runs. If it cannot, a load of it is loop-invariant.
#pragma once

#include <vector>

#include "backends/analysis/function/loops.hpp"
#include "backends/opt/context.hpp"

namespace poly8::opt {

class LoopWrites {
public:
    LoopWrites(const Function& function, const Loop& loop);

    // `access` is a Load or Store whose address is the same on every trip.
    bool mayChange(const Context& context, const Function& function, const Instruction& access) const;

private:
    std::vector<ValueId> writers;  // the loop's stores and calls, inner loops included
    bool hasTooMany = false;
};

}  // namespace poly8::opt
