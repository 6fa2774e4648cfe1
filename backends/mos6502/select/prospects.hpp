// A guess at what the registers' contents will save or cost later, from when and how each is used next. The search
// ranks its states by it. It follows the search through a block.
#pragma once

#include "backends/mos6502/flow.hpp"
#include "backends/mos6502/select/cursor.hpp"

namespace poly8::mos6502 {

class Prospects {
public:
    static constexpr int kLoad = 8;  // the cost of one load or store

    Prospects(const Routine& routine, const Flow& flow);

    void enter(BlockId id);
    void advance();  // past one operation
    int of(const State& state) const;

private:
    enum class Need : uint8_t { Operand, Index, Memory };
    struct Use {
        uint32_t step = 0;  // the blocks' entries and operations are numbered together
        Need need = Need::Operand;
    };

    int of(Value value, Register which, bool isDirty) const;

    std::vector<uint32_t> entries;               // by block: its step
    std::vector<uint32_t> ends;                  // likewise, of its terminator
    std::vector<std::pair<Value, Use>> updates;  // the next uses of what each step names
    std::vector<uint32_t> firstUpdates;          // by step
    std::vector<Use> nextUses;                   // by value; stale if it lies outside the rest of the block
    std::vector<Need> habits;                    // by value: stands in for a next use in another block
    uint32_t step = 0;
    uint32_t end = 0;
};

}  // namespace poly8::mos6502
