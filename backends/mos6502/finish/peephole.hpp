// The peephole pass: small gains that show only once a routine's instructions stand in a row and their operands have
// addresses.
#pragma once

#include "backends/ir/module.hpp"
#include "backends/mos6502/forms/machine_code.hpp"

namespace poly8::mos6502 {

// Assembly in the routine is taken to read and to change everything.
void runPeephole(const ir::Module& module, const Routine& routine, Lines& lines);

// Two of its steps, each in the file of its name.
void simplifyJumps(Lines& lines);

// A jmp that has become a branch hides from the other steps, so only the last one may do that.
enum class Jumps : bool { Keep, MakeBranches };
void numberValues(const ir::Module& module, const Routine& routine, Lines& lines, Jumps jumps);

}  // namespace poly8::mos6502
