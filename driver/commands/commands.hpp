// One function for each command, defined in a file named after it. Each prints its own messages, and gives the exit
// status.
#pragma once

#include "driver/commands/options.hpp"

namespace poly8::driver {

int build(const Options& options);  // and `check`
int run(const Options& options);
int test(const Options& options);
int profile(const Options& options);
int makeProject(const Options& options);
int searchLibrary(const Options& options);
int dumpLibrary(const Options& options);
int convertFloat(const Options& options);

}  // namespace poly8::driver
