// The simplifier's rules for loads and stores: the terms of an address move into its symbol, offset and index.
#include <algorithm>
#include <bit>
#include <utility>

#include "backends/analysis/program/variables.hpp"
#include "backends/opt/simplify/simplifier.hpp"

namespace poly8::opt {
namespace {

constexpr int kMostFoldings = 8;

}  // namespace

ValueId Simplifier::visitAccess(ValueId id) {
    const Place old{function[id].symbol, function[id].immediate, function[id].operands[kBase],
                    function[id].operands[kIndex]};
    Place place = old;
    if (old.symbol != SymbolId::None && module[old.symbol].kind == SymbolKind::Variable && constantOf(old.base) == 0 &&
        module[old.symbol].size >= kSmallestArray)
        place.end = module[old.symbol].size / ((function[id].flags & LowLane) != 0 ? 2 : 1);
    for (int round = 0; round < kMostFoldings && (foldBase(place) || foldIndex(place));) ++round;
    Instruction& access = function[id];
    if (place.symbol != old.symbol || place.offset != old.offset || place.base != old.base ||
        place.index != old.index) {
        const Type pointer = module.pointerType();
        const bool isAbsolute = place.symbol == SymbolId::None && function.isConstant(place.base, 0);
        access.symbol = place.symbol;
        access.immediate =
            isAbsolute ? place.offset & static_cast<int64_t>(maskOf(pointer)) : signedValue(pointer, place.offset);
        access.operands[kBase] = place.base;
        access.operands[kIndex] = place.index;
        changed = true;
    }
    if (place.symbol == SymbolId::None || module[place.symbol].kind != SymbolKind::Variable) return kNone;
    const Symbol& symbol = module[place.symbol];
    if (!symbol.is(Volatile)) access.flags |= Plain;
    if (indexesAreInBounds && place.end != 0 && constantOf(place.base) == 0 && index(place.index) < indexLimits.size())
        indexLimits[index(place.index)] = {block, place.end - 1 - place.offset};
    if (!isDirect(function, access)) return kNone;
    if (symbol.alignment % 2 == 0 && access.immediate % 2 == 0) access.flags |= Aligned;
    if (access.op != Op::Load || !symbol.is(ReadOnly)) return kNone;
    return initialValue(module, function, place.symbol, access.immediate, access.type);
}

// In &a + (p - &a), the sum is not in a. Until the regions are known, recordProvenance will put that right.
bool Simplifier::mayLeaveSymbol(const Place& place, ValueId rest) const {
    const uint32_t regions = function[current].regions;
    const auto isWide = [&](ValueId term) {
        return term != kNone && !isFixed(term) && typeOf(term) != Type::I8 &&
               (nodeOf(term).op != Op::ZExt || typeOf(nodeOf(term).left) != Type::I8);
    };
    return regions != UINT32_MAX && std::popcount(regions & ~kOutsideVariables) > 1 &&
           (isWide(rest) || isWide(place.index));
}

bool Simplifier::servesOnlyAddresses(ValueId value) const {
    return hasOneUse(value) || addressCounts[index(value)] == counts[index(value)];
}

// `rest` is what else the address holds.
bool Simplifier::takeFixedTerm(Place& place, ValueId term, ValueId rest) {
    const Instruction& fixed = function[term];
    if (fixed.op == Op::Address) {
        const Symbol& symbol = module[fixed.symbol];
        if (place.symbol != SymbolId::None || mayLeaveSymbol(place, rest)) return false;
        // One that is plainly outside its variable means to reach a neighbour.
        const int64_t offset = signedValue(fixed.type, place.offset + fixed.immediate);
        if (symbol.kind == SymbolKind::Variable && rest == kNone && (offset < 0 || offset >= symbol.size)) return false;
        place.symbol = fixed.symbol;
    } else if (fixed.op != Op::Const) {
        return false;
    }
    place.offset += fixed.immediate;
    return true;
}

bool Simplifier::foldBase(Place& place) {
    const Node base = nodeOf(place.base);
    const bool hasIndex = constantOf(place.index) != 0;
    if (constantOf(place.base) == 0) {
        if (!hasIndex || typeOf(place.index) != base.type || isFixed(place.index)) return false;
        place.base = std::exchange(place.index, constant(Type::I8, 0));
        return true;
    }
    if (isFixed(place.base)) {
        if (!takeFixedTerm(place, place.base, hasIndex ? place.index : kNone)) return false;
        place.base = constant(base.type, 0);
        return true;
    }
    if (!hasIndex && (base.op == Op::ZExt || (policy.eightBit && rangeOf(place.base).fitsUnsigned(Type::I8)))) {
        place.index = base.op == Op::ZExt ? base.left : resize(place.base, Type::I8);
        place.base = constant(base.type, 0);
        return true;
    }
    // An element's offset in a small array fits a word, in whatever type it was scaled.
    if (!hasIndex && (base.op == Op::Shl || base.op == Op::Mul) && base.type > Type::I16 &&
        policy.narrowestCheapType == Type::I16 && function.isConstant(base.right) && place.symbol != SymbolId::None &&
        place.offset <= 0) {
        const Symbol& array = module[place.symbol];
        if (array.kind != SymbolKind::Variable || array.size < kSmallestArray || array.size - place.offset > INT16_MAX)
            return false;
        place.index = make(base.op, resize(base.left, Type::I16), *constantOf(base.right));
        place.base = constant(base.type, 0);
        place.end = array.size;
        return true;
    }
    if (base.op != Op::Add || addressingIsChosen) return false;
    // A sum that is needed anyway is a base as good as its terms, and ends their lives sooner.
    const bool isByteIndexed = policy.eightBit && !hasIndex && nodeOf(base.left).op == Op::ZExt && isFixed(base.right);
    const bool isNeighbour = policy.eightBit && place.symbol != SymbolId::None && function.isConstant(base.right) &&
                             function[base.left].op != Op::Phi;
    if (!servesOnlyAddresses(place.base) && !isByteIndexed && !isNeighbour) return false;
    if (isFixed(base.right)) {
        if (policy.eightBit && place.symbol == SymbolId::None && !isByteIndexed &&
            (!hasOneUse(place.base) || function[place.base].block != block)) {
            // Several accesses share the pointer. Folding is free only while the offset fits an index register.
            const int64_t offset = signedValue(base.type, place.offset + function[base.right].immediate);
            if (hasIndex || !function.isConstant(base.right) || offset < 0 || offset > 250) return false;
        }
        if (!takeFixedTerm(place, base.right, base.left)) return false;
        place.base = base.left;
        return true;
    }
    if (hasIndex || (place.symbol != SymbolId::None && !policy.eightBit)) return false;
    for (const auto& [pointer, offset] : {std::pair(base.left, base.right), std::pair(base.right, base.left)}) {
        const Node extension = nodeOf(offset);
        if (extension.op != Op::ZExt || (!hasOneUse(place.base) && !policy.eightBit)) continue;
        place.base = pointer;
        place.index = extension.left;
        return true;
    }
    if (policy.eightBit || !hasOneUse(place.base)) return false;
    place.base = base.left;
    place.index = base.right;
    return true;
}

// What the index `value + added` is more than `value`, if that is always the same.
std::optional<int64_t> Simplifier::stepWithoutWrap(const Place& place, ValueId value, int64_t added) const {
    if (typeOf(value) == module.pointerType()) return added;
    const auto size = static_cast<int64_t>(maskOf(typeOf(value))) + 1;
    Range before = rangeOf(value);
    if (index(value) < indexLimits.size())
        if (const IndexLimit limit = indexLimits[index(value)];
            limit.block != BlockId::None && dominators.dominates(limit.block, block))
            before.max = std::min(before.max, limit.most);
    if (before.max + added < size) return added;
    // A difference that wrapped would lie beyond the variable.
    const bool mustWrap =
        before.min + added >= size || (place.end != 0 && place.offset + added >= place.end && 2 * added > size);
    return mustWrap ? std::optional(added - size) : std::nullopt;
}

bool Simplifier::foldIndex(Place& place) {
    if (constantOf(place.index) == 0) return false;
    const Node term = nodeOf(place.index);
    const ValueId rest = constantOf(place.base) == 0 ? kNone : place.base;
    if (isFixed(place.index)) {
        if (!takeFixedTerm(place, place.index, rest)) return false;
        place.index = constant(Type::I8, 0);
        return true;
    }
    if (term.op == Op::ZExt) {
        place.index = term.left;
        return true;
    }
    if (term.type > policy.narrowestCheapType && rangeOf(place.index).fitsUnsigned(policy.narrowestCheapType)) {
        place.index = resize(place.index, policy.narrowestCheapType);
        return true;
    }
    // a[i + 1]  ->  (a + 1)[i], unless the narrow sum may wrap.
    const std::optional<int64_t> added = constantIn(place.index, Op::Add);
    if (!added || (addressingIsChosen && policy.eightBit)) return false;
    // With a pointer, the 6502 adds the offset to the index again, unless it can add it before a loop.
    if (rest != kNone && policy.eightBit && (!policy.mayGrow || function[rest].block == block)) return false;
    const std::optional<int64_t> step = stepWithoutWrap(place, term.left, *added);
    if (!step) return false;
    place.offset += *step;
    place.index = term.left;
    return true;
}

}  // namespace poly8::opt
