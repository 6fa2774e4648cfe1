// Gives a value that is costly to compute from a counter a counter of its own: a product, or an address that is
// more than a byte away from its symbol or pointer. It is for the 6502.
#include "backends/mos6502/prepare/reduce_strength.hpp"

#include <algorithm>
#include <map>

#include "backends/opt/loops/strides.hpp"
#include "backends/opt/rewrite/replacements.hpp"

namespace poly8::mos6502::prepare {
namespace {

constexpr size_t kMostPointers = 4;  // for one loop
constexpr size_t kMostProducts = 3;
constexpr double kLeastShare = 0.8;  // of the loop's trips on which the value must be needed
constexpr int kNearbyBits = 7;       // accesses whose offsets differ only in these bits share a pointer

class Reducer {
public:
    Reducer(const Context& context, Function& function, const CanonicalLoops& shaped, const Loop& loop)
        : policy(context.policy),
          function(function),
          shaped(shaped),
          loop(loop),
          strides(context.module, function, shaped, loop) {}

    bool run(std::vector<std::pair<ValueId, ValueId>>& counters) {
        std::vector<ValueId> products;
        for (const BlockId block : loop.blocks) {
            if (shaped.loops.loopOf(block) != loop.id) continue;
            for (const ValueId id : function[block].code) {
                if (isAccess(function[id])) noteAccess(id);
                if (isCostlyProduct(function[id]) && shareOf(id) >= kLeastShare / 2 &&
                    products.size() < kMostProducts && strides.of(id).value_or(0) != 0)
                    products.push_back(id);
            }
        }
        size_t pointers = 0;
        for (const auto& [address, group] : groups) {
            if (group.share < kLeastShare || pointers == kMostPointers) continue;
            stepPointer(group);
            ++pointers;
        }
        for (const ValueId id : products) {
            const ValueId start = strides.first(id);
            counters.emplace_back(id, strides.addCounter(start, *strides.of(id), strides.endOfTrip()));
        }
        return pointers != 0 || !products.empty();
    }

private:
    struct Group {
        std::vector<ValueId> accesses;
        int64_t stride = 0;
        double share = 0;
    };

    double shareOf(ValueId id) const { return shaped.runsOf(function[id].block) / shaped.runsOf(loop.header); }

    bool isCostlyProduct(const Instruction& instruction) const {
        if (instruction.op != Op::Shl) return instruction.op == Op::Mul;
        const Instruction& count = function[instruction.operands[1]];
        return policy.forSpeed && instruction.type != Type::I8 && count.op == Op::Const && count.immediate >= 2;
    }

    void noteAccess(ValueId id) {
        const Instruction& access = function[id];
        const ValueId base = access.operands[kBase];
        const bool isCounter = function[base].op == Op::Phi || function[base].op == Op::Add;
        const bool isSum = function[base].op == Op::Add && !function.isConstant(function[base].operands[1]);
        if (shaped.isInvariant(loop, base) && function[access.operands[kIndex]].type == Type::I8) return;
        if (access.symbol == SymbolId::None && function.isConstant(access.operands[kIndex]) && isCounter && !isSum)
            return;
        const int64_t stride = strides.ofAddress(id).value_or(0);
        if (stride == 0) return;
        Group& group = groups[{access.symbol, base, access.operands[kIndex], access.immediate >> kNearbyBits}];
        group.accesses.push_back(id);
        group.stride = stride;
        group.share += shareOf(id);
    }

    void stepPointer(const Group& group) {
        const ValueId lowest = std::ranges::min(group.accesses, {}, [&](ValueId id) { return function[id].immediate; });
        const int64_t origin = function[lowest].immediate;
        const ValueId start = strides.firstAddress(lowest);
        const ValueId pointer = strides.addCounter(start, group.stride, strides.endOfTrip());
        const ValueId none = function.constant(Type::I8, 0);
        for (const ValueId id : group.accesses)
            redirectAccess(function, id, pointer, none, function[id].immediate - origin);
    }

    const Policy& policy;
    Function& function;
    const CanonicalLoops& shaped;
    const Loop& loop;
    Strides strides;
    std::map<std::tuple<SymbolId, ValueId, ValueId, int64_t>, Group> groups;  // accesses, by address
};

}  // namespace

bool reduceStrength(const Context& context, Function& function, const CanonicalLoops& shaped) {
    // A product stays in its place until every loop has been looked at.
    std::vector<std::pair<ValueId, ValueId>> counters;
    bool changed = false;
    for (auto loop = shaped.loops.all().rbegin(); loop != shaped.loops.all().rend(); ++loop)
        changed |= Reducer(context, function, shaped, *loop).run(counters);
    Replacements replacements(function);
    for (const auto& [product, counter] : counters) replacements.replace(product, counter);
    replacements.apply();
    return changed;
}

}  // namespace poly8::mos6502::prepare
