// Strength reduction. A value that moves by a constant on each trip, and is costly to compute from the loop's counter,
// gets a counter of its own:
//
//     for i { use i * 40 }           ->    m = 0;  for i { use m;  m += 40 }
//     for i { x = table[i * 6] }     ->    p = &table;  for i { x = *p;  p += 6 }
//
// The 6502 has no multiplication, and no addressing mode for an index wider than a byte, so each such access would
// first build a pointer in zero page. A step is one 16-bit addition, but it is paid on every trip, whether or not the
// value is needed, and each new counter takes two bytes of zero page.
//
// A value's *stride* is the constant by which it moves on each trip. Strides proves it, wrapping included, and computes
// the value on the first trip. So every rewrite here is safe, and the tests only guess whether it pays. In the IR an
// address is symbol + immediate + base + index, and an absent base or index is the constant 0. addCounter() makes a phi
// that starts at a value and moves by a step. redirectAccess() gives an access a new base, index and offset, and no
// symbol.
#include "backends/mos6502/prepare/reduce_strength.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "backends/opt/loops/strides.hpp"
#include "backends/opt/rewrite/replacements.hpp"

namespace poly8::mos6502::prepare {
namespace {

// Heuristic limits on the new counters of one loop, which compete for zero page. Further values are still computed
// where they are needed.
constexpr size_t kMostPointers = 4;
constexpr size_t kMostProducts = 3;

// How often a value must be needed, per trip, to pay for its step. Making a pointer costs only a little more than
// stepping one, but a product costs several times as much.
constexpr double kLeastAccessesPerTrip = 0.8;
constexpr double kLeastProductsPerTrip = 0.4;

// Accesses whose offsets differ only in these low bits, such as the fields of one struct, share a pointer. Their
// distance from it goes into Y, and is below 128.
constexpr int kNearbyOffsetBits = 7;

// A word that is shifted left this far or further costs more than an addition.
constexpr int64_t kShortestCostlyShift = 2;

// What the accesses that share a pointer have in common.
struct AddressKey {
    SymbolId symbol;
    ValueId base;
    ValueId index;
    int64_t offsetGroup;

    auto operator<=>(const AddressKey&) const = default;
};

struct AccessGroup {
    std::vector<ValueId> accesses;
    int64_t stride = 0;
    double runsPerTrip = 0;  // of all of them
};

struct ReducedProduct {
    ValueId product;
    ValueId counter;
};

class StrengthReducer {
public:
    StrengthReducer(const Context& context, Function& function, const CanonicalLoops& canonical, const Loop& loop)
        : policy(context.policy),
          function(function),
          canonical(canonical),
          loop(loop),
          strides(context.module, function, canonical, loop) {}

    // It redirects the accesses itself, and leaves the products for the caller to replace.
    bool run(std::vector<ReducedProduct>& reduced) {
        findCandidates();

        size_t pointers = 0;
        for (const auto& [key, group] : groups) {
            if (group.runsPerTrip < kLeastAccessesPerTrip || pointers == kMostPointers) continue;
            addPointer(group);
            ++pointers;
        }

        for (const ValueId product : products) {
            const ValueId start = strides.onFirstTrip(product);
            const ValueId counter = strides.addCounter(start, *strides.of(product), strides.endOfTrip()).phi;
            reduced.push_back({product, counter});
        }
        return pointers != 0 || !products.empty();
    }

private:
    void findCandidates() {
        for (const BlockId block : loop.blocks) {
            // Inner loops have had their turn, and what they need from this one now stands in their preheaders.
            if (canonical.loops.loopOf(block) != loop.id) continue;

            for (const ValueId id : function[block].code) {
                if (isAccess(function[id])) considerAccess(id);
                if (isCostlyProduct(function[id])) considerProduct(id);
            }
        }
    }

    double runsPerTrip(ValueId id) const { return canonical.runsPerTrip(loop, function[id].block); }

    // A shift is short in bytes, so only -O2 replaces it. That of a single byte takes 2 cycles a step, and always
    // stays.
    bool isCostlyProduct(const Instruction& instruction) const {
        if (instruction.op == Op::Mul) return true;
        if (instruction.op != Op::Shl || instruction.type == Type::I8 || !policy.forSpeed) return false;

        const Instruction& count = function[instruction.operands[1]];
        return count.op == Op::Const && count.immediate >= kShortestCostlyShift;
    }

    void considerProduct(ValueId id) {
        if (runsPerTrip(id) < kLeastProductsPerTrip || products.size() == kMostProducts) return;

        // A product with the stride 0 is invariant, which is a matter for hoisting.
        if (strides.of(id).value_or(0) != 0) products.push_back(id);
    }

    bool isCheapAlready(const Instruction& access) const {
        // `table,x`, or `(pointer),y` with a pointer that stays still.
        const ValueId base = access.operands[kBase];
        const ValueId offset = access.operands[kIndex];
        if (canonical.isInvariant(loop, base) && function[offset].type == Type::I8) return true;

        // The program steps a pointer itself, and the access goes through that, before or after the step. This goes by
        // the look of the base alone. A wrong guess only leaves the access as it is.
        const Instruction& pointer = function[base];
        const bool isSteppedPointer =
            pointer.op == Op::Phi || (pointer.op == Op::Add && function.isConstant(pointer.operands[1]));
        return isSteppedPointer && access.symbol == SymbolId::None && function.isConstant(offset);
    }

    void considerAccess(ValueId id) {
        const Instruction& access = function[id];
        if (isCheapAlready(access)) return;

        // An address with no stride cannot be stepped, and one with the stride 0 need not be.
        const int64_t stride = strides.ofAddress(id).value_or(0);
        if (stride == 0) return;

        AccessGroup& group = groups[{access.symbol, access.operands[kBase], access.operands[kIndex],
                                     access.immediate >> kNearbyOffsetBits}];
        group.accesses.push_back(id);
        group.stride = stride;
        group.runsPerTrip += runsPerTrip(id);
    }

    // The pointer follows the access with the lowest offset, since Y cannot be negative.
    void addPointer(const AccessGroup& group) {
        const ValueId lowest = std::ranges::min(group.accesses, {}, [&](ValueId id) { return function[id].immediate; });
        const int64_t lowestOffset = function[lowest].immediate;
        const ValueId start = strides.addressOnFirstTrip(lowest);
        const ValueId pointer = strides.addCounter(start, group.stride, strides.endOfTrip()).phi;

        const ValueId noIndex = function.constant(Type::I8, 0);
        for (const ValueId id : group.accesses)
            redirectAccess(function, id, pointer, noIndex, function[id].immediate - lowestOffset);
    }

    const Policy& policy;
    Function& function;
    const CanonicalLoops& canonical;
    const Loop& loop;
    Strides strides;
    std::map<AddressKey, AccessGroup> groups;
    std::vector<ValueId> products;
};

}  // namespace

bool reduceStrength(const Context& context, Function& function, const CanonicalLoops& canonical) {
    // Inner loops first: the start of an inner loop's pointer may have a stride in the loop around it.
    std::vector<ReducedProduct> reduced;
    bool changed = false;
    for (auto loop = canonical.loops.all().rbegin(); loop != canonical.loops.all().rend(); ++loop)
        changed |= StrengthReducer(context, function, canonical, *loop).run(reduced);

    // The products are replaced only after all loops. A replaced value is in no block, so a later loop that still named
    // it would take it for an invariant.
    Replacements replacements(function);
    for (const auto& [product, counter] : reduced) replacements.replace(product, counter);
    replacements.apply();
    return changed;
}

}  // namespace poly8::mos6502::prepare
