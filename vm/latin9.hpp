// The VM's character set, ISO 8859-15, to and from the host's UTF-8.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace poly8::vm {

std::string latin9ToUtf8(uint8_t character);

// What the set lacks becomes a question mark.
std::string utf8ToLatin9(std::string_view text);

}  // namespace poly8::vm
