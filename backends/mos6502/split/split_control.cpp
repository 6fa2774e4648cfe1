// Comparisons and the ways out of a block. A comparison that decides a branch is never made into a value.
#include "backends/ir/edit.hpp"
#include "backends/mos6502/split/splitter.hpp"
#include "support/internal_error.hpp"

namespace poly8::mos6502 {

BlockId Splitter::edgeTo(ir::BlockId target) {
    const auto [entry, isNew] = leaving.try_emplace(target, ir::index(target));
    if (!isNew || (ir::phiCount(function, target) == 0 && !loops.isHeader(target))) return entry->second;
    const BlockId here = builder.block();
    if (function[function.terminator(current)].op != ir::Op::Jump) builder.enter(builder.addBlock());
    edges.push_back({builder.block(), current, target});
    builder.jump(ir::index(target));
    if (loops.isHeader(target)) {
        const analysis::Loop& loop = loops[loops.loopOf(target)];
        if (!loops.contains(loop, current) && function[target].predecessors.size() == loop.latches.size() + 1)
            loopEntries[target] = edges.back();
    }
    entry->second = builder.block();
    builder.enter(here);
    return entry->second;
}

BlockId Splitter::continuation() {
    const BlockId next = builder.addBlock();
    routine.blocks[next].continuesComparison = true;
    return next;
}

Value Splitter::compare(const ir::Instruction& comparison) {
    Bytes a = sharpBytesOf(comparison.operands[0]);
    Bytes b = sharpBytesOf(comparison.operands[1]);
    const auto negated = [&](Value carry) { return builder.bitwise(Code::Xor, builder.boolOf(carry), 1); };
    if (comparison.op == ir::Op::Eq || comparison.op == ir::Op::Ne) {
        Value difference = 0;
        for (size_t i = 0; i < a.size(); ++i)
            difference = builder.bitwise(Code::Or, builder.bitwise(Code::Xor, a[i], b[i]), difference);
        if (builder.bounds(difference).most > 1) difference = builder.boolOf(builder.atLeast({difference}, {1}));
        return builder.bitwise(Code::Xor, difference, comparison.op == ir::Op::Eq ? 1 : 0);
    }
    if (comparison.op == ir::Op::SLt && significantCount(b) == 1 && b[0] == 0)
        return builder.shiftRight({a.back()}, 7, false)[0];
    if (comparison.op == ir::Op::SLt || comparison.op == ir::Op::SLe)
        for (Bytes* side : {&a, &b}) side->back() = builder.bitwise(Code::Xor, side->back(), 128);
    if (comparison.op == ir::Op::ULe || comparison.op == ir::Op::SLe) return builder.boolOf(builder.atLeast(b, a));
    const auto isAllOnes = [](Value byte) { return byte == 255; };
    if (std::ranges::all_of(a, isLiteral) && !std::ranges::all_of(a, isAllOnes))
        return builder.boolOf(builder.atLeast(b, builder.add(a, literalBytes(1, a.size()))));
    return negated(builder.atLeast(a, b));
}

void Splitter::branchEqual(ir::ValueId left, ir::ValueId right, BlockId ifTrue, BlockId ifFalse) {
    const Bytes a = sharpBytesOf(left);
    const Bytes b = sharpBytesOf(right);
    const bool isCounter = function[left].op == ir::Op::Add || function[left].op == ir::Op::Phi;
    std::vector<std::pair<Value, Value>> pairs;
    for (size_t i = 0; i < a.size(); ++i) {
        if (a[i] == b[i]) continue;
        if (b[i] == 0 && !pairs.empty() && pairs.back().second == 0 && !(isHot() && i == 1 && isCounter))
            pairs.back().first = builder.bitwise(Code::Or, a[i], pairs.back().first);
        else
            pairs.emplace_back(a[i], b[i]);
    }
    if (pairs.empty()) return builder.jump(ifTrue);
    for (size_t i = 0; i < pairs.size(); ++i) {
        const BlockId next = i + 1 == pairs.size() ? ifTrue : continuation();
        builder.branchCompare(pairs[i].first, pairs[i].second, ifFalse, next, ifFalse);
        builder.enter(next);
    }
}

// The high bytes alone mostly decide, so hot code looks at them first. Subtracting through all bytes is shorter.
void Splitter::branchBelow(Bytes a, Bytes b, BlockId ifTrue, BlockId ifFalse) {
    while (a.size() > 1 && (b[0] == 0 || a[0] == 255 || a[0] == b[0])) {
        a.erase(a.begin());
        b.erase(b.begin());
    }
    while (a.size() > 1 && (isHot() || a.back() == 0 || b.back() == 0 || a.back() == b.back())) {
        const BlockId next = continuation();
        builder.branchCompare(a.back(), b.back(), ifTrue, next, ifFalse);
        builder.enter(next);
        a.pop_back();
        b.pop_back();
    }
    if (a.size() == 1) return builder.branchCompare(a[0], b[0], ifTrue, ifFalse, ifFalse);
    builder.branchCarry(builder.atLeast(a, b), ifTrue, ifFalse);
}

void Splitter::branchLess(ir::ValueId left, ir::ValueId right, bool isSigned, BlockId ifTrue, BlockId ifFalse) {
    Bytes a = sharpBytesOf(left);
    Bytes b = sharpBytesOf(right);
    analysis::Range first = rangeOf(left);
    analysis::Range second = rangeOf(right);
    const auto most = static_cast<int64_t>(ir::maskOf(first.type));
    if (first.isConstant()) {  // c < x  ->  not x < c + 1
        if (first.min == (isSigned ? most / 2 : most)) return builder.jump(ifFalse);
        first =
            std::exchange(second, analysis::Range::exactly(first.type, static_cast<uint64_t>((first.min + 1) & most)));
        a = std::exchange(b, literalBytes(static_cast<uint64_t>(second.min), a.size()));
        std::swap(ifTrue, ifFalse);
    }
    if (!isSigned || (first.isNonNegative() && second.isNonNegative())) return branchBelow(a, b, ifTrue, ifFalse);
    if (second.isConstant() && second.min == 0) return builder.branchSign(a.back(), ifFalse, ifTrue);
    if (second.isConstant()) {
        const BlockId sameSign = continuation();
        second.isNonNegative() ? builder.branchSign(a.back(), sameSign, ifTrue)
                               : builder.branchSign(a.back(), ifFalse, sameSign);
        builder.enter(sameSign);
        if (b.size() > 1 && b.back() == 255) {
            const BlockId next = continuation();
            builder.branchCompare(a.back(), 255, ifTrue, next, ifTrue);
            builder.enter(next);
            a.back() = 255;
        }
        return branchBelow(a, b, ifTrue, ifFalse);
    }
    if (first.fitsSigned(ir::Type::I8) && second.fitsSigned(ir::Type::I8)) {
        a.resize(1);
        b.resize(1);
    }
    const int64_t half = int64_t{1} << (8 * a.size() - 1);
    const bool overflows = first.signedMin - second.signedMax < -half || first.signedMax - second.signedMin >= half;
    const Value carry = builder.atLeast(resized(a, a.size() - 1), resized(b, b.size() - 1));
    const Value sign = builder.variable();
    builder.append({.code = overflows ? Code::SignedSubtract : Code::Subtract,
                    .result = sign,
                    .a = a.back(),
                    .b = b.back(),
                    .carryIn = carry});
    builder.branchSign(sign, ifFalse, ifTrue);
}

void Splitter::branch(ir::ValueId condition, BlockId ifTrue, BlockId ifFalse) {
    const ir::Instruction& test = function[condition];
    if (!ir::has(test.op, ir::Compares) || (test.block != current && sizeOf(test.operands[0]) > 1) ||
        (routine.pinned && test.block != current))
        return builder.branchCompare(bytesOf(condition)[0], 0, ifTrue, ifFalse, ifTrue);
    const ir::ValueId left = test.operands[0];
    const ir::ValueId right = test.operands[1];
    switch (test.op) {
        case ir::Op::Ne: std::swap(ifTrue, ifFalse); [[fallthrough]];
        case ir::Op::Eq: return branchEqual(left, right, ifTrue, ifFalse);
        case ir::Op::ULt:
        case ir::Op::SLt: return branchLess(left, right, test.op == ir::Op::SLt, ifTrue, ifFalse);
        default: return branchLess(right, left, test.op == ir::Op::SLe, ifFalse, ifTrue);
    }
}

void Splitter::jumpThroughTable(Value value, std::span<const Case> cases, BlockId otherwise) {
    constexpr uint32_t kMaxPadding = 2;
    const uint32_t first = cases.front().first <= kMaxPadding ? 0 : cases.front().first;
    const uint32_t count = cases.back().first - first + 1;
    Value index = builder.subtract({value}, {first})[0];
    const BlockId inRange = builder.addBlock();
    builder.branchCompare(index, count - 1, inRange, inRange, otherwise);
    builder.enter(inRange);
    std::vector<BlockId> targets(count, otherwise);
    for (const auto& [number, target] : cases) targets[number - first] = target;
    if (routine.tableForm != TableForm::Stack) index = builder.shiftLeft({index}, 1)[0];
    builder.terminate({.code = Code::Table, .a = index}, targets);
}

void Splitter::switchOnByte(Value value, std::span<const Case> cases, BlockId otherwise) {
    constexpr size_t kLongestHotChain = 4;
    constexpr size_t kLargestTable = 125;
    constexpr size_t kTableOverhead = 13;
    if (cases.empty()) return builder.jump(otherwise);
    const size_t extent = cases.back().first - cases.front().first + 1;
    const bool pays = isHot() ? cases.size() > kLongestHotChain + 1 && extent <= 4 * cases.size()
                              : 2 * extent + kTableOverhead < 4 * cases.size();
    if (pays && extent <= kLargestTable) return jumpThroughTable(value, cases, otherwise);
    const size_t middle = isHot() && cases.size() > kLongestHotChain ? cases.size() / 2 : 0;
    const BlockId above = builder.addBlock();
    const BlockId below = middle == 0 ? above : builder.addBlock();
    builder.branchCompare(value, cases[middle].first, below, cases[middle].second, above);
    if (middle != 0) {
        builder.enter(below);
        switchOnByte(value, cases.first(middle), otherwise);
    }
    builder.enter(above);
    switchOnByte(value, cases.subspan(middle + 1), otherwise);
}

// The cases are sorted. The top byte picks a group of them.
void Splitter::switchOn(Bytes bytes, const std::vector<Case>& cases, BlockId otherwise) {
    if (bytes.size() == 1) return switchOnByte(bytes[0], cases, otherwise);
    const Value top = bytes.back();
    bytes.pop_back();
    const size_t shift = 8 * bytes.size();
    std::vector<Case> tops;
    std::vector<std::vector<Case>> groups;
    for (const auto& [number, target] : cases) {
        if (tops.empty() || tops.back().first != number >> shift) {
            tops.emplace_back(number >> shift, builder.addBlock());
            groups.emplace_back();
        }
        groups.back().emplace_back(number & ((1U << shift) - 1), target);
    }
    switchOnByte(top, tops, otherwise);
    for (size_t i = 0; i < tops.size(); ++i) {
        builder.enter(tops[i].second);
        switchOn(bytes, groups[i], otherwise);
    }
}

void Splitter::terminate(ir::ValueId id) {
    const ir::Instruction& instruction = function[id];
    builder.span = instruction.span;
    leaving.clear();
    std::vector<BlockId> targets;
    for (const ir::BlockId successor : function[current].successors) targets.push_back(edgeTo(successor));
    switch (instruction.op) {
        case ir::Op::Jump:
            if (edges.empty() || edges.back().from != current) builder.jump(targets[0]);
            return;
        case ir::Op::Branch: return branch(instruction.operands[0], targets[0], targets[1]);
        case ir::Op::Switch: {
            std::vector<Case> cases;
            for (size_t i = 1; i < targets.size(); ++i)
                cases.emplace_back(static_cast<uint32_t>(function.constantOf(instruction.operands[i])), targets[i]);
            std::ranges::stable_sort(cases, {}, &Case::first);
            cases.erase(std::ranges::unique(cases, {}, &Case::first).begin(), cases.end());
            std::erase_if(cases, [&](const Case& each) { return each.second == targets[0]; });
            return switchOn(sharpBytesOf(instruction.operands[0]), cases, targets[0]);
        }
        case ir::Op::Return: return giveResults(instruction);
        case ir::Op::Goto: {
            Call call{.source = id};
            aim(instruction.operands[0], call);
            return builder.terminate({.code = Code::Leave, .call = routine.addCall(std::move(call))});
        }
        case ir::Op::Unreachable: return builder.terminate({.code = Code::Stop});
        default: internalError("the 6502 has no code for this way out of a block", instruction.span);
    }
}

}  // namespace poly8::mos6502
