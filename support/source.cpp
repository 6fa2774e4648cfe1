#include "support/source.hpp"

#include <algorithm>

namespace poly8 {

FileId Sources::add(std::string name, std::string text, bool isLibrary) {
    SourceFile& file =
        files.emplace_back(SourceFile{std::move(name), std::move(text), isLibrary, FileId(byId.size()), {0}});
    for (size_t at = file.text.find('\n'); at != std::string::npos; at = file.text.find('\n', at + 1))
        file.lineStarts.push_back(at + 1);
    // The library is large and its lines are short, so its characters are counted when a position is asked for.
    for (size_t at = 0; !isLibrary && at < file.text.size(); ++at)
        if ((file.text[at] & 0xc0) == 0x80) file.continuations.push_back(at);
    byId.push_back(&file);
    return file.id;
}

FileId Sources::view(FileId id) {
    byId.push_back(&file(id));
    return static_cast<FileId>(byId.size() - 1);
}

std::string_view Sources::text(Span span) const {
    return std::string_view(file(span.file).text).substr(span.begin, span.end - span.begin);
}

Position Sources::position(Span span) const {
    const SourceFile& source = file(span.file);
    const auto next = std::ranges::upper_bound(source.lineStarts, span.begin);
    const auto characters = [&](uint32_t bytes) {
        return bytes - (std::ranges::lower_bound(source.continuations, bytes) - source.continuations.begin());
    };
    const size_t before = source.isLibrary ? countCharacters(text({span.file, next[-1], span.begin}))
                                           : characters(span.begin) - characters(next[-1]);
    return {static_cast<uint32_t>(next - source.lineStarts.begin()), static_cast<uint32_t>(before + 1)};
}

std::string_view Sources::line(FileId id, uint32_t number) const {
    const std::vector<uint32_t>& starts = file(id).lineStarts;
    const size_t end = number < starts.size() ? starts[number] - 1 : file(id).text.size();
    return std::string_view(file(id).text).substr(starts[number - 1], end - starts[number - 1]);
}

size_t countCharacters(std::string_view utf8) {
    return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace poly8
