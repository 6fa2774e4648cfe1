// Copies blocks within a function, for jump threading, loop rotation and unrolling.
//
// A copied value has two definitions, so its users further on need phis. That repair is costly, and is put off until
// finish(). Until then the function is not in SSA form: an operand that names an instruction with copies stands for
// whichever of them ran last, like a variable. So any number of regions can be copied for the price of one repair.
#pragma once

#include <span>
#include <vector>

#include "backends/opt/names.hpp"

namespace poly8::opt {

class Duplicator {
public:
    explicit Duplicator(Function& function) : function(function) {}

    // Copies the region, whose first block is its head, and sends the edges from `sources` to the head's copy. Edges
    // that leave the region, and edges back to the head, go from the copy to the original blocks. So a copy of a whole
    // loop is one peeled trip. The head must dominate the other blocks, and none of them may itself be a copy.
    void duplicate(std::span<const BlockId> region, const std::vector<BlockId>& sources);

    // From the last duplicate(); the block itself if it was not in that region.
    BlockId copyOf(BlockId block) const;

    // Removes unreachable blocks and restores SSA form. If nothing was copied it does neither, and returns false.
    bool finish();

private:
    struct Copy {
        ValueId original;
        ValueId copy;

        auto operator<=>(const Copy&) const = default;
    };

    ValueId copyOf(ValueId value) const;
    void copyInstructions(std::span<const BlockId> region);
    void connectSuccessors(BlockId original, BlockId head);
    void moveEdgesToCopy(BlockId head, const std::vector<BlockId>& sources);

    Function& function;

    // Of the last duplicate().
    std::vector<BlockId> lastRegion;
    std::vector<BlockId> blockCopies;  // by original; None outside the region
    std::vector<ValueId> valueCopies;  // by original; meaningless outside the region

    // Of all of them.
    std::vector<Copy> copies;  // of the instructions that give a value
    bool hasCopied = false;
};

}  // namespace poly8::opt
