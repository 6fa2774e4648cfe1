// Which calls may lead back to the sub that makes them: directly, through tables and pointers, or through assembly.
#pragma once

#include <vector>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

class CallCycles {
public:
    // Where a call through a variable or a table is taken to go.
    enum class Indirect : uint8_t {
        ToWhatItHolds,  // the subs whose addresses the source puts there: good enough for a warning
        Anywhere,       // those, and unless every store to it is in sight, any whose address is known: safe
    };

    CallCycles(const ir::Module& whole, Indirect how);

    bool together(FunctionId first, FunctionId second) const { return cycles[index(first)] == cycles[index(second)]; }

    // The instructions of the function from which it may be entered again.
    std::set<ValueId> reentries(FunctionId id) const;

private:
    // The graph has a node for each function, one for what each symbol holds, and one for all unknown targets.
    uint32_t contentsOf(SymbolId symbol) const { return module.functions.size() + index(symbol); }
    uint32_t anywhere() const { return module.functions.size() + module.symbols.size(); }

    void addHeld(SymbolId symbol, std::vector<uint32_t>& nodes) const;
    void addEntered(SymbolId symbol, std::vector<uint32_t>& nodes) const;
    void addPointedTo(const ir::Function& function, ValueId address, std::vector<uint32_t>& nodes) const;
    void addNamed(const ir::Function& function, ir::AssemblyId piece, std::vector<uint32_t>& nodes) const;
    void addTargets(const ir::Function& function, const ir::Instruction& call, std::vector<uint32_t>& nodes) const;

    const ir::Module& module;
    Indirect indirect;
    std::vector<uint32_t> cycles;  // by node
};

// The function that a symbol names, or that holds its label; else None.
FunctionId functionHolding(const ir::Module& module, SymbolId symbol);

}  // namespace poly8::lower
