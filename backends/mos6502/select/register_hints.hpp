// What is worth having in registers, judged from a whole loop or routine. The search sees one block at a time, going
// forwards, and would not find these by itself.
#pragma once

#include <map>

#include "backends/mos6502/select/search.hpp"

namespace poly8::mos6502 {

// By block: the literals to remember in a register after their use. Remembering all would fill the beam with states
// that differ only in useless ones.
std::vector<LiteralSet> findLiteralsWorthKeeping(const Routine& routine, const FlowGraph& flow);

// By loop header: entry states that have in X and Y what the loop most often indexes by or counts. The code before a
// loop has no reason to load those, so it would never suggest such a state.
std::map<BlockId, std::vector<CpuState>> suggestLoopStates(const Routine& routine, const FlowGraph& flow,
                                                           const Liveness& liveness);

}  // namespace poly8::mos6502
