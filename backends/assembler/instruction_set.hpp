// The interface between the assembler and a CPU. Labels, expressions, directives and layout are the same for all CPUs;
// an InstructionSet, of which cpu/ has one for the 6502 family and one for the 68000, does the rest:
//
//     "lda table,x"  --parse-->  Instruction  --encode-->  Encoded  --print-->  "lda  table,x"
//
// A parsed or generated Instruction may leave its form open: zero page or absolute, a near or a far branch. `encode`
// chooses the form anew in each pass, from the operands' values in that pass.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "backends/assembler/program.hpp"

namespace poly8::assembler {

// The assembler that a printed program is meant for. Listings use the CPU's own: Tass64 or Motorola.
enum class Syntax : uint8_t { Tass64, Ca65, Motorola, Gnu };

// Thrown for a user's mistake in one line of assembly. The assembler records it and goes on with the next line.
struct AssemblyError {
    std::string message;
    std::string_view where;  // a piece of the line, or empty for all of it
};

// Thrown when a limit is reached and there is no point in going on.
struct LimitReached {
    std::string message;
};

// Evaluates a piece of an operand that is exactly one expression, such as the "label+4" of "label+4(pc)". A symbol
// stays in the result; without one the value is in `addend`. A name that has no value yet counts as zero.
using Evaluate = std::function<Expression(std::string_view text)>;

// An operand's value in this pass. It is unknown while its symbol has none yet: choose the likeliest form then.
struct OperandValue {
    int64_t value = 0;
    bool known = true;
};

// One machine instruction in its final form.
struct Encoded {
    Instruction instruction;  // with nothing left open
    uint8_t size = 0;
    std::array<uint8_t, 10> bytes{};  // the longest is the 68000's `move.l #1,$ff0000`
    std::string fault;  // why the operands do not fit; reported only if they still do not in the last pass
};

// An instruction's clock cycles, for listings.
struct Timing {
    uint32_t least = 0;
    uint32_t most = 0;
    bool crossesPage = false;  // a 6502's branch into another page, which takes a cycle more
};

// Where control goes after an instruction. A branch is conditional, and a jump is not.
enum class Flow : uint8_t { Continues, Branches, Calls, Jumps, Returns };

// What one instruction does, for those who analyse inline assembly.
struct InstructionEffects {
    uint32_t reads = 0;  // isa::Resources on a 6502; on a 68000 bits 0-7 are D0-D7, bits 8-15 are A0-A7
    uint32_t writes = 0;
    Flow flow = Flow::Continues;
    int storesTo = -1;          // the operand, 0 or 1, whose expression is an address that is written; or -1
    int loadsFrom = -1;         // likewise for a read
    bool indirect = false;      // memory is reached, or a jump is made, through a pointer
    bool zeroPageOnly = false;  // the first operand has to lie in zero page
};

class InstructionSet {
public:
    virtual ~InstructionSet() = default;

    // `word` includes any suffix, as in "move.w".
    virtual bool isMnemonic(std::string_view word) const = 0;

    // `operands` is trimmed and has no comment. Called again in every pass. Throws AssemblyError.
    virtual Instruction parse(std::string_view mnemonic, std::string_view operands, const Evaluate& evaluate) const = 0;

    // Appends the shortest machine instructions that do what `instruction` says and take `minimumSize` bytes or more
    // in all. There are several for a branch that cannot reach. `minimumSize` is zero in the first passes. Later it is
    // the size in the pass before: sizes can then only grow, so the passes must end.
    virtual void encode(const Instruction& instruction, const std::array<OperandValue, 2>& values, uint32_t address,
                        uint32_t minimumSize, std::vector<Encoded>& result) const = 0;

    // These take an instruction that `encode` gave. The text must assemble to exactly `bytes`. `spell` writes an
    // expression, with no parentheses around it.
    virtual std::string print(const Instruction& instruction, std::string_view bytes, Syntax syntax,
                              const std::function<std::string(const Expression&)>& spell) const = 0;
    virtual Timing timing(const Instruction& instruction, std::string_view bytes, uint32_t address) const = 0;

    // This needs no values, so it also takes an instruction that `parse` gave.
    virtual InstructionEffects effects(const Instruction& instruction) const = 0;
};

const InstructionSet& instructionSet(Cpu cpu);

}  // namespace poly8::assembler
