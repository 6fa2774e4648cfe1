// Lets all of a module's tests share one image on a real CPU.
//
// The VM can start at any test. A real CPU must come in through the start-up code, and compiling an image for each test
// would be slow. So the program gets a word of data, the selector, and this entry in place of main.start:
//
//     when selector { 0 -> test_first()   1 -> test_second()   ... }
//
// Before each run, the test's number is written into the image.
#pragma once

#include <span>

#include "backends/assembler/assembler.hpp"
#include "backends/ir/module.hpp"

namespace poly8::driver {

// Call it after the optimizer, which then cannot inline a test into the entry, and treats each as a root of its own.
void addTestSelector(ir::Module& module);

// A number that no test has makes the entry return at once.
void selectTest(assembler::Assembled& assembled, size_t test);

// The cycles of a profile, without those of the entry, which take longer for some tests than for others.
uint64_t cyclesOutsideSelector(const assembler::Assembled& assembled, std::span<const uint64_t> counts);

}  // namespace poly8::driver
