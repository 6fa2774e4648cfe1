// A finished program's instructions with the source lines that they come from, in one form for the VM and for the real
// CPUs. Call traces, profiles, coverage and the review page all read it. It does the job of DWARF's line table and
// inlined subroutines, but lives only in memory, and points into the program that it was made from.
#pragma once

#include <compare>
#include <string>
#include <vector>

#include "backends/assembler/assembler.hpp"
#include "backends/assembler/instruction_set.hpp"
#include "backends/ir/module.hpp"
#include "vm/format/program.hpp"

namespace poly8::debug {

struct SourceLine {
    FileId file = FileId::None;
    uint32_t line = 0;

    auto operator<=>(const SourceLine&) const = default;
};

// A place in a sub as the source has it, whether or not the sub was inlined.
struct Frame {
    std::string sub;
    SourceLine source;
    uint32_t column = 0;
};

struct CodeMap {
    // One that exists in the finished program.
    struct Sub {
        std::string name;
        uint32_t size = 0;  // in bytes, or in instructions on the VM
    };

    struct Instruction {
        uint32_t address = 0;       // on the VM, its number; either way, its index in a profile's counts
        size_t sub = 0;             // the index of the one that holds it
        std::vector<Frame> frames;  // where it was written, and then each call that was inlined; may be empty

        // Only on a real CPU.
        const assembler::Line* line = nullptr;
        std::string_view bytes;
        assembler::Timing timing;
    };

    std::vector<Sub> subs;
    std::vector<Instruction> instructions;
};

CodeMap mapCode(const vm::Program& program, const Sources& sources);

// `module` is the one that the program was generated from, which has the inlining chains.
CodeMap mapCode(const assembler::Assembled& assembled, const ir::Module& module, const Sources& sources);

// The frames of the code at each of the addresses, in turn. An address with no code or no source gives none.
std::vector<Frame> framesAt(const std::vector<uint32_t>& addresses, const assembler::Assembled& assembled,
                            const ir::Module& module, const Sources& sources);

}  // namespace poly8::debug
