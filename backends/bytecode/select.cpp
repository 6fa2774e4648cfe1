// IR to VM instructions. Each value has a register, and a zero extension is its operand's. Patterns look through
// their operands without asking whether those are needed elsewhere; what nothing reads is dropped at the end.
#include <algorithm>
#include <span>

#include "backends/analysis/function/control_flow.hpp"
#include "backends/bytecode/code.hpp"
#include "backends/ir/edit.hpp"
#include "support/internal_error.hpp"

namespace poly8::bytecode {
namespace {

using namespace ir;
using vm::Opcode;

constexpr size_t kSmallestTable = 4;
constexpr size_t kRowsPerCase = 8;  // a sparser switch becomes comparisons

// Opcodes of one operation follow each other in the order of the types.
Opcode sized(Opcode forBytes, Type type) { return static_cast<Opcode>(index(forBytes) + index(type) - 1); }

Opcode opcodeOf(Op op, Type operand) {
    switch (op) {
        case Op::Add: return sized(Opcode::Add8, operand);
        case Op::Sub: return sized(Opcode::Sub8, operand);
        case Op::Mul: return sized(Opcode::Mul8, operand);
        case Op::UDiv: return sized(Opcode::UDiv8, operand);
        case Op::SDiv: return sized(Opcode::SDiv8, operand);
        case Op::SRem: return sized(Opcode::SRem8, operand);
        case Op::Shl: return sized(Opcode::Shl8, operand);
        case Op::AShr: return sized(Opcode::AShr8, operand);
        case Op::SLt: return sized(Opcode::SLt8, operand);
        case Op::SLe: return sized(Opcode::SLe8, operand);
#define SAME(name) \
    case Op::name: return Opcode::name;
            // clang-format off
        SAME(URem) SAME(LShr) SAME(And) SAME(Or) SAME(Xor) SAME(Eq) SAME(Ne) SAME(ULt) SAME(ULe) SAME(FAdd) SAME(FSub)
        SAME(FMul) SAME(FDiv) SAME(FNeg) SAME(FEq) SAME(FLt) SAME(FLe) SAME(IntToFloat) SAME(FloatToInt)
#undef SAME
        default: internalError(std::string("the VM has no instruction for ") + std::string(kOps[index(op)].text));
            // clang-format on
    }
}

Opcode branchOf(Op comparison, Type operand) {
    switch (comparison) {
        case Op::Eq: return Opcode::IfEq;
        case Op::Ne: return Opcode::IfNe;
        case Op::ULt: return Opcode::IfULt;
        case Op::ULe: return Opcode::IfULe;
        case Op::SLt: return sized(Opcode::IfSLt8, operand);
        default: return sized(Opcode::IfSLe8, operand);
    }
}

vm::Fault faultOf(TrapKind kind) {
    switch (kind) {
        case TrapKind::Bounds: return vm::Fault::Bounds;
        case TrapKind::NullPointer: return vm::Fault::NullPointer;
        case TrapKind::DivisionByZero: return vm::Fault::DivisionByZero;
        case TrapKind::Assert: return vm::Fault::Assert;
        case TrapKind::AssertEq: return vm::Fault::AssertEq;
        case TrapKind::AssertEqBool: return vm::Fault::AssertEqBool;
        case TrapKind::AssertEqFloat: return vm::Fault::AssertEqFloat;
    }
    return vm::Fault::Unreachable;
}

class Selector {
public:
    Selector(const Function& function, const Selection& selection)
        : function(function), selection(selection), module(selection.module), uses(function.values.size()) {}

    Code run() {
        code.blocks.resize(function.blocks.size());
        // After the values' registers comes as many again, for what is on its way into a phi.
        code.registers = 2 * function.values.size();
        for (const Block& each : function.blocks)
            for (const ValueId id : each.code)
                for (const ValueId operand : function[id].operands) ++uses[index(operand)];
        for (const BlockId id : analysis::reversePostorder(function)) {
            block = id;
            code.order.push_back(index(id));
            for (position = 0; position < function[id].code.size(); ++position) translate(function[id].code[position]);
        }
        dropUnread();
        return std::move(code);
    }

private:
    uint32_t constant(uint64_t value) const {
        return kConstantRegister | selection.constants.try_emplace(value, selection.constants.size()).first->second;
    }

