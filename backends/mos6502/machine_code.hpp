// 6502 instructions as the generator holds them, from selection until they go to the assembler.
#pragma once

#include <vector>

#include "backends/assembler/program.hpp"
#include "backends/mos6502/routine.hpp"
#include "machine/isa/mos6502.hpp"

namespace poly8::mos6502 {

using isa::Mnemonic;
using isa::Mode;

constexpr uint32_t kNoLabel = UINT32_MAX;

enum class Role : uint8_t {
    Instruction,
    Label,           // the local `label`, or else the symbol of `address`
    Assembly,        // the piece numbered address.offset
    PastedAssembly,  // likewise
    Datum,           // the operand: a word, or the given part of it
    Align,           // to address.offset
    Removed,
};

// The operand is the frame variable `home`, or else `label` + address.offset, or else `address`.
struct Line {
    Mnemonic mnemonic = Mnemonic::Invalid;
    Mode mode = Mode::Implied;
    Role role = Role::Instruction;
    assembler::Part part = assembler::Part::Whole;
    uint8_t flags = 0;  // the assembler's
    uint8_t skips = 0;  // a branch over so many lines, until layout gives it a label
    bool isVolatile = false;
    bool allowsTailCall = false;
    bool isComputedJump = false;  // it goes to an entry of a table
    isa::Resources passes = 0;    // what a call, a return or a jump out hands over
    uint8_t clobbers = 0;         // of a call
    Value home = kNone;
    uint32_t label = kNoLabel;
    uint32_t sequence = kNoLabel;  // the shared sequence that it calls
    Address address;
    Span span;
    float frequency = 0;  // for one call of the routine; set by layout

    bool is(Mnemonic which) const { return role == Role::Instruction && mnemonic == which; }
    bool sameOperand(const Line& other) const {
        return mode == other.mode && part == other.part && home == other.home && label == other.label &&
               address == other.address;
    }
};

using Lines = std::vector<Line>;

inline Line labelLine(uint32_t label) { return {.role = Role::Label, .label = label}; }

// A block after selection. Its last line is followed by whatever `exit` needs, which layout writes.
struct SelectedBlock {
    Lines lines;
    Op exit;
    std::vector<BlockId> targets;  // by outcome; for a comparison, as the flags have it
    std::vector<std::pair<BlockId, float>> edges;
    Register tableIndex = A;
    float frequency = 0;
    ir::SymbolId label = ir::SymbolId::None;
    uint32_t place = 0;
};

}  // namespace poly8::mos6502
