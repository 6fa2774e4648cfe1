// Finds the file or folder that a source file names.
//
// A relative name is looked up beside the file that contains it, and then from the working folder. `namedIn` is the
// path of that file, or is empty for a name that comes from no file.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace poly8 {

// The paths where the name is looked up, in order. They need not exist.
std::vector<std::string> searchPaths(std::string_view name, std::string_view namedIn);

// The first of them that is a regular file, or a folder.
std::optional<std::string> findFile(std::string_view name, std::string_view namedIn);
std::optional<std::string> findFolder(std::string_view name, std::string_view namedIn);

// Replaces a leading `~` by the user's home folder, as a shell does.
std::string expandHomeFolder(std::string path);

}  // namespace poly8