    ValueId unextended(ValueId id) const {
        while (function[id].op == Op::ZExt) id = function[id].operands[0];
        return id;
    }

    std::optional<uint64_t> known(ValueId id) const {
        const Instruction& value = function[id];
        if (value.op == Op::Const) return value.immediate;
        if (value.op != Op::Address) return std::nullopt;
        return (selection.addresses[index(value.symbol)] + value.immediate) & maskOf(value.type);
    }

    uint32_t registerOf(ValueId id) const {
        id = unextended(id);
        const std::optional<uint64_t> value = known(id);
        return value ? constant(*value) : index(id);
    }

    uint32_t operand(const Instruction& instruction, size_t number) const {
        return number < instruction.operands.size() ? registerOf(instruction.operands[number]) : constant(0);
    }

    // Whether the value is only this user's, so that doing its work there saves an instruction.
    bool isFoldable(ValueId id, Op op) const {
        return function[id].op == op && uses[index(id)] == 1 && function[id].block == block;
    }

    void emit(Opcode opcode, uint32_t a = 0, uint32_t b = 0, uint32_t c = 0, uint32_t d = 0) {
        code.blocks[index(block)].push_back({opcode, {a, b, c, d}, location});
    }

    void translate(ValueId id) {
        const Instruction& it = function[id];
        const uint32_t result = index(id);
        const Type from = it.operands.empty() ? Type::Void : function[it.operands[0]].type;
        location = selection.locate(it);
        if (has(it.op, Terminates)) return terminate(it);
        switch (it.op) {
            case Op::ZExt:
            case Op::Result: break;
            case Op::Param: return emit(Opcode::Move, result, kSharedRegister | it.immediate);
            case Op::Phi: return emit(Opcode::Move, result, function.values.size() + result);
            case Op::Trunc: return emit(Opcode::And, result, operand(it, 0), constant(maskOf(it.type)));
            case Op::High: return emit(Opcode::LShr, result, operand(it, 0), constant(bitsOf(it.type)));
            case Op::Concat: return emit(Opcode::Concat, result, operand(it, 0), operand(it, 1), bitsOf(from));
            case Op::SExt:
                return emit(from == Type::I8 ? Opcode::SExt8 : Opcode::SExt16, result, operand(it, 0), 0,
                            maskOf(it.type));
            case Op::Load: return access(sized(Opcode::Load8, it.type), result, it);
            case Op::Store:
                return access(sized(Opcode::Store8, function[it.operands[kStored]].type), operand(it, kStored), it);
            case Op::Push: return emit(Opcode::Push, operand(it, 0), 0, 0, module.sizeOf(from));
            case Op::Pop: return emit(Opcode::Pop, result, 0, 0, module.sizeOf(it.type));
            case Op::Call:
            case Op::CallIndirect: return call(it);
            default: return arithmetic(result, it, from);
        }
    }

    void arithmetic(uint32_t result, const Instruction& it, Type from) {
        if (it.op == Op::Sub && function.isConstant(it.operands[1]))  // as an addition, it can join a loop's branch
            return emit(opcodeOf(Op::Add, from), result, operand(it, 0),
                        constant(-function.constantOf(it.operands[1]) & maskOf(from)));
        for (size_t side = 0; it.op == Op::Add && side < 2; ++side)
            if (const uint32_t factor = factorOf(it.operands[side]); factor != 0)
                return emit(Opcode::MulAdd, result, operand(it, 1 - side), operand(function[it.operands[side]], 0),
                            bitsOf(from) << 16 | factor);
        const bool isUnary = it.operands.size() == 1;
        emit(opcodeOf(it.op, from), result, operand(it, 0), isUnary ? 0 : operand(it, 1));
    }

