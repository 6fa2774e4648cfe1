// GNU Make reads a name in three steps, each with its own way of quoting: it expands variables, splits the rule into
// names, and matches wildcards. A name is spelled by undoing these, last first:
//
//     a*.p8     ->  a\*.p8              not a wildcard
//     my a.p8   ->  my\ a.p8            one name
//     $a=1.p8   ->  $$a$(strip =)1.p8   not a variable, and not an assignment
#include "driver/reports/make_rules.hpp"

#include <set>
#include <string_view>

namespace poly8::driver {
namespace {

// Of the rule's colon.
enum class Side : bool { Target, Prerequisite };

constexpr std::string_view kWildcards = "*?[";

bool isOneOf(char character, std::string_view set) { return set.find(character) != std::string_view::npos; }

// Whether no quoting at all protects the character at that place.
bool hasNoSpelling(std::string_view path, size_t at) {
    const bool isControl = static_cast<unsigned char>(path[at]) < ' ';

    // Make drops a leading `./`, and then takes a `~` for a home folder.
    const bool startsHome = path[at] == '~' && path.find_first_not_of("./") == at;

    // At the end, these would continue the line, name an archive's member, group the targets, or be dropped.
    const bool isBadEnd = at + 1 == path.size() && isOneOf(path[at], "\\)& ");
    return isControl || startsHome || isBadEnd;
}

// A pattern of wildcards that matches the path. `?` stands in for what has no spelling: at worst it matches a second
// file, and a build runs too often.
std::string asPattern(std::string_view path) {
    std::string pattern;
    bool hasWildcards = false;
    for (size_t at = 0; at < path.size(); ++at) {
        if (hasNoSpelling(path, at)) {
            pattern += '?';
        } else {
            if (isOneOf(path[at], kWildcards) || path[at] == '\\') pattern += '\\';
            pattern += path[at];
        }
        hasWildcards = hasWildcards || isOneOf(pattern.back(), kWildcards);
    }

    // Make matches only a name that has a wildcard, escaped or not, so in any other a backslash is itself.
    return hasWildcards ? pattern : std::string(path);
}

std::string spell(std::string_view path, Side side) {
    // `%` makes a target a pattern rule, and `|` starts the order-only prerequisites. On the other side, a backslash
    // before either would stay in the name.
    const std::string_view separators = side == Side::Target ? " #:;%" : " #:;|";

    std::string result;
    size_t backslashes = 0;  // just before this character
    for (const char character : asPattern(path)) {
        // Make halves the backslashes in front of a separator, so those are doubled, and one more quotes it.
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
    // Each input also gets an empty rule, as with GCC's -MP, so that Make goes on when one has been removed.
    std::string rule = spell(image, Side::Target) + ":";
    std::string emptyRules;
    for (const std::string& input : std::set(inputs.begin(), inputs.end())) {
        rule += " " + spell(input, Side::Prerequisite);
        emptyRules += spell(input, Side::Target) + ":\n";
    }
    return rule + "\n" + emptyRules;
}

}  // namespace poly8::driver
