// Every name that a program gives passes through Disk::inside, which resolves it as the host would and then checks
// where it ends. Only the resolved path is used afterwards. The overloads with an error_code are used throughout,
// because a failure is an answer for the program and must not end the VM.
#include "vm/disk.hpp"

#include <algorithm>
#include <vector>

namespace poly8::vm {

namespace fs = std::filesystem;

namespace {

const char* fopenMode(Disk::Mode mode) {
    switch (mode) {
        case Disk::Mode::Read: return "rb";
        case Disk::Mode::Write: return "wb";
        case Disk::Mode::Append: break;
    }
    return "ab";
}

}  // namespace

std::optional<fs::path> Disk::inside(const std::string& name) const {
    std::error_code error;
    const fs::path base = fs::canonical(root, error);
    if (error) return std::nullopt;

    // The file need not exist yet. Links are followed only in the part of a path that exists, so ".." is removed first:
    // otherwise "missing/../link" would hide its link.
    const fs::path wanted = name.starts_with('/') ? fs::path(name).relative_path() : current / name;
    const fs::path resolved = fs::weakly_canonical((base / wanted).lexically_normal(), error);

    // A link that is still there after resolving points at nothing, and writing through it could create any file.
    if (error || fs::is_symlink(fs::symlink_status(resolved, error))) return std::nullopt;

    const fs::path relative = resolved.lexically_relative(base);
    if (relative.empty() || *relative.begin() == "..") return std::nullopt;
    return relative == "." ? fs::path() : relative;
}

bool Disk::open(uint64_t handle, const std::string& name, Mode mode) {
    close(handle);
    const std::optional<fs::path> path = inside(name);
    std::error_code error;
    if (handle >= files.size() || !path || fs::is_directory(root / *path, error)) return false;

    files[handle].reset(std::fopen((root / *path).c_str(), fopenMode(mode)));
    return files[handle] != nullptr;
}

void Disk::close(uint64_t handle) {
    if (handle < files.size()) files[handle].reset();
}

std::FILE* Disk::file(uint64_t handle) const { return handle < files.size() ? files[handle].get() : nullptr; }

// An empty path is the root, which the program may neither remove nor rename.
bool Disk::remove(const std::string& name) const {
    const std::optional<fs::path> path = inside(name);
    std::error_code error;
    return path && !path->empty() && fs::remove(root / *path, error);
}

bool Disk::rename(const std::string& from, const std::string& to) const {
    const std::optional<fs::path> source = inside(from);
    const std::optional<fs::path> target = inside(to);
    if (!source || !target || source->empty() || target->empty()) return false;
    std::error_code error;
    fs::rename(root / *source, root / *target, error);
    return !error;
}

bool Disk::makeFolder(const std::string& name) const {
    const std::optional<fs::path> path = inside(name);
    std::error_code error;
    return path && fs::create_directory(root / *path, error);
}

bool Disk::changeFolder(const std::string& name) {
    const std::optional<fs::path> path = inside(name);
    std::error_code error;
    if (!path || !fs::is_directory(root / *path, error)) return false;
    current = *path;
    return true;
}

std::optional<Disk::Entry> Disk::entry(size_t number) const {
    std::error_code error;
    std::vector<fs::path> paths;
    for (fs::directory_iterator each(root / current, error), end; each != end; each.increment(error))
        paths.push_back(each->path());
    if (number >= paths.size()) return std::nullopt;

    // The host lists a folder in no fixed order, and a number must mean the same entry in each call.
    std::ranges::sort(paths);
    const fs::path& path = paths[number];
    return Entry{.name = path.filename().string(),
                 .isFolder = fs::is_directory(path, error),
                 .size = fs::is_regular_file(path, error) ? fs::file_size(path, error) : 0};
}

}  // namespace poly8::vm
