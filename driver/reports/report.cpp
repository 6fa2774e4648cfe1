// Stages record diagnostics in the order of their work. Here they are put in the order of the source, with errors
// before warnings so that the first line says why a build failed, and repeated ones are dropped.
#include "driver/reports/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <system_error>

#include "driver/reports/json.hpp"
#include "support/host/own_process.hpp"
#include "support/internal_error.hpp"

namespace poly8::driver {
namespace {

// Of each severity; the rest are only counted. JSON is for tools, and has no limit.
constexpr size_t kMaxPrinted = 100;

constexpr const char* kPleaseReport = "this is a fault in poly8, not in the program; please report it";

// Those of the `reporting` call in progress, for the crash handler, which has no other way to reach them.
thread_local const Sources* currentSources = nullptr;

// The heap may be damaged, so this allocates nothing. The file's name is cut so that the text fits its buffer.
void onCrash(int /*signal*/) {
    char text[1024];
    char* end = text;
    if (const Span span = progress(); span.valid() && currentSources != nullptr) {
        const Position at = currentSources->position(span);
        end = fmt::format_to(end, "{:.200}:{}:{}", currentSources->file(span.file).name, at.line, at.column);
    } else {
        end = fmt::format_to(end, "poly8");
    }
    end = fmt::format_to(end, ": error: internal error: the compiler crashed\npoly8: note: {}\n", kPleaseReport);
    dieSaying({text, end}, kInternalError);
}

// Files are in the order in which they were read, and a diagnostic with no place comes last.
std::vector<const Diagnostic*> inSourceOrder(const Diagnostics& diagnostics, Severity severity) {
    std::vector<const Diagnostic*> sorted;
    for (const Diagnostic& each : diagnostics.all())
        if (each.severity == severity) sorted.push_back(&each);
    std::ranges::stable_sort(sorted, {},
                             [](const Diagnostic* each) { return std::pair(each->span.file, each->span.begin); });
    return sorted;
}

void printAll(Severity severity, const Diagnostics& diagnostics, const Sources& sources, const ReportOptions& options) {
    const std::vector<const Diagnostic*> sorted = inSourceOrder(diagnostics, severity);
    const size_t shown = options.json ? sorted.size() : std::min(sorted.size(), kMaxPrinted);
    const bool colour = !options.plain && errorsMayHaveColour();

    // Each specialization of a generic may repeat a diagnostic.
    std::set<std::string> printed;
    for (size_t at = 0; at < shown; ++at) {
        const auto [text, isNew] =
            printed.insert(options.json ? asJsonLine(*sorted[at], sources) : render(*sorted[at], sources, colour));
        if (isNew) fmt::print(stderr, "{}", *text);
    }

    if (shown < sorted.size())
        fmt::print(stderr, "poly8: note: and {} more {}\n", sorted.size() - shown,
                   severity == Severity::Error ? "errors" : "warnings");
}

}  // namespace

void catchCrashes() { setCrashHandler(onCrash); }

void report(Diagnostics& diagnostics, const Sources& sources, const ReportOptions& options) {
    if (diagnostics.all().empty()) return;

    // Where both streams go to one place, what was printed earlier should come first.
    std::fflush(stdout);
    printAll(Severity::Error, diagnostics, sources, options);
    if (!options.quiet) printAll(Severity::Warning, diagnostics, sources, options);
    diagnostics.all().clear();
}

int reporting(Diagnostics& diagnostics, const Sources& sources, const ReportOptions& options,
              const std::function<int()>& work) {
    const auto internalFault = [&](Span span, const char* what) {
        diagnostics.error(span.valid() ? span : progress(), fmt::format("internal error: {}", what))
            .note({}, kPleaseReport);
        return kInternalError;
    };

    // The note of progress may be left from another compilation, whose spans mean nothing in these sources.
    currentSources = &sources;
    noteProgress({});

    // A lack of memory and a failed system call, such as a write to a full disk, are not faults of poly8's.
    int status = kFailure;
    try {
        status = work();
        if (status == kSuccess && diagnostics.hasErrors()) status = kFailure;
    } catch (const InternalError& error) {
        status = internalFault(error.span, error.what());
    } catch (const std::bad_alloc&) {
        diagnostics.error({}, "out of memory");
    } catch (const std::system_error& error) {
        diagnostics.error({}, error.what());
    } catch (const std::exception& error) {
        status = internalFault({}, error.what());
    }

    currentSources = nullptr;
    report(diagnostics, sources, options);
    return status;
}

}  // namespace poly8::driver
