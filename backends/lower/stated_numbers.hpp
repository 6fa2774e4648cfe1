// What the source states of the numbers in an address: the bounds of a loop's variable, and the constants from which a
// pointer starts. The layout keeps off the memory that they reach. These are no proofs, so no code may rely on them.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

struct Bounds {
    int64_t lowest = 0;
    int64_t highest = 0;
};

// The address that a call or a jump gives as a number, if it does.
std::optional<uint32_t> numberCalled(const ir::Module& module, const ir::Function& function,
                                     const ir::Instruction& call);

// Arguments must still be operands of their calls.
class StatedNumbers {
public:
    explicit StatedNumbers(Lowering& lowering);

    // Of a value that is made of constants and the variables of loops with constant bounds.
    std::optional<Bounds> boundsOf(FunctionId id, ValueId value, int depth = 0) const;

    // Of a variable that only starts from constants and steps, or of a parameter, whose other arguments are left out.
    const std::vector<int64_t>& startsOf(SymbolId variable, int depth = 0);

    // Whether the variable that this load reads is stepped upwards in the same block, as in `@(p) = 0` and `p++`.
    bool walks(FunctionId id, ValueId load) const {
        return steps.contains({id, module[id][load].block, module[id][load].symbol});
    }

private:
    struct Value {
        FunctionId function = FunctionId::None;
        ValueId id = ValueId::None;
    };

    void findLoopVariables(FunctionId id, const std::vector<CountedLoop>& loops);
    bool addStarts(Value value, std::vector<int64_t>& found, int depth);

    const ir::Module& module;
    std::map<std::pair<FunctionId, ValueId>, Bounds> loopVariables;  // by Load
    std::map<SymbolId, const sema::Variable*> plainScalars;          // the program's own, with no address taken
    std::map<SymbolId, std::vector<Value>> stored;                   // by variable
    std::map<SymbolId, std::vector<Value>> calls;                    // by callee
    std::map<SymbolId, std::vector<int64_t>> starts;
    std::set<std::tuple<FunctionId, BlockId, SymbolId>> steps;
};

}  // namespace poly8::lower
