// Strides are found on demand, by recursion from a value to the loop's counters, and are cached.
//
// A value's stride is the constant by which it changes from one trip to the next: with `i++`, that of `i * 6 + 2` is 6.
// A Recurrence is a stride, a range that holds on every trip, and `neverWraps`: that no step crosses the end of the
// unsigned type.
//
// Within one type, wrapping does no harm: sums and products have their strides modulo the type. It matters where a
// value is widened. A byte that steps from 255 to 0 has the stride 1, but its extension to a word jumps by -255. So
// every extension, and the implicit one of an access's index, needs a proof that its operand does not wrap in the loop.
//
// A counter (Induction) is a header's `phi`, which is `start` on entry and `next` = phi + `step` afterwards; its
// `stride` is the step as a signed number, if that is constant. A CountedExit is a branch in `block`, which every trip
// passes, and which stays in the loop while `counter relation limit` holds. It compares `next` if `testsNext`, and
// otherwise the phi. `loop.tripCount` is set if the number of trips is a constant.
//
// An access is a load or a store, and its address is symbol + offset + base + zext(index). The offset is its
// `immediate`, and a base or an index that it lacks is the constant 0. A Range has unsigned bounds (`min`, `max`),
// signed bounds, and masks of the bits that are known to be `zeros` and `ones`.
#include "backends/opt/loops/strides.hpp"

#include <algorithm>
#include <utility>

#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/blocks.hpp"

