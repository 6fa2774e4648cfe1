// Under run-time checks, a store that reaches `const` data by way of its address stops the program.
//
// poly8's VM and simulators watch that memory themselves, and so also see the stores of assembly. The tests that are
// compiled in here serve an image on its real machine. They also keep the optimizer, which knows that such data never
// changes, from dropping a store before it is seen.
#pragma once

#include <utility>
#include <vector>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// Marks the `const` data, and reaches the routine that reports a store if the address of any is taken.
void reachConstantGuards(Lowering& lowering);

// Guards the stores of compiled code, and the calls of library::kMemoryWriters.
class ConstantGuards {
public:
    // While a call's arguments are still its operands.
    explicit ConstantGuards(Lowering& owner);

    // Once the program is complete, so that all pointers can be followed.
    void insert();

private:
    void markDestination(ir::Function& function, ValueId call, FunctionId id);

    Lowering& lowering;
    std::vector<SymbolId> reachable;  // the `const` data that a pointer may lead to

    // For each such call, a Load from its destination. It is there only to be followed, as any access is.
    std::set<std::pair<FunctionId, ValueId>> markers;
};

}  // namespace poly8::lower
