// Where a generated program lies in its machine's memory, for the review page's picture.
#pragma once

#include <string>
#include <vector>

#include "driver/pipeline/compilation.hpp"

namespace poly8::driver {

enum class Content : uint8_t { Code, Data, Variables };  // Variables have no bytes in the image

struct MemoryPiece {
    std::string name;
    uint32_t start = 0;
    uint32_t size = 0;
    Content content = Content::Variables;
};

// One memory of the machine. Pieces are sorted by address, and overlap where variables share their bytes.
struct MemoryArea {
    std::string name;
    AddressRange range;
    std::vector<MemoryPiece> pieces;

    // In bytes, with those that pieces share counted once.
    uint32_t used() const;
};

// Only the memories that hold something.
std::vector<MemoryArea> mapMemory(const Compilation& compilation);

}  // namespace poly8::driver
