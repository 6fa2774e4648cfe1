// An instruction overwrites its left operand, which is free only if that value is not needed again. So a step of a
// counter moves down past the counter's other uses, and an operation that commutes gets its dying operand on the left.
#include <algorithm>

#include "backends/analysis/function/liveness.hpp"
#include "backends/analysis/function/uses.hpp"
#include "backends/analysis/program/effects.hpp"
#include "backends/m68k/passes.hpp"

namespace poly8::m68k {
namespace {

using ir::Op;
using ir::ValueId;

constexpr size_t kFurthestMove = 48;  // instructions

bool uses(const ir::Instruction& instruction, ValueId value) {
    return std::ranges::find(instruction.operands, value) != instruction.operands.end();
}

// A load may become its user's operand, which then needs the load's address.
bool needs(const ir::Function& function, const ir::Instruction& instruction, ValueId value) {
    return uses(instruction, value) || std::ranges::any_of(instruction.operands, [&](ValueId operand) {
               return function[operand].op == Op::Load && uses(function[operand], value);
           });
}

void sinkSteps(ir::Function& function, std::vector<ValueId>& code) {
    for (size_t at = code.size(); at-- > 0;) {
        const ir::Instruction& step = function[code[at]];
        if (step.op != Op::Add || !function.isConstant(step.operands[1]) ||
            has(function[step.operands[0]].op, ir::Floating))
            continue;
        size_t last = at;
        for (size_t later = at + 1;
             later + 1 < std::min(code.size(), at + kFurthestMove) && !uses(function[code[later]], code[at]); ++later) {
            if (has(function[code[later]].op, ir::Calls)) break;
            if (needs(function, function[code[later]], step.operands[0])) last = later;
        }
        std::rotate(code.data() + at, code.data() + at + 1, code.data() + last + 1);
    }
}

class Orderer {
public:
    explicit Orderer(ir::Function& code)
        : function(code),
          liveness(code),
          users(code),
          seenIn(code.values.size(), ir::BlockId::None),
          goals(code.values.size(), ValueId::None) {
        for (const ir::BlockId block : function.blockIds())
            for (const ValueId id : function[block].code)
                if (function[id].op == Op::Phi)
                    for (const ValueId operand : function[id].operands) goals[index(operand)] = id;
    }

    void run(ir::BlockId block) {
        for (const ValueId live : liveness.liveOut(block)) seenIn[index(live)] = block;
        const std::vector<ValueId>& code = function[block].code;
        for (auto id = code.rbegin(); id != code.rend(); ++id) {
            std::vector<ValueId>& operands = function[*id].operands;
            if (has(function[*id].op, ir::Commutes) && rank(operands[1], *id) > rank(operands[0], *id))
                std::swap(operands[0], operands[1]);
            for (const ValueId operand : operands) seenIn[index(operand)] = block;
            if (has(function[*id].op, ir::Pure) && !operands.empty() && goals[index(operands[0])] == ValueId::None)
                goals[index(operands[0])] = goals[index(*id)];
        }
    }

private:
    // The higher goes on the left.
    int rank(ValueId operand, ValueId user) const {
        const ir::Instruction& instruction = function[operand];
        if (instruction.op == Op::Const) return 0;
        const bool isSum = function[user].op == Op::Add && function[user].type == ir::Type::I32;
        if (isSum && (instruction.op == Op::ZExt || instruction.op == Op::SExt)) return 1;
        if (instruction.op == Op::Address || seenIn[index(operand)] == function[user].block) return 2;
        if (instruction.op == Op::Load && users.of(operand).size() == 1) return isStoredBack(instruction, user) ? 6 : 3;
        return operand == goals[index(user)] ? 7 : instruction.op == Op::Phi ? 5 : 4;
    }

    bool isStoredBack(const ir::Instruction& load, ValueId result) const {
        return users.of(result).size() <= 2 && std::ranges::any_of(users.of(result), [&](ValueId id) {
                   const ir::Instruction& store = function[id];
                   return store.op == Op::Store && store.symbol == load.symbol && store.immediate == load.immediate &&
                          store.operands[ir::kBase] == load.operands[ir::kBase] &&
                          store.operands[ir::kIndex] == load.operands[ir::kIndex];
               });
    }

    ir::Function& function;
    const analysis::Liveness liveness;
    const analysis::Uses users;
    std::vector<ir::BlockId> seenIn;  // the block in which it is needed further down
    std::vector<ValueId> goals;       // the phi that it leads to
};

}  // namespace

void orderOperands(ir::Function& function) {
    for (const ir::BlockId block : function.blockIds()) sinkSteps(function, function[block].code);
    Orderer orderer(function);
    for (const ir::BlockId block : function.blockIds()) orderer.run(block);
}

}  // namespace poly8::m68k
