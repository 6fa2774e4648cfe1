// Who uses each value. Both forms are snapshots: they do not follow later edits.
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
    std::vector<uint32_t> starts;
    std::vector<ValueId> users;
};

}  // namespace poly8::analysis
