// POSIX calls. A setting that the system refuses is done without, since poly8 works without each for most programs.
#include "support/host/own_process.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

namespace poly8 {
namespace {

// The kernel's signal frame takes a few KB, and the handler only formats a line.
constexpr size_t kHandlerStackBytes = size_t{64} << 10;

}  // namespace

// Linux reads the limit whenever the stack has to grow, so raising it takes effect without a restart.
void allowStackOf(size_t bytes) {
    rlimit limit{};
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= bytes) return;
    limit.rlim_cur = std::min<rlim_t>(bytes, limit.rlim_max);
    setrlimit(RLIMIT_STACK, &limit);
}

void failWritesOverSizeLimit() { std::signal(SIGXFSZ, SIG_IGN); }

bool hasCrashHandler() {
    struct sigaction installed{};
    return sigaction(SIGSEGV, nullptr, &installed) != 0 || installed.sa_handler != SIG_DFL;
}

void setCrashHandler(void (*handler)(int signal)) {
    static char stack[kHandlerStackBytes];
    const stack_t alternative{.ss_sp = stack, .ss_size = sizeof stack};
    sigaltstack(&alternative, nullptr);

    struct sigaction action{};
    action.sa_handler = handler;
    action.sa_flags = SA_ONSTACK;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) sigaction(signal, &action, nullptr);
}

void dieSaying(std::string_view message, int status) {
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
    _exit(status);
}

bool outputIsTerminal() { return isatty(STDOUT_FILENO) != 0; }

bool errorsMayHaveColour() { return isatty(STDERR_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr; }

}  // namespace poly8
