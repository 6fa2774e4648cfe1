// Prog8 programs branch on the status flags that an earlier statement left. Here those flags are ordinary values.
// While a sub is lowered, each statement only notes how its flags could be computed; resolveFlags computes the few
// that something reads.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "backends/ir/function.hpp"

namespace poly8::lower {

enum class StatusFlag : uint8_t { Carry, Zero, Negative, Overflow };

constexpr size_t kStatusFlags = 4;
constexpr std::array<StatusFlag, kStatusFlags> kAllFlags{StatusFlag::Carry, StatusFlag::Zero, StatusFlag::Negative,
                                                         StatusFlag::Overflow};

constexpr std::array<const char*, kStatusFlags> kFlagNames{"carry", "zero", "negative", "overflow"};

constexpr uint32_t kNoDefinition = UINT32_MAX;

constexpr ir::Location locationOf(StatusFlag flag) {
    return static_cast<ir::Location>(ir::index(ir::Location::Carry) + ir::index(flag));
}

struct FlagDefinition {
    enum class Kind : uint8_t {
        Given,       // `result` is the flag
        Value,       // zero and negative, of `result`
        Add,         // carry and overflow, of `result` = `left` + `right`
        Subtract,    // likewise; carry means no borrow
        ShiftLeft,   // carry: the last bit of `left` that a shift by the constant `right` drops
        ShiftRight,  // likewise
        Call,        // as the call or assembly `result` left it
        Restored,    // as they were before the definition `saved`
    };

    Kind kind = Kind::Given;
    ir::ValueId result = ir::ValueId::None;
    ir::ValueId left = ir::ValueId::None;
    ir::ValueId right = ir::ValueId::None;
    bool isDeliberate = false;  // the statement has no other purpose
    ir::BlockId block = ir::BlockId::None;
    ir::ValueId after = ir::ValueId::None;         // the instruction that it follows, if any
    std::array<uint32_t, kStatusFlags> earlier{};  // the last definitions before it in its block
    uint32_t saved = kNoDefinition;
};

struct FlagRead {
    StatusFlag flag = StatusFlag::Carry;
    ir::ValueId placeholder = ir::ValueId::None;  // a Load of no symbol
    uint32_t definition = kNoDefinition;          // if there is one before it in its block
    bool isBranch = false;
};

// What machine code does to a 6502's registers and flags, as isa::Resources.
struct CodeEffects {
    uint32_t readsFirst = 0;
    uint32_t writes = UINT32_MAX;
};

struct FlagRecord {
    std::vector<FlagDefinition> definitions;
    std::vector<std::array<uint32_t, kStatusFlags>> lastInBlock;
    std::map<std::pair<ir::BlockId, StatusFlag>, std::set<uint32_t>> reaching;  // what reachingDefinitions has found
    std::vector<FlagRead> reads;
    std::vector<StatusFlag> hiddenResults;  // they follow the declared results
    bool hasCarryParameter = false;         // it follows the declared parameters
    std::optional<CodeEffects> effects;     // of an asmsub, once a call has asked
    std::vector<ir::ValueId> sums;          // and differences: those that decimal mode changes
    bool switchesMode = false;              // by bcd.setbcd or bcd.clearbcd

    uint32_t last(ir::BlockId block, StatusFlag flag) const {
        return ir::index(block) < lastInBlock.size() ? lastInBlock[ir::index(block)][ir::index(flag)] : kNoDefinition;
    }
};

}  // namespace poly8::lower
