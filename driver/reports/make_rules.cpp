// Make reads a name in three steps, each with its own way of quoting: it expands variables, splits the rule into
// names, and matches wildcards. A name is spelled by undoing these, last first.
#include "driver/reports/make_rules.hpp"

#include <set>
#include <string_view>

namespace poly8::driver {
namespace {

enum class Side : bool { Target, Prerequisite };

bool isOneOf(char character, std::string_view set) { return set.find(character) != std::string_view::npos; }

// No quoting protects these: a tab or a line end, the `~` of a home folder, and a last character that would continue
// the line, name an archive's member or group the targets.
bool hasNoSpelling(std::string_view path, size_t at) {
    const bool isControl = static_cast<unsigned char>(path[at]) < ' ';
    const bool startsHome = path[at] == '~' && path.find_first_not_of("./") == at;
    const bool isBadEnd = at + 1 == path.size() && isOneOf(path[at], "\\)& ");
    return isControl || startsHome || isBadEnd;
}

// The wildcard `?` stands in for what has no spelling. At worst it matches a second file, and a build runs too often.
std::string asPattern(std::string_view path) {
    std::string pattern;
    bool hasWildcards = false;
    for (size_t at = 0; at < path.size(); ++at) {
        if (hasNoSpelling(path, at)) {
            pattern += '?';
        } else {
            if (isOneOf(path[at], "*?[\\")) pattern += '\\';
            pattern += path[at];
        }
        hasWildcards = hasWildcards || isOneOf(pattern.back(), "*?[");
    }

    // Make matches only a name that has a wildcard, so in any other a backslash is itself.
    return hasWildcards ? pattern : std::string(path);
}

std::string spell(std::string_view path, Side side) {
    const std::string_view separators = side == Side::Target ? " #:;%" : " #:;|";
    std::string result;
    size_t backslashes = 0;  // just before this character; they count double in front of a separator
    for (const char character : asPattern(path)) {
        std::string piece(1, character);
        if (isOneOf(character, separators)) piece.insert(0, backslashes + 1, '\\');
        if (character == '$') piece = "$$";

        // An assignment or a recipe is looked for before variables are expanded, so a function call hides its sign.
        result += isOneOf(character, "=;") ? "$(strip " + piece + ")" : piece;
        backslashes = character == '\\' ? backslashes + 1 : 0;
    }
    return result;
}

}  // namespace

std::string makeRules(const std::string& image, const std::vector<std::string>& inputs) {
    std::string rule = spell(image, Side::Target) + ":";
    std::string others;  // a rule for each input, so that Make goes on when one has been removed
    for (const std::string& input : std::set(inputs.begin(), inputs.end())) {
        rule += " " + spell(input, Side::Prerequisite);
        others += spell(input, Side::Target) + ":\n";
    }
    return rule + "\n" + others;
}

}  // namespace poly8::driver
