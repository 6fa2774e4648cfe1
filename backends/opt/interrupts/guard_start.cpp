// Finds the latest point at which an interrupt handler can save the storage that it shares (shrink-wrapping). It first
// finds the handler's instructions that use that storage, themselves or in what they call. The save point is in their
// nearest common dominator that is not in a loop:
//
//     c64.EXTCOL = 2              ; uses nothing that is saved, and so runs without delay
//     if game_over {
//                                 ; <- here
//         repeat 3
//             show(conv.str_uw(score))
//     }
//
// Saving inside the loop would, on its second trip, overwrite the interrupted code's values with the handler's own.
//
// The *guard* is the pair of routines that save and restore. A node of the CodeGraph is a function or a piece of
// assembly, and `handler.nodes` has all that the handler can run. The virtual registers are cx16.r0 to r15, and the
// zero page scratch bytes are the temporaries of Prog8's assembly. Both lie at fixed addresses.
#include "backends/opt/interrupts/guard_start.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "backends/analysis/function/control_flow.hpp"
#include "backends/opt/interrupts/analysis/fixed_addresses.hpp"

namespace poly8::opt {
namespace {

// Tells which instructions must run between the guard's save and its restore. A read of the saved storage counts like a
// write, and so does taking its address.
class SavedStorageUses {
public:
    SavedStorageUses(const CodeGraph& graph, const HandlerRun& handler, const Guard& guard)
        : graph(graph), module(graph.module) {
        for (const Guard::Bytes& bytes : guard.saved) noteSaved(bytes);
        findNodesThatNeedGuard(handler);
    }

    bool needsGuard(FunctionId function, const Instruction& instruction) const {
        if (usesSavedStorage(module[function], instruction)) return true;

        std::vector<CodeGraph::Node> callees;
        graph.appendSuccessors(function, instruction, callees);
        return std::ranges::any_of(callees, [&](CodeGraph::Node node) { return nodesThatNeedGuard.contains(node); });
    }

private:
    // Bytes without a symbol lie at the fixed address `offset`. The only such that a guard saves are virtual registers
    // and Prog8's zero page scratch bytes, so what is not the one is the other. registerBytesAt() gives a mask with a
    // bit for each byte of the registers that the range covers.
    void noteSaved(const Guard::Bytes& bytes) {
        if (bytes.symbol != SymbolId::None) {
            savedVariables.insert(bytes.symbol);
            return;
        }
        const RegisterBytes registers = registerBytesAt(module, bytes.offset, bytes.size);
        savedRegisters |= registers;
        savesZeroPageScratch |= registers == 0;
    }

    // A function or piece of assembly needs the guard if it uses the storage, or leads to one that does. So the need is
    // propagated backwards along the edges.
    void findNodesThatNeedGuard(const HandlerRun& handler) {
        std::multimap<CodeGraph::Node, CodeGraph::Node> callers;  // by callee
        std::vector<CodeGraph::Node> worklist;
        for (const CodeGraph::Node node : handler.nodes) {
            for (const CodeGraph::Node next : graph.successorsOf(node)) callers.emplace(next, node);
            if (usesSavedStorage(node)) worklist.push_back(node);
        }

        while (!worklist.empty()) {
            const CodeGraph::Node node = worklist.back();
            worklist.pop_back();
            if (!nodesThatNeedGuard.insert(node).second) continue;
            for (auto [at, end] = callers.equal_range(node); at != end; ++at) worklist.push_back(at->second);
        }
    }

    bool isSaved(SymbolId symbol) const {
        return savedVariables.contains(symbol) || (registerBytesOf(module, symbol) & savedRegisters) != 0;
    }

    bool usesSavedStorage(const Function& function, const Instruction& instruction) const {
        if (isSaved(instruction.symbol)) return true;

        // A register may also be accessed by its number, or as an offset from another symbol.
        if (isAccess(instruction)) {
            const std::optional<int64_t> address = fixedAddressOf(module, function, instruction);
            const uint32_t size = module.sizeOf(accessType(function, instruction));
            if (address && (registerBytesAt(module, *address, size) & savedRegisters) != 0) return true;
        }

        // Pointers are not followed. An access through one is assumed to come after an instruction of this run that
        // takes the address. One that uses an address kept from earlier is missed, and may run before the save.
        return std::ranges::any_of(instruction.operands, [&](ValueId operand) {
            return function[operand].op == Op::Address && isSaved(function[operand].symbol);
        });
    }

    // In the node's own code.
    bool usesSavedStorage(CodeGraph::Node node) const {
        if (const auto piece = graph.pieceOf(node)) {
            if (savesZeroPageScratch && module[*piece].flow.usesScratchBytes) return true;
            return std::ranges::any_of(module[*piece].references, [&](SymbolId id) { return isSaved(id); });
        }

        // The node for calls of unknown addresses has no code. Its successors are examined by themselves.
        if (graph.functionOf(node) == FunctionId::None) return false;

        // Overlaps says that interrupted code may be in this function too, so the code generator will add its
        // temporaries to the guard.
        const Function& function = module[graph.functionOf(node)];
        if (function.kind == FunctionKind::Code && function.is(Overlaps)) return true;

        return anyInstruction(function, [&](const Instruction& each) { return usesSavedStorage(function, each); });
    }

    const CodeGraph& graph;
    const Module& module;
    std::set<SymbolId> savedVariables;
    RegisterBytes savedRegisters = 0;
    bool savesZeroPageScratch = false;
    std::set<CodeGraph::Node> nodesThatNeedGuard;
};

}  // namespace

ValueId findLatestSavePoint(const CodeGraph& graph, const HandlerRun& handler, const Guard& guard) {
    const FunctionId id = handler.entry.function;
    const Function& function = graph.module[id];
    const SavedStorageUses uses(graph, handler, guard);
    const auto firstUseIn = [&](BlockId block) {
        for (const ValueId value : function[block].code)
            if (uses.needsGuard(id, function[value])) return value;
        return ValueId::None;
    };

    const Dominators dominators(function);
    BlockId saveBlock = BlockId::None;
    for (const BlockId block : dominators.order()) {
        const ValueId use = firstUseIn(block);
        if (use == ValueId::None) continue;

        // A phi counts as a use if an operand is a saved variable's address. Nothing can be inserted before a phi,
        // whose operands are used on the edges into its block, so the save goes to the immediate dominator.
        const BlockId useBlock = function[use].op == Op::Phi ? dominators.parent(block) : block;
        saveBlock = saveBlock == BlockId::None ? useBlock : dominators.common(saveBlock, useBlock);
    }

    // No instruction needs the guard. None makes the caller save at the handler's entry.
    if (saveBlock == BlockId::None) return ValueId::None;

    // Out of any cycle: a block is in one if it is among the blocks after itself. This ends at the entry at the latest,
    // since that has no predecessors.
    while (blocksAfter(function, saveBlock)[index(saveBlock)]) saveBlock = dominators.parent(saveBlock);

    // If the uses are all in later blocks, the save goes at the very end of this one.
    const ValueId use = firstUseIn(saveBlock);
    return use == ValueId::None ? function.terminator(saveBlock) : use;
}

}  // namespace poly8::opt
