// Whether control can run off the end of a piece of inline assembly, judged from its text alone.
//
// An asmsub that forgets its `rts` runs into whatever the layout puts after it. Lowering asks here in order to refuse
// such a sub. Since a wrong refusal would stop a sound program, the answer errs towards no.
#pragma once

#include <string_view>

#include "machine/machine.hpp"

namespace poly8::assembler {

struct Ending {
    bool runsOnFromStart = true;   // the end can be reached if the piece is entered at its top
    bool runsOnFromLabel = false;  // it can be reached even if the piece is not, from one of its labels
    bool isOnlyData = false;       // it has data, and no instruction
};

// A macro or an included file is trusted to return. So is the whole piece if its last line is `; !notreached!`.
Ending endingOf(std::string_view text, Cpu cpu);

}  // namespace poly8::assembler
