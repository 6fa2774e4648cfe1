// Turns the subs, variables and blocks of a module into chunks, which are the pieces that the assembler lays out.
// arranger.cpp decides their order. Each sub and variable is given out only once, so the arranger can first ask for
// those that need a particular place, and then for all that is left.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "backends/link/builder.hpp"

namespace poly8::link {

using Chunks = std::vector<assembler::Chunk>;

// Allows the assembler no gap before any of the chunks from `first` on.
void keepAdjacent(Chunks& chunks, size_t first);

class ChunkMaker {
public:
    // It keeps references to both.
    ChunkMaker(Builder& builder, const Frame& frame);

    // A Prog8 block: its subs, data, labels and assembly, in the order of the source.
    void addBlock(const ir::Unit& unit, Chunks& chunks);

    // Nothing is added for a sub that has been given out before, or that has no code of its own.
    void addFunction(ir::SymbolId id, Chunks& chunks);

    // The code that the builder holds for a function or for a generator's helper, under its label.
    void addCode(assembler::SymbolId owner, Chunks& chunks);

    // The wanted ones among the variables that have not been given out, in the order in which they should lie.
    std::vector<ir::SymbolId> remainingVariables(const std::function<bool(const ir::Symbol&)>& isWanted) const;

    // Whether the variable has initial values, and is used right where the image holds them.
    bool livesInImage(const ir::Symbol& variable) const;

    // A variable's label, with its initial values or with room for it.
    assembler::Chunk withValues(ir::SymbolId variable);
    assembler::Chunk withRoom(ir::SymbolId variable);

private:
    void findCallersOfSpecializations();
    void addHeading(ir::SymbolId function, assembler::Chunk& chunk);
    bool beginsCode(const ir::Unit& unit, size_t at) const;
    bool mayHaveGaps(const ir::Unit& unit) const;
    void addDataOfBlock(const ir::Unit& unit, ir::SymbolId variable, Chunks& chunks);
    bool needsPlace(ir::SymbolId id) const;
    assembler::Chunk withLabel(ir::SymbolId variable);
    void appendValues(const ir::Symbol& variable, assembler::Chunk& chunk);

    Builder& builder;
    const Frame& frame;
    const ir::Module& module;
    const Machine& machine;
    std::vector<bool> isGivenOut;                           // by ir::SymbolId
    std::map<ir::SymbolId, std::set<std::string>> callers;  // by specialization of a generic sub
};

}  // namespace poly8::link
