// Finds cheap instructions for one block, from several entry states at once. It gives a few exit states, and the cost
// from each entry to each exit. Which pair is taken is decided later, for the whole routine, and only then are that
// path's instructions written. search.cpp describes the method.
#pragma once

#include <bitset>

#include "backends/mos6502/forms/liveness.hpp"
#include "backends/mos6502/select/alternatives.hpp"
#include "backends/mos6502/select/lookahead.hpp"

namespace poly8::mos6502 {

// The most entry states of a block. Every state of the search carries a cost and a link for each.
constexpr size_t kMaxEntries = 8;

// A cost of this much or more means that there is no path. It leaves room to add a block's costs without overflow.
constexpr int32_t kUnreached = 1 << 29;

using CostsByEntry = std::array<int32_t, kMaxEntries>;
using LiteralSet = std::bitset<256>;

// What a cycle and a byte cost in one block. They are small whole numbers, to keep the search fast.
struct Prices {
    int32_t cycle = 1;
    int32_t byte = 1;
    float scale = 1;  // from these numbers to the unit of Routine::weights

    int32_t of(int cycles, int bytes) const { return cycles * cycle + bytes * byte; }
    float scaled(int32_t cost) const { return static_cast<float>(cost) * scale; }
};

// The search of one block: what it is asked, and what it found.
struct BlockSearch {
    // The last step of the cheapest path to a state.
    struct Link {
        uint8_t parent = 0;  // the state before the operation, by its position in the layer before
        uint8_t choice = 0;  // the alternative: see encodeChoice() in search.cpp
    };
    using LinksByEntry = std::array<Link, kMaxEntries>;

    // Given.
    std::vector<CpuState> entries;
    Prices prices;
    size_t beamWidth = 1;
    LiteralSet keptLiterals;  // the others are forgotten once they have been used

    // Found. A *layer* is the states that survived one operation, and the last layer is the exits.
    std::vector<CpuState> exits;      // the most promising first
    std::vector<CostsByEntry> costs;  // by exit
    std::vector<LinksByEntry> links;  // of all layers' states, in a row
    std::vector<uint32_t> layers;     // by operation: where its layer starts in `links`
};

class Searcher {
public:
    Searcher(const Routine& source, const FlowGraph& flow, const Liveness& liveness);

    void search(BlockId id, BlockSearch& block);

    // Writes the instructions of the cheapest path between the two states. Gives the alternative of the terminator.
    Alternative replay(BlockId id, const BlockSearch& block, size_t entry, size_t exit, Lines& lines);

    // A guess at what the entry state will cost in the block, or save if negative. See lookahead.hpp.
    int32_t lookaheadCost(BlockId id, const CpuState& entry, const Prices& prices);

private:
    struct Node {
        CpuState state;
        CostsByEntry costs;
        BlockSearch::LinksByEntry links;
    };

    // A candidate's claim to a place in the beam.
    struct Rank {
        uint32_t lag;  // 0 for one that must survive
        uint32_t candidate;
    };

    // What a value is used for anywhere in the routine.
    struct Usage {
        bool isIndex = false;
        bool isTested = false;  // for its sign or for zero, so that having it in the flags can save an instruction
    };

    // Where an operation's values stand in `lastUses` and `unusedResults`. They end where the next number's begin.
    struct Deaths {
        uint32_t firstLastUse;
        uint32_t firstUnusedResult;
    };

    void findDeaths(BlockId id, const Liveness& liveness, std::vector<BlockId>& liveMarks);
    size_t numberOf(BlockId id, size_t position) const { return firstOperations[id] - position; }
    void setLastUsesDying(size_t operation, bool areDying);
    void setKeptLiterals(const LiteralSet& kept);
    void forgetUseless(size_t operation, CpuState& state) const;
    bool isWorthMovingA(const CpuState& state, Register to) const;

    void expand(BlockId id, size_t position, const Prices& prices);
    void addCandidate(const CpuState& state, int32_t cost, BlockSearch::Link link);
    void rankCandidates(const Prices& prices);
    void prune(const Prices& prices, size_t width);

    // Of the routine. Operations are numbered backwards within each block, as liveness finds them.
    const Routine& routine;
    std::vector<uint32_t> firstOperations;  // by block: the number of its first operation, which is its highest
    std::vector<Deaths> deaths;             // by operation
    std::vector<Value> lastUses;            // Variables that an operation reads, and that are dead after it
    std::vector<Value> unusedResults;       // Variables that an operation defines, and that nothing reads
    std::vector<Usage> usages;              // by Value
    Lookahead lookahead;

    // Of the current operation. These are members only so that their memory is reused.
    std::vector<uint8_t> dying;  // by Value: see Emitter
    std::vector<Alternative> alternatives;
    std::vector<Node> beam;               // the states before it
    std::vector<Node> candidates;         // the states after it
    std::vector<int32_t> lookaheadCosts;  // by candidate
    std::vector<Rank> ranks;
    size_t entryCount = 0;

    // A hash table of the candidates, by state, with linear probing. A slot holds a candidate's position plus `epoch`.
    // Raising the epoch past all slots empties the table without touching it.
    std::vector<uint32_t> slots;
    uint32_t epoch = 1;
};

}  // namespace poly8::mos6502
