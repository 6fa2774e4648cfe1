// An assembled 68000 program as an ELF executable, which QEMU boots and GNU's tools can disassemble and debug.
#pragma once

#include <string>

#include "backends/formats/output_file.hpp"

namespace poly8::formats {

std::string elfImage(const Assembled& assembled);

}  // namespace poly8::formats
