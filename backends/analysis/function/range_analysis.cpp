// The analysis is pessimistic, and does not iterate to a fixed point: a value that has not been computed yet may be
// anything, so every range is true at every moment, and no widening is needed.
//
// It makes two passes in reverse postorder. The first knows nothing of what comes round a loop's back edge, except for
// counters. The second looks at each loop's phis again, with what the first found about their operands, and passes any
// gain on to their users. range_analysis_loops.cpp has the rules for those phis.
//
// What branches show is not merged into the ranges. It is kept as a list of facts for each value, and applied when a
// block is asked about.
//
// Terms. both() intersects two ranges and either() unites them. apply() gives an operation's range from those of its
// operands, and constrain() narrows a range by a comparison. Range::between() wraps its bounds to the type, and gives
// the full range if they span it. A *fact* is a comparison that is known to hold in all the blocks that one block
// dominates. Floating values are the constants and addresses, which stand in no block. A *counter* moves by the same
// constant on every trip (`i++`). An *accumulator* is added to by any amounts, on any paths (`if c { p += n }`).
//
// Every range is proved, given the bounds that earlier passes have recorded in instructions. An index is never assumed
// to be in bounds here.
#include "backends/analysis/function/range_analysis.hpp"

#include <algorithm>
#include <bit>

#include "backends/analysis/function/ordered_values.hpp"

