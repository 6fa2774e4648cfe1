// On a real CPU all of a module's tests share one image, in which a word says which of them to run.
#pragma once

#include <span>

#include "backends/assembler/assembler.hpp"
#include "backends/ir/module.hpp"

namespace poly8::driver {

// Gives the optimized module an entry that runs the test whose number is in that word, if there is one.
void addTestSelector(ir::Module& module);

// Writes the word.
void selectTest(assembler::Assembled& assembled, size_t test);

// The cycles in a profile that are not those of that entry.
uint64_t cyclesOutsideSelector(const assembler::Assembled& assembled, std::span<const uint64_t> counts);

}  // namespace poly8::driver
