// The image: the file that a machine loads, or the contents of its ROM.
//
// An image is first planned as a list of pieces, each a segment of the program or some bytes of the format's own, such
// as a header or padding. The file is those pieces joined. The assembly text is printed from the same plan, so that
// another assembler makes the same file from it.
#pragma once

#include <string>
#include <vector>

#include "backends/formats/output_file.hpp"
#include "machine/image_layout.hpp"

namespace poly8::formats {

// A segment's bytes, or else some of the format's own.
struct ImagePiece {
    const PlacedSegment* segment = nullptr;
    std::string bytes;
    std::string purpose;    // of `bytes`, for a comment in the assembly text
    bool isFiller = false;  // `bytes` stand for memory that no segment uses
};

struct ImagePlan {
    ImageLayout layout = ImageLayout::Flat;
    std::string suffix;
    std::vector<ImagePiece> pieces;  // for ELF, only the segments

    // The address of the file's first byte, not counting a load address. It is 0 if the file opens with a header.
    uint32_t origin = 0;

    // If so, it is the first piece.
    bool hasLoadAddress() const { return layout == ImageLayout::FlatWithLoadAddress; }
};

ImagePlan planImage(const Assembled& assembled);

// The program in the format that its machine and its settings ask for.
OutputFile imageFile(const Assembled& assembled);

// Fills in what a header inside the program says about the finished image: a Mega Drive ROM's size and checksum. Call
// it once, after assembling.
void completeHeader(Assembled& assembled);

}  // namespace poly8::formats
