// The standard code pages come from iconv. The home computers' character sets are runs of glyphs, in which U+FFFD
// stands for a glyph that Unicode lacks; U+F1xx are the private code points that PETSCII fonts use for those.
#include "frontend/sema/encoding.hpp"

#include <iconv.h>

#include <array>
#include <bit>
#include <span>

#include "frontend/syntax/ast.hpp"

namespace poly8::sema {
namespace {

constexpr std::array<std::string_view, 9> kNames = {"petscii", "sc",    "iso",  "iso5", "iso16",
                                                    "atascii", "cp437", "kata", "c64os"};

struct Run {
    uint8_t firstCode;
    std::u32string_view glyphs;
};

// The first run that holds a glyph wins, so the lowercase set comes before the uppercase set's graphics. PETSCII has
// each graphic twice; these are the codes that Prog8 programs expect.
constexpr Run kPetscii[] = {
    {0x20, U" !\"#$%&'()*+,-./0123456789:;<=>?@abcdefghijklmnopqrstuvwxyz[£]↑←"},
    {0xff, U"▒"},
    {0xbf, U"▚"},
    {0xc0, U"─ABCDEFGHIJKLMNOPQRSTUVWXYZ┼\uf12e│▒\uf139"},
    {0xe0, U"\u00a0▌▄▔▁▏▒▕\uf12f\uf13a\uf130├▗└┐▂┌┴┬┤▎▍\uf131\uf132\uf133▃✓▖▝┘▘"},
    {0xff, U"π"},
    {0xc1, U"♠\uf13c\uf13b\uf122\uf123\uf124\uf126\uf128╮╰╯\uf12a╲╱\uf12b\uf12c●\uf125♥\uf127╭╳○♣\uf129♦"},
    {0xdf, U"◥"},
    {0xe9, U"◤"},
    {0xfa, U"\uf12d"},
};

constexpr Run kPetsciiControls[] = {
    {0x0d, U"\n\x0e"},
    {0x0d, U"\r"},
    {0x05, U"\uf100\ufffd\ufffd\uf118\uf119"},
    {0x9d, U"\uf11d\uf10e\uf10f"},
    {0x11, U"\uf11c\uf11a\uf120\x7f"},
    {0x1c, U"\uf101\ufffd\uf102\uf103"},
    {0x81, U"\uf104\ufffd\ufffd\ufffd\uf110\uf112\uf114\uf116\uf111\uf113\uf115\uf117\ufffd\x0f"},
    {0x90, U"\uf105\uf11e\uf11b\f\uf121\uf106\uf107\uf108\uf109\uf10a\uf10b\uf10c\uf10d"},
};

constexpr Run kAtascii[] = {
    {0x00, U"♥├\uf130┘┤┐╱╲◢▗◣▝▘\uf132▂▖♣┌─┼•▄▎┬┴▌└\x1b"},
    {0x20, U" !\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_"},
    {0x60, U"♦abcdefghijklmnopqrstuvwxyz♠|\f\b\t"},
    {0x9b, U"\n"},
    {0x9b, U"\r"},
    {0xfd, U"\a\x7f"},
};

constexpr Run kC64os[] = {
    {0x0d, U"\n"},
    {0x0d, U"\r"},
    {0x00, U"@abcdefghijklmnopqrstuvwxyz[\\]^_ !\"#$%&'()*+,-./0123456789:;<=>?`ABCDEFGHIJKLMNOPQRSTUVWXYZ{|}~"},
    {0x60, U"\u00a0\ufffd↑↓←→⌚↻…▧☐☑\ufffd\ufffd\ufffd\ufffd©✓≡\ufffd\ufffd\ufffd⦀"},
    {0xef, U"⇧"},
};

// The IBM PC shows these where ASCII has control characters.
constexpr Run kCp437Symbols[] = {{0x01, U"☺☻♥♦♣♠•◘○◙♂♀♪♫☼►◄↕‼¶§▬↨↑↓→←∟↔▲▼"}, {0x7f, U"⌂"}};

// JIS X 0201 has only half-width katakana. Full-width katakana and hiragana take the same codes.
constexpr Run kKatakana[] = {
    {0xa1, U"｡｢｣､･ｦｧｨｩｪｫｬｭｮｯｰｱｲｳｴｵｶｷｸｹｺｻｼｽｾｿﾀﾁﾂﾃﾄﾅﾆﾇﾈﾉﾊﾋﾌﾍﾎﾏﾐﾑﾒﾓﾔﾕﾖﾗﾘﾙﾚﾛﾜﾝﾞﾟ"},
    {0xa1,
     U"。「」、・ヲァィゥェォャュョッーアイウエオカキクケコサシスセソタチツテト"
     U"ナニヌネノハヒフヘホマミムメモヤユヨラリルレロワン゛゜"},
    {0x5c, U"¥"},
    {0x7e, U"‾"},
    {0xa0, U"\u00a0"},
    {0xe3, U"♥♦♣♠"},
    {0xea, U"大中小百千万♪土金木水火月日時分秒年円人生〒"},
};

// A voiced kana is the plain one, a fixed distance before it in Unicode, and a mark.
struct Voicing {
    std::u32string_view kana;
    char32_t distance;
    char mark;
};

constexpr Voicing kVoicings[] = {
    {U"ガギグゲゴザジズゼゾダヂヅデドバビブベボ", 1, '\xde'},
    {U"パピプペポ", 2, '\xdf'},
    {U"ヴ", U'ヴ' - U'ウ', '\xde'},
};

std::optional<uint8_t> lookUp(std::span<const Run> runs, char32_t character) {
    if (character == U'\ufffd') return std::nullopt;
    for (const Run& run : runs)
        if (const size_t at = run.glyphs.find(character); at != std::u32string_view::npos) return run.firstCode + at;
    return std::nullopt;
}

// Empty if the character set lacks the character.
std::string convert(char32_t character, const char* characterSet) {
    iconv_t converter = iconv_open(characterSet, std::endian::native == std::endian::little ? "UTF-32LE" : "UTF-32BE");
    if (converter == reinterpret_cast<iconv_t>(-1)) return {};
    std::array<char, 4> converted{};
    char* in = reinterpret_cast<char*>(&character);
    char* out = converted.data();
    size_t inLeft = sizeof character;
    size_t outLeft = converted.size();
    iconv(converter, &in, &inLeft, &out, &outLeft);
    iconv_close(converter);
    return {converted.data(), out};
}

std::optional<uint8_t> inCodePage(char32_t character, const char* codePage) {
    if (character < 0x80) return character;
    const std::string converted = convert(character, codePage);
    if (converted.empty()) return std::nullopt;
    return converted[0];
}

std::optional<uint8_t> petsciiGlyph(char32_t character) {
    constexpr std::u32string_view kMissing = U"^_{}|\\";
    constexpr std::u32string_view kLookalikes = U"↑▁┤├│╲";
    if (const size_t at = kMissing.find(character); at != std::u32string_view::npos) character = kLookalikes[at];
    return lookUp(kPetscii, character);
}

std::optional<uint8_t> screencode(char32_t character) {
    if (character == U'\n' || character == U'\r') return 0x8d;
    if (character == U'▒') return 0x66;
    if (character == U'π') return 0x5e;
    const std::optional<uint8_t> petscii = petsciiGlyph(character);
    if (!petscii || *petscii < 0x40) return petscii;
    return *petscii - (*petscii < 0xc0 ? 0x40 : 0x80);
}

std::optional<uint8_t> singleByte(char32_t character, Encoding encoding) {
    switch (encoding) {
        case Encoding::Petscii:
            if (const auto glyph = petsciiGlyph(character)) return glyph;
            return lookUp(kPetsciiControls, character);
        case Encoding::Screencodes: return screencode(character);
        case Encoding::Iso: return inCodePage(character, "ISO-8859-15");
        case Encoding::Iso5: return inCodePage(character, "ISO-8859-5");
        case Encoding::Iso16: return inCodePage(character, "ISO-8859-16");
        case Encoding::Atascii: return lookUp(kAtascii, character);
        case Encoding::Cp437:
            if (const auto symbol = lookUp(kCp437Symbols, character)) return symbol;
            return inCodePage(character, "CP437");
        case Encoding::Katakana:
            if (character < 0x80) return character;
            return lookUp(kKatakana, character);
        case Encoding::C64os: return lookUp(kC64os, character);
    }
    return std::nullopt;
}

}  // namespace

std::optional<Encoding> encodingNamed(std::string_view name) {
    for (size_t i = 0; i < kNames.size(); i++)
        if (kNames[i] == name) return static_cast<Encoding>(i);
    return std::nullopt;
}

std::string encodingNames() {
    std::string list;
    for (const std::string_view name : kNames) list.append(list.empty() ? "" : ", ").append(name);
    return list;
}

bool encode(char32_t character, Encoding encoding, uint8_t newline, std::string& bytes) {
    if (character == 0 || character >= ast::kRawByte) {
        bytes += static_cast<char>(character);
        return true;
    }
    const bool newlineVaries = encoding == Encoding::Iso || encoding == Encoding::Iso5 || encoding == Encoding::Iso16 ||
                               encoding == Encoding::Katakana;
    if (character == U'\n' && newlineVaries) character = newline;
    if (encoding == Encoding::Katakana) {
        if (character >= U'ぁ' && character <= U'ゔ') character += U'ァ' - U'ぁ';
        for (const Voicing& voicing : kVoicings) {
            if (voicing.kana.find(character) == std::u32string_view::npos) continue;
            encode(character - voicing.distance, encoding, newline, bytes);
            bytes += voicing.mark;
            return true;
        }
    }
    const std::optional<uint8_t> code = singleByte(character, encoding);
    if (code) bytes += static_cast<char>(*code);
    return code.has_value();
}

std::string toUtf8(char32_t character) { return convert(character, "UTF-8"); }

}  // namespace poly8::sema
