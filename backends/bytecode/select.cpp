// Instruction selection for the VM: one function's SSA form to instructions in basic blocks.
//
// Each IR value has the register of its own number. An interpreter's time goes into dispatch, so the aim is the fewest
// instructions, and a few patterns fold an operand's instruction into its user. They do so without removing that
// instruction, and a last pass drops whatever nothing reads.
//
// A register holds its integer zero-extended to 32 bits. So a zero extension needs no instruction, and bitwise and
// unsigned operations need no opcode for each width.
//
// The VM has no immediate operands: a constant is a preset register. Arguments and results travel in "shared"
// registers, which all functions use. Folding moves a computation down to its user, which is safe because in SSA form
// its operands cannot have changed. An "extsub" is a routine outside the program, at a fixed address.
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

// A switch becomes a table of jumps if it has this many cases, and the table at most this many rows for each of them.
// The first is where comparisons in a row begin to take more dispatches, and the second only limits the table's size.
constexpr size_t kFewestCasesForTable = 4;
constexpr size_t kMostRowsPerCase = 8;

// MulAdd has its factor in the low bits of its last field, and the result's width above them.
constexpr uint32_t kFactorBits = 16;

// A load or store adds this many registers to its offset.
constexpr ptrdiff_t kAddressRegisters = 2;

// The opcodes of one operation follow each other in the order of the types: I8, I16, I32 and Float.
Opcode sized(Opcode forBytes, Type type) {
    return static_cast<Opcode>(index(forBytes) + index(type) - index(Type::I8));
}

Opcode opcodeOf(Op op, Type operand) {
    switch (op) {
        case Op::Add: return sized(Opcode::Add8, operand);
        case Op::Sub: return sized(Opcode::Sub8, operand);
        case Op::Mul: return sized(Opcode::Mul8, operand);
        case Op::UDiv: return sized(Opcode::UDiv8, operand);  // by zero it gives all ones, which depends on the width
        case Op::SDiv: return sized(Opcode::SDiv8, operand);
        case Op::SRem: return sized(Opcode::SRem8, operand);
        case Op::Shl: return sized(Opcode::Shl8, operand);
        case Op::AShr: return sized(Opcode::AShr8, operand);
        case Op::SLt: return sized(Opcode::SLt8, operand);
        case Op::SLe: return sized(Opcode::SLe8, operand);

        // These are the same at every width.
        case Op::URem: return Opcode::URem;
        case Op::LShr: return Opcode::LShr;
        case Op::And: return Opcode::And;
        case Op::Or: return Opcode::Or;
        case Op::Xor: return Opcode::Xor;
        case Op::Eq: return Opcode::Eq;
        case Op::Ne: return Opcode::Ne;
        case Op::ULt: return Opcode::ULt;
        case Op::ULe: return Opcode::ULe;

        case Op::FAdd: return Opcode::FAdd;
        case Op::FSub: return Opcode::FSub;
        case Op::FMul: return Opcode::FMul;
        case Op::FDiv: return Opcode::FDiv;
        case Op::FNeg: return Opcode::FNeg;
        case Op::FEq: return Opcode::FEq;
        case Op::FLt: return Opcode::FLt;
        case Op::FLe: return Opcode::FLe;
        case Op::IntToFloat: return Opcode::IntToFloat;
        case Op::FloatToInt: return Opcode::FloatToInt;
        default: internalError(std::string("the VM has no instruction for ") + std::string(kOps[index(op)].text));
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
        case TrapKind::AssertEqUnsigned: return vm::Fault::AssertEqUnsigned;
        case TrapKind::ConstStore: return vm::Fault::ConstStore;
    }
    return vm::Fault::Unreachable;
}

