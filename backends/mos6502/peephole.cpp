#include "backends/mos6502/peephole.hpp"

namespace poly8::mos6502 {

void polish(const Routine&, Lines&) {}

}  // namespace poly8::mos6502
