// The values of one running sub that are known at compile time, and what follows from them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "backends/ir/function.hpp"

namespace poly8::stack {

class Known {
public:
    // Whether a phi takes a constant. If it does, every counted loop is followed trip by trip.
    enum class Constants : uint8_t { Followed, Forgotten };

    explicit Known(const ir::Function& sub) : function(&sub) {}

    std::optional<uint64_t> operator[](ir::ValueId id) const;
    void assign(ir::ValueId id, std::optional<uint64_t> value);

    // For any instruction but a phi. Only arithmetic on known values gives a known one.
    void compute(ir::ValueId id);

    // Those that the block's end may go to.
    std::vector<ir::BlockId> successorsOf(ir::BlockId block) const;

    // Sets the phis of `to`.
    void enter(ir::BlockId from, ir::BlockId to, Constants constants);

    size_t size() const { return values.size(); }
    bool operator<(const Known& other) const { return values < other.values; }

private:
    const ir::Function* function;
    std::map<ir::ValueId, uint64_t> values;
};

}  // namespace poly8::stack
