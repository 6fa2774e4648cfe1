// Converts between the host's UTF-8 and ISO 8859-15 (Latin-9), which is Prog8's encoding `iso`. The consoles of the VM
// and of the simulated boards speak it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace poly8 {

std::string latin9ToUtf8(uint8_t character);

// What the set lacks becomes a question mark.
std::string utf8ToLatin9(std::string_view text);

}  // namespace poly8
