// A phi becomes two copies, through a slot of its own: one at the end of each predecessor, and one where the phi
// stood. So the phis of a block cannot overwrite each other's operands, and an edge needs no code.
#include "backends/evaluator/code.hpp"

#include "backends/ir/edit.hpp"

namespace poly8::evaluator {
namespace {

using ir::index;
using ir::Op;
using ir::ValueId;

// Floats take about this many times as long as integers, and the limit on steps is there to bound the time.
constexpr uint32_t kStepsOfFloatOperation = 4;

// Of a block's instructions, at least one in this many counts.
constexpr uint32_t kInstructionsPerStep = 3;

// Moving a value about costs nothing apart from the calculation that it is for.
uint32_t stepsOf(const ir::Instruction& instruction) {
    if (has(instruction.op, ir::OnFloats)) return kStepsOfFloatOperation;
    if (instruction.op == Op::Switch) return 1 + instruction.operands.size() / 4;
    if (has(instruction.op, ir::Calls)) return 2;
    return has(instruction.op, ir::Arithmetic | ir::Ordered | ir::Terminates) ? 1 : 0;
}

class Decoder {
public:
    Decoder(const ir::Function& decoded, Memory& variables) : function(decoded), memory(variables) {}

    Code run() {
        fillConstants();
        code.blockStarts.resize(function.blocks.size());
        for (const ir::BlockId block : function.blockIds()) decodeBlock(block);

        for (Operation& operation : code.operations) {
            if (!has(operation.op, ir::Terminates)) continue;
            const std::vector<ir::BlockId>& successors = function[operation.source->block].successors;
            for (size_t at = 0; at < std::min(successors.size(), operation.targets.size()); ++at)
                operation.targets[at] = code.blockStarts[index(successors[at])];
        }
        return std::move(code);
    }

private:
    void fillConstants() {
        code.slots.resize(function.values.size());
        for (size_t at = 0; at < function.values.size(); ++at) {
            const ir::Instruction& value = function.values[at];
            if (value.op == Op::Const) code.slots[at] = value.immediate;
            if (value.op == Op::Address) code.slots[at] = addressOf(value.symbol, value.immediate);
        }
        zero = newSlot();
    }

    uint32_t newSlot() {
        code.slots.push_back(0);
        return code.slots.size() - 1;
    }

    uint32_t incomingSlot(ValueId phi) {
        const auto [entry, isNew] = incomingSlots.try_emplace(phi);
        if (isNew) entry->second = newSlot();
        return entry->second;
    }

    Value addressOf(ir::SymbolId symbol, int64_t offset) {
        const Location start = memory.locate(symbol);
        return memory.addresses.of(start.object->number, start.offset + offset);
    }

    void decodeBlock(ir::BlockId block) {
        code.blockStarts[index(block)] = code.operations.size();
        uint32_t steps = 0;
        for (const ValueId id : function[block].code) {
            if (has(function[id].op, ir::Terminates)) feedPhis(block);
            code.operations.push_back(decodeInstruction(id));
            steps += stepsOf(function[id]);
        }

        code.operations.back().steps = std::max<uint32_t>(steps, function[block].code.size() / kInstructionsPerStep);
    }

    void feedPhis(ir::BlockId from) {
        for (const ir::BlockId successor : function[from].successors) {
            for (size_t at = 0; at < ir::phiCount(function, successor); ++at) {
                const ValueId phi = function[successor].code[at];
                code.operations.push_back({.op = Op::Phi,
                                           .result = incomingSlot(phi),
                                           .left = index(ir::incoming(function, phi, from)),
                                           .source = &function[phi]});
            }
        }
    }

    Operation decodeInstruction(ValueId id) {
        const ir::Instruction& instruction = function[id];
        const std::vector<ValueId>& operands = instruction.operands;
        Operation made{.op = instruction.op,
                       .type = operands.empty() ? instruction.type : function[operands[0]].type,
                       .resultType = instruction.type,
                       .result = index(id),
                       .left = operands.empty() ? zero : index(operands[0]),
                       .right = operands.size() < 2 ? zero : index(operands[1]),
                       .constant = ir::maskOf(instruction.type),
                       .source = &instruction};

        if (instruction.op == Op::Phi) made.left = incomingSlot(id);
        if (has(instruction.op, ir::ReadsMemory | ir::WritesMemory)) decodeAccess(instruction, made);
        return made;
    }

    void decodeAccess(const ir::Instruction& access, Operation& made) {
        const bool stores = access.op == Op::Store;
        made.type = stores ? function[access.operands[ir::kStored]].type : access.type;
        if (stores) made.result = index(access.operands[ir::kStored]);

        if (access.symbol == ir::SymbolId::None) {
            made.constant = memory.addresses.moved(0, access.immediate);
            return;
        }
        made.constant = addressOf(access.symbol, access.immediate);
        if (function.isConstant(access.operands[ir::kBase], 0) && function.isConstant(access.operands[ir::kIndex], 0))
            made.place = memory.locate(made.constant);
    }

    const ir::Function& function;
    Memory& memory;
    Code code;
    uint32_t zero = 0;  // the slot for an operand that is missing
    std::map<ValueId, uint32_t> incomingSlots;
};

}  // namespace

Code decode(const ir::Function& function, Memory& memory) { return Decoder(function, memory).run(); }

}  // namespace poly8::evaluator
