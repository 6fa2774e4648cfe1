#include "backends/stack/descent.hpp"

#include <algorithm>
#include <set>

#include "backends/ir/evaluate.hpp"

namespace poly8::stack {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

// Past either limit the depth is unknown, and each level then gets a guard. No 6502 has room for more levels.
constexpr uint32_t kMostLevels = 256;
constexpr size_t kMostSteps = 100'000;

void assign(std::map<ValueId, uint64_t>& known, ValueId id, std::optional<uint64_t> value) {
    if (value)
        known[id] = *value;
    else
        known.erase(id);
}

}  // namespace

int32_t Descent::atMost(uint64_t value, uint32_t depth) {
    // A value that leads to itself finds this entry.
    if (const auto [found, isNew] = most.emplace(value, kUnbounded); !isNew) return found->second;
    const std::optional<Outcome> outcome = depth < kMostLevels ? explore(value, Until::End) : std::nullopt;
    if (!outcome) return kUnbounded;

    int32_t bytes = 0;
    for (const Call& call : outcome->calls) {
        const int32_t below = call.argument ? atMost(*call.argument, depth + 1) : kUnbounded;
        if (below == kUnbounded) return kUnbounded;
        bytes = std::max(bytes, call.bytes + below);
    }
    return most[value] = bytes;
}

int32_t Descent::atLeast(uint64_t value, uint32_t depth) {
    if (const auto [found, isNew] = least.emplace(value, 0); !isNew) return found->second;
    const std::optional<Outcome> outcome = depth < kMostLevels ? explore(value, Until::FirstCall) : std::nullopt;
    if (!outcome || outcome->mayEnd || outcome->calls.empty()) return 0;

    int32_t bytes = kUnbounded;
    for (const Call& call : outcome->calls)
        bytes = std::min(bytes, call.bytes + (call.argument ? atLeast(*call.argument, depth + 1) : 0));
    return least[value] = bytes;
}

// Follows every path through one level. Null if that takes too long.
std::optional<Descent::Outcome> Descent::explore(uint64_t value, Until until) {
    Outcome outcome;
    std::set<std::pair<BlockId, Known>> seen;
    std::vector<std::pair<BlockId, Known>> waiting{{BlockId::Entry, {}}};
    while (!waiting.empty()) {
        auto [block, known] = std::move(waiting.back());
        waiting.pop_back();
        if (!seen.emplace(block, known).second) continue;
        steps += function[block].code.size() + known.size();
        if (steps > kMostSteps) return std::nullopt;

        const size_t callsBefore = outcome.calls.size();
        const auto hasStopped = [&] { return until == Until::FirstCall && outcome.calls.size() != callsBefore; };
        for (const ValueId id : function[block].code) {
            const ir::Instruction& instruction = function[id];
            if (hasStopped()) break;
            if (const auto level = levels.find(id); level != levels.end())
                outcome.calls.push_back({level->second, valueOf(instruction.operands[parameter], known)});
            else if (instruction.op == Op::Param && static_cast<size_t>(instruction.immediate) == parameter)
                known[id] = value;
            else if (instruction.op != Op::Phi)
                assign(known, id, compute(instruction, known));
        }
        if (hasStopped()) continue;

        outcome.mayEnd = outcome.mayEnd || function[block].successors.empty();
        for (const BlockId next : successorsOf(block, known)) waiting.emplace_back(next, enter(block, next, known));
    }
    return outcome;
}

std::optional<uint64_t> Descent::valueOf(ValueId id, const Known& known) const {
    if (function.isConstant(id)) return function.constantOf(id);
    const auto found = known.find(id);
    return found == known.end() ? std::nullopt : std::optional(found->second);
}

std::optional<uint64_t> Descent::compute(const ir::Instruction& instruction, const Known& known) const {
    if (!ir::has(instruction.op, ir::Pure) || instruction.operands.empty()) return std::nullopt;
    const std::optional<uint64_t> left = valueOf(instruction.operands.front(), known);
    const std::optional<uint64_t> right = valueOf(instruction.operands.back(), known);
    if (!left || !right) return std::nullopt;
    return ir::evaluate(instruction.op, instruction.type, function[instruction.operands.front()].type, *left, *right);
}

std::vector<BlockId> Descent::successorsOf(BlockId block, const Known& known) const {
    const std::vector<BlockId>& all = function[block].successors;
    const ir::Instruction& last = function[function.terminator(block)];
    const bool chooses = last.op == Op::Branch || last.op == Op::Switch;
    const std::optional<uint64_t> value = chooses ? valueOf(last.operands[0], known) : std::nullopt;
    if (!value) return all;
    if (last.op == Op::Branch) return {all[*value != 0 ? 0 : 1]};

    for (size_t at = 1; at < last.operands.size(); ++at)
        if (function.isConstant(last.operands[at], *value)) return {all[at]};
    return {all[0]};
}

// A phi does not take a constant, or every counted loop would be unrolled here.
Descent::Known Descent::enter(BlockId from, BlockId to, const Known& known) const {
    const std::vector<BlockId>& predecessors = function[to].predecessors;
    const auto position = static_cast<size_t>(std::ranges::find(predecessors, from) - predecessors.begin());
    Known entered = known;
    for (const ValueId id : function[to].code) {
        if (function[id].op != Op::Phi) break;
        const ValueId operand = function[id].operands[position];
        assign(entered, id, function.isConstant(operand) ? std::nullopt : valueOf(operand, known));
    }
    return entered;
}

}  // namespace poly8::stack
