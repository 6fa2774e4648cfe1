// The calls that a simulated program has in progress, for the trace of a fault. The CPU's own stack cannot give them,
// because it mixes return addresses with data, so a simulator notes each call as it happens.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "support/run.hpp"

namespace poly8::simulator {

class CallStack {
public:
    // The address of the calling instruction, and the stack pointer before it.
    void enter(uint32_t address, uint32_t stackPointer) { calls.push_back({address, stackPointer}); }

    // A call is over once the stack, which grows downwards, is back where it was. Watching for returns would not do: a
    // program may drop a return address, or push one and "return" to it.
    void dropFinished(uint32_t stackPointer) {
        while (!calls.empty() && calls.back().stackPointer <= stackPointer) calls.pop_back();
    }

    // Fills in the outcome of a run that is stopped at `pc`.
    void reportStop(Outcome& outcome, Ending ending, std::string message, uint32_t pc) const {
        outcome.ending = ending;
        outcome.status = kFaultStatus;
        outcome.message = std::move(message);
        outcome.trace = {pc};
        for (auto call = calls.rbegin(); call != calls.rend(); ++call) outcome.trace.push_back(call->address);
    }

private:
    struct Call {
        uint32_t address;
        uint32_t stackPointer;
    };

    std::vector<Call> calls;  // the outermost first
};

}  // namespace poly8::simulator
