// Inlines a call in SSA form. The call's block is split, the callee's blocks are copied in between, and each result
// becomes a phi of what the returns give:
//
//     block:  ...                             block:  ...; jump body
//             call f(x)               ->      body:   f's blocks, with x for its parameter
//             r = result 0                            and `jump rest` for each `return v`
//             ...                             rest:   r = phi(each v)
//                                                     ...
//
// A callee's variables are static, so the copy simply goes on using them.
#include "backends/opt/program/splice_calls.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/clone.hpp"

namespace poly8::opt {
namespace {

// Inlines one call.
class Splicer {
public:
    Splicer(Module& module, Function& caller, ValueId callId)
        : module(module),
          caller(caller),
          callId(callId),
          call(caller[callId]),
          callee(module.callee(call)),
          copiedBlocks(callee.blocks.size(), BlockId::None),
          copiedValues(callee.values.size(), ValueId::None) {}

    void run() {
        // The search is from the end, where the call is once the block's later calls have been split off.
        const std::vector<ValueId>& code = caller[call.block].code;
        const size_t afterCall = code.rend() - std::find(code.rbegin(), code.rend(), callId);
        const BlockId rest = splitBlock(caller, call.block, afterCall);

        // An inline site records the call through which an instruction was inlined. The callee's own instructions have
        // none, and their copies get this call.
        copiedSites[InlineSiteId::None] = addSite({call.symbol, call.span, call.inlinedAt});
        copyInstructions();
        connectCopies();

        // The split has left a jump to `rest`, which now goes to the body instead.
        const BlockId body = copiedBlocks[index(BlockId::Entry)];
        caller[call.block].successors = {body};
        caller[body].predecessors = {call.block};
        caller[rest].predecessors.clear();

        turnResultsIntoPhis(rest, turnReturnsIntoJumps(rest));
        markRemoved(caller, callId);
    }

    // For a callee of one block. The caller gets no new block, and so keeps the order of its own.
    void runInPlace() {
        copiedSites[InlineSiteId::None] = addSite({call.symbol, call.span, call.inlinedAt});
        std::vector<ValueId> body;
        std::vector<ValueId> returned;
        for (const ValueId id : callee[BlockId::Entry].code) {
            Instruction copy = callee[id];
            for (ValueId& operand : copy.operands) operand = copyOfValue(operand);

            if (copy.op == Op::Param) {
                copiedValues[index(id)] = call.operands[copy.immediate];
            } else if (copy.op == Op::Return) {
                returned = copy.operands;
            } else {
                copy.block = call.block;
                copy.inlinedAt = copyOfSite(copy.inlinedAt);
                copiedValues[index(id)] = body.emplace_back(caller.add(std::move(copy)));
            }
        }

        std::vector<ValueId> replacements(caller.values.size(), ValueId::None);
        std::vector<ValueId>& code = caller[call.block].code;
        const auto place = std::ranges::find(code, callId);
        for (auto next = place + 1; caller[*next].op == Op::Result; ++next) {
            replacements[index(*next)] = returned[caller[*next].immediate];
            markRemoved(caller, *next);
        }
        code.insert(place, body.begin(), body.end());
        markRemoved(caller, callId);
        if (!returned.empty()) replaceUses(caller, replacements);
    }

private:
    // The copies still have the callee's ids as operands, since a phi may use a value that is not copied yet.
    void copyInstructions() {
        const std::vector<BlockId> originals = callee.blockIds();
        for (const BlockId block : originals) copiedBlocks[index(block)] = caller.addBlock();

        for (const BlockId block : originals)
            for (const ValueId id : callee[block].code) {
                // A parameter is not copied. It stands for the argument at its position, which is its `immediate`.
                if (callee[id].op == Op::Param) {
                    copiedValues[index(id)] = call.operands[callee[id].immediate];
                    continue;
                }

                Instruction copy = callee[id];
                copy.block = copiedBlocks[index(block)];
                copy.inlinedAt = copyOfSite(copy.inlinedAt);
                copiedValues[index(id)] = caller.add(std::move(copy));
                caller[copiedBlocks[index(block)]].code.push_back(copiedValues[index(id)]);
            }
    }

