// The screen and keyboard of a simulated 6502 machine, reduced to a stream of characters. It converts between the
// machine's character codes and the Console's text.
#pragma once

#include <cstdint>
#include <optional>

#include "support/host/console.hpp"

namespace poly8::simulator {

constexpr uint8_t kReturnKey = 13;

struct Terminal {
    Console& console;
    bool petscii;       // else the machine's characters are ISO 8859-15
    bool hasReturnKey;  // a line of input ends with kReturnKey, as under a KERNAL, instead of a line feed

    void print(uint8_t code) const;
    std::optional<uint8_t> readKey() const;  // null at the end of the input
};

}  // namespace poly8::simulator
