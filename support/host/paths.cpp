// A path that cannot be examined, for lack of permission or because it is too long, counts as one that is not there.
#include "support/host/paths.hpp"

#include <cstdlib>
#include <filesystem>

namespace poly8 {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> find(fs::file_type wanted, std::string_view name, std::string_view namedIn) {
    std::error_code ignored;
    for (const std::string& path : searchPaths(name, namedIn))
        if (fs::status(path, ignored).type() == wanted) return path;
    return std::nullopt;
}

}  // namespace

std::vector<std::string> searchPaths(std::string_view name, std::string_view namedIn) {
    return {(fs::path(namedIn).parent_path() / name).string(), std::string(name)};
}

std::optional<std::string> findFile(std::string_view name, std::string_view namedIn) {
    return find(fs::file_type::regular, name, namedIn);
}

std::optional<std::string> findFolder(std::string_view name, std::string_view namedIn) {
    return find(fs::file_type::directory, name, namedIn);
}

std::string expandHomeFolder(std::string path) {
    const char* home = std::getenv("HOME");
    if (home != nullptr && path.starts_with('~')) path.replace(0, 1, home);
    return path;
}

}  // namespace poly8