namespace poly8::opt {
namespace {

// Operations between a value and its counters. It bounds the recursion; a deeper expression has no stride.
constexpr int kDeepestExpression = 10;

// A left shift by this or more would make a stride that no 32-bit signed number holds.
constexpr int64_t kTooLongShift = 31;

// A step that wraps lands a whole type's span, less the stride, away from where it began. If all values lie closer
// together than that, no step wraps.
bool isTooNarrowToWrap(int64_t least, int64_t most, int64_t stride, Type type) {
    return most - least + std::abs(stride) <= static_cast<int64_t>(maskOf(type));
}

// The stride of an operation whose left operand has `stride`, and whose right one is the constant in `factor`.
std::optional<int64_t> scaledStride(Op op, int64_t stride, const Range& factor) {
    if (!factor.isConstant()) return std::nullopt;
    if (op == Op::Mul) return stride * factor.signedMin;
    if (factor.min >= kTooLongShift) return std::nullopt;
    return stride * (int64_t{1} << factor.min);
}

}  // namespace

Strides::Strides(const Module& module, Function& function, const CanonicalLoops& canonical, const Loop& loop)
    : module(module),
      function(function),
      canonical(canonical),
      loop(loop),
      counted(countedExit(function, canonical.dominators, canonical.loops, loop)) {
    // An exit is of no use unless its trips can be computed before the loop.
    if (counted && !loop.tripCount && !hitsLimitExactly(*counted)) counted.reset();
}

// Whether the loop ends with its counter equal to the limit, so that the number of trips is a plain difference.
bool Strides::hitsLimitExactly(const CountedExit& candidate) const {
    // A longer step may jump over the limit.
    const int64_t stride = candidate.induction.stride.value_or(0);
    if (std::abs(stride) != 1) return false;
    if (candidate.relation == Relation::NotEqual) return true;

    // `i < n` is the same as `i != n` if i rises and starts below n, and likewise downwards.
    const bool movesTowardsLimit = isOrder(candidate.relation) && isUpperBound(candidate.relation) == (stride > 0);
    if (!movesTowardsLimit || !isStrict(candidate.relation)) return false;
    const Condition startsInside{candidate.relation, candidate.induction.start, candidate.limit};
    return canonical.ranges().decide(startsInside, canonical.preheader(loop)).value_or(false);
}

uint64_t Strides::mostTrips() const {
    if (loop.tripCount) return *loop.tripCount;

    // The counter steps by one and never repeats, so each trip takes another value of its range. Both the unsigned and
    // the signed bounds hold, so the closer pair counts.
    const Range counter = canonical.ranges().of(counted->induction.phi);
    return std::min(counter.max - counter.min, counter.signedMax - counter.signedMin) + 1;
}

std::optional<int64_t> Strides::of(ValueId value) {
    const std::optional<Recurrence> recurrence = recurrenceOf(value, kDeepestExpression);
    return recurrence ? std::optional(recurrence->stride) : std::nullopt;
}

std::optional<int64_t> Strides::ofAddress(ValueId id) {
    const Instruction& access = function[id];
    const std::optional<int64_t> baseStride = of(access.operands[kBase]);
    const std::optional<Recurrence> offset = recurrenceOf(access.operands[kIndex], kDeepestExpression);
    if (!baseStride || !offset) return std::nullopt;

    // The language grants that an access stays inside the variable that it names. So an index that is used on every
    // trip cannot wrap, if the array is too small to hold both sides of the wrap: for a[i] with 100 bytes, i cannot be
    // 255 on one trip and 0 on the next. That needs a base which stands still, or the base could make up for the jump.
    //
    // A load that hoistInvariants() has taken past its guard may leave its array. On the 6502 such a load is always
    // symbol + a byte index, which the passes that replace addresses by pointers leave as it is.
    const Type indexType = offset->range.type;
    const bool indexesArray =
        access.symbol != SymbolId::None && module[access.symbol].kind == SymbolKind::Variable && *baseStride == 0;
    const bool isConfinedByArray = indexesArray && canonical.runsOnEveryTrip(loop, access.block) &&
                                   isTooNarrowToWrap(0, module[access.symbol].size, offset->stride, indexType);

    // An index as wide as a pointer wraps just as the address does.
    const bool isExtended = indexType != module.pointerType();
    if (isExtended && !offset->neverWraps && !isConfinedByArray) return std::nullopt;
    return signedValue(module.pointerType(), *baseStride + offset->stride);
}

std::optional<Strides::Recurrence> Strides::recurrenceOf(ValueId value, int depth) {
    const Instruction& instruction = function[value];
    if (!isInteger(instruction.type)) return std::nullopt;
    if (canonical.isInvariant(loop, value)) {
        const Range range = canonical.ranges().at(value, canonical.preheader(loop));
        return Recurrence{.stride = 0, .range = range, .neverWraps = true};
    }
    if (const auto known = recurrences.find(value); known != recurrences.end()) return known->second;

    std::optional<Recurrence> found;
    if (depth > 0)
        found = instruction.op == Op::Phi ? recurrenceOfPhi(value) : recurrenceOfOperation(instruction, depth - 1);
    if (found) {
        found->stride = signedValue(instruction.type, found->stride);
        found->neverWraps |= isTooNarrowToWrap(found->range.min, found->range.max, found->stride, instruction.type);
    }

    // A failure is cached too, even one that is only due to the depth. That can lose a stride, but not give a wrong
    // one.
    recurrences[value] = found;
    return found;
}

std::optional<Strides::Recurrence> Strides::recurrenceOfPhi(ValueId phi) const {
    const std::optional<Induction> counter = inductionOf(function, canonical.loops, loop, phi);
    if (!counter || !counter->stride) return std::nullopt;

    // The counter that the exit tests meets its limit before it repeats. If it climbs by one from 0, it has therefore
    // not passed the end of its type. That is for `for i in 0 to 255`, where the range is the whole type and proves
    // nothing.
    const bool endsLoop = counted && counted->induction.phi == phi;
    const bool climbsFromZero = *counter->stride == 1 && function.isConstant(counter->start, 0);
    return Recurrence{
        .stride = *counter->stride, .range = canonical.ranges().of(phi), .neverWraps = endsLoop && climbsFromZero};
}

std::optional<Strides::Recurrence> Strides::recurrenceOfOperation(const Instruction& instruction, int depth) {
    if (!isIntegerOperation(instruction.op)) return std::nullopt;

    // A conversion has one operand, which is then both `left` and `right`.
    const std::optional<Recurrence> left = recurrenceOf(instruction.operands.front(), depth);
    if (!left) return std::nullopt;
    const std::optional<Recurrence> right = recurrenceOf(instruction.operands.back(), depth);
    if (!right) return std::nullopt;

    std::optional<int64_t> stride;
    switch (instruction.op) {
        case Op::Add: stride = left->stride + right->stride; break;
        case Op::Sub: stride = left->stride - right->stride; break;
        case Op::Trunc: stride = left->stride; break;

        // A constant factor is always on the right, where the simplifier puts it. The product of two values that both
        // vary has no stride, and one with an invariant variable has none that is constant.
        case Op::Mul:
        case Op::Shl: stride = scaledStride(instruction.op, left->stride, right->range); break;
        case Op::ZExt:
            if (left->neverWraps) stride = left->stride;
            break;
        // A sign extension jumps at the signed wrap, from 127 to -128, which `neverWraps` does not cover.
        case Op::SExt:
            if (isTooNarrowToWrap(left->range.signedMin, left->range.signedMax, left->stride, left->range.type))
                stride = left->stride;
            break;
        default: break;
    }
    if (!stride) return std::nullopt;

    // Not the analysis's range of the instruction, which may rest on a branch around it, and hold on some trips only.
    return Recurrence{.stride = *stride, .range = apply(instruction.op, instruction.type, left->range, right->range)};
}

// Copies the expression into the preheader, with each counter replaced by its start. The value must have a stride, so
// that it consists only of invariants, counters and operations, and any phi in it is the header's.
ValueId Strides::onFirstTrip(ValueId value) {
    if (canonical.isInvariant(loop, value)) return value;
    if (function[value].op == Op::Phi) return incoming(function, value, canonical.preheader(loop));
    if (const auto known = firstValues.find(value); known != firstValues.end()) return known->second;

    Instruction copy = function[value];
    for (ValueId& operand : copy.operands) operand = onFirstTrip(operand);
    const ValueId first = beforeLoop().add(std::move(copy));
    firstValues[value] = first;
    return first;
}

// (base + zext(index)) + (symbol + offset). The simplifier removes the terms that are 0.
ValueId Strides::addressOnFirstTrip(ValueId id) {
    const Instruction access = function[id];  // a copy, since new values move the instructions
    const Type pointer = module.pointerType();
    const ValueId base = onFirstTrip(access.operands[kBase]);
    const ValueId offset = onFirstTrip(access.operands[kIndex]);
    const ValueId literal = access.symbol == SymbolId::None
                                ? function.constant(pointer, access.immediate)
                                : function.address(pointer, access.symbol, access.immediate);

    Inserter inserter = beforeLoop();
    const ValueId variablePart = inserter.binary(Op::Add, base, inserter.resize(offset, pointer));
    return inserter.binary(Op::Add, variablePart, literal);
}

ValueId Strides::tripCount(Type type) {
    if (loop.tripCount) return function.constant(type, *loop.tripCount);

    const Induction& counter = counted->induction;
    Inserter inserter = beforeLoop();
    const ValueId distance = counter.stride == 1 ? inserter.binary(Op::Sub, counted->limit, counter.start)
                                                 : inserter.binary(Op::Sub, counter.start, counted->limit);

    // A byte that is tested after its step, and starts at its limit, makes 256 trips, though the distance is 0. One
    // less than the trips always fits the counter's type, so that is what is resized: zext(0 - 1) + 1 is 256. A test
    // before the step runs once more than the distance.
    const ValueId tripsAfterFirst = inserter.plus(distance, counted->testsNext ? -1 : 0);
    return inserter.plus(inserter.resize(tripsAfterFirst, type), 1);
}

Strides::Counter Strides::addCounter(ValueId start, int64_t step, Inserter where) {
    // The sum comes first, with `start` standing in for the phi. If `where` is in the header, a new phi would move the
    // position that it holds.
    const Type type = function[start].type;
    const ValueId next = where.binary(Op::Add, start, function.constant(type, step));
    const ValueId phi = addPhi(function, loop.header, type);
    function[next].operands[0] = phi;

    for (size_t at = 0; at < function[phi].operands.size(); ++at) {
        const bool isEntry = function[loop.header].predecessors[at] == canonical.preheader(loop);
        function[phi].operands[at] = isEntry ? start : next;
    }
    return {phi, next};
}

void Strides::stayWhile(const Condition& condition) {
    const ValueId test = Inserter::atEnd(function, counted->block).add(comparisonFor(condition));
    function[function.terminator(counted->block)].operands = {test};

    // A branch takes its first target if the test holds.
    std::vector<BlockId>& targets = function[counted->block].successors;
    if (targets[0] == counted->exit) std::swap(targets[0], targets[1]);
}

void redirectAccess(Function& function, ValueId access, ValueId base, ValueId index, int64_t offset) {
    // The symbol told the alias analysis what the access reaches, and LowLane or HighLane which half of a split array
    // of words. Without them it may reach anything, which all ones in `regions` says, until recordProvenance() runs
    // again.
    Instruction& instruction = function[access];
    if (instruction.symbol != SymbolId::None) instruction.regions = UINT32_MAX;
    instruction.symbol = SymbolId::None;
    instruction.flags &= ~(LowLane | HighLane);

    instruction.immediate = offset;
    instruction.operands[kBase] = base;
    instruction.operands[kIndex] = index;
}

}  // namespace poly8::opt