namespace poly8::analysis {
namespace {

constexpr uint32_t kNoFact = UINT32_MAX;

// These limits keep the time of a query constant. Beyond them ranges are wider than they could be, but still true.
constexpr int kMostFacts = 24;         // tried for one value, latest first
constexpr size_t kLargestSwitch = 64;  // successors; a larger Switch shows nothing about its value
constexpr size_t kLargestTable = 512;  // bytes of read-only data that are searched for their extremes

// Ranges only shrink, so comparing their widths is enough. A gain in known ones alone is not noticed, which only loses
// the second look at the value's users.
bool hasNarrowed(const Range& before, const Range& after) {
    return after.max - after.min != before.max - before.min || after.zeros != before.zeros ||
           after.signedMax - after.signedMin != before.signedMax - before.signedMin;
}

// Whether the instruction is a conversion of its first operand, or that plus a constant. The simplifier puts a constant
// on the right, and turns its subtraction into an addition.
bool followsOneValue(const Function& function, const Instruction& instruction) {
    if (instruction.op == Op::Add) return function.isConstant(instruction.operands[1]);
    return instruction.op == Op::ZExt || instruction.op == Op::SExt || instruction.op == Op::Trunc;
}

}  // namespace

Ranges::Ranges(const Module& module, const Function& function, const Dominators& dominators, const Loops& loops)
    : module(module),
      function(function),
      dominators(dominators),
      ranges(function.values.size()),
      computed(function.values.size()),
      lastFact(function.values.size(), kNoFact) {
    collectFacts();
    computeAll(loops);
    if (!loops.all().empty()) refineAll(loops);
}

// The first pass.
void Ranges::computeAll(const Loops& loops) {
    for (const BlockId block : dominators.order()) {
        for (const ValueId id : function[block].code) {
            if (!isInteger(function[id].type)) continue;

            Range range = compute(id);

            // A counter's range follows from its start and its loop's limit, which have both been visited by now.
            if (function[id].op == Op::Phi && loops.isHeader(block)) range = both(range, ofCounter(id, loops));
            ranges[index(id)] = range;
            computed[index(id)] = 1;
        }
    }
}

// The second pass.
void Ranges::refineAll(const Loops& loops) {
    std::vector<uint8_t> narrowed(function.values.size());
    const auto isNarrowed = [&](ValueId operand) { return narrowed[index(operand)] != 0; };

    for (const BlockId block : dominators.order()) {
        for (const ValueId id : function[block].code) {
            const Instruction& instruction = function[id];
            if (!isInteger(instruction.type)) continue;

            // Only a header's phis had operands that the first pass had not reached. Other values need a second look
            // only if an operand has gained from this pass.
            const bool isLoopCarried = instruction.op == Op::Phi && loops.isHeader(block);
            if (!isLoopCarried && std::ranges::none_of(instruction.operands, isNarrowed)) continue;

            Range& range = ranges[index(id)];
            const Range before = range;
            range = both(range, compute(id));

            // ofAccumulator() needs the ranges of the steps in the loop's body, which the first pass had not reached.
            // ofCounter() is asked again because the start and the limit may have narrowed.
            if (isLoopCarried) range = both(both(range, ofAccumulator(id)), ofCounter(id, loops));
            narrowed[index(id)] = hasNarrowed(before, range);
        }
    }
}

void Ranges::collectFacts() {
    for (const BlockId block : dominators.order()) {
        // What holds on an edge holds in its target only if there is no other way in. A label is one, since assembly or
        // another sub may jump there.
        if (function[block].predecessors.size() != 1 || function[block].label != SymbolId::None) continue;
        const BlockId from = function[block].predecessors[0];
        const Instruction& terminator = function[function.terminator(from)];
        const std::vector<BlockId>& targets = function[from].successors;

        if (const std::optional<Condition> holds = conditionOnEdge(function, from, block)) {
            addFact(holds->left, block, holds->relation, holds->right);
            if (holds->right == ValueId::None) continue;

            // A comparison also tells of its other operand, and of its own result, which may be used again.
            addFact(holds->right, block, mirrored(holds->relation), holds->left);
            const Relation resultToZero = targets[0] == block ? Relation::NotEqual : Relation::Equal;
            addFact(terminator.operands[0], block, resultToZero, ValueId::None);
        } else if (terminator.op == Op::Switch && targets.size() <= kLargestSwitch) {
            // The value is known in a block that one case leads to, and neither another case nor the default. Successor
            // 0 is the default, and any other successor i belongs to the constant in operand i.
            if (targets[0] == block || std::ranges::count(targets, block) != 1) continue;
            const auto choice = std::ranges::find(targets, block) - targets.begin();
            addFact(terminator.operands[0], block, Relation::Equal, terminator.operands[choice]);
        }
    }
}

void Ranges::addFact(ValueId value, BlockId block, Relation relation, ValueId other) {
    if (has(function[value].op, Floating)) return;  // constants and addresses gain nothing
    facts.push_back({.block = block, .relation = relation, .other = other, .previous = lastFact[index(value)]});
    lastFact[index(value)] = static_cast<uint32_t>(facts.size() - 1);
}

// Visits the facts about the value that hold in the block. A value or block that a pass has added since the analysis
// has none.
template <typename Visit>
void Ranges::forEachFact(ValueId value, BlockId block, Visit visit) const {
    if (index(value) >= lastFact.size() || !dominators.knows(block)) return;

    uint32_t at = lastFact[index(value)];
    for (int tried = 0; at != kNoFact && tried < kMostFacts; ++tried) {
        if (dominators.dominates(facts[at].block, block)) visit(facts[at]);
        at = facts[at].previous;
    }
}

Range Ranges::of(ValueId value) const {
    if (index(value) < computed.size() && computed[index(value)] != 0) return ranges[index(value)];

    // Constants and addresses stand in no block, so the passes do not visit them.
    const Instruction& instruction = function[value];
    if (instruction.op == Op::Const && isInteger(instruction.type))
        return Range::exactly(instruction.type, instruction.immediate);
    if (instruction.op == Op::Address) return ofAddress(instruction);
    return Range::full(instruction.type);
}

Range Ranges::ofAddress(const Instruction& address) const {
    const Symbol& symbol = module[address.symbol];
    if (symbol.kind == SymbolKind::Fixed) return Range::exactly(address.type, symbol.value + address.immediate);

    // Wherever an aligned variable comes to lie, the low bits of an address in it are those of the offset.
    Range range = Range::full(address.type);
    if (symbol.kind != SymbolKind::Variable || !std::has_single_bit(symbol.alignment)) return range;
    const uint32_t knownBits = symbol.alignment - 1;
    range.ones = static_cast<uint32_t>(address.immediate) & knownBits;
    range.zeros = ~range.ones & knownBits;
    return range;
}

// For the right side of a Condition or a Fact.
Range Ranges::ofOrZero(ValueId value, Type type) const {
    return value == ValueId::None ? Range::exactly(type, 0) : of(value);
}

Range Ranges::at(ValueId value, BlockId block) const {
    Range range = of(value);

    // In `y = x + 1; if x < 10 { ... }` the branch limits y too, but y's range was computed before it. So y is computed
    // again from what is known of x here. In y's own block that has been done already.
    const Instruction& instruction = function[value];
    if (followsOneValue(function, instruction) && instruction.block != block) {
        Range source = of(instruction.operands[0]);
        bool hasFacts = false;
        forEachFact(instruction.operands[0], block, [&](const Fact& fact) {
            source = constrain(source, fact.relation, ofOrZero(fact.other, source.type));
            hasFacts = true;
        });

        // The last operand is the constant of an Add. For a conversion it is the source again, and is ignored.
        if (hasFacts)
            range = both(range, apply(instruction.op, instruction.type, source, of(instruction.operands.back())));
    }

    forEachFact(value, block,
                [&](const Fact& fact) { range = constrain(range, fact.relation, ofOrZero(fact.other, range.type)); });
    return range;
}

// An edge into a block with phis has no facts, since that block has other ways in. So its condition is applied here.
Range Ranges::onEdge(ValueId value, BlockId from, BlockId to) const {
    const Range range = at(value, from);
    std::optional<Condition> holds = conditionOnEdge(function, from, to);
    if (!holds) return range;

    if (holds->right == value) holds = holds->mirror();
    if (holds->left == value) return constrain(range, holds->relation, ofOrZero(holds->right, range.type));

    // A latch may test a counter before its step: in `next = i + 1; if i < 9 goto header`, next is at most 9.
    const Instruction& sum = function[value];
    if (sum.op != Op::Add || sum.operands[0] != holds->left) return range;
    const Range tested = constrain(at(holds->left, from), holds->relation, ofOrZero(holds->right, range.type));
    return both(range, apply(Op::Add, sum.type, tested, of(sum.operands[1])));
}

std::optional<bool> Ranges::decide(const Condition& condition, BlockId block) const {
    const Range left = at(condition.left, block);
    const Range right = condition.right == ValueId::None ? Range::exactly(left.type, 0) : at(condition.right, block);
    std::optional<bool> known = analysis::decide(condition.relation, left, right);

    // An earlier comparison of the same two values may decide it although their ranges overlap: a < b gives a != b.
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

    // A rewritten instruction gives the same value as before, so what was known of it still holds.
    ranges[index(value)] = computed[index(value)] != 0 ? both(ranges[index(value)], range) : range;
    computed[index(value)] = 1;
}

// The range of an integer instruction, from what is known of its operands at this moment.
Range Ranges::compute(ValueId value) const {
    const Instruction& instruction = function[value];
    Range range = Range::full(instruction.type);
    switch (instruction.op) {
        // These come from elsewhere: an argument, what a call returns (Result), a value from the CPU's stack (Pop), and
        // a float.
        case Op::Param:
        case Op::Result:
        case Op::Pop:
        case Op::FloatToInt: break;

        // Bools: a CPU flag after a call, and the comparisons of floats.
        case Op::Flag:
        case Op::FEq:
        case Op::FLt:
        case Op::FLe: return Range::between(Type::I8, 0, 1);
        case Op::Load: range = ofLoad(instruction); break;
        case Op::Phi: range = ofPhi(value); break;
        default: return ofOperation(instruction);
    }

    // An earlier analysis may have recorded bounds that this function alone does not show, such as those of all the
    // arguments for a parameter. They run from `least` to `least + extent`, and the largest extent means none. Passes
    // record them only in a Param, a Result, a Load or a Phi. An operation's range follows from its operands again.
    const bool hasRecordedBounds = instruction.extent != UINT32_MAX;
    if (!hasRecordedBounds) return range;
    const int64_t least = instruction.least;
    return both(range, Range::between(instruction.type, least, least + instruction.extent));
}

Range Ranges::ofOperation(const Instruction& instruction) const {
    const ValueId first = instruction.operands[0];
    const Range left = at(first, instruction.block);
    if (instruction.operands.size() == 1) return apply(instruction.op, instruction.type, left, left);

    const ValueId second = instruction.operands[1];
    const Range right = at(second, instruction.block);
    const Range range = apply(instruction.op, instruction.type, left, right);

    // apply() takes the operands to be independent. Two cases where they are not follow. As a whole number, x * x lies
    // between 0 and the square of x's magnitude. If that square does not fit the type, between() claims nothing.
    if (instruction.op == Op::Mul && first == second) {
        const int64_t magnitude = std::max(-left.signedMin, left.signedMax);
        return both(range, Range::between(instruction.type, 0, magnitude * magnitude));
    }

    // After `if a >= b`, a - b does not wrap. If the ranges deny that a can reach b, the code never runs, and the
    // interval would be empty.
    if (instruction.op == Op::Sub && left.max >= right.min) {
        const bool neverWraps = isNeverBelow(function, dominators, *this, first, second, instruction.block);
        if (neverWraps) return both(range, Range::between(instruction.type, 0, left.max - right.min));
    }
    return range;
}

// A byte from a constant table lies between the least and the greatest of the entries that the index can select. Wider
// loads are not worked out: the index counts bytes, so one might take its halves from two entries.
Range Ranges::ofLoad(const Instruction& load) const {
    const Range unknown = Range::full(load.type);
    if (load.symbol == SymbolId::None || load.type != Type::I8) return unknown;

    // ReadOnly says that nothing ever writes the table. `initial` has all its `size` bytes, or none if it is all zeros.
    // The bytes of a relocation, which is an address in the data, are not known until the program is laid out.
    const Symbol& table = module[load.symbol];
    const bool bytesAreKnown = table.is(ReadOnly) && !table.initial.empty() && table.relocations.empty();
    if (!bytesAreKnown || table.initial.size() > kLargestTable) return unknown;

    // An index that is not known to stay inside the table may be meant to run on into the next one.
    const Range offset = at(load.operands[kIndex], load.block);
    const int64_t first = load.immediate + offset.min;
    const int64_t last = load.immediate + offset.max;
    const bool staysInside = function.isConstant(load.operands[kBase], 0) && first >= 0 && last < table.size;
    if (!staysInside) return unknown;

    const auto [least, most] = std::minmax_element(table.initial.begin() + first, table.initial.begin() + last + 1);
    return Range::between(load.type, *least, *most);
}

// The union of what the edges bring.
Range Ranges::ofPhi(ValueId phi) const {
    const Instruction& merge = function[phi];
    std::optional<Range> range;
    for (size_t at = 0; at < merge.operands.size(); ++at) {
        const ValueId operand = merge.operands[at];
        if (operand == phi) continue;  // this edge brings no new value

        const Range incoming = onEdge(operand, function[merge.block].predecessors[at], merge.block);
        range = range ? either(*range, incoming) : incoming;
    }
    return range.value_or(Range::full(merge.type));
}

void record(Instruction& instruction, const Range& range) {
    // An instruction has room for one interval, from `least` to `least + extent`, which may wrap. It gets the narrower
    // of the two views, and keeps what it has unless the new one is narrower still.
    const bool signedIsNarrower = range.signedMax - range.signedMin < range.max - range.min;
    const int64_t least = signedIsNarrower ? range.signedMin : range.min;
    const int64_t extent = (signedIsNarrower ? range.signedMax : range.max) - least;

    const bool coversType = extent == static_cast<int64_t>(maskOf(range.type));
    if (coversType || extent >= instruction.extent) return;
    instruction.least = static_cast<uint32_t>(least & maskOf(range.type));
    instruction.extent = static_cast<uint32_t>(extent);
}

}  // namespace poly8::analysis
