// Puts one variable at a time into SSA form. Phis go on the iterated dominance frontier of its definitions (Cytron
// et al.), but only where a question finds that one is needed.
#pragma once

#include <vector>

#include "backends/analysis/function/control_flow.hpp"
#include "backends/opt/names.hpp"

namespace poly8::opt {

class SsaBuilder {
public:
    SsaBuilder(Function& function, const Dominators& dominators);

    // Starts on another variable, which holds `initial` until it is defined.
    void begin(ValueId initial);
    // The value when the block ends. All definitions come before the first question.
    void define(BlockId block, ValueId value);
    ValueId atEntry(BlockId block);
    ValueId atEnd(BlockId block);

private:
    // A field counts only if its stamp is the current variable's.
    struct State {
        uint32_t definedStamp = 0;
        uint32_t mergeStamp = 0;
        uint32_t enteringStamp = 0;
        ValueId defined = ValueId::None;
        ValueId entering = ValueId::None;
    };

    void findMerges();
    ValueId search(BlockId block);

    Function& function;
    const Dominators& dominators;
    std::vector<std::vector<BlockId>> frontiers;
    std::vector<State> states;
    std::vector<BlockId> unexpanded;
    std::vector<BlockId> path;
    std::vector<ValueId> unfilled;
    ValueId initial = ValueId::None;
    uint32_t stamp = 0;
};

}  // namespace poly8::opt
