// Natural loops, and estimates of how often blocks run. A cycle with two ways in is not a loop.
#pragma once

#include <optional>
#include <vector>

#include "backends/analysis/function/control_flow.hpp"

namespace poly8::analysis {

enum class LoopId : uint32_t { None = UINT32_MAX };

struct Loop {
    LoopId id = LoopId::None;
    BlockId header = BlockId::None;
    LoopId parent = LoopId::None;
    uint32_t depth = 1;
    bool innermost = true;
    std::vector<BlockId> blocks;   // in reverse postorder, so the header first; inner loops' blocks too
    std::vector<BlockId> latches;  // those that go back to the header
    // If a counter limits it: the most times that the header runs for one entry. Other exits may come sooner.
    std::optional<uint64_t> tripCount;
};

class Loops {
public:
    Loops(const Function& function, const Dominators& dominators);

    const std::vector<Loop>& all() const { return loops; }  // each before the loops inside it
    const Loop& operator[](LoopId id) const { return loops[index(id)]; }

    // The innermost. Blocks that are newer than the analysis, and BlockId::None, are in no loop.
    LoopId loopOf(BlockId block) const { return index(block) < homes.size() ? homes[index(block)] : LoopId::None; }
    uint32_t depth(BlockId block) const { return loopOf(block) == LoopId::None ? 0 : (*this)[loopOf(block)].depth; }
    bool isHeader(BlockId block) const {
        return loopOf(block) != LoopId::None && (*this)[loopOf(block)].header == block;
    }
    bool contains(const Loop& loop, BlockId block) const;

private:
    void findBody(const Function& function, const Dominators& dominators, Loop& loop, std::vector<LoopId>& outermost);

    std::vector<Loop> loops;
    std::vector<LoopId> homes;
};

// By index(BlockId): estimated runs for one call of the function.
std::vector<double> blockFrequencies(const Function& function, const Dominators& dominators, const Loops& loops);

}  // namespace poly8::analysis
