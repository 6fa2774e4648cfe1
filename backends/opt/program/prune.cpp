// Removes the functions and variables that the program cannot reach, by mark and sweep over the symbols. Every program
// is compiled with whole library modules, so this is what keeps their unused subs out of the image, even at -O0.
//
// A symbol reaches all that its code, its assembly or its initial data names. Taking an address counts like a call.
#include "backends/opt/program/prune.hpp"

#include <utility>

namespace poly8::opt {
namespace {

class Reachable {
public:
    explicit Reachable(const Module& module) : module(module), isMarked(module.symbols.size()) {
        markRoots();
        while (!worklist.empty()) {
            const Symbol& symbol = module[worklist.back()];
            worklist.pop_back();
            markNamedBy(symbol);
        }
    }

    bool contains(SymbolId symbol) const { return isMarked[index(symbol)] != 0; }

private:
    void markRoots() {
        // Keep marks what must be emitted although nothing names it, such as the handlers in a ROM's vectors.
        if (module.entry != FunctionId::None) mark(module[module.entry].symbol);
        for (const TestEntry& test : module.tests) mark(module[test.function].symbol);
        for (uint32_t at = 0; at < module.symbols.size(); ++at)
            if (module.symbols[at].is(Keep) && !module.symbols[at].removed) mark(static_cast<SymbolId>(at));

        // The assembly, jump tables and labels that stand between a block's subs are always emitted, since other code
        // may reach them by their position alone.
        for (const Unit& unit : module.units)
            for (const Item& item : unit.items) {
                const bool isLabel = item.kind == Item::Kind::Symbol && module[item.symbol].kind == SymbolKind::Label;
                if (isLabel || item.kind == Item::Kind::Jump) mark(item.symbol);
                if (item.kind == Item::Kind::Assembly) markNamedBy(item.assembly);
            }
    }

    void mark(SymbolId symbol) {
        if (symbol != SymbolId::None && std::exchange(isMarked[index(symbol)], 1) == 0) worklist.push_back(symbol);
    }

    void markNamedBy(const Symbol& symbol) {
        mark(symbol.target);  // of an Alias, which is a second name for a place inside another symbol
        for (const Relocation& relocation : symbol.relocations) mark(relocation.symbol);
        if (symbol.kind == SymbolKind::Function) markNamedBy(module[symbol.function]);

        // A label is a way into its sub's code. A variable needs nothing of the sub that declares it.
        if (symbol.kind == SymbolKind::Label && symbol.owner != FunctionId::None) mark(module[symbol.owner].symbol);
    }

    void markNamedBy(AssemblyId piece) {
        for (const SymbolId symbol : module[piece].references) mark(symbol);
    }

    // Addresses are found through their users, since Function::values also keeps those that nothing uses any more.
    void markNamedBy(const Function& function) {
        for (const AssemblyId piece : function.assembly) markNamedBy(piece);
        for (const Block& block : function.blocks) {
            mark(block.label);
            for (const ValueId id : block.code) {
                const Instruction& instruction = function[id];
                mark(instruction.symbol);
                if (instruction.op == Op::Asm) markNamedBy(static_cast<AssemblyId>(instruction.immediate));
                for (const ValueId operand : instruction.operands)
                    if (function[operand].op == Op::Address) mark(function[operand].symbol);
            }
        }
    }

    const Module& module;
    std::vector<uint8_t> isMarked;  // by index(SymbolId)
    std::vector<SymbolId> worklist;
};

// Names for numbers, for fixed addresses, for places that the layout defines, and for other symbols take no room in the
// image, so nothing is gained by removing them.
bool isOnlyName(const Symbol& symbol, const Reachable& reachable) {
    switch (symbol.kind) {
        case SymbolKind::Constant:
        case SymbolKind::Fixed:
        case SymbolKind::Linker: return true;
        case SymbolKind::Alias: return reachable.contains(symbol.target);  // else it would name nothing
        case SymbolKind::Variable:
        case SymbolKind::Function:
        case SymbolKind::Label: return false;
    }
    return false;
}

// The body is dropped, so that walks over all functions find no code in it.
void removeFunction(Function& function) {
    function.removed = true;
    function.blocks = {};
    function.values = {};
    function.interned.clear();
}

// A local outlives its sub if the sub was inlined or copied, or if another sub names it. It is then a global. Automatic
// marks a sub's own scalars, so it goes with the owner.
void turnOrphansIntoGlobals(Module& module) {
    for (Symbol& symbol : module.symbols) {
        const bool isLocal = symbol.kind == SymbolKind::Variable && symbol.owner != FunctionId::None;
        if (!isLocal || !module[symbol.owner].removed) continue;
        symbol.owner = FunctionId::None;
        symbol.traits &= ~Automatic;
    }
}

}  // namespace

bool pruneSymbols(Module& module) {
    const Reachable reachable(module);
    bool changed = false;
    for (uint32_t at = 0; at < module.symbols.size(); ++at) {
        Symbol& symbol = module.symbols[at];
        if (symbol.removed || reachable.contains(static_cast<SymbolId>(at)) || isOnlyName(symbol, reachable)) continue;

        symbol.removed = true;
        if (symbol.kind == SymbolKind::Function) removeFunction(module[symbol.function]);
        changed = true;
    }

    if (changed) turnOrphansIntoGlobals(module);
    return changed;
}

}  // namespace poly8::opt
