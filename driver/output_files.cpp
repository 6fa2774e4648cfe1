// Each file is written under a temporary name. Only when all are complete do they take their places, by renaming.
#include "driver/output_files.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>

#include "frontend/base/text.hpp"

namespace poly8::driver {
namespace {

namespace fs = std::filesystem;

// Holds off the signals that end a process, so that none leaves temporary files or half of the set.
class Uninterrupted {
public:
    Uninterrupted() {
        sigset_t held;
        sigemptyset(&held);
        for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&held, signal);
        sigprocmask(SIG_BLOCK, &held, &before);
    }
    ~Uninterrupted() { sigprocmask(SIG_SETMASK, &before, nullptr); }

private:
    sigset_t before{};
};

std::error_code write(const fs::path& path, const std::string& content, const char* mode) {
    std::FILE* file = std::fopen(path.c_str(), mode);
    if (file == nullptr) return {errno, std::generic_category()};
    const bool complete = std::fwrite(content.data(), 1, content.size(), file) == content.size();
    return std::fclose(file) == 0 && complete ? std::error_code() : std::error_code(errno, std::generic_category());
}

std::string obstacle(const fs::path& path, const std::vector<std::string>& inputs) {
    std::error_code ignored;
    const fs::file_status status = fs::status(path, ignored);
    if (!fs::exists(status)) return "";
    if (fs::is_directory(status)) return "it is a folder";
    for (const std::string& input : inputs)
        if (fs::equivalent(path, input, ignored))
            return "the program is made from that file; send the output elsewhere";
    return "";
}

}  // namespace

std::vector<std::string> protectedFiles(const Sources& sources) {
    std::vector<std::string> paths = sources.inputs();
    for (size_t id = 0; id < sources.size(); ++id) {
        const SourceFile& file = sources.file(FileId(id));
        if (file.isLibrary || file.id != FileId(id)) continue;
        const std::string_view text = file.text;
        for (const std::string_view word : {"include", "binary", "incbin"})
            for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
                const size_t open = text.find_first_not_of(" \t", at + word.size());
                if (open == std::string_view::npos || text[open] != '"') continue;
                const std::string_view name = text.substr(open + 1, text.find_first_of("\"\n", open + 1) - open - 1);
                paths.emplace_back(name);
                paths.push_back((fs::path(file.name).parent_path() / name).string());
            }
    }
    return paths;
}

bool writeOutputs(const std::vector<Output>& outputs, const std::vector<std::string>& inputs,
                  Diagnostics& diagnostics) {
    const Uninterrupted guard;
    std::vector<std::pair<fs::path, fs::path>> renames;
    const auto fail = [&](const fs::path& path, const std::string& reason) {
        diagnostics.error({}, fmt::format("cannot write '{}': {}", path.string(), lowercase(reason)));
        std::error_code ignored;
        for (const auto& [temporary, lasting] : renames) fs::remove(temporary, ignored);
        return false;
    };
    std::error_code error;
    for (const Output& output : outputs) {
        // The folders come first, since they decide where a path such as new/../NAME leads.
        if (output.path.has_parent_path()) fs::create_directories(output.path.parent_path(), error);
        if (error) return fail(output.path, error.message());
        if (const std::string reason = obstacle(output.path, inputs); !reason.empty()) return fail(output.path, reason);
        if (fs::is_other(output.path, error)) {  // a device or a pipe, which must not be replaced
            error = write(output.path, output.content, "wb");
        } else {
            renames.emplace_back(output.path.parent_path() / fmt::format(".poly8-{}-{}.tmp", getpid(), renames.size()),
                                 output.path);
            error = write(renames.back().first, output.content, "wbx");
        }
        if (error) return fail(output.path, error.message());
    }
    for (const auto& [temporary, lasting] : renames) {
        fs::rename(temporary, lasting, error);
        if (error) return fail(lasting, error.message());
    }
    return true;
}

}  // namespace poly8::driver
