// The source texts of one compilation, and places in them.
//
// Tokens, tree nodes, IR instructions and machine instructions all point back here with a Span. A span holds byte
// offsets, which are cheap to make and to copy; lines and columns are computed only when someone prints one.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace poly8 {

enum class FileId : uint32_t { None = UINT32_MAX };

// One call that the optimizer has inlined: an index into ir::Module::inlineSites. A site names the one that it was
// itself inlined at, so one id stands for a whole chain of calls.
enum class InlineSiteId : uint32_t { None = UINT32_MAX };

// Bytes [begin, end) of a file's text.
struct Span {
    FileId file = FileId::None;
    uint32_t begin = 0;
    uint32_t end = 0;

    // Which inlined copy of that text is meant, as in LLVM's DILocation. It is None until code generation starts,
    // because an IR instruction has a field of its own for this: see backends/debug/inlining_chains.hpp.
    InlineSiteId inlinedAt = InlineSiteId::None;

    bool valid() const { return file != FileId::None; }
    bool operator==(const Span&) const = default;
};

// From the start of `first` to the end of `last`, which lie in one file.
inline Span join(Span first, Span last) { return {first.file, first.begin, last.end, first.inlinedAt}; }

// Both count from 1, and the column counts characters.
struct Position {
    uint32_t line = 0;
    uint32_t column = 0;
};

struct SourceFile {
    std::string name;        // as diagnostics show it: the path, or "library:c64/textio.p8"
    std::string text;        // UTF-8, with '\n' as the only line end
    bool isLibrary = false;  // the user did not write it
    FileId id = FileId::None;

    // Rising byte offsets, in which a binary search finds a line and a column.
    std::vector<uint32_t> lineStarts;
    std::vector<uint32_t> continuations;  // the bytes that are not the first of their character; empty in the library
};

// Owns every text of one compilation. References and string views stay valid as files are added.
class Sources {
public:
    Sources() = default;
    Sources(Sources&&) = default;
    Sources& operator=(Sources&&) = default;

    FileId add(std::string name, std::string text, bool isLibrary = false);

    // The ids are the numbers below this.
    size_t size() const { return files.size(); }
    const SourceFile& file(FileId id) const { return files[static_cast<size_t>(id)]; }

    // Whether the span is a place in the user's own code: valid, and not in the library.
    bool isUsers(Span span) const { return span.valid() && !file(span.file).isLibrary; }

    std::string_view text(Span span) const;
    Position position(Span span) const;                       // of its start
    std::string_view line(FileId id, uint32_t number) const;  // without its line end

    // The path of every file that was read from disk, text or not. No output may replace one.
    void noteInput(std::string path) { inputPaths.push_back(std::move(path)); }
    const std::vector<std::string>& inputs() const { return inputPaths; }

private:
    std::deque<SourceFile> files;
    std::vector<std::string> inputPaths;
};

// UTF-8 marks every byte of a character but the first with the bits 10xxxxxx.
constexpr bool isContinuationByte(char byte) { return (byte & 0xc0) == 0x80; }

size_t countCharacters(std::string_view utf8);

}  // namespace poly8
