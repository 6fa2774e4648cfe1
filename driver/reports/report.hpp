// Prints diagnostics on stderr, and turns the way that a command ended into its exit status. No stage of the compiler
// prints or exits, so every message about a program, and every fault of poly8's own, passes through here.
#pragma once

#include <functional>

#include "support/diagnostics.hpp"

namespace poly8::driver {

// Exit statuses, besides a program's own and kFaultStatus. A worse one has a higher number, so that the status of
// several builds is the highest of theirs.
constexpr int kSuccess = 0;
constexpr int kFailure = 1;
constexpr int kWrongCommandLine = 2;
constexpr int kInternalError = 3;

struct ReportOptions {
    bool json = false;
    bool plain = false;  // no colour, even on a terminal
    bool quiet = false;  // errors only
};

// Prints what has been recorded, and removes it from the list, so that a later call prints only what is new.
void report(Diagnostics& diagnostics, const Sources& sources, const ReportOptions& options);

// Runs `work`, and then reports, also if it throws. Gives the status that `work` returned, but kFailure in place of
// kSuccess if it recorded an error, and kInternalError if it ended in a fault of poly8's own.
int reporting(Diagnostics& diagnostics, const Sources& sources, const ReportOptions& options,
              const std::function<int()>& work);

// From here on, a fatal signal is reported as an internal error.
void catchCrashes();

}  // namespace poly8::driver
