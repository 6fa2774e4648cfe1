// The checks run from the coarse to the fine, since each relies on those before it: a block's edges, the order of its
// instructions, each instruction's operands and types, and last, over the whole function, that definitions dominate
// their uses. The verifier uses none of the optimizer's analyses, so a fault in one of those cannot hide from it.
#include "backends/ir/verify.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/ir/text.hpp"
#include "support/internal_error.hpp"

namespace poly8::ir {
namespace {

class Verifier {
public:
    Verifier(const Module& module, const Function& function, std::string_view after)
        : module(module), function(function), after(after) {}

    void run() {
        require(!function.blocks.empty() && function[BlockId::Entry].predecessors.empty(), "a faulty entry block");

        for (const BlockId id : function.blockIds()) {
            block = id;
            checkEdges();
            checkOrder();
            for (const ValueId value : function[id].code) checkInstruction(function[value]);
        }

        checkDefinitions();
    }

private:
    // `fault` completes the sentence "the IR has ...". The message points at `block` and `current`.
    void require(bool holds, const char* fault) const {
        if (holds) return;
        internalError(fmt::format("after {}, the IR has {} (b{}, {})\n{}", after, fault, index(block),
                                  current == nullptr ? "" : kOps[index(current->op)].text, print(module, function)),
                      current == nullptr ? Span{} : current->span);
    }

    // Each edge must be listed at both of its ends.
    void checkEdges() const {
        for (const BlockId next : function[block].successors)
            require(index(next) < function.blocks.size() && std::ranges::count(function[next].predecessors, block) == 1,
                    "a successor that does not list its predecessor once");
        for (const BlockId previous : function[block].predecessors)
            require(std::ranges::count(function[previous].successors, block) != 0, "a stale predecessor");
    }

    // A block is its phis or parameters, then other instructions, then one terminator.
    void checkOrder() {
        const std::vector<ValueId>& code = function[block].code;
        require(!code.empty(), "an empty block");

        for (size_t at = 0; at < code.size(); ++at) {
            current = &function[code[at]];
            const Op op = current->op;
            require(current->block == block && !has(op, Floating), "an instruction in the wrong block");
            require(has(op, Terminates) == (at + 1 == code.size()), "a misplaced or missing terminator");

            if (op == Op::Phi || op == Op::Param)
                require(at == 0 || function[code[at - 1]].op == op, "a late phi or parameter");
            if (op == Op::Result || op == Op::Flag)
                require(at != 0 && followsItsCall(code[at - 1]), "a result that does not follow its call");
        }
    }

    // A Result or Flag reads a register as the call left it, so only the call's other results may stand between them.
    bool followsItsCall(ValueId previous) const {
        const bool followsSibling = function[previous].op == Op::Result || function[previous].op == Op::Flag;
        const ValueId call = followsSibling ? function[previous].operands[0] : previous;
        return current->operands.size() == 1 && current->operands[0] == call;
    }

    Type operandType(size_t number) const { return function[current->operands[number]].type; }

    bool allOperandsAre(Type type) const {
        return std::ranges::all_of(current->operands, [&](ValueId id) { return function[id].type == type; });
    }

    // Whether the operands, from number `first` on, have just the types of the slots.
    bool operandsFit(const std::vector<Slot>& slots, size_t first = 0) const {
        if (current->operands.size() != first + slots.size()) return false;
        for (size_t at = 0; at < slots.size(); ++at)
            if (operandType(first + at) != slots[at].type) return false;
        return true;
    }

    bool exists(SymbolId symbol) const { return index(symbol) < module.symbols.size() && !module[symbol].removed; }

    void checkInstruction(const Instruction& instruction) {
        current = &instruction;
        const int wanted = kOps[index(instruction.op)].operands;
        require(wanted == kAny || wanted == std::ssize(instruction.operands), "a wrong number of operands");

        for (const ValueId id : instruction.operands) {
            require(index(id) < function.values.size(), "a missing operand");
            const Instruction& operand = function[id];
            require(has(operand.op, Floating) || operand.block != BlockId::None, "a removed operand");
            require(operand.op != Op::Address || exists(operand.symbol), "the address of a removed symbol");
        }
        require(instruction.symbol == SymbolId::None || exists(instruction.symbol), "a removed symbol");

        require(has(instruction.op, Terminates) ? terminatorFits() : typesFit(), "wrong types or operands");
    }

