// These passes work on the IR with the optimizer's tools, so they use its names unqualified. They have a namespace of
// their own because the code generator uses several of the same words for its machine code.
#pragma once

#include "backends/opt/names.hpp"

namespace poly8::mos6502::prepare {

using namespace opt;

// An index register reaches this many bytes, and an indexed load takes a cycle more if it crosses a multiple of it.
constexpr uint32_t kPageSize = 256;

}  // namespace poly8::mos6502::prepare
