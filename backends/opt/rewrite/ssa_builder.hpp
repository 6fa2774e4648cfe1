// Puts one variable at a time into SSA form: the caller says which blocks define it, and then asks what it holds at
// the places where it is used.
//
// Phis belong on the iterated dominance frontier of the definitions (Cytron et al., "Efficiently Computing Static
// Single Assignment Form and the Control Dependence Graph", 1991). Here one is made only when a query reaches it, so
// the result is pruned SSA without a liveness analysis.
#pragma once

#include <vector>

#include "backends/analysis/function/control_flow.hpp"
#include "backends/opt/names.hpp"

namespace poly8::opt {

// The blocks and edges must not change while it lives.
class SsaBuilder {
public:
    SsaBuilder(Function& function, const Dominators& dominators);

    // Starts on another variable, which holds `initialValue` until it is defined.
    void begin(ValueId initialValue);
    // What the variable holds at the end of the block. All definitions come before the first query.
    void define(BlockId block, ValueId value);

    // The queries. They may add phis.
    ValueId atEntry(BlockId block);
    ValueId atEnd(BlockId block);

private:
    // Each fact carries the number of the variable that it is about, and is void for any other. So begin() clears
    // nothing, and a variable costs time only in the blocks that it concerns.
    struct BlockState {
        uint32_t definedFor = 0;  // the block defines this variable, as `atEnd`
        uint32_t mergeFor = 0;    // the block is on this variable's iterated dominance frontier
        uint32_t cachedFor = 0;   // `atEntry` is known for this variable
        ValueId atEnd = ValueId::None;
        ValueId atEntry = ValueId::None;
    };

    bool defines(BlockId block) const { return states[index(block)].definedFor == variable; }
    void markIteratedFrontier();
    ValueId findReachingDefinition(BlockId block);

    Function& function;
    const Dominators& dominators;
    std::vector<std::vector<BlockId>> frontiers;  // by block: its dominance frontier
    std::vector<BlockState> states;               // by block

    uint32_t variable = 0;  // counts the calls of begin()
    ValueId initial = ValueId::None;
    std::vector<BlockId> frontierWorklist;  // defining blocks whose frontiers are not marked yet
    std::vector<ValueId> unfilledPhis;
    std::vector<BlockId> path;  // findReachingDefinition()'s, kept to save allocations
};

}  // namespace poly8::opt
