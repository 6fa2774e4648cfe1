// Numbers as the bytes of a file's header. Each function keeps the value's lowest `size` bytes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

namespace poly8::formats {

inline std::string littleEndian(uint64_t value, size_t size) {
    std::string bytes;
    for (size_t at = 0; at < size; ++at) bytes += static_cast<char>(value >> (8 * at));
    return bytes;
}

inline std::string bigEndian(uint64_t value, size_t size) {
    std::string bytes = littleEndian(value, size);
    std::ranges::reverse(bytes);
    return bytes;
}

}  // namespace poly8::formats
