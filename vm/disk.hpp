// The VM's view of the host's files: one folder and what lies below it. A name that leads outside it, through
// ".." or a link, fails like a missing file.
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
    enum class Mode : uint8_t { Read, Write, Append };

    struct Entry {
        std::string name;
        bool isFolder = false;
        uint64_t size = 0;
    };

    explicit Disk(std::filesystem::path folder) : root(std::move(folder)) {}

    bool open(uint64_t handle, const std::string& name, Mode mode);
    void close(uint64_t handle);
    std::FILE* file(uint64_t handle) const;  // null unless it is open
    bool remove(const std::string& name) const;
    bool rename(const std::string& from, const std::string& to) const;
    bool makeFolder(const std::string& name) const;
    bool changeFolder(const std::string& name);
    std::string currentFolder() const { return ("/" / current).string(); }
    std::optional<Entry> entry(size_t number) const;

private:
    struct Closer {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };

    std::optional<std::filesystem::path> inside(const std::string& name) const;  // relative to the root

    std::filesystem::path root;
    std::filesystem::path current;
    std::array<std::unique_ptr<std::FILE, Closer>, 4> files;
};

}  // namespace poly8::vm
