// Sets up the VM's state, starts the interpreter, and turns the Stop that ends every run into an Outcome. The trace of
// a fault is made only then, from the stack of return addresses, so it costs nothing while the program runs.
#include "vm/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <new>

#include "vm/state.hpp"

namespace poly8::vm {
namespace {

// The calls shown at each end of a long trace. A stack overflow would otherwise print tens of thousands of lines.
constexpr size_t kTraceEnds = 10;

// The locations of the running instruction and of each call in progress, the innermost first.
std::vector<uint32_t> traceOf(const State& state) {
    const Program& program = state.program;
    std::vector<uint32_t> trace;

    // An instruction of an inlined sub also stands for the calls that were inlined.
    const auto add = [&](uint32_t instruction) {
        for (uint32_t at = program.code[instruction].location; at != kNone; at = program.locations[at].caller)
            trace.push_back(at);
    };

    // The stack holds the instruction after each call.
    add(state.at);
    std::for_each(state.task.returns.rbegin(), state.task.returns.rend(), [&](uint32_t next) { add(next - 1); });
    return trace;
}

}  // namespace

void fault(std::string message) { throw Stop{.message = std::move(message)}; }

State::State(const Program& program, const RunOptions& options, Console& console)
    : program(program),
      options(options),
      console(console),
      memory(static_cast<uint8_t*>(std::calloc(program.memorySize + sizeof(double), 1)), std::free),
      registers(program.registers),
      at(options.entry.value_or(program.entry)),
      disk(options.folder) {
    if (!memory) throw std::bad_alloc();
    for (const Segment& segment : program.data) std::ranges::copy(segment.bytes, memory.get() + segment.address);
}

void State::refuseStoreToConstant(uint64_t address, uint32_t size) const {
    if (const ConstantData* data = constantAt(program.constants, address & (program.memorySize - 1), size))
        fault(describeStoreTo(data));
}

uint32_t State::instructionAt(uint64_t address) const {
    const auto found = std::ranges::lower_bound(program.codeAddresses, address, {}, &CodeAddress::address);
    if (found == program.codeAddresses.end() || found->address != address)
        fault(fmt::format("jump to ${:04x}, which is no code", address));
    return found->instruction;
}

Outcome run(const Program& program, const RunOptions& options, Console& console) {
    State state(program, options, console);
    Outcome& outcome = state.outcome;
    try {
        interpret(state);
    } catch (Stop& stop) {
        outcome.ending = stop.ending;
        outcome.status = stop.status;
        outcome.message = std::move(stop.message);
    }

    // Only a fault and the step limit have a message.
    if (!outcome.message.empty()) outcome.trace = traceOf(state);
    console.flush();
    return std::move(outcome);
}

std::string trapMessage(Fault kind, uint64_t first, uint64_t second) {
    const auto differ = [](auto actual, auto expected) {
        return fmt::format("assert_eq failed: got {}, expected {}", actual, expected);
    };

    // Integers are shown as signed longs, so that an index of -1 reads as that.
    switch (kind) {
        case Fault::Bounds:
            return fmt::format("index {} is out of bounds for length {}", static_cast<int32_t>(first), second);
        case Fault::NullPointer: return "null pointer";
        case Fault::DivisionByZero: return "division by zero";
        case Fault::Assert: return "assert failed";
        case Fault::AssertEq: return differ(static_cast<int32_t>(first), static_cast<int32_t>(second));
        case Fault::AssertEqBool: return differ(first != 0, second != 0);
        case Fault::AssertEqFloat: return differ(std::bit_cast<double>(first), std::bit_cast<double>(second));
        case Fault::AssertEqUnsigned: return differ(static_cast<uint32_t>(first), static_cast<uint32_t>(second));
        case Fault::ConstStore: return describeStoreTo(nullptr);
        case Fault::Unreachable: break;
    }
    return "the program ran past the end of its code";
}

std::string describeFault(const Program& program, const Outcome& outcome) {
    const auto place = [&](const Location& at) {
        return fmt::format("{}:{}:{}", program.names[at.file], at.line, at.column);
    };
    const std::vector<uint32_t>& trace = outcome.trace;
    const std::string origin = trace.empty() ? "poly8" : place(program.locations[trace[0]]);
    std::string text = fmt::format("{}: error: {}\n", origin, outcome.message);

    // The note of the omission takes a line itself, so it must stand for two calls at least.
    const bool omitsMiddle = trace.size() > 2 * kTraceEnds + 1;
    for (size_t depth = 0; depth < trace.size(); ++depth) {
        if (omitsMiddle && depth == kTraceEnds) {
            text += fmt::format("  ... {} more calls\n", trace.size() - 2 * kTraceEnds);
            depth = trace.size() - kTraceEnds;
        }
        const Location& at = program.locations[trace[depth]];
        text += fmt::format("  {} {} ({})\n", depth == 0 ? "in" : "called from", program.names[at.sub], place(at));
    }
    return text;
}

}  // namespace poly8::vm
