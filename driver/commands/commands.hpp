// One function for each command, each giving the exit status.
#pragma once

#include "driver/pipeline/options.hpp"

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
