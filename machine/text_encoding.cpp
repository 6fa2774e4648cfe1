// The standard code pages come from iconv. The home computers' character sets are tables of runs: the glyphs of
// consecutive codes, written as a string. In a run, U+FFFD fills the place of a code that no character selects, and
// U+F1xx are the private code points that PETSCII fonts use for the glyphs and control codes that Unicode lacks.
#include "machine/text_encoding.hpp"

#include <iconv.h>

#include <array>
#include <bit>
#include <span>

namespace poly8 {
namespace {

struct NamedEncoding {
    std::string_view name;
    TextEncoding encoding;
};

constexpr NamedEncoding kEncodings[] = {
    {"petscii", TextEncoding::Petscii}, {"sc", TextEncoding::Screencodes}, {"iso", TextEncoding::Iso},
    {"iso5", TextEncoding::Iso5},       {"iso16", TextEncoding::Iso16},    {"atascii", TextEncoding::Atascii},
    {"cp437", TextEncoding::Cp437},     {"kata", TextEncoding::Katakana},  {"c64os", TextEncoding::C64os},
};

// `glyphs[i]` has the code `firstCode + i`. Runs may overlap, which gives two characters one code.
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

// Colours, cursor movements and function keys. They can be printed, but have no screen code.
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

// A voiced kana takes two bytes: the plain kana, which lies `distance` before it in Unicode, and a mark. ガ is カ and
// ゛.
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

// One character through iconv. Empty if the character set lacks it.
std::string convert(char32_t character, const char* characterSet) {
    iconv_t converter = iconv_open(characterSet, std::endian::native == std::endian::little ? "UTF-32LE" : "UTF-32BE");
    if (converter == reinterpret_cast<iconv_t>(-1)) return {};

    std::array<char, 4> converted{};  // room for the longest UTF-8 sequence
    char* in = reinterpret_cast<char*>(&character);
    char* out = converted.data();
    size_t inLeft = sizeof character;
    size_t outLeft = converted.size();
    iconv(converter, &in, &inLeft, &out, &outLeft);
    iconv_close(converter);
    return {converted.data(), out};
}

std::optional<uint8_t> inCodePage(char32_t character, const char* codePage) {
    if (character < 0x80) return character;  // every one of these code pages extends ASCII

    const std::string converted = convert(character, codePage);
    if (converted.empty()) return std::nullopt;
    return converted[0];
}

// PETSCII lacks six of ASCII's characters, so each stands for the glyph that looks most like it.
std::optional<uint8_t> petsciiGlyph(char32_t character) {
    constexpr std::u32string_view kMissing = U"^_{}|\\";
    constexpr std::u32string_view kLookalikes = U"↑▁┤├│╲";
    if (const size_t at = kMissing.find(character); at != std::u32string_view::npos) character = kLookalikes[at];
    return lookUp(kPetscii, character);
}

// A screen code is the glyph's position in the character ROM, which holds PETSCII's groups of 32 in another order.
std::optional<uint8_t> screencode(char32_t character) {
    // A new line has no glyph, and gets the code that the screen editor shows for it inside quotes. The other two have
    // the PETSCII code $ff, which lies outside the order of the groups.
    if (character == U'\n' || character == U'\r') return 0x8d;
    if (character == U'▒') return 0x66;
    if (character == U'π') return 0x5e;

    // $20-$3f stay, $40-$bf move down by $40, and $c0-$ff by $80.
    const std::optional<uint8_t> petscii = petsciiGlyph(character);
    if (!petscii || *petscii < 0x40) return petscii;
    return *petscii - (*petscii < 0xc0 ? 0x40 : 0x80);
}

std::optional<uint8_t> singleByte(char32_t character, TextEncoding encoding) {
    switch (encoding) {
        case TextEncoding::Petscii:
            if (const auto glyph = petsciiGlyph(character)) return glyph;
            return lookUp(kPetsciiControls, character);
        case TextEncoding::Screencodes: return screencode(character);
        case TextEncoding::Iso: return inCodePage(character, "ISO-8859-15");
        case TextEncoding::Iso5: return inCodePage(character, "ISO-8859-5");
        case TextEncoding::Iso16: return inCodePage(character, "ISO-8859-16");
        case TextEncoding::Atascii: return lookUp(kAtascii, character);
        case TextEncoding::Cp437:
            if (const auto symbol = lookUp(kCp437Symbols, character)) return symbol;
            return inCodePage(character, "CP437");
        case TextEncoding::Katakana:
            if (character < 0x80) return character;
            return lookUp(kKatakana, character);
        case TextEncoding::C64os: return lookUp(kC64os, character);
    }
    return std::nullopt;
}

// The encodings of a home computer have that machine's own code for a new line. Those that serve on any machine must
// use the code of the one that prints the text.
bool takesMachineNewline(TextEncoding encoding) {
    return encoding == TextEncoding::Iso || encoding == TextEncoding::Iso5 || encoding == TextEncoding::Iso16 ||
           encoding == TextEncoding::Katakana;
}

// Unicode has the hiragana in the same order as the katakana, a fixed distance before them.
char32_t hiraganaAsKatakana(char32_t character) {
    const bool isHiragana = character >= U'ぁ' && character <= U'ゔ';
    return isHiragana ? character + (U'ァ' - U'ぁ') : character;
}

}  // namespace

std::optional<TextEncoding> encodingNamed(std::string_view name) {
    for (const NamedEncoding& known : kEncodings)
        if (known.name == name) return known.encoding;
    return std::nullopt;
}

std::string encodingNames() {
    std::string list;
    for (const NamedEncoding& known : kEncodings) list.append(list.empty() ? "" : ", ").append(known.name);
    return list;
}

uint8_t newlineCode(const Machine& machine) {
    return encodingNamed(machine.encoding) == TextEncoding::Petscii ? '\r' : '\n';
}

bool encodeCharacter(char32_t character, TextEncoding encoding, uint8_t newline, std::string& bytes) {
    // Zero ends a string in every encoding, even in those that show a glyph for it.
    if (character == 0) {
        bytes += '\0';
        return true;
    }
    if (character == U'\n' && takesMachineNewline(encoding)) character = newline;

    if (encoding == TextEncoding::Katakana) {
        character = hiraganaAsKatakana(character);
        for (const Voicing& voicing : kVoicings) {
            if (voicing.kana.find(character) == std::u32string_view::npos) continue;
            encodeCharacter(character - voicing.distance, encoding, newline, bytes);
            bytes += voicing.mark;
            return true;
        }
    }

    const std::optional<uint8_t> code = singleByte(character, encoding);
    if (code) bytes += static_cast<char>(*code);
    return code.has_value();
}

std::string toUtf8(char32_t character) { return convert(character, "UTF-8"); }

}  // namespace poly8
