// The simplifier's rules for phis: those that merge only one value, those that equal another phi, and those whose
// values fit a narrower type. Each rule returns the value that replaces the phi, or kNone.
//
// The simplifier walks the blocks in reverse postorder, so a loop's phis are visited before the operands that come
// along its back edges. What needs those operands is done after the walk.
//
// `code` is the block's new code so far. `ranges` is the range analysis, which not every walk has. A type is worth
// narrowing to if the CPU is quicker in it than in a wider one. A replaced value's users still name it until the walk
// ends, and `replacements.resolve()` gives what stands for it.
#include <algorithm>
#include <span>
#include <utility>

#include "backends/opt/rewrite/inserter.hpp"
#include "backends/opt/simplify/simplifier.hpp"

namespace poly8::opt {
namespace {

// A phi is compared with this many before it in its block, so that a block with very many phis takes linear time.
// Equal phis that stand further apart both stay.
constexpr size_t kMostPhisCompared = 16;

struct PhiSources {
    bool differ = false;
    ValueId only = ValueId::None;  // if they do not differ
};

// A phi's own value does not count as a source: in x = phi(a, x), the loop only hands on what it got, so x is a.
PhiSources sourcesOf(const Function& function, const Replacements& replacements, ValueId phi) {
    PhiSources sources;
    for (const ValueId operand : function[phi].operands) {
        const ValueId source = replacements.resolve(operand);
        if (source == phi || source == sources.only) continue;
        if (sources.only != ValueId::None) return {.differ = true};
        sources.only = source;
    }
    return sources;
}

}  // namespace

ValueId Simplifier::visitPhi(ValueId phi) {
    // phi(a, a)  ->  a. It reaches the block along every edge, so it dominates the phi's users. A phi whose only source
    // is itself gives kNone, and stays.
    const PhiSources sources = sourcesOf(function, replacements, phi);
    if (!sources.differ) return sources.only;

    // Value numbering for phis. Two counters that run in step become one.
    for (const ValueId other : std::span(code).last(std::min(code.size(), kMostPhisCompared)))
        if (function[other].op == Op::Phi && typeOf(other) == typeOf(phi) && areCongruent(other, phi)) return other;

    return ranges && isInteger(typeOf(phi)) ? narrowPhi(phi) : kNone;
}

// Whether two phis of one block always have the same value. By induction they do, if along each edge they either get
// the same value, or each get itself plus the same step:  i = phi(0, i + 1)  and  j = phi(0, j + 1). The operands are
// compared as they stand, so an equality that a pending replacement would show waits for the next walk.
bool Simplifier::areCongruent(ValueId first, ValueId second) const {
    const auto keepsThemEqual = [&](ValueId toFirst, ValueId toSecond) {
        if (toFirst == toSecond) return true;
        const Node one = nodeOf(toFirst);
        const Node other = nodeOf(toSecond);
        const bool eachStepsItself =
            one.op == Op::Add && one.left == first && other.op == Op::Add && other.left == second;
        return eachStepsItself && one.right == other.right;
    };
    return std::ranges::equal(function[first].operands, function[second].operands, keepsThemEqual);
}

// phi(a, b)  ->  zext(phi(trunc a, trunc b)), if the phi's range fits the narrower type.
//
// This is what turns a word counter into a byte. The conversions cost nothing in the end: the users' rules look through
// the extension, and in the next round trunc(zext(i) + 1) becomes i + 1.
ValueId Simplifier::narrowPhi(ValueId phi) {
    const Range range = ranges->of(phi);
    if (range.isConstant()) return kNone;  // constantFromRange() does better

    for (const Type type : {Type::I8, Type::I16}) {
        if (!isWorthNarrowingTo(type) || !isNarrower(type, typeOf(phi)) || !range.fitsUnsigned(type)) continue;

        // The range is recorded in the new phi, as `least` to `least + extent`, since a later analysis may be unable to
        // prove it from the narrow operations. The wide phi's own record is of another type, so it is first reset to
        // claim nothing.
        Instruction narrower = function[phi];
        narrower.type = type;
        narrower.least = 0;
        narrower.extent = UINT32_MAX;
        record(narrower, Range::between(type, range.min, range.max));

        // It starts with the wide operands, which truncateOperandsOfNarrowedPhis() replaces.
        const ValueId id = function.add(std::move(narrower));
        code.push_back(id);
        narrowedPhis.push_back(id);
        return make(Op::ZExt, typeOf(phi), id);
    }
    return kNone;
}

// The truncations belong at the ends of the predecessors, whose code is final only after the walk.
void Simplifier::truncateOperandsOfNarrowedPhis() {
    for (const ValueId phi : narrowedPhis)
        for (size_t at = 0; at < function[phi].operands.size(); ++at) {
            const BlockId from = function[function[phi].block].predecessors[at];
            const ValueId wide = replacements.resolve(function[phi].operands[at]);
            const ValueId narrow = Inserter::atEnd(function, from).resize(wide, typeOf(phi));
            function[phi].operands[at] = narrow;
        }
}

// phi(a, a)  ->  a once more, now that the operands from back edges are simplified too.
void Simplifier::removeTrivialPhis() {
    for (const BlockId each : dominators.order())
        for (const ValueId phi : function[each].code) {
            if (function[phi].op != Op::Phi) break;
            const PhiSources sources = sourcesOf(function, replacements, phi);
            if (sources.only != kNone) replacements.replace(phi, sources.only);
        }
}

}  // namespace poly8::opt
