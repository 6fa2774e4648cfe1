// The users of each value. The IR keeps no lists of uses, so a pass that needs them takes one of these snapshots, which
// do not follow later edits.
#pragma once

#include <span>
#include <vector>

#include "backends/analysis/ir_names.hpp"

namespace poly8::analysis {

// By index(ValueId): how many operands name it.
std::vector<uint32_t> useCounts(const Function& function);

class Uses {
public:
    explicit Uses(const Function& function);

    // A user appears once for each operand that names the value. Values newer than the snapshot have none.
    std::span<const ValueId> of(ValueId value) const {
        if (index(value) + 1 >= starts.size()) return {};
        return {users.data() + starts[index(value)], users.data() + starts[index(value) + 1]};
    }

private:
    // All lists lie end to end in `users`. That of value v reaches from starts[v] up to starts[v + 1].
    std::vector<uint32_t> starts;
    std::vector<ValueId> users;
};

}  // namespace poly8::analysis
