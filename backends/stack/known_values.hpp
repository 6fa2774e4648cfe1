// The state of one activation of a sub that is being run at compile time: the IR values whose contents are known. All
// others are unknown. recursion_depth.cpp and certain_overflow.cpp each drive this along the paths that they care for.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "backends/ir/function.hpp"

namespace poly8::stack {

class KnownValues {
public:
    // What a phi makes of an operand that is a constant. If it is followed, a loop that counts from a constant is run
    // trip by trip. If it is forgotten, the counter is unknown, and the state soon repeats.
    enum class PhiConstants : uint8_t { Followed, Forgotten };

    explicit KnownValues(const ir::Function& function) : function(&function) {}

    std::optional<uint64_t> operator[](ir::ValueId id) const;
    void assign(ir::ValueId id, std::optional<uint64_t> value);

    // Runs any instruction but a phi. Only arithmetic on known values gives a known one.
    void evaluate(ir::ValueId id);

    // The successors that the block's terminator may go to: one if its condition is known, and otherwise all.
    std::vector<ir::BlockId> possibleSuccessors(ir::BlockId block) const;

    // Sets the phis of `to`.
    void takeEdge(ir::BlockId from, ir::BlockId to, PhiConstants constants);

    size_t size() const { return values.size(); }

    // For sets of the states that a search has seen.
    bool operator<(const KnownValues& other) const { return values < other.values; }

private:
    const ir::Function* function;
    std::map<ir::ValueId, uint64_t> values;
};

}  // namespace poly8::stack