// Drops the instructions whose only effect is to write a register that nothing reads. A pattern folds only within a
// block, so going backwards through each block once also removes the chains that it leaves.
void removeDeadInstructions(Code& code) {
    std::vector<uint32_t> readCounts(code.registers);
    const auto countReads = [&](const vm::Instruction& instruction, int change) {
        forEachRegister(instruction, [&](uint32_t field, bool isWritten) {
            if (!isWritten && isLocal(field)) readCounts[field] += change;
        });
    };
    for (const Instructions& block : code.blocks)
        for (const vm::Instruction& instruction : block) countReads(instruction, +1);

    for (Instructions& block : code.blocks) {
        Instructions kept;
        for (auto each = block.rbegin(); each != block.rend(); ++each) {
            // A Pop also moves the stack. A load can go, even a volatile one, since the VM's memory has no devices.
            const bool onlyWritesLocal =
                writesRegister(*each) && each->opcode != Opcode::Pop && isLocal(each->fields[0]);
            if (onlyWritesLocal && readCounts[each->fields[0]] == 0)
                countReads(*each, -1);
            else
                kept.push_back(*each);
        }
        block.assign(kept.rbegin(), kept.rend());
    }
}

class Selector {
public:
    Selector(const Function& function, const SelectionContext& context)
        : function(function), context(context), module(context.module), useCounts(function.values.size()) {}

    Code run() {
        code.blocks.resize(function.blocks.size());
        code.registers = 2 * function.values.size();  // the second half is for incomingRegisterOf
        for (const Block& each : function.blocks)
            for (const ValueId id : each.code)
                for (const ValueId operand : function[id].operands) ++useCounts[index(operand)];

        for (const BlockId id : analysis::reversePostorder(function)) {
            block = id;
            code.order.push_back(index(id));
            for (position = 0; position < function[id].code.size(); ++position) translate(function[id].code[position]);
        }

        removeDeadInstructions(code);
        return std::move(code);
    }

private:
    // ---- Registers

    // Constants are numbered as they are first asked for, and the numbers show in the image. C++ leaves the order of a
    // call's arguments open, so no call may have two that ask: the right operand is always asked for first, by itself.
    uint32_t constant(uint64_t value) const {
        return kConstantRegister | context.constants.try_emplace(value, context.constants.size()).first->second;
    }

    // Memory has been laid out already, so an address is a constant too.
    std::optional<uint64_t> constantValueOf(ValueId id) const {
        const Instruction& value = function[id];
        if (value.op == Op::Const) return value.immediate;
        if (value.op != Op::Address) return std::nullopt;
        return (context.addresses[index(value.symbol)] + value.immediate) & maskOf(value.type);
    }

    uint32_t registerOf(ValueId id) const {
        while (function[id].op == Op::ZExt) id = function[id].operands[0];
        const std::optional<uint64_t> value = constantValueOf(id);
        return value ? constant(*value) : index(id);
    }

    // An operand that the instruction does not have, such as one of a Trap's, is 0.
    uint32_t operand(const Instruction& instruction, size_t number) const {
        return number < instruction.operands.size() ? registerOf(instruction.operands[number]) : constant(0);
    }

    struct Operands {
        uint32_t left;
        uint32_t right;
    };

    Operands bothOperands(const Instruction& instruction) const {
        const uint32_t right = operand(instruction, 1);
        return {operand(instruction, 0), right};
    }

    // Each edge moves a phi's operand to this second register, and the phi's block copies it from there. So one phi's
    // move cannot overwrite what another still has to read. Coalescing removes most of the moves again.
    uint32_t incomingRegisterOf(ValueId phi) const { return function.values.size() + index(phi); }

    // Whether the value is an `op` that only this user needs, so that doing its work there saves an instruction. One
    // from another block stays where it is, which may be outside a loop.
    bool isFoldable(ValueId id, Op op) const {
        return function[id].op == op && useCounts[index(id)] == 1 && function[id].block == block;
    }

    void emit(Opcode opcode, uint32_t a = 0, uint32_t b = 0, uint32_t c = 0, uint32_t d = 0) {
        code.blocks[index(block)].push_back({opcode, {a, b, c, d}, location});
    }

    // For an instruction that has only its last field: a target, or a service's number.
    void emitTo(Opcode opcode, uint32_t target) { emit(opcode, 0, 0, 0, target); }

