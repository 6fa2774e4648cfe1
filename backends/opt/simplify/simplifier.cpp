// The simplifier's walk, and what its rules build on: make(), value numbering and ranges.
//
// Each block's code is built anew. An instruction is either kept, or replaced by a value that is already there or that
// a rule has just made. Its users pick the replacement up when they are visited in their turn. Only phis can have
// operands that are visited later, along back edges, so they get a second look after the walk.
//
// A literal is a constant or a symbol's address. An operation is an instruction that computes its value from its
// operands alone, so no load, phi or call is one. A function is pinned if it contains assembly or is entered at a
// label, so that control may arrive in it by ways that its edges do not show. `ranges` is the range analysis, which is
// made only above Effort::Quick; at the highest effort it also tries to prove that loops' words fit a byte.
//
// `table` is the value numbering: entryFor() gives a reference to the latest instruction with the same opcode, type and
// operands, or to kNone. `code` is the current block's new code, and `current` the instruction being visited. A Node
// with one operand has it in both `left` and `right`.
#include "backends/opt/simplify/simplifier.hpp"

#include <algorithm>
#include <utility>

#include "backends/ir/evaluate.hpp"

namespace poly8::opt {
namespace {

// Rules call make(), which calls rules. An operation that is made deeper than this is left as it is. That bounds the
// work for one instruction, and would also stop two rules that undo each other.
constexpr int kDeepestRewrite = 12;

}  // namespace

Simplifier::Simplifier(const Context& context, Function& function, Effort effort)
    : context(context),
      policy(context.policy),
      module(context.module),
      function(function),
      dominators(function),
      replacements(function),
      table(function),
      uses(function.values.size()),
      usesInAddresses(function.values.size()),
      indexLimits(function.values.size()) {
    // Assembly may enter a pinned function at its labels, so the branches that lead to a block prove nothing there.
    if (effort != Effort::Quick && !function.is(Pinned)) {
        const Loops loops(function, dominators);
        ranges.emplace(module, function, dominators, loops);
        if (effort == Effort::WithByteGuesses) ranges->guessBytes(loops);
    }

    countUses();
}

// The counts tell the rules whether an operand dies with its user, and whether a sum serves only as an address.
void Simplifier::countUses() {
    size_t operations = 0;
    for (const Block& each : function.blocks)
        for (const ValueId id : each.code) {
            const Instruction& instruction = function[id];
            if (isOperation(instruction.op)) ++operations;
            for (const ValueId operand : instruction.operands) ++uses[index(operand)];
            if (isAccess(instruction)) {
                ++usesInAddresses[index(instruction.operands[kBase])];
                ++usesInAddresses[index(instruction.operands[kIndex])];
            }
        }
    table.reserve(operations);
}

bool Simplifier::run() {
    for (const BlockId next : dominators.order()) {
        block = next;
        code.clear();
        for (size_t at = 0; at < function[block].code.size(); ++at) visit(function[block].code[at]);

        // A narrowed phi has left its extension among the phis, which must all come first.
        std::stable_partition(code.begin(), code.end(), [&](ValueId id) { return function[id].op == Op::Phi; });
        function[block].code = code;
    }

    truncateOperandsOfNarrowedPhis();
    removeTrivialPhis();
    return replacements.apply() || changedInPlace;
}

void Simplifier::visit(ValueId id) {
    current = id;
    for (ValueId& operand : function[id].operands) operand = replacements.resolve(operand);

    ValueId better = applyRules(id);
    if (better == kNone) better = constantFromRange(id);

    if (better == kNone)
        code.push_back(id);
    else
        replace(id, better);
}

// Gives a replacement, or kNone. Accesses, terminators and calls are changed in place instead.
ValueId Simplifier::applyRules(ValueId id) {
    if (isOperation(function[id].op)) return visitOperation(id);

    switch (function[id].op) {
        case Op::Phi: return visitPhi(id);
        case Op::Load:
        case Op::Store: return visitAccess(id);
        case Op::Branch: visitBranch(id); break;
        case Op::Switch: visitSwitch(id); break;
        case Op::CallIndirect: visitIndirectCall(id); break;

        // Assembly may use every register and jump anywhere, so no value may be reused across it.
        case Op::Asm: table.clear(); break;
        default: break;
    }
    return kNone;
}

ValueId Simplifier::visitOperation(ValueId id) {
    // c + x  ->  x + c
    std::vector<ValueId>& operands = function[id].operands;
    if (has(function[id].op, Commutes) && isLiteral(operands[0]) && !isLiteral(operands[1]))
        std::swap(operands[0], operands[1]);

    const Node node = nodeOf(id);
    if (const ValueId simpler = simplify(node); simpler != kNone) return simpler;

    // An equal operation that is not available, such as one in the other arm of an `if`, gives way to this one, which
    // is nearer to the code still to be visited.
    ValueId& entry = table.entryFor(node);
    if (isAvailable(entry)) return entry;
    entry = id;
    return kNone;
}

// A phi or an operation whose range has a single member is that constant. Other instructions are left alone, since
// replacing one removes it, and a load may be a device's.
ValueId Simplifier::constantFromRange(ValueId id) {
    if (!ranges || !isInteger(typeOf(id))) return kNone;
    if (function[id].op != Op::Phi && !isOperation(function[id].op)) return kNone;

    const Range range = ranges->of(id);
    return range.isConstant() ? constant(range.type, range.min) : kNone;
}

// The replacement inherits the uses, so that later rules do not take it for unshared.
void Simplifier::replace(ValueId id, ValueId better) {
    if (index(better) >= uses.size()) {
        uses.resize(function.values.size());
        usesInAddresses.resize(function.values.size());
    }
    uses[index(better)] += uses[index(id)];
    usesInAddresses[index(better)] += usesInAddresses[index(id)];
    replacements.replace(id, better);
}

// For an operation that exists, or that is about to be made.
ValueId Simplifier::simplify(Node node) {
    // The laws of algebra do not hold for floats, which are only value-numbered.
    if (!isIntegerOperation(node.op) || nesting > kDeepestRewrite) return kNone;

    // Where the result is not specified, as for a remainder by zero, the operation is left to the CPU.
    if (function.isConstant(node.left) && function.isConstant(node.right)) {
        const std::optional<uint64_t> value = evaluate(node.op, node.type, typeOf(node.left),
                                                       function.constantOf(node.left), function.constantOf(node.right));
        return value ? function.constant(node.type, *value) : kNone;
    }

    // Narrowing comes last, because the conversions that it adds would hide the operands from the other rules.
    ++nesting;
    ValueId result = applyRulesOfOpcode(node);
    if (result == kNone && has(node.op, Arithmetic)) result = narrowByRange(node);
    --nesting;
    return result;
}

ValueId Simplifier::applyRulesOfOpcode(const Node& node) {
    switch (node.op) {
        case Op::Add: return simplifyAdd(node);
        case Op::Sub: return simplifySub(node);
        case Op::Mul: return simplifyMul(node);
        case Op::UDiv:
        case Op::SDiv:
        case Op::URem:
        case Op::SRem: return simplifyDivision(node);
        case Op::And:
        case Op::Or:
        case Op::Xor: return simplifyLogic(node);
        case Op::Shl:
        case Op::LShr:
        case Op::AShr: return simplifyShift(node);
        case Op::ZExt:
        case Op::SExt: return simplifyExtension(node);
        case Op::Trunc: return simplifyTrunc(node);
        case Op::High: return simplifyHigh(node);
        case Op::Concat: return simplifyConcat(node);
        default: return simplifyComparison(node);  // the only other integer operations
    }
}

// Whether the current instruction may use this earlier one in place of computing the same again.
bool Simplifier::isAvailable(ValueId value) const {
    // The table's entry may be empty, or name an instruction that has been replaced since.
    if (value == kNone || function[value].block == BlockId::None) return false;

    // In a pinned function, control may arrive at a block without passing its dominators. And a comparison is cheaper
    // to repeat, in the CPU's flags, than to turn into a bool and hold for another block.
    if (function.is(Pinned) || has(function[value].op, Compares)) return function[value].block == block;

    return dominators.dominates(function[value].block, block);
}

// The cheapest way to have this operation's value: by a rule, from an equal operation, or by a new instruction.
ValueId Simplifier::make(Op op, Type type, ValueId left, ValueId right) {
    Node node{op, type, left, right == kNone ? left : right};
    if (has(op, Commutes) && isLiteral(node.left) && !isLiteral(node.right)) std::swap(node.left, node.right);
    if (const ValueId simpler = simplify(node); simpler != kNone) return simpler;

    ValueId& entry = table.entryFor(node);
    if (isAvailable(entry)) return entry;

    // A new instruction goes before the current one, and takes its source position.
    Instruction instruction{.op = op,
                            .type = type,
                            .block = block,
                            .inlinedAt = function[current].inlinedAt,
                            .span = function[current].span,
                            .operands = {node.left, node.right}};
    instruction.operands.resize(kOps[index(op)].operands);  // a conversion has only the first
    entry = function.add(std::move(instruction));
    code.push_back(entry);
    if (ranges) ranges->update(entry);
    return entry;
}

// A shift's count is always a byte.
ValueId Simplifier::make(Op op, ValueId left, int64_t right) {
    return make(op, left, constant(has(op, Shifts) ? Type::I8 : typeOf(left), right));
}

Range Simplifier::rangeOf(ValueId value) const {
    if (!ranges) return rangeWithoutAnalysis(value);
    const Range known = ranges->at(value, block);

    // A phi that narrowPhi() has made is newer than the analysis, and carries its range itself, from `least` to least +
    // extent. An extent of all ones claims nothing.
    const Instruction& phi = function[value];
    if (phi.op != Op::Phi || phi.extent == UINT32_MAX) return known;
    return both(known, Range::between(phi.type, phi.least, int64_t{phi.least} + phi.extent));
}

// What the value's own instruction shows, with all operands but constants unknown.
Range Simplifier::rangeWithoutAnalysis(ValueId value) const {
    const auto constantOrFull = [&](ValueId id) {
        return function.isConstant(id) ? Range::exactly(typeOf(id), function.constantOf(id)) : Range::full(typeOf(id));
    };

    const Node node = nodeOf(value);

    // A CPU flag that a call leaves, and a comparison of floats, are bools.
    if (node.op == Op::Flag || has(node.op, ComparesFloats)) return Range::between(Type::I8, 0, 1);

    // Only for these is it worth the time, since they give a small result even from unknown operands.
    const bool boundsItsResult =
        has(node.op, Compares) || isExtension(node.op) || node.op == Op::And || node.op == Op::LShr;
    if (!boundsItsResult) return constantOrFull(value);
    return apply(node.op, node.type, constantOrFull(node.left), constantOrFull(node.right));
}

}  // namespace poly8::opt
