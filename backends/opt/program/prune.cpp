// Removes the functions and variables that the program's roots do not reach.
#include "backends/opt/program/prune.hpp"

#include <utility>

namespace poly8::opt {
namespace {

class Reachable {
public:
    explicit Reachable(const Module& module) : module(module), live(module.symbols.size()) {
        markRoots();
        while (!pending.empty()) {
            const Symbol& symbol = module[pending.back()];
            pending.pop_back();
            mark(symbol.target);
            for (const Relocation& relocation : symbol.relocations) mark(relocation.symbol);
            if (symbol.kind == SymbolKind::Label && symbol.owner != FunctionId::None) mark(module[symbol.owner].symbol);
            if (symbol.kind == SymbolKind::Function) mark(module[symbol.function]);
        }
    }

    bool contains(SymbolId symbol) const { return live[index(symbol)] != 0; }

private:
    void markRoots() {
        if (module.entry != FunctionId::None) mark(module[module.entry].symbol);
        for (const TestEntry& test : module.tests) mark(module[test.function].symbol);
        for (uint32_t at = 0; at < module.symbols.size(); ++at)
            if (module.symbols[at].is(Keep) && !module.symbols[at].removed) mark(static_cast<SymbolId>(at));
        for (const Unit& unit : module.units)
            for (const Item& item : unit.items) {
                if (item.kind == Item::Kind::Assembly) mark(item.assembly);
                if (item.kind == Item::Kind::Jump ||
                    (item.kind == Item::Kind::Symbol && module[item.symbol].kind == SymbolKind::Label))
                    mark(item.symbol);
            }
    }

    void mark(SymbolId symbol) {
        if (symbol != SymbolId::None && std::exchange(live[index(symbol)], 1) == 0) pending.push_back(symbol);
    }

    void mark(AssemblyId piece) {
        for (const SymbolId symbol : module[piece].references) mark(symbol);
    }

    void mark(const Function& function) {
        for (const AssemblyId piece : function.assembly) mark(piece);
        for (const Block& block : function.blocks) {
            mark(block.label);
            for (const ValueId id : block.code) {
                const Instruction& instruction = function[id];
                mark(instruction.symbol);
                if (instruction.op == Op::Asm) mark(static_cast<AssemblyId>(instruction.immediate));
                for (const ValueId operand : instruction.operands)
                    if (function[operand].op == Op::Address) mark(function[operand].symbol);
            }
        }
    }

    const Module& module;
    std::vector<uint8_t> live;
    std::vector<SymbolId> pending;
};

}  // namespace

bool pruneSymbols(Module& module) {
    const Reachable reachable(module);
    bool changed = false;
    for (uint32_t at = 0; at < module.symbols.size(); ++at) {
        Symbol& symbol = module.symbols[at];
        const bool takesNoRoom = symbol.kind == SymbolKind::Constant || symbol.kind == SymbolKind::Fixed ||
                                 symbol.kind == SymbolKind::Linker ||
                                 (symbol.kind == SymbolKind::Alias && reachable.contains(symbol.target));
        if (symbol.removed || takesNoRoom || reachable.contains(static_cast<SymbolId>(at))) continue;
        symbol.removed = changed = true;
        if (symbol.kind != SymbolKind::Function) continue;
        Function& function = module[symbol.function];
        function.removed = true;
        function.blocks = {};
        function.values = {};
        function.interned.clear();
    }
    for (Symbol& symbol : module.symbols) {
        if (!changed || symbol.kind != SymbolKind::Variable || symbol.owner == FunctionId::None ||
            !module[symbol.owner].removed)
            continue;
        symbol.owner = FunctionId::None;
        symbol.traits &= ~Automatic;
    }
    return changed;
}

}  // namespace poly8::opt
