// What the commands need to know about folders and about the files in them, besides their contents.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace poly8 {

bool isFolder(const std::filesystem::path& path);

// Whether nothing is there, or only an empty folder.
bool isVacant(const std::filesystem::path& path);

// The paths with that extension in the folder and below it, sorted. Null if `folder` cannot be listed.
std::optional<std::vector<std::filesystem::path>> filesUnder(const std::filesystem::path& folder,
                                                             std::string_view extension);

// Returns once one of the files has been changed, made or removed. That is at once if one was changed after `since`.
void waitForChange(const std::vector<std::string>& paths, std::filesystem::file_time_type since);

// A new folder, which is removed again with all that is in it.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    std::filesystem::path path;
};

}  // namespace poly8
