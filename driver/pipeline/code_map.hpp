// A program's instructions with their sources, alike for the VM and the real CPUs. Traces, profiles, coverage and
// the review page all read it.
#pragma once

#include <compare>
#include <string>
#include <vector>

#include "backends/assembler/instruction_set.hpp"
#include "driver/pipeline/compilation.hpp"

namespace poly8::driver {

struct SourceLine {
    FileId file = FileId::None;
    uint32_t line = 0;

    auto operator<=>(const SourceLine&) const = default;
};

struct Frame {
    std::string sub;
    SourceLine source;
    uint32_t column = 0;
};

struct CodeMap {
    struct Sub {
        std::string name;
        uint32_t size = 0;  // in bytes, or in instructions on the VM
    };
    struct Instruction {
        uint32_t address = 0;       // its index in vm::Outcome::counts
        size_t sub = 0;             // the one that holds it, after inlining
        std::vector<Frame> frames;  // where it was written, and then each call that was inlined; may be empty
        const assembler::Line* line = nullptr;  // on a real CPU, as are the next two
        std::string_view bytes;
        assembler::Timing timing;
    };

    std::vector<Sub> subs;
    std::vector<Instruction> instructions;
};

CodeMap mapCode(const Compilation& compilation);

// The frames of one line of `compilation.assembled`.
std::vector<Frame> framesOf(const Compilation& compilation, const assembler::Line& line);

}  // namespace poly8::driver
