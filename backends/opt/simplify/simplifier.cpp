// The simplifier's walk, its value numbering, and its rules for phis and terminators.
#include <algorithm>
#include <bit>
#include <utility>

#include "backends/ir/edit.hpp"
#include "backends/ir/evaluate.hpp"
#include "backends/opt/rewrite/inserter.hpp"
#include "backends/opt/simplify/simplifier.hpp"

namespace poly8::opt {
namespace {

constexpr int kDeepestRewrite = 12;  // operations made deeper than this are left as they are
constexpr size_t kMostPhisCompared = 16;

}  // namespace

Simplifier::Simplifier(const Context& context, Function& function, Effort effort)
    : policy(context.policy),
      indexesAreInBounds(context.indexesAreInBounds),
      addressingIsChosen(context.addressingIsChosen),
      module(context.module),
      function(function),
      dominators(function),
      replacements(function),
      counts(function.values.size()),
      addressCounts(function.values.size()),
      indexLimits(function.values.size()) {
    if (effort != Effort::Quick && !function.is(Pinned)) {
        const Loops loops(function, dominators);
        ranges.emplace(module, function, dominators, loops);
        if (effort == Effort::WithByteGuesses) ranges->guessBytes(loops);
    }
    size_t operations = 0;
    for (const Block& each : function.blocks)
        for (const ValueId id : each.code) {
            const Instruction& instruction = function[id];
            operations += isOperation(instruction.op) ? 1 : 0;
            for (const ValueId operand : instruction.operands) ++counts[index(operand)];
            if (!isAccess(instruction)) continue;
            ++addressCounts[index(instruction.operands[kBase])];
            ++addressCounts[index(instruction.operands[kIndex])];
        }
    table.assign(std::bit_ceil(4 * operations + 16), kNone);
}

bool Simplifier::run() {
    for (const BlockId next : dominators.order()) {
        block = next;
        code.clear();
        for (size_t at = 0; at < function[block].code.size(); ++at) visit(function[block].code[at]);
        std::stable_partition(code.begin(), code.end(), [&](ValueId id) { return function[id].op == Op::Phi; });
        function[block].code = code;
    }
    finishPhis();
    return replacements.apply() || changed;
}

void Simplifier::visit(ValueId id) {
    current = id;
    for (ValueId& operand : function[id].operands) operand = replacements.resolve(operand);
    const Op op = function[id].op;
    ValueId better = kNone;
    if (isOperation(op)) {
        std::vector<ValueId>& operands = function[id].operands;
        if (has(op, Commutes) && isFixed(operands[0]) && !isFixed(operands[1])) std::swap(operands[0], operands[1]);
        const Node node = nodeOf(id);
        better = simplify(node);
        if (better == kNone) {
            ValueId& slot = tableSlot(node);
            if (isAvailable(slot))
                better = slot;
            else
                slot = id;
        }
    } else if (op == Op::Phi) {
        better = visitPhi(id);
    } else if (isAccess(function[id])) {
        better = visitAccess(id);
    } else if (op == Op::Branch) {
        visitBranch(id);
    } else if (op == Op::Switch) {
        visitSwitch(id);
    } else if (op == Op::CallIndirect) {
        visitIndirectCall(id);
    } else if (op == Op::Asm) {
        std::ranges::fill(table, kNone);
        tableLoad = 0;
    }
    if (better == kNone && ranges && isInteger(function[id].type) && (op == Op::Phi || isOperation(op)))
        if (const Range range = ranges->of(id); range.isConstant()) better = constant(range.type, range.min);
    if (better == kNone) return code.push_back(id);
    if (index(better) >= counts.size()) {
        counts.resize(function.values.size());
        addressCounts.resize(function.values.size());
    }
    counts[index(better)] += counts[index(id)];
    addressCounts[index(better)] += addressCounts[index(id)];
    replacements.replace(id, better);
}

ValueId Simplifier::visitPhi(ValueId phi) {
    ValueId only = kNone;
    bool differ = false;
    for (const ValueId operand : function[phi].operands) {
        if (operand == phi || operand == only) continue;
        differ |= only != kNone;
        only = operand;
    }
    if (!differ) return only;
    for (size_t at = code.size() - std::min(code.size(), kMostPhisCompared); at < code.size(); ++at)
        if (function[code[at]].op == Op::Phi && function[code[at]].type == function[phi].type &&
            countTogether(code[at], phi))
            return code[at];
    return ranges && isInteger(typeOf(phi)) ? narrowPhi(phi) : kNone;
}

// On each way in they get the same value, or each adds the same to itself.
bool Simplifier::countTogether(ValueId first, ValueId second) const {
    return std::ranges::equal(function[first].operands, function[second].operands, [&](ValueId one, ValueId other) {
        const Node left = nodeOf(one);
        const Node right = nodeOf(other);
        return one == other || (left.op == Op::Add && right.op == Op::Add && left.left == first &&
                                right.left == second && left.right == right.right);
    });
}

// phi(a, b) with a small range  ->  zext(phi(trunc a, trunc b)). finishPhis() adds the truncations.
ValueId Simplifier::narrowPhi(ValueId phi) {
    const Range range = ranges->of(phi);
    if (range.isConstant()) return kNone;
    for (const Type type : {Type::I8, Type::I16}) {
        if (type < policy.narrowestCheapType || type >= typeOf(phi) || !range.fitsUnsigned(type)) continue;
        Instruction narrower = function[phi];
        narrower.type = type;
        narrower.extent = UINT32_MAX;
        narrower.least = 0;
        record(narrower, Range::between(type, range.min, range.max));
        const ValueId id = function.add(std::move(narrower));
        code.push_back(id);
        narrowedPhis.push_back(id);
        return make(Op::ZExt, typeOf(phi), id);
    }
    return kNone;
}

void Simplifier::finishPhis() {
    for (const ValueId phi : narrowedPhis)
        for (size_t at = 0; at < function[phi].operands.size(); ++at) {
            const BlockId from = function[function[phi].block].predecessors[at];
            const ValueId wide = replacements.resolve(function[phi].operands[at]);
            const ValueId narrow = Inserter::atEnd(function, from).resize(wide, typeOf(phi));
            function[phi].operands[at] = narrow;
        }
    // What comes round a loop is known only now.
    for (const BlockId each : dominators.order())
        for (const ValueId phi : function[each].code) {
            if (function[phi].op != Op::Phi) break;
            ValueId only = kNone;
            const bool same = std::ranges::all_of(function[phi].operands, [&](ValueId operand) {
                operand = replacements.resolve(operand);
                if (only == kNone && operand != phi) only = operand;
                return operand == phi || operand == only;
            });
            if (same && only != kNone) replacements.replace(phi, only);
        }
}

void Simplifier::visitBranch(ValueId id) {
    ValueId condition = function[id].operands[0];
    if (constantIn(condition, Op::Xor) == 1 && rangeOf(nodeOf(condition).left).max <= 1) {
        condition = nodeOf(condition).left;
        std::swap(function[block].successors[0], function[block].successors[1]);
    }
    const Node test = nodeOf(condition);
    if (const Range range = rangeOf(condition); range.min > 0 || range.max == 0)
        condition = constant(Type::I8, range.min > 0 ? 1 : 0);
    else if (has(test.op, Compares) && function[condition].block != block && !function.is(Pinned) &&
             hasOneUse(condition))
        condition = make(test.op, Type::I8, test.left, test.right);
    changed |= std::exchange(function[id].operands[0], condition) != condition;
}

// switch(zext x)  ->  switch(x)
void Simplifier::visitSwitch(ValueId id) {
    const ValueId value = function[id].operands[0];
    const Range range = rangeOf(value);
    const Node source = nodeOf(value);
    const bool narrows = source.op == Op::ZExt;
    if (range.isConstant() && !isFixed(value)) {
        const ValueId known = constant(range.type, range.min);
        function[id].operands[0] = known;
        changed = true;
    }
    if (!narrows || range.isConstant()) return;
    const Type type = typeOf(source.left);
    for (size_t at = 1; at < function[id].operands.size(); ++at)
        if (function.constantOf(function[id].operands[at]) > maskOf(type)) return;
    function[id].operands[0] = source.left;
    for (size_t at = 1; at < function[id].operands.size(); ++at) {
        const ValueId choice = function.constant(type, function.constantOf(function[id].operands[at]));
        function[id].operands[at] = choice;
    }
    changed = true;
}

void Simplifier::visitIndirectCall(ValueId id) {
    Instruction& call = function[id];
    const Instruction& target = function[call.operands[0]];
    if (target.op != Op::Address || target.immediate != 0 || module[target.symbol].kind != SymbolKind::Function) return;
    const Function& callee = module[module[target.symbol].function];
    if (callee.kind != FunctionKind::Code || callee.signature != module.signatureOf(call)) return;
    call.op = Op::Call;
    call.symbol = target.symbol;
    call.immediate = 0;
    call.operands.erase(call.operands.begin());
    changed = true;
}

ValueId Simplifier::simplify(Node node) {
    if (node.op >= Op::FAdd || nesting > kDeepestRewrite) return kNone;
    if (function.isConstant(node.left) && function.isConstant(node.right)) {
        const std::optional<uint64_t> value = evaluate(node.op, node.type, typeOf(node.left),
                                                       function.constantOf(node.left), function.constantOf(node.right));
        return value ? function.constant(node.type, *value) : kNone;
    }
    ++nesting;
    ValueId result = kNone;
    switch (node.op) {
        case Op::Add: result = simplifyAdd(node); break;
        case Op::Sub: result = simplifySub(node); break;
        case Op::Mul: result = simplifyMul(node); break;
        case Op::UDiv:
        case Op::SDiv:
        case Op::URem:
        case Op::SRem: result = simplifyDivision(node); break;
        case Op::And:
        case Op::Or:
        case Op::Xor: result = simplifyLogic(node); break;
        case Op::Shl:
        case Op::LShr:
        case Op::AShr: result = simplifyShift(node); break;
        case Op::ZExt:
        case Op::SExt: result = simplifyExtension(node); break;
        case Op::Trunc: result = simplifyTrunc(node); break;
        case Op::High: result = simplifyHigh(node); break;
        case Op::Concat: result = simplifyConcat(node); break;
        default: result = simplifyComparison(node); break;
    }
    if (result == kNone && node.op <= Op::AShr) result = narrow(node);
    --nesting;
    return result;
}

// The slot holds the latest equal operation, or None.
ValueId& Simplifier::tableSlot(const Node& node) {
    if (2 * ++tableLoad > table.size()) {
        std::vector<ValueId> old(2 * table.size(), kNone);
        table.swap(old);
        tableLoad = 0;
        for (const ValueId id : old)
            if (id != kNone) tableSlot(nodeOf(id)) = id;
    }
    const auto ordered = [](const Node& each) {
        return has(each.op, Commutes) && each.left > each.right ? std::pair(each.right, each.left)
                                                                : std::pair(each.left, each.right);
    };
    const auto operands = ordered(node);
    size_t at =
        (index(operands.first) * 0x9e3779b1U + index(operands.second) * 0x85ebca6bU + index(node.op) * 0xc2b2ae35U) >>
        8;
    for (;; ++at) {
        ValueId& slot = table[at & (table.size() - 1)];
        if (slot == kNone) return slot;
        const Node other = nodeOf(slot);
        if (other.op == node.op && other.type == node.type && ordered(other) == operands) return slot;
    }
}

// A comparison is not kept for another block: it is cheaper to compare again than to hold a bool.
bool Simplifier::isAvailable(ValueId value) const {
    if (value == kNone || function[value].block == BlockId::None) return false;
    if (function.is(Pinned) || has(function[value].op, Compares)) return function[value].block == block;
    return dominators.dominates(function[value].block, block);
}

ValueId Simplifier::make(Op op, Type type, ValueId left, ValueId right) {
    Node node{op, type, left, right == kNone ? left : right};
    if (has(op, Commutes) && isFixed(node.left) && !isFixed(node.right)) std::swap(node.left, node.right);
    if (const ValueId simpler = simplify(node); simpler != kNone) return simpler;
    ValueId& slot = tableSlot(node);
    if (isAvailable(slot)) return slot;
    Instruction instruction{.op = op,
                            .type = type,
                            .block = block,
                            .inlinedAt = function[current].inlinedAt,
                            .span = function[current].span,
                            .operands = {node.left, node.right}};
    instruction.operands.resize(kOps[index(op)].operands);
    slot = code.emplace_back(function.add(std::move(instruction)));
    if (ranges) ranges->update(slot);
    return slot;
}

ValueId Simplifier::make(Op op, ValueId left, int64_t right) {
    const bool isShift = op == Op::Shl || op == Op::LShr || op == Op::AShr;
    return make(op, left, constant(isShift ? Type::I8 : typeOf(left), right));
}

Simplifier::Node Simplifier::nodeOf(ValueId value) const {
    const Instruction& instruction = function[value];
    if (!isOperation(instruction.op)) return {instruction.op, instruction.type};
    return {instruction.op, instruction.type, instruction.operands.front(), instruction.operands.back()};
}

// Without the analysis, what one instruction shows by itself.
Range Simplifier::rangeOf(ValueId value) const {
    if (ranges && function[value].op != Op::Phi) return ranges->at(value, block);
    const Node node = nodeOf(value);
    const auto shallow = [&](ValueId id) {
        return function.isConstant(id) ? Range::exactly(typeOf(id), function.constantOf(id)) : Range::full(typeOf(id));
    };
    if (node.op == Op::Phi && ranges) {
        const Instruction& phi = function[value];
        const Range known = ranges->at(value, block);
        return phi.extent == UINT32_MAX
                   ? known
                   : both(known, Range::between(phi.type, phi.least, int64_t{phi.least} + phi.extent));
    }
    if (node.op == Op::Flag || (node.op >= Op::FEq && node.op <= Op::FLe)) return Range::between(Type::I8, 0, 1);
    const bool isTelling = has(node.op, Compares) || node.op == Op::ZExt || node.op == Op::SExt || node.op == Op::And ||
                           node.op == Op::LShr;
    return isTelling ? apply(node.op, node.type, shallow(node.left), shallow(node.right)) : shallow(value);
}

std::optional<int64_t> Simplifier::constantOf(ValueId value) const {
    return function.isConstant(value) ? std::optional(function[value].immediate) : std::nullopt;
}

std::optional<int64_t> Simplifier::constantIn(ValueId value, Op op) const {
    return function[value].op == op ? constantOf(function[value].operands[1]) : std::nullopt;
}

}  // namespace poly8::opt
