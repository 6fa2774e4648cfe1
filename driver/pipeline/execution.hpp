// Runs a compiled program on whatever stands in for its machine: the VM, or a 6502 or 68000 simulator.
#pragma once

#include "driver/pipeline/compilation.hpp"
#include "simulator/simulator.hpp"
#include "vm/run.hpp"

namespace poly8::driver {

struct Execution {
    Outcome outcome;
    std::string fault;  // after a fault or the step limit: the message and the call trace, ready to print
};

// How the 6502 simulator stands in for the machine of a compiled program.
simulator::SimulatorOptions simulatorOptions(const Compilation& compilation);

// False, with an error recorded, if nothing here can run programs for the machine.
bool canExecute(Compilation& compilation);

// Runs one of the module's tests, or else the program, from fresh memory. `options.entry` is not used. On a real CPU,
// the number after that of the last test runs only the start-up and exit code.
Execution execute(Compilation& compilation, RunOptions options, Console& console, std::optional<size_t> test = {});

// What Outcome::steps counts: "steps" or "cycles".
const char* costUnit(const Machine& machine);

}  // namespace poly8::driver
