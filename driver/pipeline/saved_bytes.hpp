// How many bytes the optimizer has saved in a 6502 program. -O1 may spend those on speed, and no others, so that its
// image is no larger than that of a compiler which translates one statement at a time, as Prog8 does.
#pragma once

#include <cstdint>
#include <vector>

#include "backends/assembler/assembler.hpp"
#include "backends/ir/module.hpp"
#include "support/source.hpp"

namespace poly8::driver {

// A low estimate of the bytes that the user's own subs take if each statement is translated alone, plus what the
// routines that they need are known to be larger by. The module must be as lowering left it.
uint32_t plainSize(const ir::Module& module);

// The part of the code generator's instructions that stems from the user's own source, from 0 to 1. The module must be
// as the optimizer left it.
double usersShare(const ir::Module& module, const Sources& sources);

// From the two above, and the program as -Os makes it. Negative if it may be larger than plain code.
int savedBytes(uint32_t plainBytes, double usersShare, const assembler::Assembled& smallest);

// What to try with those savings, from the most generous down. None if they are not worth another compilation.
std::vector<Allowance> allowancesFor(int savedBytes);

// What a program takes. Both count, since a loader minds the file, and a program that loads others above itself minds
// where its variables end.
struct Footprint {
    explicit Footprint(const assembler::Assembled& assembled);

    bool exceeds(const Footprint& other, int byMoreThan) const {
        return stored > other.stored + byMoreThan || total > other.total + byMoreThan;
    }

    int stored = 0;  // in the image, with any gaps
    int total = 0;   // with the variables
};

}  // namespace poly8::driver
