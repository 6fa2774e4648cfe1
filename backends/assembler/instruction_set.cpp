// Chooses among the instruction sets in cpu/.
#include "backends/assembler/instruction_set.hpp"

#include "backends/assembler/cpu/m68k_instruction.hpp"
#include "backends/assembler/cpu/mos6502_syntax.hpp"

namespace poly8::assembler {

const InstructionSet& instructionSet(Cpu cpu) {
    return cpu == Cpu::M68000 ? m68000InstructionSet() : mos6502InstructionSet(cpu);
}

}  // namespace poly8::assembler
