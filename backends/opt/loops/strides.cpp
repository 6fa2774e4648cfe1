#include "backends/opt/loops/strides.hpp"

#include <algorithm>
#include <utility>

#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/blocks.hpp"

namespace poly8::opt {
namespace {

constexpr int kDeepestExpression = 10;

// If two values in a row lie within bounds this close, no wrap lies between them.
bool isTooNarrowToWrap(int64_t least, int64_t most, int64_t stride, Type type) {
    return most - least + std::abs(stride) <= static_cast<int64_t>(maskOf(type));
}

}  // namespace

Strides::Strides(const Module& module, Function& function, const CanonicalLoops& shaped, const Loop& loop)
    : module(module),
      function(function),
      shaped(shaped),
      loop(loop),
      counted(countedExit(function, shaped.dominators, shaped.loops, loop)) {
    if (counted && !loop.tripCount && !countsExactly(*counted)) counted.reset();
}

bool Strides::countsExactly(const CountedExit& candidate) const {
    const int64_t stride = candidate.induction.stride.value_or(0);
    if (std::abs(stride) != 1) return false;
    if (candidate.relation == Relation::NotEqual) return true;
    if (!isOrder(candidate.relation) || isUpperBound(candidate.relation) != (stride > 0) ||
        !isStrict(candidate.relation))
        return false;
    return shaped.ranges().decide({candidate.relation, candidate.induction.start, candidate.limit},
                                  shaped.preheader(loop)) == true;
}

uint64_t Strides::mostTrips() const {
    if (loop.tripCount) return *loop.tripCount;
    const Range counter = shaped.ranges().of(counted->induction.phi);
    return std::min(counter.max - counter.min, counter.signedMax - counter.signedMin) + 1;
}

std::optional<int64_t> Strides::of(ValueId value) {
    const std::optional<Motion> motion = motionOf(value, kDeepestExpression);
    return motion ? std::optional(motion->stride) : std::nullopt;
}

std::optional<int64_t> Strides::ofAddress(ValueId id) {
    const Instruction& access = function[id];
    const std::optional<int64_t> base = of(access.operands[kBase]);
    const std::optional<Motion> offset = motionOf(access.operands[kIndex], kDeepestExpression);
    if (!base || !offset) return std::nullopt;
    const Type type = offset->range.type;
    // An index that is used on every trip stays inside its array.
    const bool isConfined = access.symbol != SymbolId::None && module[access.symbol].kind == SymbolKind::Variable &&
                            *base == 0 && shaped.runsOnEveryTrip(loop, access.block) &&
                            isTooNarrowToWrap(0, module[access.symbol].size, offset->stride, type);
    if (type != module.pointerType() && !offset->steady && !isConfined) return std::nullopt;
    return signedValue(module.pointerType(), *base + offset->stride);
}

std::optional<Strides::Motion> Strides::motionOf(ValueId value, int depth) {
    if (!isInteger(function[value].type)) return std::nullopt;
    if (shaped.isInvariant(loop, value)) return Motion{0, shaped.ranges().at(value, shaped.preheader(loop)), true};
    if (const auto known = motions.find(value); known != motions.end()) return known->second;
    std::optional<Motion> motion = depth == 0 ? std::nullopt : compute(value, depth - 1);
    if (motion) {
        motion->stride = signedValue(function[value].type, motion->stride);
        motion->steady |= isTooNarrowToWrap(motion->range.min, motion->range.max, motion->stride, function[value].type);
    }
    return motions[value] = motion;
}

std::optional<Strides::Motion> Strides::compute(ValueId value, int depth) {
    const Instruction& instruction = function[value];
    if (instruction.op == Op::Phi) {
        const std::optional<Induction> induction = inductionOf(function, shaped.loops, loop, value);
        if (!induction || !induction->stride) return std::nullopt;
        const bool climbsFromZero = counted && counted->induction.phi == value && *induction->stride == 1 &&
                                    function.isConstant(induction->start, 0);
        return Motion{*induction->stride, shaped.ranges().of(value), climbsFromZero};
    }
    if (instruction.op < Op::Add || instruction.op > Op::Concat) return std::nullopt;
    const std::optional<Motion> left = motionOf(instruction.operands.front(), depth);
    const std::optional<Motion> right = left ? motionOf(instruction.operands.back(), depth) : std::nullopt;
    if (!right) return std::nullopt;
    const Range range = apply(instruction.op, instruction.type, left->range, right->range);
    const bool byConstant = right->range.isConstant();
    switch (instruction.op) {
        case Op::Add: return Motion{left->stride + right->stride, range};
        case Op::Sub: return Motion{left->stride - right->stride, range};
        case Op::Trunc: return Motion{left->stride, range};
        case Op::Mul:
            if (byConstant) return Motion{left->stride * right->range.signedMin, range};
            break;
        case Op::Shl:
            if (byConstant && right->range.min < 31)
                return Motion{left->stride * (int64_t{1} << right->range.min), range};
            break;
        case Op::ZExt:
            if (left->steady) return Motion{left->stride, range};
            break;
        case Op::SExt:
            if (isTooNarrowToWrap(left->range.signedMin, left->range.signedMax, left->stride, left->range.type))
                return Motion{left->stride, range};
            break;
        default: break;
    }
    return std::nullopt;
}

ValueId Strides::first(ValueId value) {
    if (shaped.isInvariant(loop, value)) return value;
    if (function[value].op == Op::Phi) return incoming(function, value, shaped.preheader(loop));
    if (const auto known = firsts.find(value); known != firsts.end()) return known->second;
    Instruction copy = function[value];
    for (ValueId& operand : copy.operands) operand = first(operand);
    return firsts[value] = beforeLoop().add(std::move(copy));
}

ValueId Strides::firstAddress(ValueId id) {
    const Instruction access = function[id];
    const Type pointer = module.pointerType();
    const ValueId base = first(access.operands[kBase]);
    const ValueId offset = first(access.operands[kIndex]);
    const ValueId fixed = access.symbol == SymbolId::None ? function.constant(pointer, access.immediate)
                                                          : function.address(pointer, access.symbol, access.immediate);
    Inserter inserter = beforeLoop();
    return inserter.binary(Op::Add, inserter.binary(Op::Add, base, inserter.resize(offset, pointer)), fixed);
}

// The steps after the first trip always fit the counter's type.
ValueId Strides::trips(Type type) {
    if (loop.tripCount) return function.constant(type, *loop.tripCount);
    const Induction& counter = counted->induction;
    Inserter inserter = beforeLoop();
    const ValueId distance = counter.stride == 1 ? inserter.binary(Op::Sub, counted->limit, counter.start)
                                                 : inserter.binary(Op::Sub, counter.start, counted->limit);
    return inserter.plus(inserter.resize(inserter.plus(distance, counted->testsNext ? -1 : 0), type), 1);
}

ValueId Strides::addCounter(ValueId start, int64_t step, Inserter where, ValueId* next) {
    const Type type = function[start].type;
    const ValueId sum = where.binary(Op::Add, start, function.constant(type, step));
    const ValueId phi = addPhi(function, loop.header, type);
    function[sum].operands[0] = phi;
    for (size_t at = 0; at < function[phi].operands.size(); ++at)
        function[phi].operands[at] = function[loop.header].predecessors[at] == shaped.preheader(loop) ? start : sum;
    if (next != nullptr) *next = sum;
    return phi;
}

void Strides::stayWhile(const Condition& condition) {
    const ValueId test = Inserter::atEnd(function, counted->block).add(comparisonFor(condition));
    function[function.terminator(counted->block)].operands = {test};
    std::vector<BlockId>& targets = function[counted->block].successors;
    if (targets[0] == counted->exit) std::swap(targets[0], targets[1]);
}

void redirectAccess(Function& function, ValueId access, ValueId base, ValueId index, int64_t offset) {
    Instruction& instruction = function[access];
    if (std::exchange(instruction.symbol, SymbolId::None) != SymbolId::None) instruction.regions = UINT32_MAX;
    instruction.flags &= ~(LowLane | HighLane);
    instruction.immediate = offset;
    instruction.operands[kBase] = base;
    instruction.operands[kIndex] = index;
}

}  // namespace poly8::opt