    // The base of an access is a pointer, and its index an integer that is no wider.
    bool addressFits() const {
        const Type pointer = module.pointerType();
        const Type subscript = operandType(kIndex);
        return operandType(kBase) == pointer && isInteger(subscript) && bitsOf(subscript) <= bitsOf(pointer);
    }

    // Whether `immediate` is the number of a slot that has the instruction's type.
    bool givesSlot(const std::vector<Slot>& slots) const {
        return static_cast<size_t>(current->immediate) < slots.size() &&
               slots[current->immediate].type == current->type;
    }

    // For any instruction but a terminator. These are the rules of ops.inc.
    bool typesFit() const {
        const Type type = current->type;
        if (isIntegerOperation(current->op)) return integerOperationFits();
        if (has(current->op, OnFloats)) return floatOperationFits();

        switch (current->op) {
            case Op::Param: return block == BlockId::Entry && givesSlot(function.signature.parameters);
            case Op::Phi: {
                // Control that arrives at a label comes along no edge, and so would have no operand.
                const bool hasOperandForEachWayIn = current->operands.size() == function[block].predecessors.size() &&
                                                    function[block].label == SymbolId::None;
                return hasOperandForEachWayIn && allOperandsAre(type);
            }
            case Op::Load: return type != Type::Void && addressFits();
            case Op::Store: return type == Type::Void && addressFits() && operandType(kStored) != Type::Void;
            case Op::Push: return type == Type::Void && operandType(0) != Type::Void;
            case Op::Pop: return type != Type::Void;
            default: return callOrResultFits();
        }
    }

    // The 68000's float is four bytes in an ordinary register. To reach one at an odd address, its generator takes it
    // apart into words, and joins it from words.
    bool halvesOrJoinsFloat() const {
        if (module.machine.cpu != Cpu::M68000) return false;
        if (current->op == Op::Concat) return current->type == Type::Float && allOperandsAre(Type::I16);

        const bool takesHalf = current->op == Op::High || current->op == Op::Trunc;
        return takesHalf && current->type == Type::I16 && allOperandsAre(Type::Float);
    }

    bool integerOperationFits() const {
        const Type type = current->type;
        const Type first = operandType(0);
        if (!isInteger(type) || !isInteger(first)) return halvesOrJoinsFloat();

        if (has(current->op, Compares)) return type == Type::I8 && allOperandsAre(first);
        if (has(current->op, Shifts)) return first == type && operandType(1) == Type::I8;
        switch (current->op) {
            case Op::ZExt:
            case Op::SExt: return bitsOf(first) < bitsOf(type);
            case Op::Trunc: return bitsOf(first) > bitsOf(type);
            case Op::High: return bitsOf(first) == 2 * bitsOf(type);
            case Op::Concat: return allOperandsAre(first) && bitsOf(type) == 2 * bitsOf(first);
            default: return allOperandsAre(type);
        }
    }

    bool floatOperationFits() const {
        const Type type = current->type;
        if (current->op == Op::IntToFloat) return type == Type::Float && allOperandsAre(Type::I32);
        if (!allOperandsAre(Type::Float)) return false;

        if (current->op == Op::FloatToInt) return type == Type::I32;
        return type == (has(current->op, ComparesFloats) ? Type::I8 : Type::Float);
    }

    // The signature is looked up only once it is known to exist.
    bool callOrResultFits() const {
        switch (current->op) {
            case Op::Call:
                if (!exists(current->symbol) || module[current->symbol].kind != SymbolKind::Function) return false;
                return operandsFit(module.signatureOf(*current).parameters);
            case Op::CallIndirect:
                if (static_cast<size_t>(current->immediate) >= module.signatures.size()) return false;
                return operandsFit(module.signatureOf(*current).parameters, 1) &&
                       operandType(0) == module.pointerType();
            case Op::Asm: return function.is(Pinned);

            // Assembly has no signature, so it leaves flags but no results.
            case Op::Result: {
                const Instruction& call = function[current->operands[0]];
                return has(call.op, Calls) && call.op != Op::Asm && givesSlot(module.signatureOf(call).results);
            }
            case Op::Flag: return current->type == Type::I8 && has(function[current->operands[0]].op, Calls);
            default: return false;
        }
    }

