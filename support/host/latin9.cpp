// The C library's iconv does the work. ASCII is the same in both encodings, so a program that prints nothing else never
// makes it load its tables.
#include "support/host/latin9.hpp"

#include <iconv.h>

#include "support/internal_error.hpp"

namespace poly8 {
namespace {

// The euro sign is one byte of Latin-9 and three of UTF-8. Nothing grows more.
constexpr size_t kMostGrowth = 3;

std::string convert(std::string text, const char* from, const char* to) {
    iconv_t converter = iconv_open(to, from);
    ensure(reinterpret_cast<intptr_t>(converter) != -1, "the C library does not convert ISO 8859-15");

    std::string result(kMostGrowth * text.size(), 0);
    char* input = text.data();
    char* output = result.data();
    size_t inputLeft = text.size();
    size_t outputLeft = result.size();
    iconv(converter, &input, &inputLeft, &output, &outputLeft);
    iconv_close(converter);
    result.resize(result.size() - outputLeft);

    // iconv stops at the first malformed character. One question mark stands for it and all that follows.
    return inputLeft == 0 ? result : result + '?';
}

}  // namespace

std::string latin9ToUtf8(uint8_t character) {
    std::string text(1, static_cast<char>(character));
    return character < 0x80 ? text : convert(text, "ISO-8859-15", "UTF-8");
}

std::string utf8ToLatin9(std::string_view text) { return convert(std::string(text), "UTF-8", "ISO-8859-15//TRANSLIT"); }

}  // namespace poly8
