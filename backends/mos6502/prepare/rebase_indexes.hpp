// Once a byte counter has taken its step, later accesses index by its new value, so that the old one needs no register.
#pragma once

#include "backends/mos6502/prepare/names.hpp"
#include "backends/opt/context.hpp"

namespace poly8::mos6502::prepare {

bool rebaseIndexes(const Context& context, Function& function);

}  // namespace poly8::mos6502::prepare