    // Gives the copies their edges, in the same order so that the phis stay right, and their operands.
    void connectCopies() {
        for (const BlockId block : callee.blockIds()) {
            Block& copy = caller[copiedBlocks[index(block)]];
            for (const BlockId next : callee[block].successors) copy.successors.push_back(copiedBlocks[index(next)]);
            for (const BlockId from : callee[block].predecessors)
                copy.predecessors.push_back(copiedBlocks[index(from)]);

            // By position, since adding a constant invalidates references to the caller's instructions.
            for (const ValueId id : copy.code)
                for (size_t at = 0; at < caller[id].operands.size(); ++at) {
                    const ValueId operand = copyOfValue(caller[id].operands[at]);
                    caller[id].operands[at] = operand;
                }
        }
    }

    // What has no copy yet stands in no block, and so is a constant or an address.
    ValueId copyOfValue(ValueId original) {
        ValueId& copy = copiedValues[index(original)];
        if (copy == ValueId::None) copy = importConstant(caller, callee[original]);
        return copy;
    }

    // Gives, for each result of the callee, the returned values in the order of the predecessors of `rest`.
    std::vector<std::vector<ValueId>> turnReturnsIntoJumps(BlockId rest) {
        std::vector<std::vector<ValueId>> returned(callee.signature.results.size());
        for (const BlockId block : copiedBlocks) {
            if (block == BlockId::None) continue;
            Instruction& last = caller[caller.terminator(block)];
            if (last.op != Op::Return) continue;

            for (size_t number = 0; number < returned.size(); ++number)
                returned[number].push_back(last.operands[number]);
            last.op = Op::Jump;
            last.operands.clear();
            caller[block].successors = {rest};
            caller[rest].predecessors.push_back(block);
        }
        return returned;
    }

    // A call's Results follow it at once, so they now open `rest`, where phis belong. Changing them in place keeps
    // their ids, so no use has to be replaced. A phi of a callee that never returns has no operands, and goes with its
    // block in spliceCalls().
    void turnResultsIntoPhis(BlockId rest, const std::vector<std::vector<ValueId>>& returned) {
        for (const ValueId value : caller[rest].code) {
            Instruction& result = caller[value];
            if (result.op != Op::Result || result.operands[0] != callId) break;

            result.op = Op::Phi;
            result.operands = returned[result.immediate];
            result.immediate = 0;
        }
    }

    InlineSiteId addSite(InlineSite site) {
        module.inlineSites.push_back(site);
        return static_cast<InlineSiteId>(module.inlineSites.size() - 1);
    }

    // For listings and debuggers, an instruction keeps the chain of calls through which it was inlined. The chains in
    // the callee end in None. Their copies end in this call, so each link has to be copied.
    InlineSiteId copyOfSite(InlineSiteId original) {
        if (const auto known = copiedSites.find(original); known != copiedSites.end()) return known->second;

        InlineSite site = module.inlineSites[index(original)];
        site.parent = copyOfSite(site.parent);
        const InlineSiteId copy = addSite(site);
        copiedSites.emplace(original, copy);
        return copy;
    }

    Module& module;
    Function& caller;
    const ValueId callId;
    const Instruction call;  // a copy, since the caller's instructions move as it grows
    const Function& callee;

    // From the callee's ids to the caller's.
    std::vector<BlockId> copiedBlocks;
    std::vector<ValueId> copiedValues;
    std::map<InlineSiteId, InlineSiteId> copiedSites;
};

}  // namespace

void spliceCalls(Module& module, Function& caller, const std::vector<ValueId>& calls) {
    // Last first, so that each split moves only the code up to the next call, and a long block takes linear time.
    for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
        Splicer splicer(module, caller, *call);
        if (caller.is(Pinned))
            splicer.runInPlace();
        else
            splicer.run();
    }
    sweep(caller);

    // The code after the call of a sub that never returns has no predecessors now.
    removeUnreachableBlocks(caller);
}

}  // namespace poly8::opt
