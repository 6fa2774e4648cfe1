// The program's entry runs once, and so does a function whose only call stands outside every loop of a function that
// runs once. Callers are taken before their callees, so one sweep finds them all.
#include "backends/opt/program/run_once.hpp"

#include <algorithm>

#include "backends/analysis/function/control_flow.hpp"

namespace poly8::opt {
namespace {

// In reverse postorder, each cycle has an edge that leads backwards, and each of its blocks lies between the two ends
// of such an edge. So a block that no backward edge spans runs at most once. Unlike Loops, this also sees the
// irreducible cycles that `goto` can make.
std::vector<BlockId> blocksOutsideCycles(const Function& function) {
    const std::vector<BlockId> order = reversePostorder(function);
    std::vector<size_t> positions(function.blocks.size());
    for (size_t at = 0; at < order.size(); ++at) positions[index(order[at])] = at;

    // `spannedEnd` is just past the farthest source of the backward edges into the blocks seen so far.
    std::vector<BlockId> outside;
    size_t spannedEnd = 0;
    for (size_t at = 0; at < order.size(); ++at) {
        for (const BlockId from : function[order[at]].predecessors)
            if (positions[index(from)] >= at) spannedEnd = std::max(spannedEnd, positions[index(from)] + 1);
        if (at >= spannedEnd) outside.push_back(order[at]);
    }
    return outside;
}

}  // namespace

std::vector<bool> findFunctionsRunOnce(const Module& module, const CallGraph& graph) {
    std::vector<bool> runsOnce(module.functions.size());

    // A host may start an `%output library` again, and a program may call its own entry.
    if (module.entry == FunctionId::None || module.settings.outputType == OutputType::Library) return runsOnce;
    if (!graph.callers(module.entry).empty()) return runsOnce;
    runsOnce[index(module.entry)] = true;

    for (auto id = graph.calleesFirst().rbegin(); id != graph.calleesFirst().rend(); ++id) {
        // A Pinned function contains assembly or is entered at a label. Either can make loops that its blocks do not
        // show.
        const Function& caller = module[*id];
        if (!runsOnce[index(*id)] || caller.kind != FunctionKind::Code || caller.is(Pinned)) continue;

        for (const BlockId block : blocksOutsideCycles(caller))
            for (const ValueId value : caller[block].code) {
                if (caller[value].op != Op::Call) continue;
                const FunctionId callee = module[caller[value].symbol].function;

                // A hidden caller is assembly or a pointer, which has no Call to count.
                if (graph.callCount(callee) == 1 && !graph.hasHiddenCallers(callee)) runsOnce[index(callee)] = true;
            }
    }
    return runsOnce;
}

}  // namespace poly8::opt
