// A reader in one pass, which keeps the span of each key and value so that errors can point at them. No text is
// malformed: a line of prose reads as its first word with a value, and whoever knows the keys reports it.
#include "machine/properties.hpp"

#include <algorithm>

namespace poly8 {
namespace {

constexpr std::string_view kBlanks = " \t\f";
constexpr std::string_view kBlanksAndLineEnd = " \t\f\n";
constexpr std::string_view kKeyEnds = " \t\f\n=:";
constexpr std::string_view kSeparators = "=:";

// Java has only the first two. Those who write assembly reach for the third.
constexpr std::string_view kCommentStarts = "#!;";

char unescape(char escaped) {
    switch (escaped) {
        case 'n': return '\n';
        case 't': return '\t';
        default: return escaped;
    }
}

class Reader {
public:
    Reader(FileId file, std::string_view text) : file(file), text(text) {}

    std::map<std::string, Property, std::less<>> read() {
        std::map<std::string, Property, std::less<>> properties;
        for (skip(kBlanksAndLineEnd); at < text.size(); skip(kBlanksAndLineEnd)) {
            if (isAt(kCommentStarts)) {
                skipTo("\n");
                continue;
            }

            const uint32_t keyStart = at;
            skipTo(kKeyEnds);
            Property& property = properties[std::string(text.substr(keyStart, at - keyStart))];
            property.keySpan = {file, keyStart, at};

            // `key = value`, `key: value` and `key value` are all the same.
            skip(kBlanks);
            if (isAt(kSeparators)) ++at;
            skip(kBlanks);

            const uint32_t valueStart = at;
            property.value = readValue();
            property.valueSpan = {file, valueStart, at};
        }
        return properties;
    }

private:
    bool isAt(std::string_view these) const { return at < text.size() && these.find(text[at]) != these.npos; }
    void skip(std::string_view these) { at = std::min(text.find_first_not_of(these, at), text.size()); }
    void skipTo(std::string_view these) { at = std::min(text.find_first_of(these, at), text.size()); }

    std::string readValue() {
        std::string result;
        while (at < text.size() && text[at] != '\n') {
            const char character = text[at++];
            if (character != '\\' || at == text.size()) {
                result += character;
                continue;
            }

            // A backslash at the end of a line continues the value, and the next line's indentation is not part of it.
            const char escaped = text[at++];
            if (escaped == '\n')
                skip(kBlanks);
            else
                result += unescape(escaped);
        }

        // Java keeps the blanks at the end, but nobody can see them, so nobody means them.
        result.erase(result.find_last_not_of(kBlanks) + 1);
        return result;
    }

    FileId file;
    std::string_view text;
    uint32_t at = 0;
};

}  // namespace

std::map<std::string, Property, std::less<>> readProperties(FileId file, const Sources& sources) {
    return Reader(file, sources.file(file).text).read();
}

}  // namespace poly8
