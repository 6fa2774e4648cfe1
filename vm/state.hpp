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

// The sizes of a task's three stacks. Going past one is a fault, so a runaway recursion ends with a trace before it has
// used up the host's memory. They are round numbers, far above what a real 6502's stack holds.
constexpr size_t kMaxCallDepth = 50'000;
constexpr size_t kMaxPushedBytes = 65'536;
constexpr size_t kMaxSavedRegisters = 4'000'000;

// An integer's upper half is zero, and a double is kept as its bits.
using Register = uint64_t;

// A coroutine. Tasks share the registers and the memory, and each has its own stacks, which the program cannot address.
struct Task {
    std::vector<uint32_t> returns;  // the instruction after each call in progress
    std::vector<uint8_t> pushed;    // by Push, the lowest byte of a value first
    std::vector<Register> saved;    // by Save, around recursive calls
    uint32_t resumeAt = 0;          // while it is suspended: the instruction to go on with
};

// Thrown to end the run, normally or not, so that the interpreter's loop need not test for the end.
struct Stop {
    Ending ending = Ending::Faulted;
    int status = kFaultStatus;
    std::string message;
};

// Throws a Stop for an error in the program, at the instruction State::at.
[[noreturn]] void fault(std::string message);

struct State {
    State(const Program& program, const RunOptions& options, Console& console);

    const Program& program;
    const RunOptions& options;
    Console& console;

    // From calloc, so that pages which are never touched cost nothing. An access wraps only its first address, so there
    // is room past the end for the rest of a double.
    std::unique_ptr<uint8_t, decltype(&std::free)> memory;
    std::vector<Register> registers;
    uint32_t at = 0;  // the running instruction; the interpreter sets it only before what may stop the run

    Task task;  // the running one
    uint32_t taskNumber = 0;
    std::map<uint32_t, Task> suspended;  // the others, by number

    uint64_t frames = 0;  // of 1/60 second, that the program has waited for
    Disk disk;
    Outcome outcome;

    // Any address is safe: it wraps to the memory's size.
    uint8_t& byte(uint64_t address) const { return memory.get()[address & (program.memorySize - 1)]; }
    void refuseStoreToConstant(uint64_t address, uint32_t size) const;  // a fault if that is one
    uint32_t instructionAt(uint64_t address) const;                     // a fault if no code has that address
};

// Runs from `state.at` until it throws Stop.
[[noreturn]] void interpret(State& state);

// Does the service at `state.at`, and gives the instruction to go on with.
uint32_t serve(State& state, Service service);

}  // namespace poly8::vm
