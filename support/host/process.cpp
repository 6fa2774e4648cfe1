#include "support/host/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

namespace poly8 {
namespace {

constexpr int kNotFoundStatus = 127;

[[noreturn]] void becomeProcess(std::vector<std::string>& command, const ProcessOptions& options, int output) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // an emulator never outlives us
    if (options.output) dup2(output, STDOUT_FILENO);
    if (!options.sharesInput) dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    std::vector<char*> arguments;
    for (std::string& argument : command) arguments.push_back(argument.data());
    arguments.push_back(nullptr);
    execvp(arguments[0], arguments.data());
    execv(("/usr/games/" + command[0]).c_str(), arguments.data());  // where Debian installs emulators
    _exit(kNotFoundStatus);
}

// False if time ran out.
bool relay(int from, const ProcessOptions& options) {
    using std::chrono::steady_clock;
    const auto start = steady_clock::now();
    while (true) {
        if (options.timeLimit) {
            const auto left =
                std::chrono::duration_cast<std::chrono::milliseconds>(start + *options.timeLimit - steady_clock::now());
            pollfd waiting{from, POLLIN, 0};
            if (left.count() <= 0 || poll(&waiting, 1, static_cast<int>(left.count())) == 0) return false;
        }
        char chunk[4096];
        const ssize_t count = read(from, chunk, sizeof chunk);
        if (count <= 0) return true;
        options.output({chunk, static_cast<size_t>(count)});
    }
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
    std::string name = (std::filesystem::temp_directory_path() / "poly8-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), "cannot make " + name);
    path = name;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
}

ProcessEnd runProcess(std::vector<std::string> command, const ProcessOptions& options) {
    std::fflush(nullptr);
    int ends[2];
    const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start " + command[0]);
    if (child == 0) becomeProcess(command, options, ends[1]);
    close(ends[1]);
    const bool timedOut = options.output && !relay(ends[0], options);
    close(ends[0]);
    if (timedOut) kill(child, SIGKILL);
    int state = 0;
    waitpid(child, &state, 0);
    const int status = WIFEXITED(state) ? WEXITSTATUS(state) : 128 + WTERMSIG(state);
    return {status != kNotFoundStatus, timedOut, status};
}

}  // namespace poly8
