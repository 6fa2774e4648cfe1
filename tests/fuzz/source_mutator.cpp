// Changed bytes seldom get past the parser. So most mutations put a token in the place of another of its kind, put
// a word such as `ref` before one, or move a line, which leaves programs that are well formed and subtly wrong.
#include <algorithm>
#include <cctype>
#include <cstdint>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t maxSize);

namespace {

using Pieces = std::vector<std::string_view>;

constexpr std::string_view kTypes[] = {"ubyte",       "byte",
                                       "uword",       "word",
                                       "long",        "bool",
                                       "float",       "str",
                                       "pointer",     "^^ubyte",
                                       "ubyte[]",     "word[2]",
                                       "T",           "ulong",
                                       "ref ubyte",   "const ref word",
                                       "const ubyte", "T[]",
                                       "T[N]",        "word[300]",
                                       "ubyte[2][2]", "sub(ubyte) -> bool",
                                       "fixed.q8"};
constexpr std::string_view kValues[] = {"0",
                                        "1",
                                        "-1",
                                        "255",
                                        "256",
                                        "65535",
                                        "$80000000",
                                        "2.5",
                                        "true",
                                        "\"\"",
                                        "'a'",
                                        "[]",
                                        "[1, 2]",
                                        "&main",
                                        "4294967295",
                                        "[[1, 2], 3]",
                                        "[n for n in 0 to 3]",
                                        "target.name",
                                        "setting(\"N\", 1)",
                                        "slice([1, 2], 0, 1)"};
constexpr std::string_view kPrefixes[] = {"ref ", "const ",   "const ref ", "&",        "&&",
                                          "%if ", "%assert ", "slice",      "@nosplit "};
constexpr std::string_view kSigns[] = {"+", "-", "*",  "/", "%",     "<<",   ">>",
                                       "&", "|", "==", "<", " and ", " in ", " to "};

bool isWordPart(unsigned char character) {
    return std::isalnum(character) != 0 || character == '_' || character == '$';
}

Pieces tokensOf(std::string_view text) {
    Pieces tokens;
    for (; !text.empty(); text.remove_prefix(tokens.back().size()))
        tokens.push_back(
            text.substr(0, std::max<size_t>(1, std::ranges::find_if_not(text, isWordPart) - text.begin())));
    return tokens;
}

Pieces linesOf(std::string_view text) {
    Pieces lines;
    for (; !text.empty(); text.remove_prefix(lines.back().size()))
        lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    return lines;
}

void replaceToken(Pieces& tokens, std::minstd_rand& random) {
    const auto anyOf = [&](std::span<const std::string_view> choices) { return choices[random() % choices.size()]; };
    for (int attempt = 0; attempt < 20; ++attempt) {
        std::string_view& token = tokens[random() % tokens.size()];
        const std::string_view other = anyOf(tokens);
        if (std::ranges::count(kTypes, token) != 0)
            token = anyOf(kTypes);
        else if (std::ranges::count(kSigns, token) != 0)
            token = anyOf(kSigns);
        else if (isWordPart(token[0]) && isWordPart(other[0]))
            token = random() % 3 == 0 ? anyOf(kValues) : other;
        else
            continue;
        return;
    }
}

void prefixToken(Pieces& tokens, std::minstd_rand& random) {
    const auto word = std::find_if(tokens.begin() + random() % tokens.size(), tokens.end(),
                                   [](std::string_view token) { return isWordPart(token[0]); });
    tokens.insert(word, kPrefixes[random() % std::size(kPrefixes)]);
}

void moveLine(Pieces& lines, std::minstd_rand& random) {
    std::string_view& line = lines[random() % lines.size()];
    const std::string_view moved = random() % 2 == 0 ? line : std::exchange(line, {});
    if (random() % 3 != 0) lines.insert(lines.begin() + random() % lines.size(), moved);
}

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t maxSize, unsigned seed) {
    std::minstd_rand random(seed);
    const unsigned way = random() % 8;
    if (size == 0 || way == 0) return LLVMFuzzerMutate(data, size, maxSize);
    const std::string text(data, data + size);
    Pieces pieces = way < 3 ? linesOf(text) : tokensOf(text);
    (way < 3 ? moveLine : way == 3 ? prefixToken : replaceToken)(pieces, random);
    std::string mutated;
    for (const std::string_view piece : pieces) mutated += piece;
    return mutated.copy(reinterpret_cast<char*>(data), maxSize);
}
