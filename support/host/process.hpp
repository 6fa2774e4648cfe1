// Starting other programs: emulators. Making an image needs none.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace poly8 {

// A new folder that is removed again with all in it.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    std::filesystem::path path;
};

struct ProcessOptions {
    std::function<void(std::string_view)> output;  // takes its standard output; without it, ours is shared
    bool sharesInput = true;
    std::optional<std::chrono::seconds> timeLimit;  // needs `output`
};

struct ProcessEnd {
    bool started = false;  // false if there is no such program
    bool timedOut = false;
    int status = 0;
};

ProcessEnd runProcess(std::vector<std::string> command, const ProcessOptions& options = {});

}  // namespace poly8
