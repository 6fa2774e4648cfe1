// Points-to analysis of the whole program, after Andersen ("Program Analysis and Specialization for the C Programming
// Language"). It ignores the order of statements, and does not tell calls, fields or elements apart. It answers which
// variables an access through a pointer may reach, which are never written, and whose addresses *escape* to the
// *outside*: to assembly, a device or an unknown caller.
//
// Prog8 has no line between integers and pointers, so every value is followed. A value may be:
//   - an *address*: something made from a variable's address. An address plus an offset points where the address does;
//   - a *number*: anything else, such as $d020 or what comes from outside. Used as a pointer, a number reaches all
//     memory that is not a variable, and the variables whose addresses have escaped.
//
// A points-to set is one 32-bit mask of *regions*. Each variable whose address is used gets a bit. If there are more
// than 31, some share a bit, and pointers do not tell those apart.
//
// It is sound for programs that keep to these assumptions, which it does not prove:
// - An address plus an offset stays in its variable, unless the offset is made from another variable's address.
// - A pointer that is either an address or 0 is not a number. While it is 0, a byte's offset may take it to plain RAM
//   in the first page (see mayStartFromZero), but not to a device, and no address is handed to the outside that way.
// - The program learns where a variable lies only from its address, or from the stated address of its block.
//
// address_flow_graph.cpp builds the graph of constraints, and address_flow.cpp solves it. address_flow_heuristics.cpp
// allows for addresses that reach their use by ways that the graph does not show.
#pragma once

#include <vector>

#include "backends/analysis/program/call_graph.hpp"

namespace poly8::analysis {

class AddressFlow {
public:
    AddressFlow(const Module& module, const CallGraph& graph);

    // One bit, never bit 0, which is kept for the outside. It is 0 if the variable's address is not taken.
    uint32_t regionOf(SymbolId variable) const { return regions[index(variable)]; }
    // The outside may have the address of this variable or function.
    bool escapes(SymbolId symbol) const { return (nodes[addressNode(symbol)].sinks & kOutside) != 0; }
    // A Store may change it, by name or through a pointer. What the outside does is not counted.
    bool isWritten(SymbolId symbol) const { return (nodes[addressNode(symbol)].sinks & kStoreAddress) != 0; }

    // A Load or Store through a pointer. So is one that names a symbol but adds more than a byte's worth to it, since
    // that may be the distance to another variable, as in `a[&b - &a]`.
    struct Access {
        FunctionId function;
        ValueId instruction;
        uint32_t node;  // of its base plus its index
        bool isNamed;
    };
    const std::vector<Access>& accesses() const { return pointerAccesses; }
    uint32_t regionsOf(const Access& access) const { return nodes[access.node].regions; }
    bool mayBeNumber(const Access& access) const { return !access.isNamed && mayBeNumber(access.node); }
    // Its address may be 0 plus a small offset. For an untyped address that is no mistake, but the zero page.
    bool mayStartFromZero(const Access& access) const {
        const bool allowsZero = !access.isNamed && (instructionOf(access).flags & NonNull) == 0;
        return allowsZero && (nodes[access.node].nonAddresses & kZero) != 0;
    }

    // The accesses whose address may be made from a constant of the program that lies in one of the ranges, or less
    // than a page below one.
    std::vector<Access> accessesNear(const AddressRanges& ranges) const;

private:
    static constexpr uint32_t kNone = UINT32_MAX;
    static constexpr uint32_t kRegionCount = 31;  // bits 1 to 31 of a mask; bit 0 is kOutsideVariables
    static constexpr uint32_t kRegionNodes = 2 * (kRegionCount + 1);

    // What a node may hold besides addresses. Null is kept apart from other numbers because pointers start as null, and
    // everything that is stored through one would otherwise escape. kNull is the coarser mark, which all
    // data without numbers has. kZero goes with it, except for a table that is filled with addresses from the start.
    enum NonAddress : uint8_t { kNumber = 1, kNull = 2, kZero = 4 };

    // Where a node's value may end up. Sinks spread backwards along the edges.
    enum Sink : uint8_t { kOutside = 1, kStoreAddress = 2, kCallTarget = 4 };

    // How an edge's target is made from its source. Regions spread along edges of every kind. The kinds differ in when
    // they make the target a number.
    enum class Flow : uint8_t {
        Copy,       // the same value, or a part of it: a number if the source is no address
        PlusSmall,  // a term of a sum whose other term is below 256. A source that is no address is only an offset
        PlusAny,    // a term of any other sum. As PlusSmall, but null plus the other term may be any number
        Scrambled,  // an operand of other arithmetic: a number if the source is an address, and may point anywhere
    };