    // The small constant that the value is a multiple of its first operand by, or 0.
    uint32_t factorOf(ValueId id) const {
        if (!isFoldable(id, Op::Mul) && !isFoldable(id, Op::Shl)) return 0;
        const uint64_t right = known(function[id].operands[1]).value_or(UINT64_MAX);
        if (function[id].op == Op::Shl) return right < 16 ? 1U << right : 0;
        return right <= 0xffff ? right : 0;
    }

    // Spreads the address's terms over two registers and the offset, taking additions apart while they fit.
    void access(Opcode opcode, uint32_t value, const Instruction& it) {
        uint64_t offset = it.immediate + (it.symbol == SymbolId::None ? 0 : selection.addresses[index(it.symbol)]);
        std::vector<ValueId> pending{it.operands[kBase], it.operands[kIndex]};
        std::vector<uint32_t> terms;
        const auto isVariable = [&](ValueId id) { return !known(id); };
        while (!pending.empty()) {
            const ValueId term = pending.back();
            const std::vector<ValueId>& parts = function[term].operands;
            pending.pop_back();
            if (const std::optional<uint64_t> fixed = known(term))
                offset += *fixed;
            else if (isFoldable(term, Op::Add) && function[term].type == module.pointerType() &&
                     terms.size() + std::ranges::count_if(pending, isVariable) +
                             std::ranges::count_if(parts, isVariable) <=
                         2)
                pending.insert(pending.end(), parts.begin(), parts.end());
            else
                terms.push_back(registerOf(term));
        }
        terms.resize(2, constant(0));
        emit(opcode, value, terms[0], terms[1], offset & maskOf(module.pointerType()));
    }

    void pass(const Instruction& it, size_t first) {
        for (size_t at = first; at < it.operands.size(); ++at)
            emit(Opcode::Move, kSharedRegister | (at - first), operand(it, at));
    }

    void call(const Instruction& it) {
        const bool saves = selection.reenters(it);
        if (saves) emit(Opcode::Save, kSharedRegister);
        pass(it, it.op == Op::Call ? 0 : 1);
        if (it.op == Op::CallIndirect)
            emit(Opcode::CallAddress, operand(it, 0));
        else if (module.callee(it).kind != FunctionKind::External)
            emit(Opcode::Call, 0, 0, 0, index(module[it.symbol].function));
        else
            emit(Opcode::Service, 0, 0, 0, module[it.symbol].value);
        if (saves) emit(Opcode::Restore, kSharedRegister);
        const std::vector<ValueId>& all = function[block].code;
        for (size_t next = position + 1; function[all[next]].op == Op::Result; ++next)
            emit(Opcode::Move, index(all[next]), kSharedRegister | function[all[next]].immediate);
    }

    // The block to go to for `successor`: one that first moves the operands of its phis, if it has any.
    uint32_t edgeTo(BlockId successor) {
        const size_t phis = phiCount(function, successor);
        if (phis == 0) return index(successor);
        const size_t from = predecessorIndex(function, successor, block);
        std::vector<vm::Instruction> moves;
        for (const ValueId phi : std::span(function[successor].code).first(phis)) {
            const auto incoming = static_cast<uint32_t>(function.values.size() + index(phi));
            moves.push_back({Opcode::Move, {incoming, operand(function[phi], from)}, location});
        }
        moves.push_back({Opcode::Jump, {0, 0, 0, index(successor)}, location});
        code.order.push_back(code.blocks.size());
        code.blocks.push_back(std::move(moves));
        return code.order.back();
    }

