// std::filesystem is called in its forms that do not throw, wherever a missing file is an ordinary answer.
#include "support/host/folders.hpp"

#include <algorithm>
#include <cstdlib>
#include <thread>

namespace poly8 {
namespace {

namespace fs = std::filesystem;

// Files are polled by path, which also works when an editor saves by replacing one, and on a network's file system.
// This is how long a change may go unnoticed.
constexpr std::chrono::milliseconds kPollInterval{200};

// A missing file has the earliest time that there is.
std::vector<fs::file_time_type> modificationTimes(const std::vector<std::string>& paths) {
    std::vector<fs::file_time_type> times;
    std::error_code ignored;
    for (const std::string& path : paths) times.push_back(fs::last_write_time(path, ignored));
    return times;
}

}  // namespace

bool isFolder(const fs::path& path) {
    std::error_code ignored;
    return fs::is_directory(path, ignored);
}

bool isVacant(const fs::path& path) {
    std::error_code ignored;
    return !fs::exists(path, ignored) || (isFolder(path) && fs::is_empty(path, ignored));
}

std::optional<std::vector<fs::path>> filesUnder(const fs::path& folder, std::string_view extension) {
    std::error_code error;
    fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
    if (error) return std::nullopt;

    std::vector<fs::path> found;
    for (; !error && entry != fs::end(entry); entry.increment(error))
        if (entry->path().extension() == extension) found.push_back(entry->path().lexically_normal());
    std::ranges::sort(found);
    return found;
}

void waitForChange(const std::vector<std::string>& paths, fs::file_time_type since) {
    const std::vector<fs::file_time_type> before = modificationTimes(paths);

    // A time in the future comes from a wrong clock. It would count as a change every time.
    const auto now = fs::file_time_type::clock::now();
    if (std::ranges::any_of(before, [&](fs::file_time_type time) { return time > since && time <= now; })) return;

    while (modificationTimes(paths) == before) std::this_thread::sleep_for(kPollInterval);
}

TemporaryFolder::TemporaryFolder() {
    std::string name = (fs::temp_directory_path() / "poly8-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), "cannot make " + name);
    path = name;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
}

}  // namespace poly8
