// The templates are poly8's own, so a missing file or key is a fault of poly8's, and needs no message for users.
#include "driver/reports/resources.hpp"

#include <algorithm>

namespace poly8::driver {

std::string_view resource(std::string_view path) {
    return std::ranges::find(resources(), path, &EmbeddedFile::path)->text;
}

std::string filledIn(std::string_view pattern, const std::map<std::string_view, std::string>& values) {
    std::string result;
    for (size_t open = pattern.find("{{"); open != std::string_view::npos; open = pattern.find("{{")) {
        const size_t close = pattern.find("}}", open);
        result += pattern.substr(0, open);
        result += values.at(pattern.substr(open + 2, close - open - 2));
        pattern.remove_prefix(close + 2);
    }
    return result += pattern;
}

}  // namespace poly8::driver
