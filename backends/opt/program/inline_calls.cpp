// Inlining. A call is always inlined where that makes the program smaller; others compete for the budget by the time
// that they gain for each byte.
#include "backends/opt/program/inline_calls.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "backends/analysis/function/loops.hpp"
#include "backends/ir/edit.hpp"
#include "backends/opt/program/constant_gain.hpp"
#include "backends/opt/rewrite/clone.hpp"
#include "backends/opt/rewrite/replacements.hpp"
#include "backends/opt/simplify/simplify_function.hpp"

namespace poly8::opt {
namespace {

constexpr size_t kLargestCaller = 1500;  // instructions; it takes no more than what is smaller than a call
constexpr int kLargestHotCallee = 240;   // bytes
constexpr int kLargestPreferred = 400;
constexpr int kLongestChain = 24;  // each link copies all below it, so a longer one is cut by a real call

// What uses the stack, or leaves by a jump, may count on its return address being there.
bool canInline(const Module& module, const CallGraph& graph, FunctionId id) {
    const Function& function = module[id];
    if (function.kind != FunctionKind::Code || function.is(Pinned | SwitchesTasks) || graph.isRecursive(id))
        return false;
    for (const Block& block : function.blocks)
        for (const ValueId value : block.code) {
            const Instruction& instruction = function[value];
            if (has(instruction.op, Ordered) || instruction.op == Op::Goto) return false;
            if (instruction.op == Op::Call && module.callee(instruction).is(SwitchesTasks)) return false;
        }
    return true;
}

// Of the body, without what receives arguments and hands back results.
int bodySize(const Policy& policy, const Function& function) {
    int size = -1;
    for (const Block& block : function.blocks)
        for (const ValueId id : block.code)
            size += function[id].op == Op::Param    ? 0
                    : function[id].op == Op::Return ? 1
                                                    : policy.sizeOf(function, function[id]);
    return size;
}

int callSize(const Module& module, const Policy& policy, const Function& caller, const Instruction& call) {
    return policy.sizeOf(caller, call) + static_cast<int>(module.callee(call).signature.results.size());
}

class Splicer {
public:
    Splicer(Module& module, Function& caller) : module(module), caller(caller), replacements(caller) {}

    // The calls are in their order in the code. They are taken last first, so that each split moves little.
    void inlineAll(const std::vector<ValueId>& calls) {
        for (auto call = calls.rbegin(); call != calls.rend(); ++call) splice(*call);
        sweep(caller);
        replacements.apply();
        removeUnreachableBlocks(caller);
    }

private:
    void splice(ValueId id) {
        const Instruction call = caller[id];
        const Function& callee = module.callee(call);
        const std::vector<ValueId>& code = caller[call.block].code;
        const size_t position = code.rend() - std::find(code.rbegin(), code.rend(), id);
        const BlockId rest = splitBlock(caller, call.block, position);
        caller[rest].predecessors.clear();
        sites = {{InlineSiteId::None, addSite({call.symbol, call.span, call.inlinedAt})}};
        copyBody(callee, call);
        caller[call.block].successors = {blocks[0]};
        caller[blocks[0]].predecessors = {call.block};
        std::vector<std::vector<ValueId>> results(callee.signature.results.size());
        for (const BlockId block : blocks) {
            if (block == BlockId::None) continue;
            Instruction& last = caller[caller.terminator(block)];
            if (last.op != Op::Return) continue;
            for (size_t at = 0; at < results.size(); ++at) results[at].push_back(last.operands[at]);
            last.op = Op::Jump;
            last.operands.clear();
            caller[block].successors = {rest};
            caller[rest].predecessors.push_back(block);
        }
        for (const ValueId value : caller[rest].code) {
            Instruction& result = caller[value];
            if (result.op != Op::Result || result.operands[0] != id) break;
            result.op = Op::Phi;
            result.operands = results[std::exchange(result.immediate, 0)];
        }
        markRemoved(caller, id);
    }

