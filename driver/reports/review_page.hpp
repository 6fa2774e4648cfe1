// The page of `--html`, on which a user sees what each source line became, where memory went, and, with a profile,
// where the time went. docs/testing.md shows it.
#pragma once

#include <span>
#include <string>

#include "driver/pipeline/compilation.hpp"

namespace poly8::driver {

// One self-contained HTML page about a generated program. `counts` is a profile, or empty.
std::string reviewPage(const Compilation& compilation, const std::string& name, std::span<const uint64_t> counts = {});

}  // namespace poly8::driver
