// Identical code folding. The IR's integers have no sign, so the specializations of a generic sub for types of one
// size, such as `swap` for `uword`, `word` and pointers, often come out the same. Their calls all go to the first of
// them.
//
// Each function is written out as a list of numbers that does not depend on its ids, and equal lists mean equal code.
// Callees come first, so that two functions which call different but equal subs turn out equal too.
//
// Variables are compared by their symbols. So two subs that each keep a local in memory are never equal, and do not
// come to share its value.
#include "backends/opt/program/fold_functions.hpp"

#include <map>
#include <utility>

#include "backends/analysis/function/control_flow.hpp"

namespace poly8::opt {
namespace {

// All that a function does, without its name and its source positions. It is compared whole, and is not a hash.
using Fingerprint = std::vector<int64_t>;

// Each list is preceded by its length, so that different functions cannot run together into the same numbers. A block's
// code needs none, since its terminator ends it.
class FingerprintWriter {
public:
    explicit FingerprintWriter(const Function& function)
        : function(function), blockNumbers(function.blocks.size()), valueNumbers(function.values.size()) {}

    Fingerprint write() {
        // Everything is numbered first, since a phi or an edge can refer to what comes later.
        const std::vector<BlockId> order = reversePostorder(function);
        int64_t count = 0;
        for (const BlockId block : order) {
            blockNumbers[index(block)] = ++count;
            for (const ValueId id : function[block].code) valueNumbers[index(id)] = ++count;
        }

        writeSlots(function.signature.parameters);
        writeSlots(function.signature.results);
        for (const BlockId block : order) {
            // The order of the predecessors gives the phis' operands their meaning.
            writeEdges(function[block].predecessors);
            writeEdges(function[block].successors);
            for (const ValueId id : function[block].code) writeInstruction(function[id]);
        }
        return std::move(words);
    }

private:
    void writeSlots(const std::vector<Slot>& slots) {
        words.push_back(std::ssize(slots));
        for (const Slot& slot : slots) words.push_back(index(slot.type) << 8 | index(slot.location));
    }

    void writeEdges(const std::vector<BlockId>& blocks) {
        words.push_back(std::ssize(blocks));
        for (const BlockId block : blocks) words.push_back(blockNumbers[index(block)]);
    }

    // Constants and addresses stand in no block, so they have the number 0, and are written out at each use.
    void writeInstruction(const Instruction& instruction) {
        writeFields(instruction);
        for (const ValueId operand : instruction.operands) {
            words.push_back(valueNumbers[index(operand)]);
            if (has(function[operand].op, Floating)) writeFields(function[operand]);
        }
    }

    void writeFields(const Instruction& instruction) {
        // Two functions that each call themselves are equal, though the symbols differ.
        constexpr int64_t kItself = -1;
        const bool callsItself = instruction.op == Op::Call && instruction.symbol == function.symbol;
        const int64_t symbol = callsItself ? kItself : index(instruction.symbol);

        // What analyses have recorded counts too: the variables that a pointer may reach (`regions`) and the bounds of
        // a value (`least`, `extent`). What holds for one function's callers need not hold for the other's.
        const int64_t kind = index(instruction.op) << 16 | index(instruction.type) << 8 | instruction.flags;
        words.insert(words.end(), {kind, symbol, instruction.immediate, std::ssize(instruction.operands),
                                   instruction.regions, instruction.least, instruction.extent});
    }

    const Function& function;
    std::vector<int64_t> blockNumbers;
    std::vector<int64_t> valueNumbers;
    Fingerprint words;
};

bool canFold(const Module& module, const CallGraph& graph, FunctionId id) {
    // Assembly or other subs depend on the insides of a Pinned function, and one that SwitchesTasks is part of the
    // coroutine machinery. An Isolated function may be the copy that keeps an interrupt handler out of the original's
    // temporaries.
    const Function& function = module[id];
    if (function.kind != FunctionKind::Code || function.is(Pinned | Isolated | SwitchesTasks)) return false;

    // Only Call instructions can be redirected, so it must have no other callers: no assembly, and no pointer to it.
    return !graph.hasHiddenCallers(id);
}

}  // namespace

bool foldIdenticalFunctions(Module& module, const CallGraph& graph) {
    std::vector<SymbolId> substitutes(module.functions.size(), SymbolId::None);  // by index(FunctionId)
    const auto redirectCallsIn = [&](Function& function) {
        for (Instruction& call : function.values) {
            if (call.op != Op::Call) continue;
            const SymbolId substitute = substitutes[index(module[call.symbol].function)];
            if (substitute != SymbolId::None) call.symbol = substitute;
        }
    };

    std::map<Fingerprint, SymbolId> firstByFingerprint;
    bool changed = false;
    for (const FunctionId id : graph.calleesFirst()) {
        if (!canFold(module, graph, id)) continue;
        Function& function = module[id];
        if (changed) redirectCallsIn(function);

        const auto [first, isNew] =
            firstByFingerprint.try_emplace(FingerprintWriter(function).write(), function.symbol);
        if (isNew) continue;
        substitutes[index(id)] = first->second;
        changed = true;
    }
    if (!changed) return false;

    // For the functions that were skipped, and for the calls that lead forwards within a cycle.
    for (const FunctionId id : module.functionIds()) redirectCallsIn(module[id]);
    return true;
}

}  // namespace poly8::opt
