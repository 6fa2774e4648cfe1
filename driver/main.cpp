// Sets up the process, and hands the command line to its command.
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <system_error>

#include "driver/commands/command_line.hpp"
#include "driver/commands/commands.hpp"
#include "driver/reports/report.hpp"

namespace {

using namespace poly8::driver;

// Room for every stage to recurse to ast::kMaxNesting. Only what is used costs memory.
constexpr rlim_t kStackBytes = rlim_t{96} << 20;

void growStack() {
    rlimit limit{};
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= kStackBytes) return;
    limit.rlim_cur = std::min(kStackBytes, limit.rlim_max);
    setrlimit(RLIMIT_STACK, &limit);
}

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

int obey(const std::vector<std::string>& arguments) {
    try {
        const auto request = readCommandLine(arguments);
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
    growStack();
    // A sanitizer's handler, if there is one, says more than ours.
    if (struct sigaction handler{}; sigaction(SIGSEGV, nullptr, &handler) == 0 && handler.sa_handler == SIG_DFL)
        catchCrashes();
    std::signal(SIGXFSZ, SIG_IGN);  // a file over the size limit is a failed write, like a full disk
    const int status = obey({arguments + 1, arguments + count});
    if (status != kSuccess || (std::fflush(stdout) == 0 && std::ferror(stdout) == 0)) return status;
    std::fputs("poly8: error: cannot write to standard output\n", stderr);
    return kFailure;
}
