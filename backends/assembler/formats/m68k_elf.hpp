// An assembled 68000 program as an ELF executable.
#pragma once

#include <string>

#include "backends/assembler/assembler.hpp"

namespace poly8::assembler {

std::string elfImage(const Assembled& assembled);

}  // namespace poly8::assembler
