// A graph of where control can go, whose nodes are the functions and the pieces of assembly. (A piece is one %asm
// statement, or the body of an asmsub.) An edge is a call or a jump, or leads from a function to a piece inside it.
//
// The interrupt passes use it to tell what a handler runs from what the main program runs. CallGraph is too coarse for
// that:
//
//     sys.set_irq(&tick)
//     call(steps[n])          ; to CallGraph, this may call `tick`, and so everything in `tick` runs in both
//
// Here an indirect call leads only to the addresses that CodeAddresses finds can get there, jumps between pieces of
// assembly are followed, and assembly that only takes a sub's address does not count as calling it.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "backends/analysis/program/effects.hpp"
#include "backends/opt/interrupts/analysis/code_addresses.hpp"

namespace poly8::opt {

// A place where a call, a jump or an interrupt arrives. It has a `symbol` or a `piece`, or neither if it is unknown.
struct Target {
    SymbolId symbol = SymbolId::None;  // a function's start, or a label in compiled code
    std::optional<AssemblyId> piece;   // some place in this assembly
    bool fallsIntoCode = false;        // control may run off the end of the piece, into the compiled code after it

    bool isUnknown() const { return symbol == SymbolId::None && !piece; }
    auto operator<=>(const Target&) const = default;
};

// A snapshot: it does not know the functions and instructions that are added after it is built.
class CodeGraph {
public:
    // The functions come first, under their own indexes. Then come the pieces, and last unknownNode().
    using Node = uint32_t;

    CodeGraph(const Module& module, const CallGraph& callGraph);

    // The analyses that it is built on, which its users need too. `flow` tells which variables a pointer may lead to,
    // and `addresses` which subs and labels.
    const Module& module;
    const AddressFlow flow;
    const CodeAddresses addresses;

    // ---- Nodes and edges

    size_t size() const { return successors.size(); }
    static Node nodeOf(FunctionId function) { return index(function); }
    Node nodeOf(AssemblyId piece) const { return firstPiece + index(piece); }
    // Where a jump to an address of unknown origin leads. Its successors are all of CodeAddresses::lost().
    Node unknownNode() const { return static_cast<Node>(successors.size() - 1); }

    // None, or empty, for a node of another kind.
    FunctionId functionOf(Node node) const { return node < firstPiece ? FunctionId{node} : FunctionId::None; }
    std::optional<AssemblyId> pieceOf(Node node) const;

    const std::vector<Node>& successorsOf(Node node) const { return successors[node]; }
    // Appends the nodes that one instruction leads to. It must be an element of the function's `values`, not a copy.
    void appendSuccessors(FunctionId function, const Instruction& instruction, std::vector<Node>& nodes) const;

    // ---- Targets, which say more than nodes: where in a function or piece control arrives

    Target targetAt(SymbolId symbol) const;
    // For a number that is the address of a Prog8 block, or of an entry of a %jmptable at the start of one.
    std::optional<Target> targetAtAddress(int64_t address) const;
    // For a label that assembly defines, as named in the piece `from`.
    std::vector<Target> targetsAtLabel(const std::string& label, AssemblyId from) const;

    // Where an instruction calls or jumps to. It must be an element of the function's `values`, not a copy.
    std::vector<Target> targetsOf(FunctionId function, const Instruction& instruction) const;
    std::vector<Target> targetsOf(AssemblyId piece) const;
    // Whether the piece may call or jump to any address in CodeAddresses::heldBy().
    bool jumpsIndirectly(AssemblyId piece) const { return indirectJumpers.contains(piece); }

    // The function whose compiled or assembly body runs on arriving at the target, or None.
    FunctionId functionEnteredAt(const Target& target) const;

    // ---- Assembly inside compiled code

    // The assembly that an instruction pastes into its function: an Asm's own piece, or an inline asmsub's body.
    std::vector<AssemblyId> pastedBy(const Instruction& instruction) const;
    // Those pieces among them that return or jump away, so that control leaves the function with no Return or Goto.
    std::vector<AssemblyId> exitsPastedBy(const Instruction& instruction) const;
    bool pastesExit(const Instruction& instruction) const { return !exitsPastedBy(instruction).empty(); }

    // ---- Data

    // Calls `action` with each symbol that the node's own code accesses or takes the address of, perhaps repeatedly.
    template <typename Action>
    void forEachMention(Node node, Action action) const;

private:
    void findLabelsOfAssembly();
    void findTargetsIn(const Unit& unit);
    void findIndirectJumpers();
    void appendNodes(const Target& target, std::vector<Node>& nodes) const;

    const Node firstPiece;
    std::vector<std::vector<Node>> successors;
    std::map<SymbolId, Target> targetsByLabel;  // the Prog8 labels that lead into assembly or to the start of a sub
    std::map<int64_t, Target> targetsByAddress;
    std::multimap<std::string, Target> targetsByAssemblyLabel;
    std::set<AssemblyId> indirectJumpers;
};

template <typename Action>
void CodeGraph::forEachMention(Node node, Action action) const {
    // An alias is a name by which assembly means a place inside a variable, such as `p8v_table_msb` for the high bytes
    // of `table`, and a piece's `references` list those as written. targetAt() need not resolve any: compiled code
    // names no alias, and the other lists of a piece's summary are resolved already.
    const auto mention = [&](SymbolId symbol) { action(module.resolveAlias(symbol)); };
    if (const auto piece = pieceOf(node))
        for (const SymbolId symbol : module[*piece].references) mention(symbol);
    if (functionOf(node) == FunctionId::None) return;

    const Function& function = module[functionOf(node)];
    for (const Block& block : function.blocks)
        for (const ValueId value : block.code) {
            const Instruction& instruction = function[value];
            if (isAccess(instruction) && instruction.symbol != SymbolId::None) mention(instruction.symbol);
            for (const ValueId operand : instruction.operands)
                if (function[operand].op == Op::Address) mention(function[operand].symbol);
        }
}

}  // namespace poly8::opt
