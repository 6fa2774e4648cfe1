// fork and exec, with a shell's conventions for the exit status.
#include "support/host/process.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <system_error>

namespace poly8 {
namespace {

constexpr int kNotFoundStatus = 127;
constexpr int kKilledStatus = 128;  // plus the signal's number

[[noreturn]] void becomeProcess(std::vector<std::string>& command) {
    // If poly8 is killed, its emulator must not stay behind.
    prctl(PR_SET_PDEATHSIG, SIGKILL);

    std::vector<char*> arguments;
    for (std::string& argument : command) arguments.push_back(argument.data());
    arguments.push_back(nullptr);

    // Each returns only if it fails. Debian installs emulators in /usr/games, which is not on every user's PATH.
    execvp(arguments[0], arguments.data());
    execv(("/usr/games/" + command[0]).c_str(), arguments.data());
    _exit(kNotFoundStatus);
}

}  // namespace

std::optional<int> runProcess(std::vector<std::string> command) {
    // What poly8 has printed must come before what the other program prints.
    std::fflush(nullptr);

    const pid_t child = fork();
    if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start " + command[0]);
    if (child == 0) becomeProcess(command);

    int state = 0;
    waitpid(child, &state, 0);
    const int status = WIFEXITED(state) ? WEXITSTATUS(state) : kKilledStatus + WTERMSIG(state);
    if (status == kNotFoundStatus) return std::nullopt;
    return status;
}

}  // namespace poly8
