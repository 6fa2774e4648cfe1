// Copies blocks within a function, for jump threading, rotation and unrolling. Until finish(), an instruction that
// has copies stands for whichever of them ran last, so any number of regions can be copied before one repair.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "backends/opt/names.hpp"

namespace poly8::opt {

class Duplicator {
public:
    explicit Duplicator(Function& function) : function(function) {}

    // The edges from `sources` to the region's first block go to its copy instead. The copy's edges to the first
    // block go to the original. The first block must dominate the others, and none may itself be a copy.
    void duplicate(std::span<const BlockId> region, const std::vector<BlockId>& sources);
    BlockId copyOf(BlockId block) const;  // from the last duplicate(); the block itself if it was not in the region

    // Removes unreachable blocks and restores SSA form. True if anything was copied.
    bool finish();

private:
    ValueId copyOf(ValueId value) const;
    void connect(BlockId original, BlockId first);
    void takeEdges(BlockId first, const std::vector<BlockId>& sources);

    Function& function;
    std::vector<BlockId> blockCopies;
    std::vector<ValueId> valueCopies;
    std::vector<BlockId> lastRegion;
    std::vector<std::pair<ValueId, ValueId>> copies;  // original, copy
    bool copied = false;
};

// A copy of a function under a name of its own, beside the original. It uses the same variables.
FunctionId cloneFunction(Module& module, FunctionId original, std::string_view suffix);

}  // namespace poly8::opt
