// The VM's interface: it runs a bytecode program from freshly initialized memory, and puts a fault into words. A fault
// in the program is part of the Outcome, and never an exception.
#pragma once

#include <string>

#include "support/host/console.hpp"
#include "support/run.hpp"
#include "vm/format/program.hpp"

namespace poly8::vm {

// The program must be valid: deserialize() and the code generator give no others.
Outcome run(const Program& program, const RunOptions& options, Console& console);

// What a failed check says, given the two values that it reports.
std::string trapMessage(Fault kind, uint64_t first, uint64_t second);

// "file:line:column: error: message", and a line for each call in the trace. A long trace is cut in the middle.
std::string describeFault(const Program& program, const Outcome& outcome);

}  // namespace poly8::vm
