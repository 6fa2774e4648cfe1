// What the ROMs' screen editors do to their own variables as a program prints. Call these before each instruction.
#pragma once

#include "simulator/cpu6502.hpp"

namespace poly8::test::editor {

// Follows the cursor, and the quotes that make cursor keys show as characters.
void stepPet(simulator::Cpu6502& cpu);

// Follows the lock on the character set. On each of the five joysticks it holds the button with that number.
void stepX16(simulator::Cpu6502& cpu);
bool isLockedOnX16(const simulator::Cpu6502& cpu);

}  // namespace poly8::test::editor