    void terminate(const Instruction& it) {
        const std::vector<BlockId>& successors = function[block].successors;
        switch (it.op) {
            case Op::Jump: return emit(Opcode::Jump, 0, 0, 0, edgeTo(successors[0]));
            case Op::Branch:
                branch(it.operands[0], edgeTo(successors[0]));
                return emit(Opcode::Jump, 0, 0, 0, edgeTo(successors[1]));
            case Op::Switch: return choose(it);
            case Op::Return: pass(it, 0); return emit(Opcode::Return);
            case Op::Goto: return emit(Opcode::JumpAddress, operand(it, 0));
            default: break;
        }
        const vm::Fault fault =
            it.op == Op::Trap ? faultOf(static_cast<TrapKind>(it.immediate)) : vm::Fault::Unreachable;
        emit(Opcode::Trap, operand(it, 0), operand(it, 1), 0, index(fault));
    }

    void branch(ValueId condition, uint32_t target) {
        const Instruction& test = function[condition];
        Op op = Op::Ne;
        ValueId left = condition;
        uint32_t right = constant(0);
        if (has(test.op, Compares) && test.block == block) {
            op = test.op;
            left = test.operands[0];
            right = operand(test, 1);
        }
        if ((op == Op::Eq || op == Op::Ne) && right == constant(0) && isFoldable(left, Op::And))
            emit(op == Op::Eq ? Opcode::IfNone : Opcode::IfAny, operand(function[left], 0), operand(function[left], 1),
                 0, target);
        else
            emit(branchOf(op, function[left].type), registerOf(left), right, 0, target);
    }

    void choose(const Instruction& it) {
        std::map<BlockId, uint32_t> edges;
        for (const BlockId successor : function[block].successors)
            if (!edges.contains(successor)) edges[successor] = edgeTo(successor);
        std::map<uint64_t, uint32_t> cases;
        for (size_t at = 1; at < it.operands.size(); ++at)
            cases.emplace(function.constantOf(it.operands[at]), edges[function[block].successors[at]]);
        const uint32_t otherwise = edges[function[block].successors[0]];
        const uint64_t rows = cases.empty() ? 0 : cases.rbegin()->first - cases.begin()->first + 1;
        if (cases.size() >= kSmallestTable && rows <= kRowsPerCase * cases.size()) {
            const uint64_t first = cases.begin()->first;
            emit(Opcode::Table, operand(it, 0), 0, rows, first);
            for (uint64_t value = first; value < first + rows; ++value)
                emit(Opcode::Jump, 0, 0, 0, cases.contains(value) ? cases[value] : otherwise);
        } else {
            for (const auto& [value, target] : cases) emit(Opcode::IfEq, operand(it, 0), constant(value), 0, target);
        }
        emit(Opcode::Jump, 0, 0, 0, otherwise);
    }

    void dropUnread() {
        std::vector<uint32_t> reads(code.registers);
        const auto count = [&](const vm::Instruction& instruction, int change) {
            forEachRegister(instruction, [&](uint32_t field, bool isWritten) {
                if (!isWritten && isLocal(field)) reads[field] += change;
            });
        };
        for (const auto& instructions : code.blocks)
            for (const vm::Instruction& instruction : instructions) count(instruction, 1);
        for (auto& instructions : code.blocks) {
            std::vector<vm::Instruction> kept;
            std::for_each(instructions.rbegin(), instructions.rend(), [&](const vm::Instruction& each) {
                const bool isPure = vm::shapeOf(each.opcode)[0] == 'w' && each.opcode != Opcode::Pop;
                if (isPure && isLocal(each.fields[0]) && reads[each.fields[0]] == 0)
                    count(each, -1);
                else
                    kept.push_back(each);
            });
            instructions.assign(kept.rbegin(), kept.rend());
        }
    }

    const Function& function;
    const Selection& selection;
    const Module& module;
    std::vector<uint32_t> uses;
    Code code;
    BlockId block = BlockId::Entry;
    uint32_t location = vm::kNone;
    size_t position = 0;  // in the block
};

}  // namespace

Code select(const ir::Function& function, const Selection& selection) { return Selector(function, selection).run(); }

}  // namespace poly8::bytecode
