// Each file is indexed once, as it is added, so that finding a position takes logarithmic time even in a file that is
// one enormous line with an error in every word.
#include "support/source.hpp"

#include <algorithm>

namespace poly8 {

FileId Sources::add(std::string name, std::string text, bool isLibrary) {
    const auto id = static_cast<FileId>(files.size());
    SourceFile& file = files.emplace_back(SourceFile{std::move(name), std::move(text), isLibrary, id});

    file.lineStarts.push_back(0);
    for (size_t at = file.text.find('\n'); at != std::string::npos; at = file.text.find('\n', at + 1))
        file.lineStarts.push_back(at + 1);

    // The library is large and its lines are short, so its characters are counted only when a position is asked for.
    if (isLibrary) return id;
    for (size_t at = 0; at < file.text.size(); ++at)
        if (isContinuationByte(file.text[at])) file.continuations.push_back(at);
    return id;
}

std::string_view Sources::text(Span span) const {
    return std::string_view(file(span.file).text).substr(span.begin, span.end - span.begin);
}

Position Sources::position(Span span) const {
    const SourceFile& source = file(span.file);
    const auto nextLine = std::ranges::upper_bound(source.lineStarts, span.begin);
    const auto line = static_cast<uint32_t>(nextLine - source.lineStarts.begin());
    const uint32_t lineStart = source.lineStarts[line - 1];

    const auto charactersBefore = [&](uint32_t offset) {
        return offset - (std::ranges::lower_bound(source.continuations, offset) - source.continuations.begin());
    };
    const size_t indent = source.isLibrary ? countCharacters(text({span.file, lineStart, span.begin}))
                                           : charactersBefore(span.begin) - charactersBefore(lineStart);
    return {line, static_cast<uint32_t>(indent + 1)};
}

std::string_view Sources::line(FileId id, uint32_t number) const {
    const std::vector<uint32_t>& starts = file(id).lineStarts;
    const size_t end = number < starts.size() ? starts[number] - 1 : file(id).text.size();
    return std::string_view(file(id).text).substr(starts[number - 1], end - starts[number - 1]);
}

size_t countCharacters(std::string_view utf8) { return utf8.size() - std::ranges::count_if(utf8, isContinuationByte); }

}  // namespace poly8
