// The VM's view of the host's files: one folder and what lies below it. A name that leads outside it, through
// ".." or a link, fails like a missing file. A name that starts with "/" is counted from that folder, and any
// other from the current one. Each operation gives false if it fails, and the program decides what that means.
#pragma once

#include <array>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

namespace poly8::vm {

class Disk {
public:
    // The values are those that a program passes to the FileOpen service.
    enum class Mode : uint8_t { Read, Write, Append };

    struct Entry {
        std::string name;
        bool isFolder = false;
        uint64_t size = 0;  // in bytes; 0 unless it is a plain file
    };

    explicit Disk(std::filesystem::path folder) : root(std::move(folder)) {}

    // The program chooses a handle below kHandles. Opening one closes the file that it had.
    static constexpr size_t kHandles = 4;
    bool open(uint64_t handle, const std::string& name, Mode mode);
    void close(uint64_t handle);
    std::FILE* file(uint64_t handle) const;  // null unless it is open

    bool remove(const std::string& name) const;  // a file, or an empty folder
    bool rename(const std::string& from, const std::string& to) const;
    bool makeFolder(const std::string& name) const;
    bool changeFolder(const std::string& name);
    std::string currentFolder() const { return ("/" / current).string(); }

    // Of the current folder, sorted by name. Null past the last.
    std::optional<Entry> entry(size_t number) const;

private:
    struct Closer {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };

    // Where the name leads, relative to the root: empty for the root itself, and null if it leads outside.
    std::optional<std::filesystem::path> inside(const std::string& name) const;

    std::filesystem::path root;
    std::filesystem::path current;  // relative to the root
    std::array<std::unique_ptr<std::FILE, Closer>, kHandles> files;
};

}  // namespace poly8::vm
