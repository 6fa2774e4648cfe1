// Whether control can run off the end of a piece of inline assembly, judged from its text alone.
#pragma once

#include <string_view>

#include "machine/machine.hpp"

namespace poly8::assembler {

struct Ending {
    bool runsOnFromStart = true;   // if it is entered at its top
    bool runsOnFromLabel = false;  // even if it is not, since code at one of its labels does
    bool isOnlyData = false;
};

// It errs towards no: a macro or an included file may return. A last line `; !notreached!` settles it.
Ending endingOf(std::string_view text, Cpu cpu);

}  // namespace poly8::assembler
