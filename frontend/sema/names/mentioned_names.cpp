// Assembly is not parsed here. It is cut into words, mnemonics and comments included, and each word is stripped of what
// the compiler adds to a name: `lda p8v_table_lsb,y` mentions `lda`, `table_lsb`, `table` and `y`.
#include "frontend/sema/names/mentioned_names.hpp"

#include <algorithm>
#include <cctype>

namespace poly8::sema {
namespace {

// Every byte of a UTF-8 sequence counts, since names may have letters of any alphabet.
bool isNamePart(char character) {
    const auto byte = static_cast<unsigned char>(character);
    return std::isalnum(byte) != 0 || byte == '_' || byte >= 0x80;
}

// A prefix is "p8", a letter for the kind of symbol, and an underscore.
std::string_view withoutPrefix(std::string_view word) {
    constexpr size_t kPrefixLength = 4;
    const bool hasPrefix = word.size() > kPrefixLength && word.starts_with("p8") && word[kPrefixLength - 1] == '_';
    return hasPrefix ? word.substr(kPrefixLength) : word;
}

}  // namespace

void MentionedNames::addAssembly(std::string_view text) {
    for (auto end = text.begin(); end != text.end();) {
        const auto begin = std::find_if(end, text.end(), isNamePart);
        end = std::find_if_not(begin, text.end(), isNamePart);

        const std::string_view word = withoutPrefix(std::string_view(begin, end));
        words.insert(word);

        // The two halves of a split array.
        for (const std::string_view suffix : {"_lsb", "_msb"})
            if (word.ends_with(suffix)) words.insert(word.substr(0, word.size() - suffix.size()));
    }
}

}  // namespace poly8::sema