    bool terminatorFits() const {
        const size_t targets = function[block].successors.size();
        const std::vector<ValueId>& operands = current->operands;
        const auto isCase = [&](ValueId id) { return function.isConstant(id) && function[id].type == operandType(0); };

        switch (current->op) {
            case Op::Jump: return targets == 1;
            case Op::Branch: return targets == 2 && operandType(0) == Type::I8;
            case Op::Switch:
                // The tested value pairs with the default target, and each constant with its case's.
                if (targets == 0 || targets != operands.size()) return false;
                return std::all_of(operands.begin() + 1, operands.end(), isCase);
            case Op::Return: return targets == 0 && operandsFit(function.signature.results);
            case Op::Goto: return targets == 0 && operandType(0) == module.pointerType();
            default: return targets == 0;
        }
    }

    // A definition dominates its uses exactly when no walk back from a use meets an entry point before the definition.
    // Unlike a dominator tree, that test needs no special case for labels or unreachable code.
    void checkDefinitions() {
        std::vector<bool> isListed(function.values.size());
        std::vector<std::vector<BlockId>> usedIn = checkUsesWithinBlocks(isListed);

        std::vector<size_t> visitedFor(function.blocks.size(), SIZE_MAX);  // by block: the last value walked through it
        for (size_t value = 0; value < usedIn.size(); ++value) {
            current = &function.values[value];
            std::vector<BlockId>& pending = usedIn[value];
            while (!pending.empty()) {
                block = pending.back();
                pending.pop_back();
                if (block == current->block || visitedFor[index(block)] == value) continue;
                visitedFor[index(block)] = value;

                const bool isEntryPoint = block == BlockId::Entry || function[block].label != SymbolId::None;
                require(isListed[value], "a use of an instruction that no block lists");
                require(!isEntryPoint, "a definition that does not dominate its use");
                pending.insert(pending.end(), function[block].predecessors.begin(), function[block].predecessors.end());
            }
        }
    }

    // Checks that a use in the definition's own block comes after it, and marks each value that a block lists. Returns
    // for each value the other blocks that use it.
    std::vector<std::vector<BlockId>> checkUsesWithinBlocks(std::vector<bool>& isListed) {
        std::vector<std::vector<BlockId>> usedIn(function.values.size());
        for (const BlockId id : function.blockIds()) {
            block = id;
            for (const ValueId value : function[id].code) {
                current = &function[value];
                const bool isPhi = current->op == Op::Phi;
                for (size_t at = 0; at < current->operands.size(); ++at) {
                    const ValueId operand = current->operands[at];
                    if (has(function[operand].op, Floating)) continue;

                    // A phi uses its operand at the end of a predecessor, after all that is defined there.
                    const BlockId user = isPhi ? function[id].predecessors[at] : id;
                    if (function[operand].block != user)
                        usedIn[index(operand)].push_back(user);
                    else
                        require(isPhi || isListed[index(operand)], "a use before its definition");
                }

                require(!isListed[index(value)], "an instruction that is listed twice");
                isListed[index(value)] = true;
            }
        }
        return usedIn;
    }

    const Module& module;
    const Function& function;
    std::string_view after;

    // What is being checked.
    BlockId block = BlockId::Entry;
    const Instruction* current = nullptr;
};

}  // namespace

void verify(const Module& module, const Function& function, std::string_view after) {
    if (function.kind == FunctionKind::Code) Verifier(module, function, after).run();
}

void verify(const Module& module, std::string_view after) {
    for (const FunctionId id : module.functionIds()) verify(module, module[id], after);
}

}  // namespace poly8::ir
