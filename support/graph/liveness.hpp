// Liveness by path exploration: one variable at a time is followed back from its uses until its definitions stop it
// (Brandner and others, "Computing Liveness Sets for SSA-Form Programs"; the walk does not need SSA form). Unlike the
// iteration of bit vectors, it takes time in proportion to the answer. See node.hpp for how a graph is given.
#pragma once

#include <vector>

#include "support/graph/node.hpp"

namespace poly8::graph {

// By block: the variables that are live at one of its ends. Trace the variables in ascending order, and each set comes
// out sorted.
template <typename Variable>
using LiveSets = std::vector<std::vector<Variable>>;

// False if the set had the variable already. Variables are traced one at a time, so only the last member can be it.
template <typename Variable>
bool addLive(std::vector<Variable>& set, Variable variable) {
    if (!set.empty() && set.back() == variable) return false;
    set.push_back(variable);
    return true;
}

// Adds one variable to the sets of all blocks where it is live. `pending` has the blocks that read it before they
// define it, and is left empty. `isDefinedIn(block)` tells whether a block overwrites all of it.
//
// `liveOut` is optional. A block that the caller has put the variable in there, as for a phi's operand, must also be
// pending unless it defines the variable.
template <typename Variable, typename Node, typename Predecessors, typename IsDefinedIn>
void traceLiveness(Variable variable, std::vector<Node>& pending, Predecessors predecessorsOf, IsDefinedIn isDefinedIn,
                   LiveSets<Variable>& liveIn, LiveSets<Variable>* liveOut = nullptr) {
    while (!pending.empty()) {
        const Node block = pending.back();
        pending.pop_back();
        if (!addLive(liveIn[indexOf(block)], variable)) continue;

        for (const Node from : predecessorsOf(block)) {
            if (liveOut != nullptr && !addLive((*liveOut)[indexOf(from)], variable)) continue;
            if (!isDefinedIn(from)) pending.push_back(from);
        }
    }
}

}  // namespace poly8::graph
