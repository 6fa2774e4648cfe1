// Where the addresses of subs and labels go: through values, calls, memory and assembly, in any order. AddressFlow
// asks only whether an address escapes. This tells which indirect call, and which piece of assembly, it arrives at.
#pragma once

#include <map>
#include <vector>

#include "backends/analysis/program/address_flow.hpp"
#include "backends/opt/names.hpp"

namespace poly8::opt {

class CodeAddresses {
public:
    // Functions and Labels. None stands for any of those that are lost().
    using Set = std::vector<SymbolId>;

    CodeAddresses(const Module& module, const AddressFlow& flow);

    // The pieces of assembly that the program still has, each with the function that it is in, or None.
    const std::map<AssemblyId, FunctionId>& pieces() const { return owners; }

    const Set& taken() const { return sources; }
    Set inValue(FunctionId function, ValueId value) const;
    // What the piece names, is given as an argument, or reads from variables.
    const Set& heldBy(AssemblyId piece) const { return nodes[firstPiece + index(piece)].contents; }

    // Those that go where they cannot be followed, and so may come back from anywhere that cannot.
    const Set& lost() const { return nodes[kLost].contents; }
    const Set& givenToAssembly() const { return nodes[kGiven].contents; }  // to the program's own

    // By address: those that are stored in RAM at a fixed place, where a system may look for a vector.
    static constexpr int64_t kInSystem = -1;  // the arguments of extsubs
    std::map<int64_t, Set> storedAtFixedPlaces() const;

private:
    enum : uint32_t { kUnknown, kLost, kGiven, kSystem, kFirstRegion, kFirstSymbol = kFirstRegion + 64 };

    struct Node {
        std::vector<uint32_t> outs;
        Set contents;
    };
    struct Bases {
        uint32_t values = 0;
        uint32_t parameters = 0;
        uint32_t results = 0;
    };

    static uint32_t storedNode(int region) { return kFirstRegion + 2 * region; }
    static uint32_t loadedNode(int region) { return storedNode(region) + 1; }
    static uint32_t contentNode(SymbolId variable) { return kFirstSymbol + 2 * index(variable); }
    static uint32_t addressNode(SymbolId code) { return contentNode(code) + 1; }
    uint32_t pieceNode(AssemblyId piece) const { return firstPiece + index(piece); }
    uint32_t addNodes(size_t count);
    uint32_t nodeOf(FunctionId function, ValueId value) const;
    std::vector<uint32_t> nodesAt(SymbolId symbol, int64_t offset, uint32_t size);
    void connect(uint32_t from, uint32_t to) { nodes[from].outs.push_back(to); }

    void addVariables(const AddressFlow& flow);
    void addInstruction(FunctionId function, ValueId value);
    void addCall(FunctionId function, const Instruction& call);
    void addNamedAccess(FunctionId function, ValueId value);
    void addPointerAccess(const AddressFlow& flow, const AddressFlow::Access& access);
    void addPiece(AssemblyId id, FunctionId owner);
    void spread(SymbolId address, uint32_t from);

    const Module& module;
    std::vector<Node> nodes;
    std::vector<Bases> bases;
    std::map<int64_t, uint32_t> fixedBytes;
    std::map<AssemblyId, FunctionId> owners;
    uint32_t firstPiece = 0;
    Set sources;
};

}  // namespace poly8::opt
