// The memory that holds values which are not in registers. Subs have no frames of their own: they draw cells from a
// pool, callees first, and a value takes any cell that no call during its life may write. So the first cells are
// the busiest, and a little zero page goes far. Code that may interrupt other code has a pool to itself.
#pragma once

#include <optional>

#include "backends/ir/module.hpp"
#include "backends/mos6502/liveness.hpp"
#include "backends/mos6502/machine_code.hpp"

namespace poly8::mos6502 {

using PoolId = uint32_t;
constexpr PoolId kMainPool = 0;

class Frames {
public:
    explicit Frames(ir::Module& whole);

    PoolId addPool();

    // These grow the pool as needed. A pair is two cells that can serve as a pointer.
    Address single(PoolId pool, size_t number) { return cellOf(pools[pool].singles, number, 1); }
    Address pair(PoolId pool, size_t number) { return cellOf(pools[pool].pairs, number, 2); }

    // Where zero page has no room for pointers: scratch words that can hold one from one call to the next.
    const std::vector<Address>& scratchWords() const { return scratch; }

    // The cell's number in sets such as Call::written. Null if the address is no cell.
    std::optional<uint32_t> numberOf(Address address) const;

    // Homes the Variables that have any `heat`, the hottest first.
    void assign(Routine& routine, const Flow& flow, const Liveness& liveness, const std::vector<float>& heat,
                PoolId pool);

private:
    struct Pool {
        std::vector<ir::SymbolId> singles;
        std::vector<ir::SymbolId> pairs;
    };

    Address cellOf(std::vector<ir::SymbolId>& list, size_t number, uint32_t size);

    ir::Module& module;
    std::vector<Pool> pools;
    std::vector<Address> scratch;
    std::vector<uint32_t> firstNumbers;  // by symbol
    uint32_t cellCount = 0;
};

}  // namespace poly8::mos6502
