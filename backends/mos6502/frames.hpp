// The static memory that holds Variables while they are in no register. The 6502's stack is too small and too awkward
// to address for that.
//
// A *cell* is one such byte, and the cells come in *pools*. Functions have no frames of their own. They all draw on a
// pool, callees first, and a Variable takes the first cell that is free throughout its live range and that no call
// within that range may write. So the first cells of a pool are the busiest, and a little zero page goes far. Code
// that may interrupt other code has a pool to itself.
#pragma once

#include <optional>

#include "backends/ir/module.hpp"
#include "backends/mos6502/forms/liveness.hpp"

namespace poly8::mos6502 {

using PoolId = uint32_t;
constexpr PoolId kMainPool = 0;  // the first that is added

class Frames {
public:
    explicit Frames(ir::Module& whole);

    PoolId addPool();

    // These grow the pool as needed. A single is a symbol `temporary_N` of one cell. A pair is a symbol `pointer_N` of
    // two cells, which stay side by side.
    Address single(PoolId pool, size_t number) { return symbolAt(pools[pool].singles, number, 1); }
    Address pair(PoolId pool, size_t number) { return symbolAt(pools[pool].pairs, number, 2); }

    // Where zero page has no room for pairs: the machine's scratch words, which can hold a pointer between two calls.
    // Elsewhere there are none.
    const std::vector<Address>& scratchWords() const { return scratch; }

    // The cell's number among those of all pools, for sets such as Call::writtenCells. Null if the address is no cell.
    std::optional<uint32_t> numberOf(Address address) const;

    // Gives a home to each Variable that has none and whose weight is not 0, the heaviest first.
    void assignHomes(Routine& routine, const FlowGraph& flow, const Liveness& liveness,
                     const std::vector<float>& weights, PoolId pool);

private:
    struct Pool {
        std::vector<ir::SymbolId> singles;
        std::vector<ir::SymbolId> pairs;
    };

    Address symbolAt(std::vector<ir::SymbolId>& list, size_t number, uint32_t size);

    ir::Module& module;
    std::vector<Pool> pools;
    std::vector<Address> scratch;
    std::vector<uint32_t> firstNumbers;  // by symbol: the number of its first cell
    uint32_t cellCount = 0;
};

}  // namespace poly8::mos6502