    void copyBody(const Function& callee, const Instruction& call) {
        blocks.assign(callee.blocks.size(), BlockId::None);
        std::vector<ValueId> values(callee.values.size(), ValueId::None);
        const std::vector<BlockId> originals = callee.blockIds();
        for (const BlockId block : originals) blocks[index(block)] = caller.addBlock();
        for (const BlockId block : originals)
            for (const ValueId id : callee[block].code) {
                if (callee[id].op == Op::Param) {
                    values[index(id)] = call.operands[callee[id].immediate];
                    continue;
                }
                Instruction copy = callee[id];
                copy.block = blocks[index(block)];
                copy.inlinedAt = siteFor(copy.inlinedAt);
                values[index(id)] = caller[blocks[index(block)]].code.emplace_back(caller.add(std::move(copy)));
            }
        for (const BlockId block : originals) {
            Block& copy = caller[blocks[index(block)]];
            for (const BlockId next : callee[block].successors) copy.successors.push_back(blocks[index(next)]);
            for (const BlockId from : callee[block].predecessors) copy.predecessors.push_back(blocks[index(from)]);
            for (const ValueId id : copy.code)
                for (size_t at = 0; at < caller[id].operands.size(); ++at) {
                    ValueId& mapped = values[index(caller[id].operands[at])];
                    if (mapped == ValueId::None) mapped = importConstant(caller, callee[caller[id].operands[at]]);
                    caller[id].operands[at] = mapped;
                }
        }
    }

    InlineSiteId addSite(InlineSite site) {
        module.inlineSites.push_back(site);
        return static_cast<InlineSiteId>(module.inlineSites.size() - 1);
    }

    InlineSiteId siteFor(InlineSiteId old) {
        if (const auto known = sites.find(old); known != sites.end()) return known->second;
        InlineSite site = module.inlineSites[index(old)];
        site.parent = siteFor(site.parent);
        return sites[old] = addSite(site);
    }

