// The spellings of directives in the two dialects: 64tass's for the 6502, and Motorola's for the 68000.
#pragma once

#include <string_view>

#include "backends/assembler/language/operation.hpp"
#include "machine/machine.hpp"

namespace poly8::assembler {

struct Directive {
    std::string_view name;  // in lower case, without 64tass's dot
    Operation operation;
    uint8_t size = 0;                    // in bytes, of each value of a data directive
    Operation closes = Operation::None;  // of an End: the family of the blocks that it closes
};

// `word` is as written, in either case: ".BYTE" or "dc.b". Null if the CPU's dialect has no such directive.
const Directive* findDirective(std::string_view word, Cpu cpu);

// Blocks of one family share their closing directives: `.next` and `.endwhile` each close any loop. A family is named
// after one of its members.
Operation familyOf(Operation opener);

}  // namespace poly8::assembler
