// Calls of functions that are the same but for their names all go to one of them. Specializations of a generic for
// types of one size often are. Callees come first, so that their callers can turn out the same too.
#include "backends/opt/program/fold_functions.hpp"

#include <map>

#include "backends/analysis/function/control_flow.hpp"

namespace poly8::opt {
namespace {

// Everything about the code that matters, with blocks and values numbered in order.
std::vector<int64_t> fingerprint(const Function& function) {
    const std::vector<BlockId> order = reversePostorder(function);
    std::vector<int64_t> blocks(function.blocks.size());
    std::vector<int64_t> values(function.values.size());
    int64_t count = 0;
    for (const BlockId block : order) {
        blocks[index(block)] = ++count;
        for (const ValueId id : function[block].code) values[index(id)] = ++count;
    }
    std::vector<int64_t> words;
    for (const std::vector<Slot>* slots : {&function.signature.parameters, &function.signature.results}) {
        words.push_back(std::ssize(*slots));
        for (const Slot& slot : *slots) words.push_back(index(slot.type) << 8 | index(slot.location));
    }
    const auto describe = [&](const Instruction& instruction) {
        const bool isItself = instruction.op == Op::Call && instruction.symbol == function.symbol;
        words.insert(words.end(), {index(instruction.op) << 16 | index(instruction.type) << 8 | instruction.flags,
                                   isItself ? int64_t{-1} : index(instruction.symbol), instruction.immediate,
                                   std::ssize(instruction.operands), instruction.regions,
                                   int64_t{instruction.least} << 31 ^ instruction.extent});
    };
    for (const BlockId block : order) {
        for (const std::vector<BlockId>* edges : {&function[block].predecessors, &function[block].successors}) {
            words.push_back(std::ssize(*edges));
            for (const BlockId other : *edges) words.push_back(blocks[index(other)]);
        }
        for (const ValueId id : function[block].code) {
            describe(function[id]);
            for (const ValueId operand : function[id].operands) {
                words.push_back(values[index(operand)]);
                if (has(function[operand].op, Floating)) describe(function[operand]);
            }
        }
    }
    return words;
}

}  // namespace

bool foldIdenticalFunctions(Module& module, const CallGraph& graph) {
    std::map<std::vector<int64_t>, SymbolId> firsts;
    std::vector<SymbolId> substitutes(module.functions.size(), SymbolId::None);
    const auto redirect = [&](Function& function) {
        for (Instruction& call : function.values)
            if (call.op == Op::Call && substitutes[index(module[call.symbol].function)] != SymbolId::None)
                call.symbol = substitutes[index(module[call.symbol].function)];
    };
    bool changed = false;
    for (const FunctionId id : graph.calleesFirst()) {
        Function& function = module[id];
        if (function.kind != FunctionKind::Code || function.is(Pinned | Isolated | SwitchesTasks) ||
            graph.hasHiddenCallers(id))
            continue;
        if (changed) redirect(function);
        const auto [first, isNew] = firsts.try_emplace(fingerprint(function), function.symbol);
        if (isNew) continue;
        substitutes[index(id)] = first->second;
        changed = true;
    }
    for (const FunctionId id : module.functionIds())
        if (changed) redirect(module[id]);
    return changed;
}

}  // namespace poly8::opt