    Module& module;
    Function& caller;
    Replacements replacements;
    std::vector<BlockId> blocks;  // by the callee's
    std::map<InlineSiteId, InlineSiteId> sites;
};

// Calls of Code functions whose flags nothing reads.
std::vector<ValueId> ordinaryCalls(const Module& module, const Function& function) {
    std::vector<ValueId> calls;
    if (function.kind != FunctionKind::Code || function.is(Pinned)) return calls;
    for (const Block& block : function.blocks)
        for (const ValueId id : block.code) {
            if (function[id].op == Op::Call && module.callee(function[id]).kind == FunctionKind::Code)
                calls.push_back(id);
            if (function[id].op == Op::Flag && !calls.empty() && calls.back() == function[id].operands[0])
                calls.pop_back();
        }
    return calls;
}

// By index(FunctionId): the block that holds it, if the program gave that block an address. No code moves into or
// out of such a block, unless it is smaller than its call.
std::vector<const Unit*> fixedHomes(const Module& module) {
    std::vector<const Unit*> homes(module.functions.size());
    for (const Unit& unit : module.units)
        for (const Item& item : unit.items)
            if (unit.address && item.kind == Item::Kind::Symbol && module[item.symbol].kind == SymbolKind::Function)
                homes[index(module[item.symbol].function)] = &unit;
    return homes;
}

struct Callee {
    bool inlinable = false;
    int size = 0;
    size_t instructions = 0;
};

Callee describe(const Context& context, const CallGraph& graph, FunctionId id) {
    if (!canInline(context.module, graph, id)) return {};
    return {true, bodySize(context.policy, context.module[id]), instructionCount(context.module[id])};
}

Saving savingOf(ConstantGain& gains, const Function& caller, const Instruction& call) {
    Saving saving;
    for (size_t at = 0; at < call.operands.size(); ++at) saving += gains.of(caller, call, at);
    return saving;
}

}  // namespace

ChangedFunctions inlineSmallCalls(const Context& context, const CallGraph& graph) {
    Module& module = context.module;
    const Policy& policy = context.policy;
    ConstantGain gains(module, policy);
    std::vector<Callee> callees(module.functions.size());
    const std::vector<const Unit*> homes = fixedHomes(module);
    const auto isOnlyCall = [&](FunctionId id) { return graph.callCount(id) == 1 && !graph.hasHiddenCallers(id); };
    std::vector<int> chains(module.functions.size());
    ChangedFunctions changed;
    for (const FunctionId id : graph.calleesFirst()) {
        Function& caller = module[id];
        size_t instructions = instructionCount(caller);
        std::vector<ValueId> calls = ordinaryCalls(module, caller);
        std::erase_if(calls, [&](ValueId value) {
            const Instruction& call = caller[value];
            const FunctionId target = module[call.symbol].function;
            const Callee& callee = callees[index(target)];
            if (!callee.inlinable || chains[index(target)] == kLongestChain) return true;
            const int overhead = callSize(module, policy, caller, call);
            int growth = callee.size - overhead;
            if (growth > 0 && growth <= kLargestHotCallee && !isOnlyCall(target))
                growth -= std::min(savingOf(gains, caller, call).size, 3 * callee.size / 4);
            // If every call is inlined, the original goes.
            const bool shrinks = !graph.hasHiddenCallers(target) &&
                                 (static_cast<int>(graph.callCount(target)) - 1) * (callee.size - overhead) <= overhead;
            const bool isPreferred =
                policy.forSpeed && module[target].is(PreferInline) && callee.size <= kLargestPreferred;
            const bool fits =
                instructions + callee.instructions <= kLargestCaller || (instructions < 16 && isOnlyCall(target));
            if (growth > 0 && !(fits && homes[index(id)] == homes[index(target)] && (shrinks || isPreferred)))
                return true;
            instructions += callee.instructions;
            chains[index(id)] = std::max(chains[index(id)], chains[index(target)] + 1);
            return false;
        });
        if (!calls.empty()) {
            Splicer(module, caller).inlineAll(calls);
            if (!isOnlyCall(id)) simplifyFunction(context, caller);
            changed.push_back(id);
        }
        callees[index(id)] = describe(context, graph, id);
    }
    return changed;
}

ChangedFunctions inlineHotCalls(const Context& context, const CallGraph& graph, const std::vector<double>& calls,
                                Budget& budget) {
    struct Site {
        FunctionId caller;
        ValueId call;
        int growth;
        double gain;
    };
    Module& module = context.module;
    const Policy& policy = context.policy;
    ConstantGain gains(module, policy);
    std::vector<Callee> callees(module.functions.size());
    const std::vector<const Unit*> homes = fixedHomes(module);
    std::vector<Site> sites;
    for (const FunctionId id : graph.calleesFirst()) {
        const Function& caller = module[id];
        callees[index(id)] = describe(context, graph, id);
        std::vector<double> runs;
        for (const ValueId value : ordinaryCalls(module, caller)) {
            const Instruction& call = caller[value];
            const uint32_t target = index(module[call.symbol].function);
            const Callee& callee = callees[target];
            if (!callee.inlinable || callee.size > kLargestHotCallee || homes[index(id)] != homes[target]) continue;
            if (runs.empty()) {
                const Dominators dominators(caller);
                runs = blockFrequencies(caller, dominators, Loops(caller, dominators));
            }
            const Saving saving = savingOf(gains, caller, call);
            const int overhead = callSize(module, policy, caller, call);
            sites.push_back(
                {id, value, std::max(callee.size - overhead - saving.size, 1),
                 calls[index(id)] * runs[index(call.block)] * (overhead + policy.callTime() + saving.time)});
        }
    }
    std::ranges::stable_sort(sites, std::greater{}, [](const Site& site) { return site.gain / site.growth; });
    std::vector<std::vector<ValueId>> chosen(module.functions.size());
    std::vector<int> grown(module.functions.size());
    std::vector<int> copies(module.functions.size());  // that are made of each function
    for (const Site& site : sites) {
        const uint32_t target = index(module[module[site.caller][site.call].symbol].function);
        const bool isLast = copies[target] + 1 == static_cast<int>(graph.callCount(static_cast<FunctionId>(target)));
        const int growth = (site.growth + grown[target]) * (1 + copies[index(site.caller)]);
        if (!budget.spend(isLast ? growth - callees[target].size : growth, site.gain)) continue;
        chosen[index(site.caller)].push_back(site.call);
        grown[index(site.caller)] += site.growth + grown[target];
        ++copies[target];
    }
    ChangedFunctions changed;
    for (const FunctionId id : graph.calleesFirst()) {
        std::vector<ValueId>& wanted = chosen[index(id)];
        if (wanted.empty()) continue;
        std::ranges::sort(wanted);
        std::vector<ValueId> inOrder = ordinaryCalls(module, module[id]);
        std::erase_if(inOrder, [&](ValueId call) { return !std::ranges::binary_search(wanted, call); });
        Splicer(module, module[id]).inlineAll(inOrder);
        changed.push_back(id);
    }
    return changed;
}

}  // namespace poly8::opt
