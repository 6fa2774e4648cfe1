// On a real CPU all of a module's tests share one image, in which a word says which of them to run.
#pragma once

#include "backends/assembler/assembler.hpp"
#include "backends/ir/module.hpp"

namespace poly8::driver {

// Gives the module an entry that runs the test whose number is in that word.
void addTestSelector(ir::Module& module);

// Writes the word.
void selectTest(assembler::Assembled& assembled, size_t test);

}  // namespace poly8::driver
