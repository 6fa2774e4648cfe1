// What keeps a program from using the BASIC ROM's floats. Each obstacle is an error. If the ROM was not demanded, the
// driver drops the error and compiles the program with the library's own floats. docs/floats.md lists them for users.
#pragma once

#include <string>
#include <vector>

#include "backends/lower/memory/fixed_writes.hpp"

namespace poly8::lower {

void refuseRomFloats(Diagnostics& diagnostics, Span span, const std::string& reason);

// An obstacle in the machine or the program's directives, or nothing.
std::string whyNoRomFloats(sema::Program& program, const Machine& machine, const Settings& settings);

// Those in the program's code. It comes after reserveFixedMemory.
void refuseRomFloatsInProgram(Lowering& lowering, const std::vector<FixedWrite>& writes);

// It comes after the optimizer, which finds the handlers.
void refuseRomFloatsInHandlers(const ir::Module& module, Diagnostics& diagnostics);

}  // namespace poly8::lower
