// A beam search for the instructions of one block, from several entry states at once.
#pragma once

#include <bitset>

#include "backends/mos6502/liveness.hpp"
#include "backends/mos6502/select/alternatives.hpp"
#include "backends/mos6502/select/prospects.hpp"

namespace poly8::mos6502 {

constexpr size_t kMaxEntries = 8;
constexpr int32_t kUnreached = 1 << 29;

using Costs = std::array<int32_t, kMaxEntries>;  // from each entry state

// A block's costs are whole numbers, and `scale` turns them into the routine's unit.
struct Prices {
    int32_t cycle = 1;
    int32_t byte = 1;
    float scale = 1;

    int32_t of(int cycles, int bytes) const { return cycles * cycle + bytes * byte; }
};

struct Trellis {
    struct Link {
        uint8_t parent = 0;
        uint8_t choice = 0;
    };
    using Links = std::array<Link, kMaxEntries>;

    // Given.
    std::vector<State> entries;
    Prices prices;
    size_t width = 1;
    std::bitset<256> literals;  // those worth keeping in a register

    // Found.
    std::vector<State> exits;  // the most promising first
    std::vector<Costs> costs;  // of each exit
    std::vector<Links> links;  // of the states that survived each operation
    std::vector<uint32_t> layers;
};

class Searcher {
public:
    Searcher(const Routine& source, const Flow& flow, const Liveness& liveness);

    void search(BlockId id, Trellis& trellis);

    // Writes the cheapest way between the two states, and tells how the terminator was done.
    Alternative replay(BlockId id, const Trellis& trellis, size_t entry, size_t exit, Lines& lines);

    // A guess at what the state will cost later, or save if negative.
    int32_t outlook(BlockId id, const State& entry, const Prices& prices);

private:
    struct Node {
        State state;
        Costs costs;
        Trellis::Links links;
    };
    struct Habits {
        bool indexes = false;
        bool tested = false;
    };

    void markDying(BlockId id, size_t position, uint8_t mark);
    void keepLiterals(const Trellis& trellis);
    void forgetUseless(BlockId id, size_t position, State& state) const;
    void expand(BlockId id, size_t position, const Trellis& trellis);
    void record(const State& state, int32_t cost, size_t parent, size_t choice);
    void prune(const Trellis& trellis, size_t width);
    bool isWorthParking(const State& state, Register to) const;

    const Routine& routine;
    std::vector<uint32_t> firstOp;     // by block
    std::vector<uint32_t> firstDying;  // by operation, into `dying`
    std::vector<Value> dying;
    std::vector<std::vector<Value>> stillborn;  // by operation: what it defines and nothing reads
    std::vector<uint8_t> fleeting;
    std::vector<Habits> habits;
    Prospects prospects;
    std::vector<Alternative> ways;
    std::vector<Node> beam;
    std::vector<Node> next;
    std::vector<uint32_t> table;  // a hash table of `next`, offset by `epoch`
    std::vector<uint64_t> ranks;
    uint32_t epoch = 1;
    size_t entryCount = 0;
};

}  // namespace poly8::mos6502
