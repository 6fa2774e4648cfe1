// The files that a build writes.
#pragma once

#include <string>
#include <vector>

#include "driver/commands/options.hpp"
#include "driver/pipeline/compilation.hpp"
#include "support/host/output_files.hpp"

namespace poly8::driver {

// Their paths and contents, for a generated program whose main module is `source`. The image comes first.
std::vector<Output> buildFiles(const Compilation& compilation, const std::string& source, const Options& options);

}  // namespace poly8::driver
