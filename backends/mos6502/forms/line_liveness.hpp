// Questions about a routine's Lines after layout: where its labels are, and which registers and flags are live.
#pragma once

#include "backends/mos6502/forms/machine_code.hpp"

namespace poly8::mos6502 {

constexpr isa::Resources kRegistersAndFlags = isa::kA | isa::kX | isa::kY | isa::kFlags;

// What the line reads and writes, with the effects of the code that a call, a return or a jump out leads to.
isa::Effects effectsOf(const Line& line);

std::vector<uint32_t> findLabels(const Lines& lines);       // by label: the position of its line
std::vector<uint32_t> countReferences(const Lines& lines);  // by label: the branches, jumps and tables that name it
std::vector<isa::Resources> liveAfter(const Lines& lines);  // by line: what later lines may read before they write it

}  // namespace poly8::mos6502
