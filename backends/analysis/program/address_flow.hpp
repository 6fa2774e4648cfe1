// Where addresses go in the whole program: through values, calls and memory, in any order (Andersen's analysis, with
// variables grouped into at most 31 regions). A sum of an address and a number points where the address does. What
// comes from assembly, a device or an unknown caller is a number, and a number used as an address reaches whatever
// lies outside variables, and the variables whose addresses have escaped to there. lost_addresses.cpp has the
// exceptions.
#pragma once

#include <vector>

#include "backends/analysis/program/call_graph.hpp"

namespace poly8::analysis {

class AddressFlow {
public:
    AddressFlow(const Module& module, const CallGraph& graph);

    // One bit, never kOutsideVariables; 0 if the variable's address is not taken.
    uint32_t regionOf(SymbolId variable) const { return regions[index(variable)]; }
    // Code that the IR does not show, or a device, may have the address of this variable or function.
    bool escapes(SymbolId symbol) const { return (nodes[addressNode(symbol)].reaches & kWorld) != 0; }
    bool isWritten(SymbolId symbol) const { return (nodes[addressNode(symbol)].reaches & kStore) != 0; }

    // A Load or Store that names no symbol, or adds to its symbol what may be the distance to another.
    struct Access {
        FunctionId function;
        ValueId instruction;
        uint32_t node;
        bool isNamed;
    };
    const std::vector<Access>& accesses() const { return pointerAccesses; }
    uint32_t regionsOf(const Access& access) const { return nodes[access.node].regions; }
    bool mayBeNumber(const Access& access) const { return !access.isNamed && mayBeNumber(access.node); }
    // The accesses whose address may be made from one of the program's numbers in, or just below, the ranges.
    std::vector<Access> accessesNear(const AddressRanges& ranges) const;  // device_pointers.cpp

private:
    static constexpr uint32_t kNone = UINT32_MAX;
    static constexpr uint32_t kRegionNodes = 64;  // they come first, and then two for each symbol
    enum Sink : uint8_t { kWorld = 1, kStore = 2, kCall = 4 };
    enum Impurity : uint8_t { kNumber = 1, kNull = 2 };
    // What the target is to the source: the same, that plus a small or any number, or something else made from it.
    enum class Flow : uint8_t { Copy, Near, Far, Mangled };

    struct Node {
        uint32_t regions = 0;
        uint32_t lastOut = kNone;
        uint32_t lastIn = kNone;
        uint32_t access = kNone;      // whose address this is
        uint32_t subtrahend = kNone;  // of a difference
        uint8_t impurities = 0;
        uint8_t reaches = 0;
    };
    struct Edge {
        uint32_t from;
        uint32_t to;
        uint32_t previousOut;
        uint32_t previousIn;
        Flow flow;
    };
    // A constant that is large enough to be an address, and the node that it goes into.
    struct Number {
        uint32_t value;
        uint32_t node;
        bool isMask = false;  // it is or-ed in, so it may as well be one bit of another address
    };
    struct Bases {
        uint32_t values = 0;
        uint32_t parameters = 0;
        uint32_t results = 0;
    };

    static uint32_t storedNode(int region) { return 2 * region; }
    static uint32_t loadedNode(int region) { return 2 * region + 1; }
    static uint32_t addressNode(SymbolId symbol) { return kRegionNodes + 2 * index(symbol); }
    static uint32_t contentNode(SymbolId symbol) { return addressNode(symbol) + 1; }
    uint32_t addNodes(size_t count);
    uint32_t nodeOf(FunctionId function, ValueId value) const;
    bool mayBeNumber(uint32_t node) const {
        return nodes[node].regions == 0 || (nodes[node].impurities & kNumber) != 0;
    }

    void connect(uint32_t from, uint32_t to, Flow flow = Flow::Copy);
    void feed(FunctionId function, ValueId value, uint32_t to, Flow flow = Flow::Copy);
    void addSymbols();
    void addInstruction(FunctionId function, ValueId value, bool hasHiddenCallers);
    void addAccess(FunctionId function, ValueId value);
    void addCallTarget(FunctionId function, ValueId target);
    void addSum(FunctionId function, ValueId first, ValueId second, bool isFar, uint32_t sum);
    void assignRegions();
    void addRegions(uint32_t node, uint32_t more);
    void spreadRegions();
    void addImpurities(uint32_t node, uint8_t more);
    void spreadImpurities();
    void reach(uint32_t node, uint8_t sinks);
    bool followEscapes();

    // lost_addresses.cpp
    enum class Through : uint8_t { Scalars, Tables, Pointers };
    std::vector<SymbolId> sourcesOf(std::vector<uint32_t> open, Through how) const;
    std::vector<bool> descendants(std::vector<uint32_t> open) const;
    struct Examined {
        std::vector<uint32_t> glancedAt;   // stepped, masked or compared with a constant
        std::vector<uint32_t> measured;    // compared with a number that can change, or looked up
        std::vector<uint32_t> takenApart;  // shifted, multiplied or divided
    };
    void noteExamined(FunctionId id, const Instruction& instruction, Examined& examined) const;
    std::vector<bool> findUnknownPointers(const std::vector<bool>& isExempt, bool alsoMixed) const;
    void aim(const std::vector<bool>& pointers, const std::vector<SymbolId>& variables);
    void followExaminedAddresses();
    std::vector<SymbolId> namedSourcesOfCalls() const;
    void followCalledVariables();

    const Module& module;
    std::vector<Node> nodes;
    std::vector<Edge> edges;
    std::vector<Bases> bases;
    std::vector<uint32_t> regions;
    std::vector<Access> pointerAccesses;
    std::vector<uint32_t> connectedRegions;  // by access
    std::vector<uint32_t> pending;
    std::vector<uint32_t> leaks;  // nodes whose values go to the world
    std::vector<uint32_t> callTargets;
    std::vector<Number> numbers;
};

}  // namespace poly8::analysis
