// The record of where a sub defines and reads the status flags.
//
// Prog8 programs branch on the flags that an earlier statement left, as in `total += price` and then `if_cs`. The
// optimizer and the code generators are free to change which instructions a statement becomes, so the CPU's own flags
// cannot serve. Instead a flag is an ordinary bool value in the IR, and the answer is the same on every target.
//
// While a sub is lowered, each statement only notes how its flags could be computed (body/flag_definitions.cpp). Once
// the whole program is known, resolve_flags.cpp computes the few that something reads.
#pragma once

#include <array>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "backends/ir/function.hpp"

namespace poly8::lower {

enum class StatusFlag : uint8_t { Carry, Zero, Negative, Overflow };

constexpr size_t kStatusFlags = 4;
constexpr std::array<StatusFlag, kStatusFlags> kAllFlags{StatusFlag::Carry, StatusFlag::Zero, StatusFlag::Negative,
                                                         StatusFlag::Overflow};

constexpr const char* nameOf(StatusFlag flag) {
    constexpr std::array<const char*, kStatusFlags> kNames{"carry", "zero", "negative", "overflow"};
    return kNames[ir::index(flag)];
}

constexpr ir::Location locationOf(StatusFlag flag) {
    constexpr std::array<ir::Location, kStatusFlags> kLocations{ir::Location::Carry, ir::Location::Zero,
                                                                ir::Location::Negative, ir::Location::Overflow};
    return kLocations[ir::index(flag)];
}

// A position in FlagRecord::definitions.
using DefinitionId = uint32_t;
constexpr DefinitionId kNoDefinition = UINT32_MAX;

using DefinitionByFlag = std::array<DefinitionId, kStatusFlags>;
constexpr DefinitionByFlag kNoDefinitions{kNoDefinition, kNoDefinition, kNoDefinition, kNoDefinition};

// A place that sets some flags, and the values from which they can be computed.
struct FlagDefinition {
    enum class Kind : uint8_t {
        Given,       // `result` is the flag
        Value,       // zero and negative, of `result`
        Add,         // carry and overflow, of `result` = `left` + `right`
        Subtract,    // likewise; as on the 6502, carry means no borrow
        ShiftLeft,   // carry: the last bit of `left` that a shift by the constant `right` drops
        ShiftRight,  // likewise
        Call,        // as the call or the assembly `result` left them
        Restored,    // as they were before the definition `saved`: see Body::followInterruptMasking
    };

    Kind kind = Kind::Given;
    ir::ValueId result = ir::ValueId::None;
    ir::ValueId left = ir::ValueId::None;
    ir::ValueId right = ir::ValueId::None;
    bool isExplicit = false;  // the statement has no other purpose: `cmp`, sys.set_carry or sys.clear_carry

    ir::BlockId block = ir::BlockId::None;
    ir::ValueId after = ir::ValueId::None;  // the instruction that it follows; None at the start of the block
    DefinitionByFlag previous{};            // the last definitions before it in its block
    DefinitionId saved = kNoDefinition;
};

struct FlagRead {
    StatusFlag flag = StatusFlag::Carry;
    ir::ValueId placeholder = ir::ValueId::None;  // a Load of no symbol, which stands for the flag's value so far
    DefinitionId definition = kNoDefinition;      // the last one before it in its block, if there is any
    bool isBranch = false;                        // `if_cs` or its kin, for which an undefined flag is an error
};

// What machine code does to a 6502's registers and flags, as isa::Resources.
struct CodeEffects {
    static constexpr uint32_t kEverything = UINT32_MAX;

    uint32_t readsFirst = 0;  // before it writes them
    uint32_t writes = kEverything;
};

// For one function.
struct FlagRecord {
    std::vector<FlagDefinition> definitions;
    std::vector<DefinitionByFlag> lastInBlock;  // by BlockId; shorter if the later blocks define none
    std::vector<FlagRead> reads;

    // The cache of definitionsReaching, for the starts of blocks.
    std::map<std::pair<ir::BlockId, StatusFlag>, std::set<DefinitionId>> reaching;

    // What resolveFlags has added to the function's signature, to carry flags across calls.
    std::vector<StatusFlag> hiddenResults;  // they follow the declared results
    bool hasCarryParameter = false;         // it follows the declared parameters

    DefinitionId last(ir::BlockId block, StatusFlag flag) const {
        return ir::index(block) < lastInBlock.size() ? lastInBlock[ir::index(block)][ir::index(flag)] : kNoDefinition;
    }
};

}  // namespace poly8::lower
