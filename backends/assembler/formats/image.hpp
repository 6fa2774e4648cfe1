// The file formats. An image is planned as a list of pieces, from which both the file and its assembly text are made.
#pragma once

#include <string>
#include <vector>

#include "backends/assembler/assembler.hpp"

namespace poly8::assembler {

// A segment's bytes, or else some of the format's own.
struct ImagePiece {
    const PlacedSegment* segment = nullptr;
    std::string bytes;
    std::string purpose;  // of `bytes`
};

struct ImagePlan {
    std::string suffix;
    std::vector<ImagePiece> pieces;  // for ELF, only the segments
    bool hasLoadAddress = false;     // it is the first piece
    uint32_t origin = 0;             // the address of the first byte after that, if the format has one
    bool loadsGaps = false;          // loading it also overwrites what lies between its segments
};

ImagePlan planImage(const Assembled& assembled);

// Fills in what a header inside the program says about the finished image: a Mega Drive ROM's size and checksum.
void completeHeader(Assembled& assembled);

}  // namespace poly8::assembler
