// Calls into other memory banks: `callfar`, `callfar2`, and extsubs that are declared with `@bank`.
#pragma once

#include <optional>
#include <vector>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// Makes a trampoline, which starts out with this address and bank. Null, with an error, if the machine has no banks.
std::optional<FarCall> makeFarCall(Lowering& lowering, uint32_t address, uint8_t bank, Span use);

// The program's extsubs whose bank a sub chooses at run time, in the order of their declarations.
std::vector<sema::Sub*> extsubsWithSelectors(sema::Program& program);

}  // namespace poly8::lower
