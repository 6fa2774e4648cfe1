// What surrounds a 68000 program's own code: vectors and a header in a ROM, and the code that prepares memory.
#pragma once

#include "backends/m68k/linkage.hpp"

namespace poly8::m68k {

// Call it once all functions are compiled. It finishes the linkage's builder.
assembler::Program finishProgram(Linkage& linkage);

}  // namespace poly8::m68k
