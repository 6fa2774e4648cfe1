// Sets up the process, reads the command line, and hands it to its command.
#include <cstdio>
#include <system_error>

#include "driver/commands/command_line.hpp"
#include "driver/commands/commands.hpp"
#include "driver/reports/report.hpp"
#include "support/host/own_process.hpp"

namespace {

using namespace poly8::driver;

// The stages recurse over trees, and this is room for each to reach ast::kMaxNesting, even in a build with sanitizers.
// Only what is used costs memory.
constexpr size_t kStackBytes = size_t{96} << 20;

int perform(const Options& options) {
    switch (options.command) {
        case Command::Build:
        case Command::Check: return build(options);
        case Command::Run: return run(options);
        case Command::Test: return test(options);
        case Command::Profile: return profile(options);
        case Command::New: return makeProject(options);
        case Command::SearchLibrary: return searchLibrary(options);
        case Command::DumpLibrary: return dumpLibrary(options);
        case Command::FloatToBytes:
        case Command::BytesToFloat: return convertFloat(options);
    }
    return kInternalError;
}

int runCommandLine(const std::vector<std::string>& arguments) {
    try {
        const std::variant<Options, int> request = readCommandLine(arguments);
        const Options* options = std::get_if<Options>(&request);
        return options != nullptr ? perform(*options) : *std::get_if<int>(&request);
    } catch (const std::system_error& error) {
        // Most likely the messages themselves cannot be written, and then this one is lost too.
        std::fprintf(stderr, "poly8: error: %s\n", error.what());
        return kFailure;
    }
}

}  // namespace

int main(int count, char** arguments) {
    poly8::allowStackOf(kStackBytes);
    poly8::failWritesOverSizeLimit();

    // A sanitizer's handler, if there is one, says more than poly8's own.
    if (!poly8::hasCrashHandler()) catchCrashes();

    const int status = runCommandLine({arguments + 1, arguments + count});
    if (status != kSuccess) return status;

    // Output is buffered, so `poly8 ... > full_disk` may fail only now. A script must not take that for success.
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return kSuccess;
    std::fputs("poly8: error: cannot write to standard output\n", stderr);
    return kFailure;
}
