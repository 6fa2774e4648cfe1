// Estimates what a callee saves when some of its arguments are constants or addresses, as they become once it is
// inlined or specialized for a call. The inliner and cloneForConstants() weigh this against the cost of the copy.
#pragma once

#include <map>
#include <vector>

#include "backends/opt/policy.hpp"

namespace poly8::opt {

// In Policy's units.
struct Saving {
    int size = 0;
    double time = 0;  // in one call

    Saving& operator+=(const Saving& other) {
        size += other.size;
        time += other.time;
        return *this;
    }
};

// It remembers its estimates, so a callee must not change after the first question about it.
class ConstantGain {
public:
    ConstantGain(const Module& module, const Policy& policy) : module(module), policy(policy) {}

    // Nothing is saved by an argument that is neither a constant nor an address. Which constant it is does not matter.
    Saving ofArgument(const Function& caller, const Instruction& call, size_t number);

    // The sum over all arguments. What folds only if two of them are known is missed.
    Saving ofCall(const Function& caller, const Instruction& call);

private:
    const Module& module;
    const Policy& policy;
    std::map<SymbolId, std::vector<Saving>> savingsByCallee;  // and then by parameter
};

}  // namespace poly8::opt
