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
    void require(bool holds, const char* fault) const {
        if (holds) return;
        internalError(fmt::format("after {}, the IR has {} (b{}, {})\n{}", after, fault, index(block),
                                  current == nullptr ? "" : kOps[index(current->op)].text, print(module, function)),
                      current == nullptr ? Span{} : current->span);
    }

    void checkEdges() const {
        for (const BlockId next : function[block].successors)
            require(index(next) < function.blocks.size() && std::ranges::count(function[next].predecessors, block) == 1,
                    "a successor that does not list its predecessor once");
        for (const BlockId previous : function[block].predecessors)
            require(std::ranges::count(function[previous].successors, block) != 0, "a stale predecessor");
    }

    void checkOrder() {
        const std::vector<ValueId>& code = function[block].code;
        require(!code.empty(), "an empty block");
        for (size_t at = 0; at < code.size(); ++at) {
            current = &function[code[at]];
            const Instruction* previous = at == 0 ? nullptr : &function[code[at - 1]];
            const Op op = current->op;
            require(current->block == block && !has(op, Floating), "an instruction in the wrong block");
            require(has(op, Terminates) == (at + 1 == code.size()), "a misplaced or missing terminator");
            if (op == Op::Phi || op == Op::Param) require(at == 0 || previous->op == op, "a late phi or parameter");
            if (op != Op::Result && op != Op::Flag) continue;
            const bool followsSibling = at != 0 && (previous->op == Op::Result || previous->op == Op::Flag);
            require(at != 0 && current->operands.size() == 1 &&
                        current->operands[0] == (followsSibling ? previous->operands[0] : code[at - 1]),
                    "a result that does not follow its call");
        }
    }

    Type operandType(size_t number) const { return function[current->operands[number]].type; }

    bool operandsFit(const std::vector<Slot>& slots, size_t first = 0) const {
        if (current->operands.size() != first + slots.size()) return false;
        for (size_t at = 0; at < slots.size(); ++at)
            if (operandType(first + at) != slots[at].type) return false;
        return true;
    }

    bool isLive(SymbolId symbol) const { return index(symbol) < module.symbols.size() && !module[symbol].removed; }

    void checkInstruction(const Instruction& instruction) {
        current = &instruction;
        const int wanted = kOps[index(instruction.op)].operands;
        require(wanted == kAny || wanted == std::ssize(instruction.operands), "a wrong number of operands");
        for (const ValueId id : instruction.operands) {
            require(index(id) < function.values.size(), "a missing operand");
            const Instruction& operand = function[id];
            require(has(operand.op, Floating) || operand.block != BlockId::None, "a removed operand");
            require(operand.op != Op::Address || isLive(operand.symbol), "the address of a removed symbol");
        }
        require(instruction.symbol == SymbolId::None || isLive(instruction.symbol), "a removed symbol");
        require(has(instruction.op, Terminates) ? terminatorFits() : typesFit(), "wrong types or operands");
    }

    bool addressFits() const {
        const Type pointer = module.pointerType();
        return operandType(kBase) == pointer && isInteger(operandType(kIndex)) && operandType(kIndex) <= pointer;
    }

    bool givesSlot(const std::vector<Slot>& slots) const {
        return static_cast<size_t>(current->immediate) < slots.size() &&
               slots[current->immediate].type == current->type;
    }

    bool typesFit() const {
        const Type type = current->type;
        const auto allAre = [&](Type each) {
            return std::ranges::all_of(current->operands, [&](ValueId id) { return function[id].type == each; });
        };
        if (has(current->op, Compares)) return type == Type::I8 && isInteger(operandType(0)) && allAre(operandType(0));
        switch (current->op) {
            case Op::Param: return block == BlockId::Entry && givesSlot(function.signature.parameters);
            case Op::Phi:
                return allAre(type) && current->operands.size() == function[block].predecessors.size() &&
                       function[block].label == SymbolId::None;
            case Op::Shl:
            case Op::LShr:
            case Op::AShr: return isInteger(type) && operandType(0) == type && operandType(1) == Type::I8;
            case Op::ZExt:
            case Op::SExt: return isInteger(type) && isInteger(operandType(0)) && operandType(0) < type;
            case Op::Trunc: return isInteger(type) && isInteger(operandType(0)) && operandType(0) > type;
            case Op::High: return isInteger(operandType(0)) && bitsOf(operandType(0)) == 2 * bitsOf(type);
            case Op::Concat:
                return isInteger(type) && allAre(operandType(0)) && bitsOf(type) == 2 * bitsOf(operandType(0));
            case Op::FAdd:
            case Op::FSub:
            case Op::FMul:
            case Op::FDiv:
            case Op::FNeg: return type == Type::Float && allAre(Type::Float);
            case Op::FEq:
            case Op::FLt:
            case Op::FLe: return type == Type::I8 && allAre(Type::Float);
            case Op::IntToFloat: return type == Type::Float && allAre(Type::I32);
            case Op::FloatToInt: return type == Type::I32 && allAre(Type::Float);
            case Op::Load: return type != Type::Void && addressFits();
            case Op::Store: return type == Type::Void && addressFits() && operandType(kStored) != Type::Void;
            case Op::Push: return type == Type::Void && !allAre(Type::Void);
            case Op::Pop: return type != Type::Void;
            case Op::Call:
                return isLive(current->symbol) && module[current->symbol].kind == SymbolKind::Function &&
                       operandsFit(module.signatureOf(*current).parameters);
            case Op::CallIndirect:
                return static_cast<size_t>(current->immediate) < module.signatures.size() &&
                       operandsFit(module.signatureOf(*current).parameters, 1) &&
                       operandType(0) == module.pointerType();
            case Op::Asm: return function.is(Pinned);
            case Op::Result: {
                const Instruction& call = function[current->operands[0]];
                return has(call.op, Calls) && call.op != Op::Asm && givesSlot(module.signatureOf(call).results);
            }
            case Op::Flag: return type == Type::I8 && has(function[current->operands[0]].op, Calls);
            default: return isInteger(type) && allAre(type);
        }
    }

    bool terminatorFits() const {
        const size_t targets = function[block].successors.size();
        const std::vector<ValueId>& operands = current->operands;
        switch (current->op) {
            case Op::Jump: return targets == 1;
            case Op::Branch: return targets == 2 && operandType(0) == Type::I8;
            case Op::Switch:
                return targets != 0 && targets == operands.size() &&
                       std::all_of(operands.begin() + 1, operands.end(), [&](ValueId id) {
                           return function.isConstant(id) && function[id].type == operandType(0);
                       });
            case Op::Return: return targets == 0 && operandsFit(function.signature.results);
            case Op::Goto: return targets == 0 && operandType(0) == module.pointerType();
            default: return targets == 0;
        }
    }

    // A definition dominates its uses exactly when no walk back from a use meets an entry point before it.
    void checkDefinitions() {
        std::vector<std::vector<BlockId>> liveInto(function.values.size());
        std::vector<bool> defined(function.values.size());
        for (const BlockId id : function.blockIds()) {
            block = id;
            for (const ValueId value : function[id].code) {
                current = &function[value];
                for (size_t at = 0; at < current->operands.size(); ++at) {
                    const ValueId operand = current->operands[at];
                    const bool isPhi = current->op == Op::Phi;
                    const BlockId user = isPhi ? function[id].predecessors[at] : id;
                    if (has(function[operand].op, Floating)) continue;
                    if (function[operand].block != user)
                        liveInto[index(operand)].push_back(user);
                    else
                        require(isPhi || defined[index(operand)], "a use before its definition");
                }
                require(!defined[index(value)], "an instruction that is listed twice");
                defined[index(value)] = true;
            }
        }
        std::vector<size_t> visitedFor(function.blocks.size(), SIZE_MAX);
        for (size_t value = 0; value < liveInto.size(); ++value) {
            current = &function.values[value];
            for (std::vector<BlockId>& pending = liveInto[value]; !pending.empty();) {
                block = pending.back();
                pending.pop_back();
                if (block == current->block || visitedFor[index(block)] == value) continue;
                visitedFor[index(block)] = value;
                require(defined[value], "a use of an instruction that no block lists");
                require(block != BlockId::Entry && function[block].label == SymbolId::None,
                        "a definition that does not dominate its use");
                pending.insert(pending.end(), function[block].predecessors.begin(), function[block].predecessors.end());
            }
        }
    }

    const Module& module;
    const Function& function;
    std::string_view after;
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
