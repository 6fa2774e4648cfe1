// Alias analysis, and summaries of what each function may read and write (mod/ref analysis). Passes ask these before
// they move, merge or drop an *access*, which is a Load or a Store.
//
// An access that names a Variable stays inside it. What an access through a pointer may reach is given as *regions*:
// address_flow.hpp sorts the variables whose addresses are taken into at most 31 groups, each a bit of a mask. Until
// that has run, every mask is all ones.
#pragma once

#include <vector>

#include "backends/analysis/program/call_graph.hpp"
#include "support/bit_set.hpp"

namespace poly8::analysis {

// The region of all that code outside the IR can reach: every address that is not in a Variable, and the Variables
// whose addresses have escaped.
constexpr uint32_t kOutsideVariables = 1;

// In bytes. Programs index a smaller variable to reach its neighbours, so its size says nothing about an index.
constexpr uint32_t kSmallestArray = 4;

inline bool isAccess(const Instruction& instruction) { return has(instruction.op, ReadsMemory | WritesMemory); }
inline bool isPlain(const Instruction& access) { return (access.flags & Plain) != 0; }

// It has neither a base nor an index, so its address is a constant.
inline bool isDirect(const Function& function, const Instruction& access) {
    return function.isConstant(access.operands[kBase], 0) && function.isConstant(access.operands[kIndex], 0);
}

// The type of what is loaded or stored.
inline Type accessType(const Function& function, const Instruction& access) {
    return access.op == Op::Load ? access.type : function[access.operands[kStored]].type;
}

// The regions that the access may reach: see Symbol::region.
uint32_t regionsOf(const Module& module, const Instruction& access);

// On a 6502, a store to a device's fixed address may switch memory banks, and so change what any other address holds.
bool switchesBanks(const Module& module, const Function& function, const Instruction& access);

// Whether two accesses of one function may share a byte. An operand that both use is taken to have the same value in
// both, so the answer does not hold between different trips of a loop. Two accesses that are not Plain must keep their
// order even if they share no byte, and the caller has to see to that.
bool mayAlias(const Module& module, const Function& function, const Instruction& first, const Instruction& second);

// What a call may do, in its callee and all that this calls. A function that is newer than the analysis may do
// anything.
class Effects {
public:
    Effects(const Module& module, const CallGraph& graph);

    // Whether the call may write, or read, a byte of the access. `call` is any instruction with the trait Calls.
    bool mayWrite(const Instruction& call, const Instruction& access) const;
    bool mayRead(const Instruction& call, const Instruction& access) const;

    // It stores nothing, touches no device or stack, and is sure to return. If its results are unused, it can go.
    bool isRemovable(const Instruction& call) const;

private:
    // A set of memory locations.
    struct Places {
        BitSet variables;             // accessed by name, as their `variableNumbers`
        uint32_t namedRegions = 0;    // the regions of those
        uint32_t pointedRegions = 0;  // the regions that are accessed through pointers
        bool everything = false;

        void add(const Places& other);
    };

    struct Summary {
        Places reads;
        Places writes;
        bool removable = true;

        void add(const Summary& other);
    };

    void summarize(const Function& function, Summary& summary);
    void addAccess(const Instruction& access, Places& places);
    const Summary& summaryOf(const Instruction& call) const;
    bool touches(const Places& places, const Instruction& access) const;

    const Module& module;
    std::vector<Summary> summaries;         // one for each component of the call graph
    std::vector<uint32_t> summaryNumbers;   // by function
    std::vector<uint32_t> variableNumbers;  // by symbol. They are given on first use, which keeps the bit sets short
    uint32_t variableCount = 0;
    Summary unknown;  // of code that may do anything
};

}  // namespace poly8::analysis
