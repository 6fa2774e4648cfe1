// What memory an instruction may touch. An "access" is a Load or a Store.
#pragma once

#include <vector>

#include "backends/analysis/program/call_graph.hpp"
#include "support/bit_set.hpp"

namespace poly8::analysis {

// The bit of Instruction::regions for every address that is not in a Variable.
constexpr uint32_t kOutsideVariables = 1;

// In bytes. A smaller variable may be indexed to reach its neighbours, so nothing is concluded from its size.
constexpr uint32_t kSmallestArray = 4;

// It computes its value from its operands alone, and may stand anywhere after them.
inline bool isOperation(Op op) { return op >= Op::Add && op <= Op::FloatToInt; }
inline bool isAccess(const Instruction& instruction) { return has(instruction.op, ReadsMemory | WritesMemory); }
inline bool isPlain(const Instruction& access) { return (access.flags & Plain) != 0; }
// It has neither a base nor an index.
inline bool isDirect(const Function& function, const Instruction& access) {
    return function.isConstant(access.operands[kBase], 0) && function.isConstant(access.operands[kIndex], 0);
}
inline Type accessType(const Function& function, const Instruction& access) {
    return access.op == Op::Load ? access.type : function[access.operands[kStored]].type;
}

// The regions that the access may reach: see Symbol::region.
uint32_t regionsOf(const Module& module, const Instruction& access);

// On a 6502, a store to a device's fixed address may change what any other address means.
bool switchesBanks(const Module& module, const Function& function, const Instruction& access);

// Whether two accesses of one function may share a byte, with their operands as they are at one moment. Two that
// are not Plain also keep their order if they share none.
bool mayAlias(const Module& module, const Function& function, const Instruction& first, const Instruction& second);

// What calls do, callees included. Functions that are newer than the analysis may do anything.
class Effects {
public:
    Effects(const Module& module, const CallGraph& graph);

    // `call` is any instruction with the trait Calls.
    bool mayWrite(const Instruction& call, const Instruction& access) const;
    bool mayRead(const Instruction& call, const Instruction& access) const;
    // It stores nothing, touches no device or stack, and ends: if its results are unused, it can go.
    bool isRemovable(const Instruction& call) const;

private:
    struct Places {
        BitSet variables;      // accessed by name
        uint32_t named = 0;    // the regions of those
        uint32_t pointed = 0;  // the regions that are reached through pointers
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
    std::vector<Summary> summaries;  // one for each cycle
    std::vector<uint32_t> summaryNumbers;
    std::vector<uint32_t> variableNumbers;
    uint32_t variableCount = 0;
    Summary unknown;
};

}  // namespace poly8::analysis
