// PETSCII is taken in its lower-case character set. That has the small letters where ASCII has the capitals, and the
// capitals twice, at $61 and at $c1. Digits and most punctuation are as in ASCII.
#include "simulator/terminal.hpp"

#include <string>

#include "support/host/latin9.hpp"

namespace poly8::simulator {
namespace {

constexpr uint8_t kSmallA = 0x41;
constexpr uint8_t kCapitalA = 0xc1;  // as the keyboard gives it
constexpr uint8_t kOtherCapitalA = 0x61;
constexpr int kLetters = 26;

// Graphics and control codes print nothing.
std::string fromPetscii(uint8_t code) {
    if (code == kReturnKey) return "\n";

    const auto isLetterFrom = [code](uint8_t first) { return code >= first && code < first + kLetters; };
    if (isLetterFrom(kSmallA)) return {static_cast<char>('a' + code - kSmallA)};
    if (isLetterFrom(kCapitalA)) return {static_cast<char>('A' + code - kCapitalA)};
    if (isLetterFrom(kOtherCapitalA)) return {static_cast<char>('A' + code - kOtherCapitalA)};
    return code >= ' ' && code <= ']' ? std::string{static_cast<char>(code)} : "";
}

uint8_t toPetscii(int character) {
    if (character >= 'a' && character <= 'z') return kSmallA + (character - 'a');
    if (character >= 'A' && character <= 'Z') return kCapitalA + (character - 'A');
    return character;
}

}  // namespace

void Terminal::print(uint8_t code) const {
    if (petscii)
        console.write(fromPetscii(code));
    else
        console.write(latin9ToUtf8(code == kReturnKey ? '\n' : code));
}

std::optional<uint8_t> Terminal::readKey() const {
    const int character = console.read();
    if (character < 0) return std::nullopt;
    if (character == '\n' && hasReturnKey) return kReturnKey;
    return petscii ? toPetscii(character) : static_cast<uint8_t>(character);
}

}  // namespace poly8::simulator
