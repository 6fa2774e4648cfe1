// Points-to analysis for pointers to code: which subs and labels each value, variable and piece of assembly may hold
// the address of. (A piece is one %asm statement, or the body of an asmsub.)
//
// Handlers carry no mark, so they are found by where their addresses go:
//
//     sys.set_irq(&tick)      ; the library stores &tick in a variable, and its interrupt code jumps to what that holds
//     cbm.CINV = &raster      ; &raster is stored at a fixed address, which is one of the machine's vectors
//     call(steps[n])          ; whatever is in `steps` is called by the program itself
//
// AddressFlow tells only whether an address escapes, which is true of all three. This tells where each one arrives.
// It is flow-insensitive and context-insensitive. Where it cannot follow an address, that is in lost(), and arrives as
// a value of unknown origin. code_addresses.cpp lists the few flows that it leaves out.
#pragma once

#include <map>
#include <vector>

#include "backends/analysis/program/address_flow.hpp"
#include "backends/opt/names.hpp"
#include "backends/opt/regions.hpp"

namespace poly8::opt {

class CodeAddresses {
public:
    // Symbols of the kinds Function and Label. SymbolId::None is a value of unknown origin, which may be any of lost().
    using Set = std::vector<SymbolId>;

    CodeAddresses(const Module& module, const AddressFlow& flow);

    // The pieces of assembly that the program still has, each with the function that it is in, or None if it stands
    // between a block's subs.
    const std::map<AssemblyId, FunctionId>& pieces() const { return pieceOwners; }

    // For a CallIndirect or a Goto, this is where it may lead.
    const Set& inValue(FunctionId function, ValueId value) const { return nodes[valueNode(function, value)].contents; }

    // The addresses that the piece names, is given as arguments, or reads from variables.
    const Set& heldBy(AssemblyId piece) const { return nodes[pieceNode(piece)].contents; }

    // The addresses that go where the analysis cannot follow them for certain: to assembly, to an extsub, on the stack,
    // or into memory at a fixed or unknown address. Any of them may come back as a value of unknown origin.
    const Set& lost() const { return nodes[kLost].contents; }

    // What is stored in each byte of RAM at a fixed address, where a system may look for a vector. The arguments of
    // extsubs are listed under kGivenToExtsub, since the system may store them anywhere.
    static constexpr int64_t kGivenToExtsub = -1;
    std::map<int64_t, Set> storedAtFixedAddresses() const;

private:
    // The analysis is a graph, in which a node is something that can hold addresses, and an edge copies them.
    using NodeId = uint32_t;
    struct Node {
        std::vector<NodeId> successors;
        Set contents;
    };

    // The numbering of the nodes. After these come the pieces, then each function's nodes, then those made on demand.
    enum : NodeId {
        kUnknown,                                       // the source of SymbolId::None
        kLost,                                          // the sink for all that cannot be followed
        kExtsubArguments,                               // one node for all of them
        kFirstRegion,                                   // two for each region of AddressFlow
        kFirstSymbol = kFirstRegion + 2 * kRegionBits,  // two for each symbol
    };
    // The first of a function's nodes of each kind.
    struct FunctionNodes {
        NodeId values = 0;
        NodeId parameters = 0;
        NodeId results = 0;
    };

    // What is stored through pointers into a region, and what loads through such pointers may give.
    static NodeId storedNode(int region) { return kFirstRegion + 2 * region; }
    static NodeId loadedNode(int region) { return storedNode(region) + 1; }
    // What a variable holds, and the constant `&symbol`.
    static NodeId contentNode(SymbolId variable) { return kFirstSymbol + 2 * index(variable); }
    static NodeId addressNode(SymbolId symbol) { return contentNode(symbol) + 1; }

    NodeId pieceNode(AssemblyId piece) const { return firstPiece + index(piece); }
    NodeId parameterNode(FunctionId function, int64_t number) const;
    NodeId resultNode(FunctionId function, int64_t number) const;
    NodeId valueNode(FunctionId function, ValueId value) const;
    std::vector<NodeId> fixedByteNodes(int64_t address, uint32_t size);
    std::vector<NodeId> storageNodes(SymbolId symbol, uint32_t size);

    NodeId addNodes(size_t count);  // gives the first
    void connect(NodeId from, NodeId to) { nodes[from].successors.push_back(to); }

    void addVariables(const AddressFlow& flow);
    void addInstruction(FunctionId function, ValueId value);
    void addCall(FunctionId function, const Instruction& call);
    void addResult(FunctionId function, ValueId value);
    void addJumpTarget(FunctionId function, ValueId value);
    void addDirectAccess(FunctionId function, ValueId value);
    void addPointerAccess(const AddressFlow& flow, const AddressFlow::Access& access);
    void addPiece(AssemblyId piece, FunctionId owner);
    void propagate(SymbolId address, NodeId source);

    const Module& module;
    std::vector<Node> nodes;
    std::vector<FunctionNodes> functionNodes;  // by index(FunctionId)
    std::map<int64_t, NodeId> fixedBytes;      // by address
    std::map<AssemblyId, FunctionId> pieceOwners;
    NodeId firstPiece = 0;
};

}  // namespace poly8::opt
