// How 64tass turns the text of a string into Commodore's codes.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace poly8::assembler {

std::optional<uint8_t> petsciiOf(char32_t character);
std::optional<uint8_t> petsciiNamed(std::string_view name);  // as in "{clr}", without the braces
bool isControlCode(uint8_t petscii);
uint8_t toScreenCode(uint8_t petscii);

}  // namespace poly8::assembler