    // result = the instruction's first operand <opcode> right
    void emitWithConstant(Opcode opcode, uint32_t result, const Instruction& instruction, uint64_t right) {
        const uint32_t rightRegister = constant(right);
        emit(opcode, result, operand(instruction, 0), rightRegister);
    }

    // ---- Operations

    void translate(ValueId id) {
        const Instruction& instruction = function[id];
        location = context.locate(instruction);
        if (has(instruction.op, Terminates)) return translateTerminator(instruction);

        const uint32_t result = index(id);
        const Type type = instruction.type;
        const Type from = instruction.operands.empty() ? Type::Void : function[instruction.operands[0]].type;
        switch (instruction.op) {
            case Op::ZExt:           // its users take its operand's register
            case Op::Result: break;  // its call has fetched it
            case Op::Param: return emit(Opcode::Move, result, kSharedRegister | instruction.immediate);
            case Op::Phi: return emit(Opcode::Move, result, incomingRegisterOf(id));

            case Op::Trunc: return emitWithConstant(Opcode::And, result, instruction, maskOf(type));
            case Op::High: return emitWithConstant(Opcode::LShr, result, instruction, bitsOf(type));
            case Op::Concat: {
                const auto [low, high] = bothOperands(instruction);
                return emit(Opcode::Concat, result, low, high, bitsOf(from));
            }
            case Op::SExt: {
                const Opcode opcode = from == Type::I8 ? Opcode::SExt8 : Opcode::SExt16;
                return emit(opcode, result, operand(instruction, 0), 0, maskOf(type));
            }

            case Op::Load: return emitAccess(sized(Opcode::Load8, type), result, instruction);
            case Op::Store: {
                const Type stored = function[instruction.operands[kStored]].type;
                return emitAccess(sized(Opcode::Store8, stored), operand(instruction, kStored), instruction);
            }
            case Op::Push: return emit(Opcode::Push, operand(instruction, 0), 0, 0, module.sizeOf(from));
            case Op::Pop: return emit(Opcode::Pop, result, 0, 0, module.sizeOf(type));

            case Op::Call:
            case Op::CallIndirect: return translateCall(instruction);
            default: return translateArithmetic(result, instruction, from);
        }
    }

    void translateArithmetic(uint32_t result, const Instruction& instruction, Type from) {
        // x - 1  ->  x + 255 for a byte, because only an addition can be fused with a loop's branch later.
        if (instruction.op == Op::Sub && function.isConstant(instruction.operands[1])) {
            const uint64_t negated = -function.constantOf(instruction.operands[1]) & maskOf(from);
            return emitWithConstant(opcodeOf(Op::Add, from), result, instruction, negated);
        }
        if (instruction.op == Op::Add && tryMultiplyAdd(result, instruction)) return;

        const Opcode opcode = opcodeOf(instruction.op, from);
        if (instruction.operands.size() == 1) return emit(opcode, result, operand(instruction, 0));
        const auto [left, right] = bothOperands(instruction);
        emit(opcode, result, left, right);
    }

    // a + b * 40  ->  muladd a, b, 40       as in the index of a row, or the address of an element
    // a + (b << 2)  ->  muladd a, b, 4
    bool tryMultiplyAdd(uint32_t result, const Instruction& sum) {
        for (size_t side = 0; side < 2; ++side) {
            const uint32_t factor = foldableFactorOf(sum.operands[side]);
            if (factor == 0) continue;

            const uint32_t multiplicand = operand(function[sum.operands[side]], 0);
            const uint32_t addend = operand(sum, 1 - side);
            emit(Opcode::MulAdd, result, addend, multiplicand, bitsOf(sum.type) << kFactorBits | factor);
            return true;
        }
        return false;
    }

    // The constant by which the value multiplies its first operand, or 0 if MulAdd cannot take that over.
    uint32_t foldableFactorOf(ValueId id) const {
        if (!isFoldable(id, Op::Mul) && !isFoldable(id, Op::Shl)) return 0;
        const std::optional<uint64_t> right = constantValueOf(function[id].operands[1]);
        if (!right) return 0;

        if (function[id].op == Op::Shl) return *right < kFactorBits ? 1U << *right : 0;
        return *right < (1U << kFactorBits) ? *right : 0;
    }

