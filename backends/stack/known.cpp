#include "backends/stack/known.hpp"

#include <algorithm>

#include "backends/ir/evaluate.hpp"

namespace poly8::stack {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

std::optional<uint64_t> Known::operator[](ValueId id) const {
    if (function->isConstant(id)) return function->constantOf(id);
    const auto found = values.find(id);
    return found == values.end() ? std::nullopt : std::optional(found->second);
}

void Known::assign(ValueId id, std::optional<uint64_t> value) {
    if (value)
        values[id] = *value;
    else
        values.erase(id);
}

void Known::compute(ValueId id) {
    const ir::Instruction& instruction = (*function)[id];
    values.erase(id);
    if (!ir::has(instruction.op, ir::Pure) || instruction.operands.empty()) return;

    const std::optional<uint64_t> left = (*this)[instruction.operands.front()];
    const std::optional<uint64_t> right = (*this)[instruction.operands.back()];
    const ir::Type operand = (*function)[instruction.operands.front()].type;
    if (left && right) assign(id, ir::evaluate(instruction.op, instruction.type, operand, *left, *right));
}

std::vector<BlockId> Known::successorsOf(BlockId block) const {
    const std::vector<BlockId>& all = (*function)[block].successors;
    const ir::Instruction& last = (*function)[function->terminator(block)];
    const bool chooses = last.op == Op::Branch || last.op == Op::Switch;
    const std::optional<uint64_t> value = chooses ? (*this)[last.operands[0]] : std::nullopt;
    if (!value) return all;
    if (last.op == Op::Branch) return {all[*value != 0 ? 0 : 1]};

    for (size_t at = 1; at < last.operands.size(); ++at)
        if (function->isConstant(last.operands[at], *value)) return {all[at]};
    return {all[0]};
}

void Known::enter(BlockId from, BlockId to, Constants constants) {
    const std::vector<BlockId>& predecessors = (*function)[to].predecessors;
    const auto position = static_cast<size_t>(std::ranges::find(predecessors, from) - predecessors.begin());

    // All are read before any is set, since one may be another's operand.
    std::vector<std::pair<ValueId, std::optional<uint64_t>>> phis;
    for (const ValueId id : (*function)[to].code) {
        if ((*function)[id].op != Op::Phi) break;
        const ValueId operand = (*function)[id].operands[position];
        const bool isForgotten = constants == Constants::Forgotten && function->isConstant(operand);
        phis.emplace_back(id, isForgotten ? std::nullopt : (*this)[operand]);
    }
    for (const auto& [id, value] : phis) assign(id, value);
}

}  // namespace poly8::stack
