// Reads the text of backends/mos6502/forms/text.hpp back, so that a test can give one pass its input.
#pragma once

#include <string>

#include "backends/mos6502/forms/text.hpp"

namespace poly8::test {

// A module for the C64 with the symbols that the tests name: the variables p, q and r of two bytes, `table` of 100, and
// the extsub `chrout`.
const ir::Module& someSymbols();

// Nothing is verified, so that the verifier can be given faulty forms. Text that cannot be read throws.
mos6502::Routine readRoutine(const std::string& text);
mos6502::Lines readLines(const std::string& text);

}  // namespace poly8::test
