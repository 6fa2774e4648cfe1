// Where control can go from each function and each piece of assembly. Unlike CallGraph it follows an indirect call
// only to the addresses that can get there, sees through assembly's own jumps, and does not take an address that is
// only named for a call.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "backends/opt/interrupts/code_addresses.hpp"

namespace poly8::opt {

// A place where control arrives: a function's start, a label in compiled code, or a place in assembly.
struct Entry {
    SymbolId symbol = SymbolId::None;
    std::optional<AssemblyId> piece;
    bool runsOn = false;  // from the piece into the compiled code after it

    bool isUnknown() const { return symbol == SymbolId::None && !piece; }
    auto operator<=>(const Entry&) const = default;
};

class Routes {
public:
    // The functions, then the pieces, and last one that leads to every address that is lost.
    using Node = uint32_t;

    Routes(const Module& module, const CallGraph& graph);

    const Module& module;
    const AddressFlow flow;
    const CodeAddresses addresses;

    static Node nodeOf(FunctionId function) { return index(function); }
    Node nodeOf(AssemblyId piece) const { return firstPiece + index(piece); }
    Node unknownNode() const { return static_cast<Node>(successors.size() - 1); }
    size_t size() const { return successors.size(); }
    FunctionId functionOf(Node node) const { return node < firstPiece ? FunctionId{node} : FunctionId::None; }
    std::optional<AssemblyId> pieceOf(Node node) const;

    const std::vector<Node>& next(Node node) const { return successors[node]; }
    void addNodes(const Entry& entry, std::vector<Node>& to) const;
    // Where the block's instructions lead.
    void addNodes(FunctionId function, BlockId block, std::vector<Node>& to, bool followsGoto = true) const;

    Entry entryAt(SymbolId symbol) const;
    std::optional<Entry> entryAtAddress(int64_t address) const;  // at the start of a block that has one
    std::vector<Entry> entriesAt(const std::string& label, AssemblyId from) const;            // one of assembly's own
    std::vector<Entry> targetsOf(FunctionId function, const Instruction& instruction) const;  // one of its own
    std::vector<Entry> targetsOf(AssemblyId piece) const;
    bool jumpsIndirectly(AssemblyId piece) const { return indirect.contains(piece); }  // to an address that it holds

    // The assembly that an instruction pastes into its function: its own, or an inline asmsub's.
    std::vector<AssemblyId> pastedBy(const Instruction& instruction) const;

private:
    void findLabels();
    void findPlaces(const Unit& unit);
    void findIndirectJumps();

    const Node firstPiece;
    std::vector<std::vector<Node>> successors;
    std::map<SymbolId, Entry> entriesAtLabels;
    std::map<int64_t, Entry> entriesAtAddresses;
    std::multimap<std::string, Entry> assemblyLabels;
    std::set<AssemblyId> indirect;
};

}  // namespace poly8::opt
