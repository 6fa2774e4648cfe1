// Each file is written under a temporary name in its own folder. Only when all are complete do they take their places,
// by renaming, which is atomic within one file system and needs no more room on the disk.
//
// A build holds a lock on each of its temporary files, which the system releases however the process ends. So a file
// with no lock was left by a build that was killed, and the next one removes it.
#include "support/host/output_files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <deque>
#include <random>
#include <set>

#include "support/text.hpp"

namespace poly8 {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kTemporaryPrefix = ".poly8-";
constexpr std::string_view kTemporarySuffix = ".tmp";
constexpr mode_t kPermissions = 0666;  // less the umask

// While it lives, the signals that end a process wait, so that none leaves temporary files or half of the set.
class Uninterrupted {
public:
    Uninterrupted() {
        sigset_t held;
        sigemptyset(&held);
        for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP}) sigaddset(&held, signal);
        sigprocmask(SIG_BLOCK, &held, &before);
    }
    ~Uninterrupted() { sigprocmask(SIG_SETMASK, &before, nullptr); }

private:
    sigset_t before{};
};

std::error_code lastError() { return {errno, std::generic_category()}; }

std::error_code write(const fs::path& path, const std::string& content) {
    std::FILE* file = std::fopen(path.c_str(), "wb");
    if (file == nullptr) return lastError();
    const bool complete = std::fwrite(content.data(), 1, content.size(), file) == content.size();

    // A full disk may show only when the buffer is flushed.
    return std::fclose(file) == 0 && complete ? std::error_code() : lastError();
}

// An output on its way to its place. If it does not get there, it is removed.
class Temporary {
public:
    explicit Temporary(fs::path place) : destination(std::move(place)) {}
    Temporary(const Temporary&) = delete;
    Temporary& operator=(const Temporary&) = delete;

    // After a rename, nothing has the temporary name, and unlinking it does nothing.
    ~Temporary() {
        if (lock < 0) return;
        unlink(path.c_str());
        close(lock);
    }

    std::error_code fill(const std::string& content) {
        // Between its creation and its lock, another build may take the new file for a stale one and remove it. Then a
        // new one is made.
        std::error_code error;
        do {
            if (lock >= 0) close(lock);
            path = destination.parent_path() /
                   fmt::format("{}{}-{}{}", kTemporaryPrefix, getpid(), std::random_device()(), kTemporarySuffix);
            lock = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kPermissions);
            if (lock < 0) return lastError();
            flock(lock, LOCK_EX);
        } while (!fs::exists(path, error) && !error);
        return write(path, content);
    }

    std::error_code moveIntoPlace() const {
        std::error_code error;
        fs::rename(path, destination, error);
        return error;
    }

    const fs::path& place() const { return destination; }

private:
    fs::path destination;
    fs::path path;
    int lock = -1;
};

// Failures are ignored: a file that cannot be removed is in nobody's way.
void removeStaleTemporaries(const fs::path& folder) {
    std::error_code error;
    for (fs::directory_iterator entry(folder.empty() ? "." : folder, error), end; entry != end;
         entry.increment(error)) {
        const std::string name = entry->path().filename().string();
        if (!name.starts_with(kTemporaryPrefix) || !name.ends_with(kTemporarySuffix)) continue;

        // The flags keep a link or a pipe of that name from leading elsewhere, or from blocking.
        const int file = open(entry->path().c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (file < 0) continue;
        if (flock(file, LOCK_EX | LOCK_NB) == 0) unlink(entry->path().c_str());
        close(file);
    }
}

// Why nothing may be written at the path. Empty if it may.
std::string reasonAgainst(const fs::path& path, const std::vector<std::string>& inputs) {
    std::error_code ignored;
    const fs::file_status status = fs::status(path, ignored);
    if (!fs::exists(status)) return "";
    if (fs::is_directory(status)) return "it is a folder";

    // `equivalent` compares the files themselves, so links and other spellings of a path do not deceive it.
    for (const std::string& input : inputs)
        if (fs::equivalent(path, input, ignored))
            return "the program is made from that file; send the output elsewhere";
    return "";
}

}  // namespace

bool writeOutputs(const std::vector<Output>& outputs, const std::vector<std::string>& inputs,
                  Diagnostics& diagnostics) {
    const Uninterrupted guard;
    const auto fail = [&](const fs::path& path, const std::string& reason) {
        diagnostics.error({}, fmt::format("cannot write '{}': {}", path.string(), lowercase(reason)));
        return false;
    };

    std::deque<Temporary> temporaries;
    std::set<fs::path> folders;
    std::error_code error;
    for (const Output& output : outputs) {
        // The folders come first, since they decide where a path such as new/../NAME leads.
        if (output.path.has_parent_path()) fs::create_directories(output.path.parent_path(), error);
        if (error) return fail(output.path, error.message());
        const std::string reason = reasonAgainst(output.path, inputs);
        if (!reason.empty()) return fail(output.path, reason);

        // A device or a pipe, such as /dev/stdout, is written to directly, because renaming would replace it.
        if (fs::is_other(output.path, error)) {
            error = write(output.path, output.content);
        } else {
            const bool isFirstInFolder = folders.insert(output.path.parent_path()).second;
            if (isFirstInFolder) removeStaleTemporaries(output.path.parent_path());
            error = temporaries.emplace_back(output.path).fill(output.content);
        }
        if (error) return fail(output.path, error.message());
    }

    for (const Temporary& temporary : temporaries) {
        error = temporary.moveIntoPlace();
        if (error) return fail(temporary.place(), error.message());
    }
    return true;
}

}  // namespace poly8
