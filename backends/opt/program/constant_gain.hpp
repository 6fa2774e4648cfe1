// Estimates what a function saves when some of its arguments are known.
#pragma once

#include <map>
#include <vector>

#include "backends/opt/policy.hpp"

namespace poly8::opt {

struct Saving {
    int size = 0;
    double time = 0;  // for one call

    Saving& operator+=(const Saving& other) {
        size += other.size;
        time += other.time;
        return *this;
    }
};

class ConstantGain {
public:
    ConstantGain(const Module& module, const Policy& policy) : module(module), policy(policy) {}

    // If the argument is a constant or an address. The callee must not change after the first question.
    Saving of(const Function& caller, const Instruction& call, size_t argument);

private:
    const Module& module;
    const Policy& policy;
    std::map<SymbolId, std::vector<Saving>> byParameter;
};

}  // namespace poly8::opt
