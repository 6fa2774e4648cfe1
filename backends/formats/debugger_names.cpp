// All names are respelled first, and only then are the repeated ones numbered.
#include "backends/formats/debugger_names.hpp"

#include <fmt/core.h>

#include <cctype>
#include <unordered_map>
#include <unordered_set>

#include "support/text.hpp"

namespace poly8::formats {
namespace {

constexpr char32_t kLastAscii = 0x7f;

std::string inAscii(std::string_view name, std::string_view punctuation) {
    std::string result;
    while (!name.empty()) {
        const Character character = firstCharacter(name).value_or(Character{'_', 1});
        name.remove_prefix(character.size);
        if (character.code > kLastAscii) {
            result += fmt::format("_u{:04x}", static_cast<uint32_t>(character.code));
            continue;
        }

        const auto ascii = static_cast<char>(character.code);
        const bool isAllowed = std::isalnum(ascii) != 0 || punctuation.find(ascii) != std::string_view::npos;
        result += isAllowed ? ascii : '_';
    }
    return result;
}

}  // namespace

std::vector<std::string> debuggerNames(const std::vector<std::string>& names, std::string_view punctuation) {
    std::vector<std::string> result;
    result.reserve(names.size());
    for (const std::string& name : names) result.push_back(inAscii(name, punctuation));

    // All plain spellings are taken from the start, so that a second `loop` does not become a `loop_2` that exists.
    std::unordered_set<std::string> taken(result.begin(), result.end());
    std::unordered_map<std::string, uint32_t> lastNumber;
    for (std::string& name : result) {
        uint32_t& number = lastNumber[name];
        ++number;
        if (number == 1) continue;

        while (!taken.insert(fmt::format("{}_{}", name, number)).second) ++number;
        name += fmt::format("_{}", number);
    }
    return result;
}

}  // namespace poly8::formats
