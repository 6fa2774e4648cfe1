#include "machine/properties.hpp"

#include <algorithm>

namespace poly8 {
namespace {

constexpr std::string_view kBlanks = " \t\f";

class Reader {
public:
    Reader(FileId file, std::string_view text) : file(file), text(text) {}

    std::map<std::string, Property, std::less<>> read() {
        std::map<std::string, Property, std::less<>> properties;
        for (skip(" \t\f\n"); at < text.size(); skip(" \t\f\n")) {
            if (text[at] == '#' || text[at] == '!' || text[at] == ';') {
                skipTo("\n");
                continue;
            }
            const uint32_t keyStart = at;
            skipTo(" \t\f\n=:");
            Property& property = properties[std::string(text.substr(keyStart, at - keyStart))];
            property.keySpan = {file, keyStart, at};
            skip(kBlanks);
            if (at < text.size() && (text[at] == '=' || text[at] == ':')) ++at;
            skip(kBlanks);
            const uint32_t valueStart = at;
            property.value = value();
            property.valueSpan = {file, valueStart, at};
        }
        return properties;
    }

private:
    void skip(std::string_view these) { at = std::min(text.find_first_not_of(these, at), text.size()); }
    void skipTo(std::string_view these) { at = std::min(text.find_first_of(these, at), text.size()); }

    std::string value() {
        std::string result;
        while (at < text.size() && text[at] != '\n') {
            const char character = text[at++];
            if (character != '\\' || at == text.size()) {
                result += character;
                continue;
            }
            const char escaped = text[at++];
            if (escaped == '\n')
                skip(kBlanks);
            else
                result += escaped == 'n' ? '\n' : escaped == 't' ? '\t' : escaped;
        }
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
