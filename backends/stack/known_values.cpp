// Runs IR instructions on the values that are known at compile time. The arithmetic is the constant folder's.
//
// `values` holds what is known on one path through a function, and a value that is missing from it is unknown. Only
// pure operations are evaluated, so a load or a call gives an unknown unless the caller assigns to it.
#include "backends/stack/known_values.hpp"

#include <algorithm>

#include "backends/ir/evaluate.hpp"

namespace poly8::stack {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

std::optional<uint64_t> KnownValues::operator[](ValueId id) const {
    if (function->isConstant(id)) return function->constantOf(id);
    const auto found = values.find(id);
    return found == values.end() ? std::nullopt : std::optional(found->second);
}

void KnownValues::assign(ValueId id, std::optional<uint64_t> value) {
    if (value)
        values[id] = *value;
    else
        values.erase(id);
}

void KnownValues::evaluate(ValueId id) {
    // An earlier trip of a loop may have left a value.
    values.erase(id);

    const ir::Instruction& instruction = (*function)[id];
    if (!ir::has(instruction.op, ir::Pure) || instruction.operands.empty()) return;

    // For an operation with one operand, these two are the same.
    const std::optional<uint64_t> left = (*this)[instruction.operands.front()];
    const std::optional<uint64_t> right = (*this)[instruction.operands.back()];
    const ir::Type operandType = (*function)[instruction.operands.front()].type;
    if (left && right) assign(id, ir::evaluate(instruction.op, instruction.type, operandType, *left, *right));
}

std::vector<BlockId> KnownValues::possibleSuccessors(BlockId block) const {
    const std::vector<BlockId>& successors = (*function)[block].successors;
    const ir::Instruction& terminator = (*function)[function->terminator(block)];
    if (terminator.op != Op::Branch && terminator.op != Op::Switch) return successors;

    const std::optional<uint64_t> value = (*this)[terminator.operands[0]];
    if (!value) return successors;
    if (terminator.op == Op::Branch) return {successors[*value != 0 ? 0 : 1]};

    // A switch's further operands are its cases, each beside its successor. The first successor is the default.
    for (size_t at = 1; at < terminator.operands.size(); ++at)
        if (function->isConstant(terminator.operands[at], *value)) return {successors[at]};
    return {successors[0]};
}

void KnownValues::takeEdge(BlockId from, BlockId to, PhiConstants constants) {
    const std::vector<BlockId>& predecessors = (*function)[to].predecessors;
    const auto position = static_cast<size_t>(std::ranges::find(predecessors, from) - predecessors.begin());

    // All phis are read before any is set, since one may be another's operand.
    struct Incoming {
        ValueId phi;
        std::optional<uint64_t> value;
    };
    std::vector<Incoming> incoming;
    for (const ValueId id : (*function)[to].code) {
        if ((*function)[id].op != Op::Phi) break;

        const ValueId operand = (*function)[id].operands[position];

        // A constant that enters a phi is usually a loop counter's start. A caller that does not want to run each trip
        // of such a loop has it forgotten, so that the loop's states repeat at once.
        const bool isForgotten = constants == PhiConstants::Forgotten && function->isConstant(operand);
        incoming.push_back({id, isForgotten ? std::nullopt : (*this)[operand]});
    }

    for (const Incoming& each : incoming) assign(each.phi, each.value);
}

}  // namespace poly8::stack
