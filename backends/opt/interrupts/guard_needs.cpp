#include "backends/opt/interrupts/guard_needs.hpp"

#include <algorithm>

#include "backends/analysis/function/control_flow.hpp"
#include "backends/opt/interrupts/virtual_registers.hpp"

namespace poly8::opt {
namespace {

class Needs {
public:
    Needs(const Routes& routes, const Threads::Tree& tree, const Guard& guard) : routes(routes), module(routes.module) {
        for (const Guard::Bytes& bytes : guard.saved) {
            if (bytes.symbol != SymbolId::None) variables.insert(bytes.symbol);
            if (bytes.symbol == SymbolId::None) registers |= registersAt(module, bytes.offset, bytes.size);
            savesScratchBytes |= bytes.symbol == SymbolId::None && registersAt(module, bytes.offset, bytes.size) == 0;
        }

        std::multimap<Routes::Node, Routes::Node> callers;
        std::vector<Routes::Node> open;
        for (const Routes::Node node : tree.nodes) {
            for (const Routes::Node next : routes.next(node)) callers.emplace(next, node);
            if (disturbs(node)) open.push_back(node);
        }
        while (!open.empty()) {
            const Routes::Node node = open.back();
            open.pop_back();
            if (!needy.insert(node).second) continue;
            for (auto [at, end] = callers.equal_range(node); at != end; ++at) open.push_back(at->second);
        }
    }

    bool needsGuard(FunctionId function, const Instruction& instruction) const {
        std::vector<Routes::Node> targets;
        for (const Entry& entry : routes.targetsOf(function, instruction)) routes.addNodes(entry, targets);
        return disturbs(module[function], instruction) ||
               std::ranges::any_of(targets, [&](Routes::Node node) { return needy.contains(node); });
    }

private:
    bool isSaved(SymbolId id) const {
        if (id == SymbolId::None || module[id].kind != SymbolKind::Fixed) return variables.contains(id);
        return (registersAt(module, module[id].value, module[id].size) & registers) != 0;
    }

    bool disturbs(const Function& function, const Instruction& instruction) const {
        const auto address = isAccess(instruction) ? fixedAddressOf(module, function, instruction) : std::nullopt;
        if (address &&
            (registersAt(module, *address, module.sizeOf(accessType(function, instruction))) & registers) != 0)
            return true;
        const auto isSavedAddress = [&](ValueId operand) {
            return function[operand].op == Op::Address && isSaved(function[operand].symbol);
        };
        return isSaved(instruction.symbol) || std::ranges::any_of(instruction.operands, isSavedAddress);
    }

    bool disturbs(Routes::Node node) const {
        if (const auto piece = routes.pieceOf(node))
            return (savesScratchBytes && module[*piece].flow.usesScratchBytes) ||
                   std::ranges::any_of(module[*piece].references, [&](SymbolId id) { return isSaved(id); });
        if (routes.functionOf(node) == FunctionId::None) return false;
        const Function& function = module[routes.functionOf(node)];
        return (function.kind == FunctionKind::Code && function.is(Overlaps)) ||
               std::ranges::any_of(function.values, [&](const Instruction& instruction) {
                   return instruction.block != BlockId::None && disturbs(function, instruction);
               });
    }

    const Routes& routes;
    const Module& module;
    std::set<SymbolId> variables;
    RegisterBytes registers = 0;
    bool savesScratchBytes = false;
    std::set<Routes::Node> needy;
};

}  // namespace

ValueId latestStart(const Routes& routes, const Threads::Tree& tree, const Guard& guard, FunctionId gate) {
    const Function& function = routes.module[gate];
    const Needs needs(routes, tree, guard);
    const auto firstNeed = [&](BlockId block) {
        const std::vector<ValueId>& code = function[block].code;
        const auto found = std::ranges::find_if(code, [&](ValueId id) { return needs.needsGuard(gate, function[id]); });
        return found == code.end() ? ValueId::None : *found;
    };

    // A phi's operands belong to the blocks before it.
    const Dominators dominators(function);
    BlockId common = BlockId::None;
    for (const BlockId block : dominators.order()) {
        const ValueId need = firstNeed(block);
        if (need == ValueId::None) continue;
        const BlockId at = function[need].op == Op::Phi ? dominators.parent(block) : block;
        common = common == BlockId::None ? at : dominators.common(common, at);
    }
    if (common == BlockId::None) return ValueId::None;

    while (blocksAfter(function, common)[index(common)]) common = dominators.parent(common);
    const ValueId need = firstNeed(common);
    return need == ValueId::None ? function.terminator(common) : need;
}

}  // namespace poly8::opt
