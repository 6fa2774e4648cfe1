// Moves an operation down to the block that holds all its uses, if that block runs less often. A load moves only to
// a block straight after its own.
#include "backends/opt/scalar/sink.hpp"

#include <algorithm>

#include "backends/analysis/function/loops.hpp"
#include "backends/analysis/function/uses.hpp"
#include "backends/ir/edit.hpp"

namespace poly8::opt {
namespace {

constexpr size_t kMostWritesPassed = 8;

// Makes room on a forward edge for an operation that only a phi at its end needs.
bool splitEdgesToPhis(Function& function) {
    const std::vector<uint32_t> counts = useCounts(function);
    std::vector<bool> passed(function.blocks.size());
    std::vector<std::pair<BlockId, BlockId>> edges;
    for (const BlockId block : reversePostorder(function)) {
        const std::vector<BlockId>& sources = function[block].predecessors;
        const std::span phis(function[block].code.data(), phiCount(function, block));
        for (size_t at = 0; at < sources.size(); ++at) {
            const auto isOwn = [&](ValueId phi) {
                const ValueId value = function[phi].operands[at];
                return counts[index(value)] == 1 && isOperation(function[value].op);
            };
            if (passed[index(sources[at])] && function[sources[at]].successors.size() == 2 &&
                std::ranges::any_of(phis, isOwn))
                edges.emplace_back(sources[at], block);
        }
        passed[index(block)] = true;
    }
    for (const auto& [from, to] : edges) splitEdge(function, from, to);
    return !edges.empty();
}

class Sinker {
public:
    Sinker(const Context& context, Function& function)
        : context(context),
          function(function),
          dominators(function),
          loops(function, dominators),
          runs(blockFrequencies(function, dominators, loops)),
          needs(function.values.size(), BlockId::None),
          arrivals(function.blocks.size()) {}

    bool run() {
        for (const BlockId block : dominators.order())
            for (const ValueId id : function[block].code)
                for (size_t at = 0; function[id].op == Op::Phi && at < function[id].operands.size(); ++at)
                    need(function[id].operands[at], function[block].predecessors[at]);
        bool changed = false;
        for (auto block = dominators.order().rbegin(); block != dominators.order().rend(); ++block)
            changed |= visit(*block);
        if (!changed) return false;
        sweep(function);
        for (const BlockId block : dominators.order()) {
            std::vector<ValueId>& code = function[block].code;
            code.insert(code.begin() + static_cast<ptrdiff_t>(phiCount(function, block)),
                        arrivals[index(block)].rbegin(), arrivals[index(block)].rend());
        }
        return true;
    }

private:
    void need(ValueId value, BlockId block) {
        if (has(function[value].op, Floating)) return;
        BlockId& where = needs[index(value)];
        if (where == BlockId::None || block == function[value].block)
            where = block;
        else if (!dominators.dominates(where, block))
            where = dominators.common(where, block);
    }

    bool visit(BlockId block) {
        bool changed = false;
        std::vector<ValueId> writes;
        const std::vector<ValueId>& code = function[block].code;
        for (auto id = code.rbegin(); id != code.rend() && function[*id].op != Op::Phi; ++id) {
            Instruction& instruction = function[*id];
            if (has(instruction.op, WritesMemory | Calls)) writes.push_back(*id);
            if (const BlockId target = needs[index(*id)];
                target != BlockId::None && target != block && shouldMove(instruction, target, writes)) {
                instruction.block = target;
                arrivals[index(target)].push_back(*id);
                changed = true;
            }
            for (const ValueId operand : instruction.operands) need(operand, instruction.block);
        }
        return changed;
    }

    bool shouldMove(const Instruction& instruction, BlockId target, const std::vector<ValueId>& writes) const {
        const bool computes = isOperation(instruction.op);
        if (!computes && (instruction.op != Op::Load || !isPlain(instruction))) return false;
        const LoopId home = loops.loopOf(target);
        if (home != LoopId::None && !loops.contains(loops[home], instruction.block)) return false;
        // A counter's step is best taken when its old value has had its last use.
        const bool isStep = instruction.op == Op::Add && function.isConstant(instruction.operands[1]) &&
                            function[instruction.operands[0]].op == Op::Phi;
        if (runs[index(target)] > 0.9 * runs[index(instruction.block)] && !has(instruction.op, Compares) && !isStep)
            return false;
        if (computes) return true;
        return function[target].predecessors == std::vector{instruction.block} && writes.size() <= kMostWritesPassed &&
               std::ranges::none_of(writes,
                                    [&](ValueId id) { return context.mayWrite(function, function[id], instruction); });
    }

    const Context& context;
    Function& function;
    const Dominators dominators;
    const Loops loops;
    const std::vector<double> runs;
    std::vector<BlockId> needs;                  // by value: the nearest block that dominates its uses so far
    std::vector<std::vector<ValueId>> arrivals;  // by block, last first
};

}  // namespace

bool sinkInstructions(const Context& context, Function& function) {
    const bool split = context.policy.forSpeed && splitEdgesToPhis(function);
    return Sinker(context, function).run() || split;
}

}  // namespace poly8::opt
