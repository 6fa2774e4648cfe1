// Prints diagnostics on stderr.
#pragma once

#include <functional>

#include "driver/pipeline/options.hpp"
#include "support/diagnostics.hpp"

namespace poly8::driver {

// Prints what has been recorded, in the order of the source, and forgets it.
void report(Diagnostics& diagnostics, const Sources& sources, const ReportOptions& options);

// Runs `work`, reports, and gives its exit status: at least kFailure after an error, kInternalError after ours.
int reporting(Diagnostics& diagnostics, const Sources& sources, const ReportOptions& options,
              const std::function<int()>& work);

// From here on, a fatal signal is reported as an internal error.
void catchCrashes();

std::string jsonString(std::string_view text);

// For XML and HTML, in text and in attributes.
std::string escapeMarkup(std::string_view text);

}  // namespace poly8::driver
