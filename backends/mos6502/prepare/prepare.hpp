// The IR passes that only the 6502 needs. They run inside the optimizer's schedule, before code generation begins.
#pragma once

#include "backends/opt/cpu_passes.hpp"

namespace poly8::mos6502 {

// For opt::optimize().
const opt::CpuPasses& preparePasses();

}  // namespace poly8::mos6502