    // An address is two registers and an offset. Additions are taken apart for as long as their terms fit that:
    //
    //   t = p + i;  u = t + 4;  load [u]    ->    load [4 + p + i]
    void emitAccess(Opcode opcode, uint32_t value, const Instruction& access) {
        uint64_t offset = access.immediate;
        if (access.symbol != SymbolId::None) offset += context.addresses[index(access.symbol)];

        std::vector<uint32_t> registers;
        std::vector<ValueId> pending{access.operands[kBase], access.operands[kIndex]};
        const auto needsRegister = [&](ValueId id) { return !constantValueOf(id); };
        const auto canBeSplit = [&](ValueId term) {
            // A narrower sum wraps at its own width, which the address would not.
            if (!isFoldable(term, Op::Add) || function[term].type != module.pointerType()) return false;
            const ptrdiff_t spokenFor = std::ssize(registers) + std::ranges::count_if(pending, needsRegister);
            return spokenFor + std::ranges::count_if(function[term].operands, needsRegister) <= kAddressRegisters;
        };

        while (!pending.empty()) {
            const ValueId term = pending.back();
            pending.pop_back();
            if (const std::optional<uint64_t> fixed = constantValueOf(term))
                offset += *fixed;
            else if (canBeSplit(term))
                pending.insert(pending.end(), function[term].operands.begin(), function[term].operands.end());
            else
                registers.push_back(registerOf(term));
        }

        registers.resize(kAddressRegisters, constant(0));
        emit(opcode, value, registers[0], registers[1], offset & maskOf(module.pointerType()));
    }

    // ---- Calls

    // Arguments and results both travel in the shared registers, from the first on.
    void moveToSharedRegisters(const Instruction& instruction, size_t firstOperand) {
        for (size_t at = firstOperand; at < instruction.operands.size(); ++at)
            emit(Opcode::Move, kSharedRegister | (at - firstOperand), operand(instruction, at));
    }

    void translateCall(const Instruction& call) {
        // Which registers to save is known only after coalescing. The placeholders name a shared one, so that they
        // neither use nor define any of the function's own.
        const bool savesRegisters = context.reenters(call);
        if (savesRegisters) emit(Opcode::Save, kSharedRegister);

        // An indirect call's first operand is the address. An extsub is a service of the host, and its address says
        // which.
        moveToSharedRegisters(call, call.op == Op::CallIndirect ? 1 : 0);
        if (call.op == Op::CallIndirect)
            emit(Opcode::CallAddress, operand(call, 0));
        else if (module.callee(call).kind == FunctionKind::External)
            emitTo(Opcode::Service, module[call.symbol].value);
        else
            emitTo(Opcode::Call, index(module[call.symbol].function));
        if (savesRegisters) emit(Opcode::Restore, kSharedRegister);

        // The results come after the Restore, and so are not among what it restores.
        const std::vector<ValueId>& ids = function[block].code;
        for (size_t next = position + 1; function[ids[next]].op == Op::Result; ++next)
            emit(Opcode::Move, index(ids[next]), kSharedRegister | function[ids[next]].immediate);
    }

    // ---- Terminators

    // The block to go to for `successor`. If that has phis, the edge is split by a new block that moves their operands.
    uint32_t edgeTo(BlockId successor) {
        const size_t phis = phiCount(function, successor);
        if (phis == 0) return index(successor);

        const size_t from = predecessorIndex(function, successor, block);
        Instructions moves;
        for (const ValueId phi : std::span(function[successor].code).first(phis))
            moves.push_back({Opcode::Move, {incomingRegisterOf(phi), operand(function[phi], from)}, location});
        moves.push_back({Opcode::Jump, {0, 0, 0, index(successor)}, location});

        // The new block is laid out right after this one, so that a jump to it can fall through.
        code.order.push_back(code.blocks.size());
        code.blocks.push_back(std::move(moves));
        return code.order.back();
    }

