// Two passes in reverse postorder, each sound by itself. The first knows nothing of what comes round a loop, unless
// it is a counter. The second sharpens that with what the first found.
#include "backends/analysis/function/ranges.hpp"

#include <algorithm>
#include <bit>

#include "backends/analysis/function/induction.hpp"

namespace poly8::analysis {
namespace {

constexpr uint32_t kNoFact = UINT32_MAX;
constexpr int kMostFacts = 24;         // tried for one value; older ones are ignored
constexpr size_t kLargestWeb = 12;     // phis that feed each other; a larger web has no bounds of its own
constexpr size_t kLargestSwitch = 64;  // cases; a larger one shows nothing about its value
constexpr size_t kLargestTable = 512;  // bytes of read-only data that are searched for their extremes

}  // namespace

Ranges::Ranges(const Module& module, const Function& function, const Dominators& dominators, const Loops& loops)
    : module(module),
      function(function),
      dominators(dominators),
      ranges(function.values.size()),
      computed(function.values.size()),
      lastFact(function.values.size(), kNoFact) {
    collectFacts();
    for (const BlockId block : dominators.order())
        for (const ValueId id : function[block].code) {
            if (!isInteger(function[id].type)) continue;
            Range range = compute(id);
            if (function[id].op == Op::Phi && loops.isHeader(block)) range = both(range, ofCounter(id, loops));
            ranges[index(id)] = range;
            computed[index(id)] = 1;
        }
    if (loops.all().empty()) return;
    // A value needs a second look only if an operand has changed.
    std::vector<uint8_t> changed(function.values.size());
    for (const BlockId block : dominators.order())
        for (const ValueId id : function[block].code) {
            const Instruction& instruction = function[id];
            if (!isInteger(instruction.type)) continue;
            const bool isCarried = instruction.op == Op::Phi && loops.isHeader(block);
            if (!isCarried &&
                std::ranges::none_of(instruction.operands, [&](ValueId operand) { return changed[index(operand)]; }))
                continue;
            Range& range = ranges[index(id)];
            const Range old = range;
            range = both(range, compute(id));
            if (isCarried) range = both(both(range, ofWeb(id)), ofCounter(id, loops));
            changed[index(id)] = range.max - range.min != old.max - old.min || range.zeros != old.zeros ||
                                 range.signedMax - range.signedMin != old.signedMax - old.signedMin;
        }
}

void Ranges::collectFacts() {
    for (const BlockId block : dominators.order()) {
        if (function[block].predecessors.size() != 1 || function[block].label != SymbolId::None) continue;
        const BlockId from = function[block].predecessors[0];
        const Instruction& terminator = function[function.terminator(from)];
        const std::vector<BlockId>& targets = function[from].successors;
        if (const std::optional<Condition> holds = conditionOnEdge(function, from, block)) {
            addFact(holds->left, block, holds->relation, holds->right);
            if (holds->right == ValueId::None) continue;
            addFact(holds->right, block, mirrored(holds->relation), holds->left);
            addFact(terminator.operands[0], block, targets[0] == block ? Relation::NotEqual : Relation::Equal,
                    ValueId::None);
        } else if (terminator.op == Op::Switch && targets.size() <= kLargestSwitch && targets[0] != block &&
                   std::ranges::count(targets, block) == 1) {
            const auto choice = std::ranges::find(targets, block) - targets.begin();
            addFact(terminator.operands[0], block, Relation::Equal, terminator.operands[choice]);
        }
    }
}

void Ranges::addFact(ValueId value, BlockId block, Relation relation, ValueId other) {
    if (has(function[value].op, Floating)) return;
    facts.push_back({block, relation, other, lastFact[index(value)]});
    lastFact[index(value)] = static_cast<uint32_t>(facts.size() - 1);
}

template <typename Visit>
void Ranges::forEachFact(ValueId value, BlockId block, Visit visit) const {
    if (index(value) >= lastFact.size() || !dominators.knows(block)) return;
    uint32_t at = lastFact[index(value)];
    for (int tried = 0; at != kNoFact && tried < kMostFacts; at = facts[at].next, ++tried)
        if (dominators.dominates(facts[at].block, block)) visit(facts[at]);
}

Range Ranges::of(ValueId value) const {
    if (index(value) < computed.size() && computed[index(value)] != 0) return ranges[index(value)];
    const Instruction& instruction = function[value];
    if (instruction.op == Op::Const && isInteger(instruction.type))
        return Range::exactly(instruction.type, instruction.immediate);
    Range range = Range::full(instruction.type);
    if (instruction.op != Op::Address) return range;
    const Symbol& symbol = module[instruction.symbol];
    if (symbol.kind == SymbolKind::Fixed) return Range::exactly(instruction.type, symbol.value + instruction.immediate);
    if (symbol.kind != SymbolKind::Variable || !std::has_single_bit(symbol.alignment)) return range;
    range.ones = static_cast<uint32_t>(instruction.immediate) & (symbol.alignment - 1);
    range.zeros = ~range.ones & (symbol.alignment - 1);
    return range;
}

Range Ranges::ofOrZero(ValueId value, Type type) const {
    return value == ValueId::None ? Range::exactly(type, 0) : of(value);
}

Range Ranges::at(ValueId value, BlockId block) const {
    Range range = of(value);
    const Instruction& instruction = function[value];
    // What a branch shows about x, it also shows about x's conversions and x + 1.
    const bool followsOperand = instruction.op == Op::ZExt || instruction.op == Op::SExt ||
                                instruction.op == Op::Trunc ||
                                (instruction.op == Op::Add && function.isConstant(instruction.operands[1]));
    if (followsOperand && instruction.block != block) {
        Range source = of(instruction.operands[0]);
        bool sharper = false;
        forEachFact(instruction.operands[0], block, [&](const Fact& fact) {
            source = constrain(source, fact.relation, ofOrZero(fact.other, source.type));
            sharper = true;
        });
        if (sharper)
            range = both(range, apply(instruction.op, instruction.type, source, of(instruction.operands.back())));
    }
    forEachFact(value, block,
                [&](const Fact& fact) { range = constrain(range, fact.relation, ofOrZero(fact.other, range.type)); });
    return range;
}

Range Ranges::onEdge(ValueId value, BlockId from, BlockId to) const {
    const Range range = at(value, from);
    std::optional<Condition> holds = conditionOnEdge(function, from, to);
    if (!holds) return range;
    if (holds->right == value) holds = holds->mirror();
    if (holds->left == value) return constrain(range, holds->relation, ofOrZero(holds->right, range.type));
    const Instruction& sum = function[value];
    if (sum.op != Op::Add || sum.operands[0] != holds->left) return range;
    const Range before = constrain(at(holds->left, from), holds->relation, ofOrZero(holds->right, range.type));
    return both(range, apply(Op::Add, sum.type, before, of(sum.operands[1])));
}

std::optional<bool> Ranges::decide(const Condition& condition, BlockId block) const {
    const Range left = at(condition.left, block);
    const Range right = condition.right == ValueId::None ? Range::exactly(left.type, 0) : at(condition.right, block);
    std::optional<bool> known = analysis::decide(condition.relation, left, right);
    forEachFact(condition.left, block, [&](const Fact& fact) {
        if (!known && fact.other == condition.right) known = implies(fact.relation, condition.relation);
    });
    return known;
}

void Ranges::update(ValueId value) {
    if (!isInteger(function[value].type) || has(function[value].op, Floating)) return;
    const Range range = compute(value);
    if (index(value) >= ranges.size()) {
        ranges.resize(function.values.size());
        computed.resize(function.values.size());
    }
    ranges[index(value)] = computed[index(value)] != 0 ? both(ranges[index(value)], range) : range;
    computed[index(value)] = 1;
}

Range Ranges::compute(ValueId value) const {
    const Instruction& instruction = function[value];
    Range range = Range::full(instruction.type);
    switch (instruction.op) {
        case Op::Param:
        case Op::Result:
        case Op::Pop:
        case Op::FloatToInt: break;
        case Op::Flag:
        case Op::FEq:
        case Op::FLt:
        case Op::FLe: return Range::between(Type::I8, 0, 1);
        case Op::Load: range = ofLoad(instruction); break;
        case Op::Phi: range = ofPhi(value); break;
        default: return ofOperation(instruction);
    }
    if (instruction.extent == UINT32_MAX) return range;
    return both(range,
                Range::between(instruction.type, instruction.least, int64_t{instruction.least} + instruction.extent));
}

Range Ranges::ofOperation(const Instruction& instruction) const {
    const ValueId first = instruction.operands[0];
    const Range left = at(first, instruction.block);
    if (instruction.operands.size() == 1) return apply(instruction.op, instruction.type, left, left);
    const ValueId second = instruction.operands[1];
    const Range right = at(second, instruction.block);
    const Range range = apply(instruction.op, instruction.type, left, right);
    if (instruction.op == Op::Mul && first == second) {
        const int64_t most = std::max(-left.signedMin, left.signedMax);
        return both(range, Range::between(instruction.type, 0, most * most));
    }
    if (instruction.op == Op::Sub && left.max >= right.min &&
        decide({Relation::AboveOrEqual, first, second}, instruction.block) == true)
        return both(range, Range::between(instruction.type, 0, left.max - right.min));
    return range;
}

Range Ranges::ofLoad(const Instruction& load) const {
    if (load.symbol == SymbolId::None || load.type != Type::I8) return Range::full(load.type);
    const Symbol& table = module[load.symbol];
    if (!table.is(ReadOnly) || table.initial.empty() || table.initial.size() > kLargestTable ||
        !table.relocations.empty())
        return Range::full(load.type);
    // An index that is not known to stay inside the table may be meant to run on into the next.
    const Range offset = at(load.operands[kIndex], load.block);
    const int64_t first = load.immediate + offset.min;
    const int64_t last = load.immediate + offset.max;
    if (!function.isConstant(load.operands[kBase], 0) || first < 0 || last >= table.size) return Range::full(load.type);
    const auto [least, most] = std::minmax_element(table.initial.begin() + first, table.initial.begin() + last + 1);
    return Range::between(load.type, *least, *most);
}

Range Ranges::ofPhi(ValueId phi) const {
    const Instruction& merge = function[phi];
    std::optional<Range> range;
    for (size_t at = 0; at < merge.operands.size(); ++at) {
        const ValueId operand = merge.operands[at];
        if (operand == phi) continue;
        const Range incoming = onEdge(operand, function[merge.block].predecessors[at], merge.block);
        range = range ? either(*range, incoming) : incoming;
    }
    return range.value_or(Range::full(merge.type));
}

// Values that go round through phis and additions stay between the values that enter, except in a direction in
// which an addition moves them without wrapping. Their low bits stay if the additions leave them alone.
Range Ranges::ofWeb(ValueId phi) const {
    const Range full = Range::full(function[phi].type);
    std::vector<ValueId> web{phi};
    std::optional<Range> entering;
    bool rises = false;
    bool falls = false;
    bool wraps = false;
    int steadyBits = 32;
    const auto isMember = [&](ValueId value) {
        return !has(function[value].op, Floating) && dominators.dominates(function[phi].block, function[value].block) &&
               (function[value].op == Op::Phi || function[value].op == Op::Add);
    };
    const auto follow = [&](ValueId value, const Range& range) {
        if (!isMember(value))
            entering = entering ? either(*entering, range) : range;
        else if (web.size() <= kLargestWeb && std::ranges::find(web, value) == web.end())
            web.push_back(value);
    };
    for (size_t next = 0; next < web.size(); ++next) {
        if (web.size() > kLargestWeb) return full;
        const Instruction& member = function[web[next]];
        if (member.op == Op::Phi) {
            for (size_t at = 0; at < member.operands.size(); ++at)
                follow(member.operands[at],
                       onEdge(member.operands[at], function[member.block].predecessors[at], member.block));
            continue;
        }
        const Range before = at(member.operands[0], member.block);
        const Range step = at(member.operands[1], member.block);
        follow(member.operands[0], before);
        rises |= step.signedMax > 0;
        falls |= step.signedMin < 0;
        wraps |= before.max + step.signedMax > full.max || before.min + step.signedMin < 0;
        steadyBits = std::min(steadyBits, std::countr_one(step.zeros));
    }
    if (!entering) return full;
    if (!rises && !falls) return *entering;
    Range range = wraps ? full : Range::between(full.type, falls ? 0 : entering->min, rises ? full.max : entering->max);
    const auto steady = static_cast<uint32_t>((uint64_t{1} << steadyBits) - 1);
    range.zeros |= entering->zeros & steady;
    range.ones |= entering->ones & steady;
    return range;
}

Range Ranges::ofCounter(ValueId phi, const Loops& loops) const {
    const Loop& loop = loops[loops.loopOf(function[phi].block)];
    const Type type = function[phi].type;
    const std::optional<Induction> induction = inductionOf(function, loops, loop, phi);
    if (!induction || induction->stride.value_or(0) == 0) return Range::full(type);
    const int64_t stride = *induction->stride;
    const BlockId before = dominators.parent(loop.header);
    const Range start = at(induction->start, before);
    if (loop.tripCount) {
        const int64_t travel = stride * static_cast<int64_t>(*loop.tripCount - 1);
        if (std::abs(travel) >= static_cast<int64_t>(maskOf(type))) return Range::full(type);
        return apply(Op::Add, type, start,
                     Range::between(type, std::min<int64_t>(travel, 0), std::max<int64_t>(travel, 0)));
    }
    // A counter that moves by one cannot pass a limit that it must meet exactly.
    const std::optional<CountedExit> exit = countedExit(function, dominators, loops, loop);
    if (!exit || exit->induction.phi != phi || exit->relation != Relation::NotEqual || std::abs(stride) != 1)
        return Range::full(type);
    const Range limit = at(exit->limit, before);
    const Range last = exit->testsNext ? apply(Op::Add, type, limit, Range::exactly(type, -stride)) : limit;
    const auto startsOn = [&](Relation strictly, Relation loosely) {
        const Condition side{exit->testsNext ? strictly : loosely, induction->start, exit->limit};
        if (analysis::decide(loosely, start, last) == true || decide(side, loop.header) == true) return true;
        return function[loop.header].predecessors.size() == 2 &&
               std::ranges::any_of(function[loop.header].predecessors, [&](BlockId from) {
                   std::optional<Condition> guard = conditionOnEdge(function, from, loop.header);
                   if (!guard || loops.contains(loop, from)) return false;
                   if (guard->right == side.left) guard = guard->mirror();
                   return guard->left == side.left && guard->right == side.right &&
                          implies(guard->relation, side.relation) == true;
               });
    };
    const auto span = [&](int64_t least, int64_t most) {
        return least <= most ? Range::between(type, least, most) : Range::full(type);
    };
    using enum Relation;
    if (stride > 0 && startsOn(Below, BelowOrEqual)) return span(start.min, last.max);
    if (stride > 0 && startsOn(Less, LessOrEqual)) return span(start.signedMin, last.signedMax);
    if (stride < 0 && startsOn(Above, AboveOrEqual)) return span(last.min, start.max);
    if (stride < 0 && startsOn(Greater, GreaterOrEqual)) return span(last.signedMin, start.signedMax);
    return Range::full(type);
}

void record(Instruction& instruction, const Range& range) {
    const bool asSigned = range.signedMax - range.signedMin < range.max - range.min;
    const int64_t extent = asSigned ? range.signedMax - range.signedMin : range.max - range.min;
    if (extent >= instruction.extent || extent == static_cast<int64_t>(maskOf(range.type))) return;
    instruction.least = static_cast<uint32_t>((asSigned ? range.signedMin : range.min) & maskOf(range.type));
    instruction.extent = static_cast<uint32_t>(extent);
}

}  // namespace poly8::analysis
