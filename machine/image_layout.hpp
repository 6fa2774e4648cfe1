// How an image's bytes are arranged in its file, which follows from the machine's description and the program's
// `%output`. backends/formats writes the file accordingly, and the assembler checks what loading it would overwrite.
#pragma once

#include "machine/settings.hpp"

namespace poly8 {

enum class ImageLayout : uint8_t {
    // One run of bytes from the lowest stored address to the highest. Loading it overwrites the gaps too.
    Flat,
    FlatWithLoadAddress,

    // The contents of the machine's ROM, perhaps after a header for emulators.
    Rom,

    // Segments, each with its own address.
    Xex,
    Pgz,
    Elf,
};

inline bool isFlat(ImageLayout layout) {
    return layout == ImageLayout::Flat || layout == ImageLayout::FlatWithLoadAddress;
}

ImageLayout imageLayout(const Machine& machine, const Settings& settings);

}  // namespace poly8