    // A node stands for a set of values. The edges at a node are two linked lists in `edges`, newest first.
    struct Node {
        uint32_t regions = 0;
        uint32_t lastOut = kNone;
        uint32_t lastIn = kNone;
        uint32_t access = kNone;      // in `pointerAccesses`, if this is the address of one
        uint32_t subtrahend = kNone;  // the node of b, if this is a - b
        uint8_t nonAddresses = 0;     // NonAddress
        uint8_t sinks = 0;            // Sink
    };

    struct Edge {
        uint32_t from;
        uint32_t to;
        uint32_t previousOut;
        uint32_t previousIn;
        Flow flow;
    };

    // A constant that is large enough to be a machine address, and the node that it goes into.
    struct LargeConstant {
        uint32_t value;
        uint32_t node;
        bool isMask = false;  // it is or-ed in, so it may just as well be one bit of some other address
    };

    // The first node of each of a function's three runs of nodes.
    struct FunctionNodes {
        uint32_t values = 0;
        uint32_t parameters = 0;
        uint32_t results = 0;
    };

    // The nodes are numbered in this order. For each region: what is stored into it through pointers, and what is
    // loaded from it. For each symbol: its address, and all that it holds. Then come the values of each function.
    static uint32_t storedNode(uint32_t region) { return 2 * region; }
    static uint32_t loadedNode(uint32_t region) { return 2 * region + 1; }
    static uint32_t addressNode(SymbolId symbol) { return kRegionNodes + 2 * index(symbol); }
    static uint32_t contentNode(SymbolId symbol) { return addressNode(symbol) + 1; }
    uint32_t firstValueNode() const { return addressNode(static_cast<SymbolId>(module.symbols.size())); }
    static bool isRegionNode(uint32_t node) { return node < kRegionNodes; }
    bool isValueNode(uint32_t node) const { return node >= firstValueNode(); }
    // For a node that is neither of those.
    static SymbolId symbolAt(uint32_t node) { return static_cast<SymbolId>((node - kRegionNodes) / 2); }

    bool mayBeAddress(uint32_t node) const { return nodes[node].regions != 0; }
    bool mayBeNumber(uint32_t node) const { return !mayBeAddress(node) || (nodes[node].nonAddresses & kNumber) != 0; }
    const Instruction& instructionOf(const Access& access) const { return module[access.function][access.instruction]; }

    // address_flow_graph.cpp
    void buildGraph(const CallGraph& graph);
    uint32_t addNodes(size_t count);
    uint32_t nodeOf(FunctionId function, ValueId value) const;
    void connect(uint32_t from, uint32_t to, Flow flow = Flow::Copy);
    void connectValue(FunctionId function, ValueId value, uint32_t to, Flow flow = Flow::Copy);
    void addSymbols();
    void addVariable(SymbolId id);
    void addInstruction(FunctionId function, ValueId value, bool hasHiddenCallers);
    void addComputation(FunctionId function, ValueId value);
    void addAccess(FunctionId function, ValueId value);
    void addCallTarget(FunctionId function, ValueId target);
    void addSum(FunctionId function, ValueId first, ValueId second, int64_t offset, uint32_t sum);
    void noteHighByte(FunctionId function, ValueId value);

    // address_flow.cpp
    void assignRegions();
    void addRegions(uint32_t node, uint32_t more);
    void spreadRegions();
    void connectAccess(uint32_t number);
    void markDistances();
    void findFirstNumbers();
    void addNonAddresses(uint32_t node, uint8_t more);
    void spreadNonAddresses();
    void addSinks(uint32_t node, uint8_t more);
    bool followEscapes();

    // address_flow_heuristics.cpp
    enum class Through : uint8_t { Scalars, Tables, Pointers };
    enum class Unknown : uint8_t { Always, Sometimes };
    struct Examined;
    std::vector<SymbolId> sourcesOf(std::vector<uint32_t> pending, Through how) const;
    std::vector<bool> descendants(std::vector<uint32_t> pending) const;
    void noteExamined(FunctionId id, const Instruction& instruction, Examined& examined) const;
    std::vector<bool> findUnknownPointers(const std::vector<bool>& isExempt, Unknown when) const;
    void letPointTo(const std::vector<bool>& pointers, const std::vector<SymbolId>& variables);
    void followExaminedAddresses();
    std::vector<bool> findCallTables() const;
    void followCalledVariables();

    const Module& module;
    std::vector<Node> nodes;
    std::vector<Edge> edges;
    std::vector<FunctionNodes> functionNodes;  // by function
    std::vector<uint32_t> regions;             // by symbol
    std::vector<Access> pointerAccesses;
    std::vector<uint32_t> connectedRegions;  // by access: those that it has edges to or from already
    std::vector<uint32_t> worklist;          // nodes whose news has not been passed on yet
    std::vector<uint32_t> escaping;          // nodes whose values are handed to the outside directly
    std::vector<uint32_t> callTargets;       // nodes whose values are called or jumped to
    std::vector<LargeConstant> largeConstants;
};

}  // namespace poly8::analysis
