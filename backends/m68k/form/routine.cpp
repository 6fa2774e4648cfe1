// Questions about a routine's control flow. Nothing is cached, so passes may edit blocks freely.
#include "backends/m68k/form/routine.hpp"

namespace poly8::m68k {

bool Routine::contains(uint32_t loop, uint32_t block) const {
    // A loop has a lower number than those inside it, so the walk outwards can stop once it is not above `loop`.
    uint32_t inner = blocks[block].loop;
    while (inner != kNone && inner > loop) inner = loops[inner].parent;
    return inner == loop;
}

std::vector<std::vector<uint32_t>> Routine::predecessors() const {
    std::vector<std::vector<uint32_t>> found(blocks.size());
    for (uint32_t block = 0; block < blocks.size(); ++block)
        for (const uint32_t next : blocks[block].successors)
            if (found[next].empty() || found[next].back() != block) found[next].push_back(block);
    return found;
}

}  // namespace poly8::m68k
