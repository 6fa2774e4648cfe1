#include "frontend/base/source.hpp"

#include <algorithm>

namespace poly8 {

FileId Sources::add(std::string name, std::string text, bool isLibrary) {
    std::vector<uint32_t> starts{0};
    for (size_t at = text.find('\n'); at != std::string::npos; at = text.find('\n', at + 1)) starts.push_back(at + 1);
    const auto id = static_cast<FileId>(byId.size());
    byId.push_back(&files.emplace_back(SourceFile{std::move(name), std::move(text), isLibrary, std::move(starts), id}));
    return id;
}

FileId Sources::view(FileId id) {
    byId.push_back(&file(id));
    return static_cast<FileId>(byId.size() - 1);
}

std::string_view Sources::text(Span span) const {
    return std::string_view(file(span.file).text).substr(span.begin, span.end - span.begin);
}

Position Sources::position(Span span) const {
    const std::vector<uint32_t>& starts = file(span.file).lineStarts;
    const auto next = std::ranges::upper_bound(starts, span.begin);
    const size_t before = countCharacters(text({span.file, next[-1], span.begin}));
    return {static_cast<uint32_t>(next - starts.begin()), static_cast<uint32_t>(before + 1)};
}

std::string_view Sources::line(FileId id, uint32_t number) const {
    const std::string_view rest = std::string_view(file(id).text).substr(file(id).lineStarts[number - 1]);
    return rest.substr(0, rest.find('\n'));
}

size_t countCharacters(std::string_view utf8) {
    return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace poly8