    void translateTerminator(const Instruction& terminator) {
        const std::vector<BlockId>& successors = function[block].successors;
        switch (terminator.op) {
            case Op::Jump: return emitTo(Opcode::Jump, edgeTo(successors[0]));
            case Op::Branch:
                emitBranch(terminator.operands[0], edgeTo(successors[0]));
                return emitTo(Opcode::Jump, edgeTo(successors[1]));
            case Op::Switch: return translateSwitch(terminator);
            case Op::Return: moveToSharedRegisters(terminator, 0); return emit(Opcode::Return);
            case Op::Goto: return emit(Opcode::JumpAddress, operand(terminator, 0));
            default: break;
        }

        // Unreachable is a trap too, so that a wrong assumption stops the program and does not run on into other code.
        const vm::Fault fault =
            terminator.op == Op::Trap ? faultOf(static_cast<TrapKind>(terminator.immediate)) : vm::Fault::Unreachable;
        const auto [left, right] = bothOperands(terminator);
        emit(Opcode::Trap, left, right, 0, index(fault));
    }

    void emitBranch(ValueId condition, uint32_t target) {
        // Any condition can be tested as `condition != 0`.
        Op comparison = Op::Ne;
        ValueId left = condition;
        uint32_t right = constant(0);

        // c = a < b; branch c  ->  if.ult a, b. That costs no more than a test of c, even if c has other users.
        const Instruction& test = function[condition];
        if (has(test.op, Compares) && test.block == block) {
            comparison = test.op;
            left = test.operands[0];
            right = operand(test, 1);
        }

        // (a & mask) == 0  ->  if.none a, mask
        const bool testsForZero = (comparison == Op::Eq || comparison == Op::Ne) && right == constant(0);
        if (testsForZero && isFoldable(left, Op::And)) {
            const auto [bits, mask] = bothOperands(function[left]);
            return emit(comparison == Op::Eq ? Opcode::IfNone : Opcode::IfAny, bits, mask, 0, target);
        }
        emit(branchOf(comparison, function[left].type), registerOf(left), right, 0, target);
    }

    //   table  x, 3, 10          or      if.eq  x, #10, ten
    //   jump   ten                       if.eq  x, #12, twelve
    //   jump   otherwise                 jump   otherwise
    //   jump   twelve
    //   jump   otherwise
    void translateSwitch(const Instruction& choice) {
        // Cases that share a successor share its moves too.
        const std::vector<BlockId>& successors = function[block].successors;
        std::map<BlockId, uint32_t> edges;
        for (const BlockId successor : successors)
            if (!edges.contains(successor)) edges[successor] = edgeTo(successor);

        std::map<uint64_t, uint32_t> targets;  // by the case's value
        for (size_t at = 1; at < choice.operands.size(); ++at)
            targets.emplace(function.constantOf(choice.operands[at]), edges[successors[at]]);
        const uint32_t otherwise = edges[successors[0]];

        // A value outside the table skips its rows, and so comes to the last jump.
        const uint64_t rows = targets.empty() ? 0 : targets.rbegin()->first - targets.begin()->first + 1;
        if (targets.size() >= kFewestCasesForTable && rows <= kMostRowsPerCase * targets.size()) {
            const uint64_t lowest = targets.begin()->first;
            emit(Opcode::Table, operand(choice, 0), 0, rows, lowest);
            for (uint64_t value = lowest; value < lowest + rows; ++value)
                emitTo(Opcode::Jump, targets.contains(value) ? targets[value] : otherwise);
        } else {
            for (const auto& [value, target] : targets) {
                const uint32_t right = constant(value);
                emit(Opcode::IfEq, operand(choice, 0), right, 0, target);
            }
        }
        emitTo(Opcode::Jump, otherwise);
    }

    const Function& function;
    const SelectionContext& context;
    const Module& module;
    std::vector<uint32_t> useCounts;  // by ValueId
    Code code;

    // Of the IR instruction that is being translated.
    BlockId block = BlockId::Entry;
    size_t position = 0;  // in the block
    uint32_t location = vm::kNone;
};

}  // namespace

Code select(const ir::Function& function, const SelectionContext& context) { return Selector(function, context).run(); }

}  // namespace poly8::bytecode
