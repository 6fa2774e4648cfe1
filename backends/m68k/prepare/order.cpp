// Orders instructions and operands for two-address code, on the IR.
//
// `c = a + b` becomes `move a,c; add b,c`, and coalescing can remove that move (4 cycles and 2 bytes) only if a is not
// needed afterwards. Two rewrites make that more often so:
//
//     next = i + 1; x = load [t + i]     ->     x = load [t + i]; next = i + 1
//     c = a + b                          ->     c = b + a         if a lives on and b does not
//
// Neither changes a value, so the ranks below are heuristics that can only cost a copy. A Floating value is a constant
// or a symbol's address, which stands in no block; it has nothing to do with floats. Selection may fold a load that has
// one user into that user, as a memory operand. A value dies at an instruction if that is its last use.
#include <algorithm>

#include "backends/analysis/function/liveness.hpp"
#include "backends/analysis/function/uses.hpp"
#include "backends/m68k/passes.hpp"

namespace poly8::m68k {
namespace {

using ir::Op;
using ir::ValueId;

// In instructions. It bounds the search; an increment whose old value is used further down keeps its copy.
constexpr size_t kFurthestMove = 48;

// How well an operand suits the left side, which is copied into the result's register. The higher goes there.
constexpr int kRankConstant = 0;        // on the right it is an immediate
constexpr int kRankExtension = 1;       // on the right of a long sum, adda.w extends it for nothing
constexpr int kRankLivesOn = 2;         // on the left it needs a real copy. So does the address of a symbol
constexpr int kRankLoad = 3;            // it can be read from memory on either side
constexpr int kRankDies = 4;            // its register is free to take the result
constexpr int kRankDyingPhi = 5;        // likewise, and it is mostly a running total that will be carried round again
constexpr int kRankLoadStoredBack = 6;  // x = x + y can become one instruction on memory
constexpr int kRankOwnPhi = 7;          // the result flows back into this very phi, so the whole cycle needs no copy

bool uses(const ir::Instruction& instruction, ValueId value) {
    return std::ranges::find(instruction.operands, value) != instruction.operands.end();
}

// Selection may fold a load into its user, which then needs the load's address.
bool needs(const ir::Function& function, const ir::Instruction& instruction, ValueId value) {
    return uses(instruction, value) || std::ranges::any_of(instruction.operands, [&](ValueId operand) {
               return function[operand].op == Op::Load && uses(function[operand], value);
           });
}

// The last position that needs the old value of the increment at `at`, and that it can move past. `at` if there is
// none.
size_t lastUseOfOldValue(const ir::Function& function, const std::vector<ValueId>& code, size_t at) {
    const ValueId old = function[code[at]].operands[0];

    // The increment stays before the terminator, and before its own first use. It passes no call, since it could land
    // between the call and its results, which must follow at once.
    const size_t end = std::min(code.size(), at + kFurthestMove) - 1;
    size_t last = at;
    for (size_t later = at + 1; later < end; ++later) {
        const ir::Instruction& other = function[code[later]];
        if (uses(other, code[at]) || has(other.op, ir::Calls)) break;
        if (needs(function, other, old)) last = later;
    }
    return last;
}

// From the last one up, so that a move disturbs no position that is still to be visited.
void sinkIncrements(const ir::Function& function, std::vector<ValueId>& code) {
    for (size_t at = code.size(); at-- > 0;) {
        const ir::Instruction& instruction = function[code[at]];

        // A sum of two immediates has no old value in a register to keep apart from the new one.
        const bool isIncrement = instruction.op == Op::Add && function.isConstant(instruction.operands[1]) &&
                                 !has(function[instruction.operands[0]].op, ir::Floating);
        if (!isIncrement) continue;

        const size_t last = lastUseOfOldValue(function, code, at);
        std::rotate(code.data() + at, code.data() + at + 1, code.data() + last + 1);
    }
}

class Commuter {
public:
    explicit Commuter(ir::Function& function)
        : function(function),
          liveness(function),
          users(function),
          liveMarks(function.values.size(), ir::BlockId::None),
          phiFed(function.values.size(), ValueId::None) {
        for (const ir::BlockId block : function.blockIds())
            for (const ValueId id : function[block].code)
                if (function[id].op == Op::Phi)
                    for (const ValueId operand : function[id].operands) phiFed[index(operand)] = id;
    }

    // It walks backwards, to know what is live after each instruction. A value is never unmarked at its definition,
    // since no earlier instruction of the block can ask about it.
    void run(ir::BlockId block) {
        for (const ValueId live : liveness.liveOut(block)) liveMarks[index(live)] = block;

        const std::vector<ValueId>& code = function[block].code;
        for (auto id = code.rbegin(); id != code.rend(); ++id) {
            std::vector<ValueId>& operands = function[*id].operands;
            if (has(function[*id].op, ir::Commutes) && rank(operands[1], *id) > rank(operands[0], *id))
                std::swap(operands[0], operands[1]);
            for (const ValueId operand : operands) liveMarks[index(operand)] = block;

            // The left operand shares the result's register, so it feeds the same phi. In `s = (s + a) + b` that is how
            // the inner sum knows to keep s on the left.
            if (has(function[*id].op, ir::Pure) && !operands.empty() && phiFed[index(operands[0])] == ValueId::None)
                phiFed[index(operands[0])] = phiFed[index(*id)];
        }
    }

private:
    // The tests go from the cases that rule the left side out to those that favour it. Past the one for "lives on", the
    // operand dies here.
    int rank(ValueId operand, ValueId user) const {
        const ir::Instruction& definition = function[operand];
        if (definition.op == Op::Const) return kRankConstant;

        const bool isLongSum = function[user].op == Op::Add && function[user].type == ir::Type::I32;
        if (isLongSum && (definition.op == Op::ZExt || definition.op == Op::SExt)) return kRankExtension;
        if (definition.op == Op::Address || liveMarks[index(operand)] == function[user].block) return kRankLivesOn;
        if (definition.op == Op::Load && users.of(operand).size() == 1)
            return isStoredBack(definition, user) ? kRankLoadStoredBack : kRankLoad;

        if (operand == phiFed[index(user)]) return kRankOwnPhi;
        return definition.op == Op::Phi ? kRankDyingPhi : kRankDies;
    }

    // Whether the result goes back where the load came from. One more use is allowed, as in `x += y; if x == 0`, where
    // the flags of `add d0,x` answer the test.
    bool isStoredBack(const ir::Instruction& load, ValueId result) const {
        const auto storesThere = [&](ValueId id) {
            const ir::Instruction& store = function[id];
            return store.op == Op::Store && store.symbol == load.symbol && store.immediate == load.immediate &&
                   store.operands[ir::kBase] == load.operands[ir::kBase] &&
                   store.operands[ir::kIndex] == load.operands[ir::kIndex];
        };
        return users.of(result).size() <= 2 && std::ranges::any_of(users.of(result), storesThere);
    }

    ir::Function& function;
    const analysis::Liveness liveness;
    const analysis::Uses users;

    // By index(ValueId).
    std::vector<ir::BlockId> liveMarks;  // the block being walked, if the value is live there; so none needs clearing
    std::vector<ValueId> phiFed;         // the phi that the value ends up in, or None
};

}  // namespace

void orderOperands(ir::Function& function) {
    for (const ir::BlockId block : function.blockIds()) sinkIncrements(function, function[block].code);

    Commuter commuter(function);
    for (const ir::BlockId block : function.blockIds()) commuter.run(block);
}

}  // namespace poly8::m68k
