// Sets up the process, and hands the command line to its command.
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <string_view>

#include "driver/command_line.hpp"
#include "driver/commands.hpp"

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

void onCrash(int /*signal*/) {
    constexpr std::string_view kMessage =
        "poly8: error: internal error: the compiler crashed\n"
        "poly8: note: this is a fault in poly8, not in the program; please report it\n";
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
    _exit(kInternalError);
}

// A sanitizer's handler, if there is one, says more than ours.
void catchCrashes() {
    static char stack[1 << 16];
    const stack_t alternative{.ss_sp = stack, .ss_size = sizeof stack};
    struct sigaction action{};
    if (sigaction(SIGSEGV, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
    sigaltstack(&alternative, nullptr);
    action.sa_handler = onCrash;
    action.sa_flags = SA_ONSTACK;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) sigaction(signal, &action, nullptr);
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

}  // namespace

int main(int count, char** arguments) {
    growStack();
    catchCrashes();
    std::signal(SIGXFSZ, SIG_IGN);  // a file over the size limit is a failed write, like a full disk
    const auto request = readCommandLine({arguments + 1, arguments + count});
    const Options* options = std::get_if<Options>(&request);
    const int status = options != nullptr ? perform(*options) : *std::get_if<int>(&request);
    if (status != kSuccess || (std::fflush(stdout) == 0 && std::ferror(stdout) == 0)) return status;
    std::fputs("poly8: error: cannot write to standard output\n", stderr);
    return kFailure;
}
