// A name in braces, as in `.text "{clr}{white}hello"`, stands for a key of Commodore's keyboard, or for what that key
// does. Names that follow a pattern, such as "shift-a", are computed, and the others are in a table. A system test
// reads that table from this file, and compares every name in it with 64tass.
#include "backends/assembler/language/petscii.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace poly8::assembler {
namespace {

struct NamedCode {
    uint8_t code;
    std::string_view names;  // parted by bars
};

// clang-format off
constexpr NamedCode kNamedCodes[] = {
    {0x00, "control-@"}, {0x03, "stop"}, {0x05, "white|wht|control-2"}, {0x06, "control-left arrow"}, {0x07, "bell"},
    {0x08, "dish|up/lo lock on"}, {0x09, "ensh|tab|up/lo lock off"}, {0x0a, "lf"}, {0x0d, "cr|return"},
    {0x0e, "swlc|lower case"}, {0x11, "down"}, {0x12, "rvon|rvs on|reverse on|control-9"}, {0x13, "home"},
    {0x14, "del|delete"}, {0x1b, "esc|control-:"}, {0x1c, "red|control-3|control-pound"},
    {0x1d, "right|rght|control-;"}, {0x1e, "green|grn|control-6|control-up arrow"},
    {0x1f, "blue|blu|control-7|control-="}, {0x20, "space"}, {0x29, "cbm-9"}, {0x30, "cbm-0|shift-0"},
    {0x3c, "shift-,"}, {0x3e, "shift-."}, {0x3f, "shift-/"}, {0x5b, "shift-:"}, {0x5c, "pound"}, {0x5d, "shift-;"},
    {0x5e, "up arrow"}, {0x5f, "left arrow"}, {0x80, "f9"}, {0x81, "orange|orng|cbm-1"}, {0x82, "f10"}, {0x83, "run"},
    {0x84, "f11|help"}, {0x85, "f1"}, {0x86, "f3"}, {0x87, "f5"}, {0x88, "f7"}, {0x89, "f2"}, {0x8a, "f4"},
    {0x8b, "f6"}, {0x8c, "f8"}, {0x8d, "sret|shift return"}, {0x8e, "swuc|upper case"}, {0x8f, "f12"},
    {0x90, "black|blk|control-1"}, {0x91, "up"}, {0x92, "rvof|rvs off|reverse off|control-0"}, {0x93, "clear|clr"},
    {0x94, "insert|inst"}, {0x95, "brown|brn|cbm-2"}, {0x96, "lred|lt red|cbm-3"}, {0x97, "gray1|grey1|gry1|cbm-4"},
    {0x98, "gray2|grey2|gry2|cbm-5"}, {0x99, "lgrn|lt green|cbm-6"}, {0x9a, "lblu|lt blue|cbm-7"},
    {0x9b, "gray3|grey3|gry3|cbm-8"}, {0x9c, "purple|pur|control-5"}, {0x9d, "left"}, {0x9e, "yellow|yel|control-8"},
    {0x9f, "cyan|cyn|control-4"}, {0xa0, "shift-space"}, {0xa8, "cbm-pound"}, {0xa9, "shift-pound"},
    {0xba, "shift-@"}, {0xc0, "shift-*"}, {0xdb, "shift-+"}, {0xdc, "cbm--"}, {0xdd, "shift--"},
    {0xde, "cbm-^|shift-^|cbm-up arrow|shift-up arrow"}, {0xdf, "cbm-*"}, {0xff, "pi"},
};
// clang-format on

// The keys that give the graphic characters $a1, $a2 and so on when they are held with the Commodore key: "cbm-k" is
// $a1. A space marks a code that has its name in the table.
constexpr std::string_view kCommodoreKeys = "kit@g+m  nqdzspaerwhjlyuo fcxvb";

// A key that is held with a modifier, as in "shift-a".
std::optional<uint8_t> modifiedKey(std::string_view modifier, char key) {
    // Control and shift move the alphabet to another row of 32 codes. Shifted digits are `!` to `)`, as on the keys.
    const bool isLetter = key >= 'a' && key <= 'z';
    if (modifier == "control-" && isLetter) return 0x01 + (key - 'a');
    if (modifier == "shift-" && isLetter) return 0xc1 + (key - 'a');
    if (modifier == "shift-" && key >= '1' && key <= '9') return 0x21 + (key - '1');

    const size_t place = kCommodoreKeys.find(key);
    if (modifier == "cbm-" && key != ' ' && place != std::string_view::npos) return 0xa1 + place;
    return std::nullopt;
}

}  // namespace

std::optional<uint8_t> petsciiOf(char32_t character) {
    // PETSCII has its small letters where ASCII has capitals, at $41, and its capitals at $c1.
    if (character >= 'a' && character <= 'z') return character - 0x20;
    if (character >= 'A' && character <= 'Z') return character + 0x80;

    // The rest of ASCII keeps its code, even where Commodore's machines show another character for it.
    switch (character) {
        case U'£': return 0x5c;
        case U'↑': return 0x5e;
        case U'←': return 0x5f;
        case U'π': return 0xff;
        default: return character < 0x80 ? std::optional<uint8_t>(character) : std::nullopt;
    }
}

std::optional<uint8_t> petsciiNamed(std::string_view name) {
    if (name.empty()) return std::nullopt;

    // The search for a substring is only a quick test, which saves splitting nearly every row.
    for (const auto& [code, names] : kNamedCodes)
        if (names.find(name) != std::string_view::npos && std::ranges::count(split(names, '|'), name) != 0) return code;

    return modifiedKey(name.substr(0, name.size() - 1), name.back());
}

// They are $00-$1f and $80-$9f.
bool isControlCode(uint8_t petscii) { return (petscii & 0x7f) < 0x20; }

uint8_t toScreenCode(uint8_t petscii) {
    // Pi is the one exception to what follows: its code $ff is a second name for $de.
    constexpr uint8_t kPi = 0xff;
    constexpr uint8_t kPiOnScreen = 0x5e;
    if (petscii == kPi) return kPiOnScreen;

    // Both sets have the same rows of 32 characters, in another order. This is where each row of PETSCII starts among
    // the screen codes. The two rows of control codes become reversed characters, as the screen editor shows them.
    constexpr std::array<uint8_t, 8> kRowStarts = {0x80, 0x20, 0x00, 0x40, 0xc0, 0x60, 0x40, 0x60};
    constexpr int kRowLength = 32;
    return kRowStarts[petscii / kRowLength] + (petscii % kRowLength);
}

}  // namespace poly8::assembler
