// All that a running bytecode program can change, shared by the interpreter and the host services.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>
#include <span>

#include "vm/disk.hpp"
#include "vm/run.hpp"

namespace poly8::vm {

// Each is a fault when it is reached.
constexpr size_t kMaxCallDepth = 50'000;
constexpr size_t kMaxPushedBytes = 65'536;
constexpr size_t kMaxSavedRegisters = 4'000'000;

// An integer's upper half is zero, and a double is kept as its bits.
using Register = uint64_t;

struct Task {
    std::vector<uint32_t> returns;  // the instruction after each call in progress
    std::vector<uint8_t> pushed;
    std::vector<Register> saved;
    uint32_t resumeAt = 0;
};

// Thrown to end the run.
struct Stop {
    Ending ending = Ending::Faulted;
    int status = kFaultStatus;
    std::string message;
};

[[noreturn]] void fault(std::string message);

struct State {
    State(const Program& program, const RunOptions& options, Console& console);

    const Program& program;
    const RunOptions& options;
    Console& console;
    // From calloc, so that pages which are never touched cost nothing. It has room past its end for a last double.
    std::unique_ptr<uint8_t, decltype(&std::free)> memory;
    std::vector<Register> registers;
    uint32_t at = 0;  // the running instruction; the interpreter sets it only before what may stop the run
    Task task;
    uint32_t taskNumber = 0;
    std::map<uint32_t, Task> suspended;
    uint64_t frames = 0;
    Disk disk;
    Outcome outcome;

    uint8_t& byte(uint64_t address) const { return memory.get()[address & (program.memorySize - 1)]; }
    uint32_t instructionAt(uint64_t address) const;  // a fault if no code has that address
};

// Runs from `state.at` until it throws Stop.
[[noreturn]] void interpret(State& state);

// Does the service at `state.at`, and gives the instruction to go on with.
uint32_t serve(State& state, Service service);

}  // namespace poly8::vm
