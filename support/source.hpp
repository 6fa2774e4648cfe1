// Source texts and places in them. Everything later in the compiler points back here with a Span.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace poly8 {

enum class FileId : uint32_t { None = UINT32_MAX };

// Bytes [begin, end) of a file's text.
struct Span {
    FileId file = FileId::None;
    uint32_t begin = 0;
    uint32_t end = 0;

    bool valid() const { return file != FileId::None; }
    bool operator==(const Span&) const = default;
};

// From the start of `first` to the end of `last`.
inline Span join(Span first, Span last) { return {first.file, first.begin, last.end}; }

// Both count from 1, and the column counts characters.
struct Position {
    uint32_t line = 0;
    uint32_t column = 0;
};

struct SourceFile {
    std::string name;  // as diagnostics show it: the path, or "library:c64/textio.p8"
    std::string text;  // UTF-8, with '\n' as the only line end
    bool isLibrary = false;
    FileId id = FileId::None;
    std::vector<uint32_t> lineStarts;
    std::vector<uint32_t> continuations;  // the bytes that are not the first of their character
};

// Owns every text of one compilation. References and views stay valid as files are added.
class Sources {
public:
    Sources() = default;
    Sources(Sources&&) = default;
    Sources& operator=(Sources&&) = default;

    FileId add(std::string name, std::string text, bool isLibrary = false);

    // Another id for the same file, so that spans can tell copies of one piece of code apart.
    FileId view(FileId id);
    FileId original(FileId id) const { return file(id).id; }

    size_t size() const { return byId.size(); }
    const SourceFile& file(FileId id) const { return *byId[static_cast<size_t>(id)]; }
    std::string_view text(Span span) const;
    Position position(Span span) const;
    std::string_view line(FileId id, uint32_t number) const;  // without its line end

    // The path of every file that was read from disk, text or not. No output may replace one.
    void noteInput(std::string path) { inputPaths.push_back(std::move(path)); }
    const std::vector<std::string>& inputs() const { return inputPaths; }

private:
    std::deque<SourceFile> files;
    std::vector<const SourceFile*> byId;
    std::vector<std::string> inputPaths;
};

size_t countCharacters(std::string_view utf8);

}  // namespace poly8
