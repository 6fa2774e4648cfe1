// Estimates the numbers that go into an address, from what the source plainly states. fixed_writes.cpp uses them to
// work out which memory a store reaches, so that the layout can keep the program off it.
//
//     for i in 0 to 39  @($0400 + i * 2) = 0          `i * 2` lies between 0 and 78
//     uword cursor = $3000  ...  cursor++              `cursor` starts from $3000
//
// These are no proofs: a loop's variable may be changed by a call, for instance. So no code may be generated from them.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// Both ends are included.
struct Bounds {
    int64_t lowest = 0;
    int64_t highest = 0;
};

// The address that a call or a jump gives as a number, if it does: that of an extsub, or one as in `call($c000)`.
std::optional<uint32_t> constantCallTarget(const ir::Module& module, const ir::Function& function,
                                           const ir::Instruction& call);

// It must be used while arguments are still the operands of their calls. applyConventions, a later pass, turns some of
// them into stores to the callee's variables.
class AddressEstimates {
public:
    explicit AddressEstimates(Lowering& lowering);

    // Of a value that is made only of constants and the variables of loops with constant bounds.
    std::optional<Bounds> boundsOf(FunctionId id, ValueId value, int depth = 0) const;

    // The constants that a variable is set to, if it is otherwise only stepped. Empty if it may get any other value.
    // For a parameter, the arguments that are not known are just left out.
    const std::vector<int64_t>& startValuesOf(SymbolId variable, int depth = 0);

    // Whether the variable that this Load reads has a constant added in the same block, as in `@(p) = 0` and `p++`.
    bool isSteppedNearby(FunctionId id, ValueId load) const {
        return steps.contains({id, module[id][load].block, module[id][load].symbol});
    }

private:
    struct ValueIn {
        FunctionId function = FunctionId::None;
        ValueId id = ValueId::None;
    };

    void findLoopVariables(FunctionId id, const std::vector<CountedLoop>& loops);
    void findStoresAndCalls(FunctionId id);
    bool addStartValues(ValueIn value, std::vector<int64_t>& found, int depth);

    const ir::Module& module;
    std::map<std::pair<FunctionId, ValueId>, Bounds> loopVariables;  // by Load

    // The variables whose every store is in sight: the program's own scalars whose address is not taken.
    std::map<SymbolId, const sema::Variable*> tracked;
    std::map<SymbolId, std::vector<ValueIn>> storedValues;  // by tracked variable
    std::set<std::tuple<FunctionId, BlockId, SymbolId>> steps;
    std::map<SymbolId, std::vector<ValueIn>> calls;        // by callee
    std::map<SymbolId, std::vector<int64_t>> startValues;  // the cache of startValuesOf
};

}  // namespace poly8::lower
