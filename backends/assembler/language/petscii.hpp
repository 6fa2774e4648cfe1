// Commodore's character codes, as 64tass gives them to strings in assembly. PETSCII is what the KERNAL prints and the
// keyboard gives; screen codes are what the screen's memory holds. Prog8's own strings are encoded in machine/.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace poly8::assembler {

// These give null if there is no such code.
std::optional<uint8_t> petsciiOf(char32_t character);
std::optional<uint8_t> petsciiNamed(std::string_view name);  // as in "{clr}", without the braces

// Whether printing it moves the cursor, sets a colour or the like, and shows no character.
bool isControlCode(uint8_t petscii);

uint8_t toScreenCode(uint8_t petscii);

}  // namespace poly8::assembler
